//! Feeds the seeds into the sweeps: all at once for values, and round by round for distances.

use std::ops::Range;

use crownhead_system::vector::{Cpu, Lane};
use crownhead_system::vectorised;

use super::half::{Half, Plane, RowSet, Shape};
use super::pass::{Pass, Role};
use super::transpose::RowBlock;
use crate::bits::{broadcast, ones};
use crate::score::{DTW_LOW_MASK, DTW_PLANES, WDL_PLANES};

/// The rounds that share all but so many low bits pick their seeds together.
const SOON_BITS: usize = 2;

/// Prepares a half for a role: nothing is open or known, and every row's seeds wait.
pub(super) fn begin<C: Cpu>(cpu: C, half: &mut Half<'_>, role: Role) {
    let shape = half.shape;
    half.for_each_strip(|_, strip| {
        strip[..shape.row_set(RowSet::Waiting).start].fill(0);
        strip[shape.row_set(RowSet::Waiting)].fill(u64::MAX);
        match role {
            Role::Winner => strip[shape.plane(role.seen())].fill(0),
            Role::Loser => {
                strip.copy_within(shape.plane(Plane::Valid), shape.plane(role.seen()).start)
            }
        }
        if shape.planes != WDL_PLANES {
            vectorised!(cpu, begin_distances, || begin_distances(
                &shape, strip, role
            ));
        }
    });
}

/// The cells of one word whose seed is a win.
#[inline(always)]
pub(super) fn seeded_wins(shape: &Shape, strip: &[u64], word: usize) -> u64 {
    let seed = |bit| strip[shape.plane(Plane::Seed(bit)).start + word];
    (0..shape.planes - 1).fold(0, |any, bit| any | seed(bit)) & seed(shape.planes - 1)
}

/// The winner may win any quiet cell sooner than its seed says. The loser cannot lose one before.
#[inline(always)]
fn begin_distances(shape: &Shape, strip: &mut [u64], role: Role) {
    let start = |plane| shape.plane(plane).start;
    for word in 0..shape.plane_words() {
        let losing =
            strip[start(Plane::Valid) + word] & !strip[start(Plane::Seed(DTW_PLANES - 1)) + word];
        let (open, waiting) = match role {
            Role::Winner => (
                strip[start(Plane::Quiet) + word],
                seeded_wins(shape, strip, word),
            ),
            Role::Loser => (0, losing),
        };
        (
            strip[start(role.open()) + word],
            strip[start(Plane::Waiting) + word],
        ) = (open, waiting);
        strip[shape.row_set(RowSet::Open)][word / shape.lane / 64] |=
            u64::from(open != 0) << (word / shape.lane % 64);
    }
}

/// The lanes of one block of a strip.
struct Rows<'a, const N: usize, L: Lane<N>> {
    cpu: L::Cpu,
    shape: &'a Shape,
    strip: &'a mut [u64],
    block: usize,
}

impl<const N: usize, L: Lane<N>> Rows<'_, N, L> {
    #[inline(always)]
    fn lane(&mut self, plane: Plane, row: usize) -> &mut [u64; N] {
        let start = self.shape.plane(plane).start + (64 * self.block + row) * N;
        self.strip[start..]
            .first_chunk_mut()
            .expect("the row is in the strip")
    }

    #[inline(always)]
    fn get(&mut self, plane: Plane, row: usize) -> L {
        L::load(self.cpu, self.lane(plane, row))
    }

    #[inline(always)]
    fn set(&mut self, plane: Plane, row: usize, lane: L) {
        *self.lane(plane, row) = lane.words();
    }

    #[inline(always)]
    fn row_set(&mut self, set: RowSet) -> &mut u64 {
        &mut self.strip[self.shape.row_set(set)][self.block]
    }
}

/// Releases the seeds of a block whose round has come. Those that settle a cell go to `fresh`, and
/// their rows are returned. Those that only allow a loss open their cell.
#[inline(always)]
pub(super) fn seeds<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    pass: &Pass,
    strip: &mut [u64],
    block: usize,
    fresh: &mut RowBlock<N>,
) -> u64 {
    let mut rows = Rows::<N, L> {
        cpu,
        shape: &pass.shape,
        strip,
        block,
    };
    let (mut settled_rows, mut opened_rows, mut waiting_rows) = (0, 0, 0);
    let mut waiting = *rows.row_set(RowSet::Waiting);
    if pass.shape.planes != WDL_PLANES {
        // The winner's seeds count down from its round 1.
        if pass.round % (1 << SOON_BITS) == u32::from(pass.role == Role::Winner) {
            look_ahead(&mut rows, pass);
        }
        waiting_rows = *rows.row_set(RowSet::Waiting);
        waiting = *rows.row_set(RowSet::Soon);
    }
    for row in ones(waiting) {
        let quiet = rows.get(Plane::Quiet, row);
        let (settled, opened) = if pass.shape.planes == WDL_PLANES {
            values(&mut rows, pass.role, row, quiet)
        } else {
            distances(&mut rows, pass, row, quiet)
        };
        fresh.0[row] = settled.words();
        settled_rows |= u64::from(settled.any()) << row;
        opened_rows |= u64::from(opened.any()) << row;
    }
    *rows.row_set(RowSet::Waiting) = waiting_rows;
    *rows.row_set(RowSet::Open) |= opened_rows;
    if pass.role == Role::Loser {
        *rows.row_set(RowSet::Due) |= opened_rows;
    }
    settled_rows
}

