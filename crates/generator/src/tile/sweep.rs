//! One ply of the retrograde analysis, for one half of a tile.

use crownhead_system::vector::{Cpu, Lane};

use super::half::{Half, Plane, RowSet, parts};
use super::pass::{Pass, Role};
use super::transpose::{OtherPlane, RowBlock};
use super::{RowMoves, release, with_lane};
use crate::bits::{count, ones};
use crate::score::WDL_PLANES;
use crate::side::RAY_START;

#[derive(Clone, Copy, Default)]
pub(super) struct Swept {
    /// Some cell got its result.
    pub(super) found: bool,
    /// Some seed waits for a later round.
    pub(super) seeds_wait: bool,
}

/// What a sweep of any strip needs.
struct Sweep<'a> {
    pass: Pass,
    moves: &'a RowMoves<'a>,
    target: OtherPlane<'a>,
}

/// Finds the half's new wins or losses, and shows them to the other half.
pub(super) fn sweep<C: Cpu>(
    cpu: C,
    half: &mut Half<'_>,
    moves: &RowMoves<'_>,
    other: &mut Half<'_>,
    role: Role,
    round: u32,
) -> Swept {
    let other_role = if role == Role::Winner {
        Role::Loser
    } else {
        Role::Winner
    };
    let sweep = Sweep {
        pass: Pass {
            shape: half.shape,
            role,
            round,
        },
        moves,
        target: OtherPlane::new(other, other_role.seen()),
    };
    half.each_strip(
        |number, strip| with_lane!(cpu, sweep.pass.shape, sweep_strip(&sweep, number, strip)),
        |a, b| Swept {
            found: a.found || b.found,
            seeds_wait: a.seeds_wait || b.seeds_wait,
        },
    )
}

#[inline(always)]
fn sweep_strip<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    sweep: &Sweep<'_>,
    number: usize,
    strip: &mut [u64],
) -> Swept {
    let shape = &sweep.pass.shape;
    let mut outcome = Swept::default();
    if !mark_due(sweep, strip) && count(&strip[shape.row_set(RowSet::Waiting)]) == 0 {
        return outcome;
    }
    let mut fresh = RowBlock([[0; N]; 64]);
    for block in 0..shape.rows / 64 {
        let mut rows = 0;
        if strip[shape.row_set(RowSet::Waiting)][block] != 0 {
            rows = release::seeds::<N, L>(cpu, &sweep.pass, strip, block, &mut fresh);
            outcome.seeds_wait |= strip[shape.row_set(RowSet::Waiting)][block] != 0;
        }
        let due = std::mem::take(&mut strip[shape.row_set(RowSet::Due)][block]);
        let due = due & strip[shape.row_set(RowSet::Open)][block];
        if due != 0 {
            rows |= if sweep.moves.kings.flying || !sweep.moves.frames.is_empty() {
                examine::<N, L, false>(cpu, sweep, strip, block, due, &mut fresh)
            } else {
                examine::<N, L, true>(cpu, sweep, strip, block, due, &mut fresh)
            };
        }
        if rows != 0 {
            outcome.found = true;
            if shape.planes != WDL_PLANES {
                release::record::<N, L>(cpu, &sweep.pass, strip, block, rows, &fresh);
            }
            sweep
                .target
                .flip::<N, L>(cpu, number, block, rows, &mut fresh);
        }
    }
    outcome
}

/// Marks the rows with a move into a changed row, and tells whether any row changed.
#[inline(always)]
fn mark_due(sweep: &Sweep<'_>, strip: &mut [u64]) -> bool {
    let (moves, sets) = (sweep.moves, [RowSet::Changed, RowSet::Open, RowSet::Due]);
    let [changed, open, due] = parts(strip, sets.map(|set| sweep.pass.shape.row_set(set)));
    let changes = count(changed);
    if changes == 0 {
        return false;
    }
    // A king's move can be taken back, so the rows that lead to a row are those it leads to. That
    // is not so for men, and with many changes marking costs more than it saves.
    if !moves.frames.is_empty() || changes * moves.kings.degree > count(open) {
        due.fill(u64::MAX);
    } else {
        for (block, &rows) in changed.iter().enumerate().filter(|(_, rows)| **rows != 0) {
            let frame_start = moves.frame_starts(block);
            for row in ones(rows) {
                let start = frame_start(row);
                for &target in moves.kings.from(64 * block + row - start) {
                    let neighbour = start + (target & !RAY_START) as usize;
                    due[neighbour / 64] |= 1 << (neighbour % 64);
                }
            }
        }
    }
    changed.fill(0);
    true
}

