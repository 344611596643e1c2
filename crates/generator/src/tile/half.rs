//! The working memory of one half of a tile.
//!
//! Its columns are cut into strips, one lane wide. A strip holds each of its planes as a lane for
//! every row, then a few sets of rows. Sweeps stay within a strip, so that is what must fit in
//! cache, and what a thread takes of a large tile.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crownhead_system::vector::{Cpu, Lane};
use crownhead_system::vectorised;
use rayon::prelude::*;

use super::{Window, with_lane};
use crate::score::{FLAG_PLANES, WDL_PLANES};

/// A tile with more cells than this in a half is shared between threads.
const MOST_CELLS_FOR_ONE_THREAD: usize = 1 << 22;

/// A plane of a half. "The mover" is the side of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plane {
    /// The cells that are positions.
    Valid,
    /// The positions in which the mover has no capture.
    Quiet,
    /// Quiet positions not yet won. Once the tile is solved: those won, captures included.
    Wins,
    /// Quiet positions that may yet be lost. Once the tile is solved: those not lost.
    Holds,
    /// With the opponent to move instead: the positions that it loses.
    OpponentLoses,
    /// With the opponent to move instead: the positions that it does not win.
    OpponentFails,
    /// With the opponent to move instead: the positions that its table stores.
    Stored,
    /// A bit of the seeds. In a solved distance tile: of the score with the opponent to move.
    Seed(usize),
    /// Distances only: the seeds that wait for their round.
    Waiting,
    /// Distances only: those of them whose round is one of the next few.
    Soon,
    /// Distances only: a bit of the score that the opponent has for moving here.
    Distance(usize),
}

/// A set of a strip's rows, one bit each.
#[derive(Clone, Copy)]
pub(super) enum RowSet {
    /// The rows with an open cell.
    Open,
    /// The rows in which what the opponent found has changed since the last sweep.
    Changed,
    /// The rows that the sweep under way must look at.
    Due,
    /// Distances only: the rows with a seed for one of the next few rounds.
    Soon,
    /// The rows with a seed that waits for its round.
    Waiting,
}

const ROW_SETS: usize = 5;

/// The size and layout of a half.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// The slots that make its rows.
    pub(crate) slots: usize,
    /// The slots, padded to whole blocks of 64.
    pub(crate) rows: usize,
    /// The words of a row.
    pub(crate) words: usize,
    /// The words of a lane.
    pub(crate) lane: usize,
    /// The planes of a score.
    pub(crate) planes: usize,
}

impl Shape {
    pub(crate) fn new(slots: usize, columns: usize, planes: usize) -> Shape {
        let words = columns.div_ceil(64);
        let lane = [1, 4].into_iter().find(|&lane| words <= lane).unwrap_or(8);
        Shape {
            slots,
            rows: slots.next_multiple_of(64),
            words,
            lane,
            planes,
        }
    }

    /// Whether threads share the tile. Both halves agree.
    pub(crate) fn is_large(&self) -> bool {
        self.rows.saturating_mul(self.words) > MOST_CELLS_FOR_ONE_THREAD / 64
    }

    #[inline(always)]
    pub(crate) fn plane_words(&self) -> usize {
        self.rows * self.lane
    }

    /// Where a plane lies in a strip.
    #[inline(always)]
    pub(crate) fn plane(&self, plane: Plane) -> Range<usize> {
        let number = match plane {
            Plane::Valid => 0,
            Plane::Quiet => 1,
            Plane::Wins => 2,
            Plane::Holds => 3,
            Plane::OpponentLoses => 4,
            Plane::OpponentFails => 5,
            Plane::Stored => 6,
            Plane::Seed(bit) => 7 + bit,
            Plane::Waiting => 7 + self.planes,
            Plane::Soon => 8 + self.planes,
            Plane::Distance(bit) => 9 + self.planes + bit,
        };
        // A line between planes keeps their rows from sharing cache sets.
        let start = self.row_sets_words() + number * (self.plane_words() + 8);
        start..start + self.plane_words()
    }