/// The cells of a row that their seeds settle, and those that they open.
#[inline(always)]
fn values<const N: usize, L: Lane<N>>(
    rows: &mut Rows<'_, N, L>,
    role: Role,
    row: usize,
    quiet: L,
) -> (L, L) {
    let (settled, opened) = match role {
        Role::Winner => {
            let wins = rows.get(Plane::Seed(0), row);
            (wins, quiet.without(wins))
        }
        Role::Loser => {
            let losing = rows
                .get(Plane::Valid, row)
                .without(rows.get(Plane::Seed(1), row));
            (losing.without(quiet), losing.and(quiet))
        }
    };
    rows.set(role.open(), row, opened);
    (settled, opened)
}

/// Those of some cells of a row whose seeds have the same bits as this round's, in a range of bits.
#[inline(always)]
fn matching<const N: usize, L: Lane<N>>(
    rows: &mut Rows<'_, N, L>,
    pass: &Pass,
    (row, mut cells): (usize, L),
    bits: Range<usize>,
) -> L {
    let mut number = pass.round;
    if pass.role == Role::Winner {
        // A cell that a king's move has already won has no more use for its seed.
        let won = (rows.get(Plane::Quiet, row)).without(rows.get(pass.role.open(), row));
        (cells, number) = (cells.without(won), DTW_LOW_MASK + 1 - pass.round);
    }
    for bit in bits {
        let own = L::splat(rows.cpu, broadcast(number, bit));
        cells = cells.without(rows.get(Plane::Seed(bit), row).xor(own));
    }
    cells
}

/// Picks the seeds of the next few rounds, so that those rounds read only the low bits of only their rows.
#[inline(always)]
fn look_ahead<const N: usize, L: Lane<N>>(rows: &mut Rows<'_, N, L>, pass: &Pass) {
    let (mut waiting_rows, mut soon_rows) = (0, 0);
    for row in ones(*rows.row_set(RowSet::Waiting)) {
        let waiting = rows.get(Plane::Waiting, row);
        let waiting = matching(rows, pass, (row, waiting), 0..0);
        let soon = matching(rows, pass, (row, waiting), SOON_BITS..DTW_PLANES - 1);
        rows.set(Plane::Waiting, row, waiting.xor(soon));
        rows.set(Plane::Soon, row, soon);
        waiting_rows |= u64::from(waiting.any()) << row;
        soon_rows |= u64::from(soon.any()) << row;
    }
    *rows.row_set(RowSet::Waiting) = waiting_rows;
    *rows.row_set(RowSet::Soon) = soon_rows;
}

/// As [`values`], for the seeds of this round only.
#[inline(always)]
fn distances<const N: usize, L: Lane<N>>(
    rows: &mut Rows<'_, N, L>,
    pass: &Pass,
    row: usize,
    quiet: L,
) -> (L, L) {
    let (soon, open) = (rows.get(Plane::Soon, row), rows.get(pass.role.open(), row));
    let due = matching(rows, pass, (row, soon), 0..SOON_BITS);
    let (settled, opened) = match pass.role {
        Role::Winner => (due, L::splat(rows.cpu, 0)),
        Role::Loser => (due.without(quiet), due.and(quiet)),
    };
    rows.set(pass.role.open(), row, open.without(settled).or(opened));
    (settled, opened)
}

/// Notes the distance of the cells that this round found, as the score of the move into them.
#[inline(always)]
pub(super) fn record<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    pass: &Pass,
    strip: &mut [u64],
    block: usize,
    found_rows: u64,
    fresh: &RowBlock<N>,
) {
    let mut rows = Rows::<N, L> {
        cpu,
        shape: &pass.shape,
        strip,
        block,
    };
    let number = if pass.role == Role::Winner {
        pass.round
    } else {
        DTW_LOW_MASK - pass.round
    };
    for plane in ones(number.into()).map(Plane::Distance) {
        for row in ones(found_rows) {
            let lane = rows.get(plane, row).or(L::load(cpu, &fresh.0[row]));
            rows.set(plane, row, lane);
        }
    }
}