/// Applies the formula to the `due` rows of a block, and adds what it finds to `fresh`. Returns the
/// rows in which it found any. `SIMPLE` promises that only short kings move.
#[inline(always)]
fn examine<const N: usize, L: Lane<N>, const SIMPLE: bool>(
    cpu: L::Cpu,
    sweep: &Sweep<'_>,
    strip: &mut [u64],
    block: usize,
    due: u64,
    fresh: &mut RowBlock<N>,
) -> u64 {
    let (shape, moves) = (&sweep.pass.shape, sweep.moves);
    let ranges = [
        shape.plane(sweep.pass.role.open()),
        shape.plane(sweep.pass.role.seen()),
        shape.plane(Plane::Valid),
        shape.row_set(RowSet::Open),
    ];
    let [open, seen, valid, open_rows] = parts(strip, ranges);
    let open = &mut open.as_chunks_mut::<N>().0.as_chunks_mut::<64>().0[block];
    let (seen, valid) = (seen.as_chunks::<N>().0, valid.as_chunks::<N>().0);
    let invert = L::splat(
        cpu,
        if sweep.pass.role == Role::Loser {
            u64::MAX
        } else {
            0
        },
    );
    let (frame_start, mut found_rows, mut closed_rows) = (moves.frame_starts(block), 0, 0);
    for row in ones(due) {
        let start = frame_start(row);
        let rank = 64 * block + row - start;
        let mut reach = if SIMPLE || !moves.kings.flying {
            after_steps::<N, L>(cpu, moves.kings.from(rank), &seen[start..])
        } else {
            after_flights::<N, L>(cpu, moves.kings.from(rank), &seen[start..], &valid[start..])
        };
        if !SIMPLE && let Some(frames) = moves.frames.get(start / moves.stride) {
            for &frame in frames {
                reach = reach.or(L::load(cpu, &seen[frame as usize * moves.stride + rank]));
            }
        }
        let before = L::load(cpu, &open[row]);
        let found = before.and(reach.xor(invert));
        open[row] = before.xor(found).words();
        fresh.0[row] = found.or(L::load(cpu, &fresh.0[row])).words();
        found_rows |= u64::from(found.any()) << row;
        closed_rows |= u64::from(!before.xor(found).any()) << row;
    }
    open_rows[block] &= !closed_rows;
    found_rows
}

/// The union of the rows that short kings can move to. There are four entries for each king.
#[inline(always)]
fn after_steps<const N: usize, L: Lane<N>>(cpu: L::Cpu, targets: &[u32], seen: &[[u64; N]]) -> L {
    let mut reach = L::splat(cpu, 0);
    for &[a, b, c, d] in targets.as_chunks().0 {
        let first = L::load(cpu, &seen[a as usize]).or(L::load(cpu, &seen[b as usize]));
        let second = L::load(cpu, &seen[c as usize]).or(L::load(cpu, &seen[d as usize]));
        reach = reach.or(first.or(second));
    }
    reach
}

/// The union of the rows that flying kings can move to. A king passes a square in just the columns
/// where stopping on it would make a position.
#[inline(always)]
fn after_flights<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    targets: &[u32],
    seen: &[[u64; N]],
    valid: &[[u64; N]],
) -> L {
    let (mut reach, mut clear) = (L::splat(cpu, 0), L::splat(cpu, 0));
    for &target in targets {
        let row = (target & !RAY_START) as usize;
        clear = clear.or(L::splat(
            cpu,
            0u64.wrapping_sub(u64::from(target >= RAY_START)),
        ));
        reach = reach.or(clear.and(L::load(cpu, &seen[row])));
        clear = clear.and(L::load(cpu, &valid[row]));
    }
    reach
}