    #[inline(always)]
    fn row_sets_words(&self) -> usize {
        (ROW_SETS * self.rows / 64).next_multiple_of(8)
    }

    /// Where a set of rows lies in a strip.
    #[inline(always)]
    pub(super) fn row_set(&self, set: RowSet) -> Range<usize> {
        set as usize * self.rows / 64..(set as usize + 1) * self.rows / 64
    }

    #[inline(always)]
    pub(crate) fn strip_words(&self) -> usize {
        let last = if self.planes == WDL_PLANES {
            Plane::Seed(WDL_PLANES - 1)
        } else {
            Plane::Distance(self.planes - 2)
        };
        self.plane(last).end
    }

    pub(crate) fn total_words(&self) -> usize {
        self.strip_words()
            .saturating_mul(self.words.div_ceil(self.lane))
    }

    /// Where one word of a row lies in the half, counted from the start of a plane.
    #[inline(always)]
    pub(crate) fn place(&self, row: usize, word: usize) -> usize {
        (word >> self.lane.trailing_zeros()) * self.strip_words()
            + row * self.lane
            + (word & (self.lane - 1))
    }

    /// The plane that holds a bit of the solved score with the opponent to move.
    pub(crate) fn solved_plane(&self, bit: usize) -> Plane {
        match bit {
            _ if bit == self.planes - 1 => Plane::OpponentFails,
            _ if self.planes == WDL_PLANES => Plane::OpponentLoses,
            _ => Plane::Seed(bit),
        }
    }
}

/// Several different parts of a strip at once.
#[inline(always)]
pub(super) fn parts<const K: usize>(
    strip: &mut [u64],
    ranges: [Range<usize>; K],
) -> [&mut [u64]; K] {
    strip
        .get_disjoint_mut(ranges)
        .expect("the parts of a strip do not overlap")
}

pub(crate) struct Half<'a> {
    pub(crate) shape: Shape,
    pub(crate) words: &'a mut [u64],
}

impl Half<'_> {
    /// Works on each strip, with its number, and merges the results.
    pub(super) fn each_strip<R: Default + Send>(
        &mut self,
        work: impl Fn(usize, &mut [u64]) -> R + Sync,
        merge: impl Fn(R, R) -> R + Sync,
    ) -> R {
        let (size, work) = (self.shape.strip_words(), |(number, strip)| {
            work(number, strip)
        });
        if self.shape.is_large() {
            self.words
                .par_chunks_mut(size)
                .enumerate()
                .map(&work)
                .reduce(R::default, &merge)
        } else {
            self.words
                .chunks_mut(size)
                .enumerate()
                .map(work)
                .fold(R::default(), merge)
        }
    }

    pub(super) fn for_each_strip(&mut self, work: impl Fn(usize, &mut [u64]) + Sync) {
        self.each_strip(work, |(), ()| ());
    }

    /// Copies the seeds and flags in.
    pub(crate) fn load<C: Cpu>(&mut self, cpu: C, window: Window<'_>) {
        let shape = self.shape;
        self.for_each_strip(|number, strip| {
            let flags = [Plane::Quiet, Plane::Valid].into_iter().enumerate();
            let flags = flags.map(|(place, plane)| (plane, window.flags, place, FLAG_PLANES));
            let seeds =
                (0..shape.planes).map(|bit| (Plane::Seed(bit), window.scores, bit, shape.planes));
            for (plane, source, place, planes) in seeds.chain(flags) {
                let source =
                    &source[place * window.row_words + window.first_word + number * shape.lane..];
                let width = shape.lane.min(shape.words - number * shape.lane);
                let (used, padding) =
                    strip[shape.plane(plane)].split_at_mut(shape.slots * shape.lane);
                with_lane!(
                    cpu,
                    shape,
                    load_lanes(source, planes * window.row_words, width, used)
                );
                padding.fill(0);
            }
            if shape.planes != WDL_PLANES {
                strip[shape.plane(Plane::Distance(0)).start..].fill(0);
            }
        });
    }

    /// Copies the solved scores out.
    pub(super) fn store<C: Cpu>(&mut self, cpu: C, window: Window<'_>) {
        let shape = self.shape;
        self.for_each_strip(|number, strip| {
            for bit in 0..shape.planes {
                let target = &window.scores
                    [bit * window.row_words + window.first_word + number * shape.lane..];
                let width = shape.lane.min(shape.words - number * shape.lane);
                let used = &strip[shape.plane(shape.solved_plane(bit))][..shape.slots * shape.lane];
                with_lane!(
                    cpu,
                    shape,
                    store_lanes(used, width, target, shape.planes * window.row_words)
                );
            }
        });
    }

    /// Keeps in `target` only the cells of `mask`.
    pub(super) fn combine<C: Cpu>(&mut self, cpu: C, target: Plane, mask: Plane) {
        let shape = self.shape;
        self.for_each_strip(|_, strip| {
            let [target, mask] = parts(strip, [shape.plane(target), shape.plane(mask)]);
            vectorised!(cpu, combine, || {
                target
                    .iter_mut()
                    .zip(&*mask)
                    .for_each(|(target, mask)| *target &= mask)
            });
        });
    }

    /// After this half was the winner against its identical twin, gives each what the other found.
    pub(super) fn share_results(&mut self, twin: &mut Half<'_>) {
        let shape = self.shape;
        let size = shape.strip_words();
        self.words
            .par_chunks_mut(size)
            .zip(twin.words.par_chunks_mut(size))
            .for_each(|(winner, loser)| {
                for plane in [Plane::Wins, Plane::OpponentLoses].map(|plane| shape.plane(plane)) {
                    loser[plane.clone()].copy_from_slice(&winner[plane]);
                }
                for plane in [Plane::Holds, Plane::OpponentFails].map(|plane| shape.plane(plane)) {
                    winner[plane.clone()].copy_from_slice(&loser[plane]);
                }
                if shape.planes != WDL_PLANES {
                    let start = shape.plane(Plane::Distance(0)).start;
                    for (winner, loser) in winner[start..].iter_mut().zip(&mut loser[start..]) {
                        *winner |= *loser;
                        *loser = *winner;
                    }
                }
            });
    }
}

/// The rows of a wide matrix are too far apart for the processor to foresee.
const ROWS_AHEAD: usize = 24;

#[inline(always)]
fn prefetch_lane<const N: usize, L: Lane<N>>(cpu: L::Cpu, matrix: &[AtomicU64], start: usize) {
    if N == 8
        && let Some(lane) = matrix.get(start..start + N)
    {
        cpu.prefetch(&lane[0]);
        cpu.prefetch(&lane[N - 1]);
    }
}

/// Fills each lane from the first `width` words of a matrix row.
#[inline(always)]
fn load_lanes<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    source: &[AtomicU64],
    pitch: usize,
    width: usize,
    lanes: &mut [u64],
) {
    for (row, lane) in lanes.as_chunks_mut::<N>().0.iter_mut().enumerate() {
        prefetch_lane::<N, L>(cpu, source, (row + ROWS_AHEAD) * pitch);
        let source = &source[row * pitch..][..width];
        for word in 0..N {
            lane[word] = if word < width {
                source[word].load(Relaxed)
            } else {
                0
            };
        }
    }
}

/// Writes the first `width` words of each lane to a matrix row.
#[inline(always)]
fn store_lanes<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    lanes: &[u64],
    width: usize,
    target: &[AtomicU64],
    pitch: usize,
) {
    for (row, lane) in lanes.as_chunks::<N>().0.iter().enumerate() {
        prefetch_lane::<N, L>(cpu, target, (row + ROWS_AHEAD) * pitch);
        let target = &target[row * pitch..][..width];
        for word in 0..N {
            if word < width {
                target[word].store(lane[word], Relaxed);
            }
        }
    }
}
