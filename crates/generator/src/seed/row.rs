//! Puts one row's seeds together from its men's moves and its captures.

use crownhead_core::{Square, SquareSet};
use crownhead_system::vector::{Cpu, Lane};

use super::words::{all_empty, exist};
use crate::matrix::PackedRows;
use crate::score::{QUAD, QuadScores, load, masked, raise_lanes};
use crate::side::Columns;

/// A man's move out of the level, which all the rows of a frame share.
pub(super) struct ManStep<'a> {
    pub(super) to: Square,
    pub(super) crowns: bool,
    /// The first row of the frame after the move.
    pub(super) frame_row: usize,
    /// `None` for a crowning into a material that the build leaves out.
    pub(super) matrix: Option<PackedRows<'a>>,
    /// The columns that leave the man's new square free.
    pub(super) free: &'a [[u64; QUAD]],
    /// Where it leads from the row at work, if it can be made there.
    pub(super) first_quad: Option<usize>,
}

/// What a row is made from.
pub(super) struct Row<'a, const V: usize, const P: usize> {
    pub(super) columns: &'a Columns,
    /// The columns that leave the mover's men free.
    pub(super) free_of_men: &'a [[u64; QUAD]],
    /// The mover's other pieces.
    pub(super) kings: SquareSet,
    pub(super) steps: &'a [ManStep<'a>],
    pub(super) captures: &'a [QuadScores<P>],
    /// Every position without a capture is a draw by rule. Seeded so, none can be lost, and so none
    /// can be won.
    pub(super) is_drawn: bool,
}

/// Writes those words of a lane that `plane` has room for.
#[inline(always)]
fn put(plane: &mut [u64], lane: impl Lane<QUAD>) {
    match (plane, lane.words()) {
        ([a, b, c, d, ..], words) => [*a, *b, *c, *d] = words,
        ([a, b, c], words) => [*a, *b, *c, _] = words,
        ([a, b], words) => [*a, *b, _, _] = words,
        (rest, words) => rest[0] = words[0],
    }
}

impl<const V: usize, const P: usize> Row<'_, V, P> {
    /// Writes the row's score planes and flag planes.
    #[inline(always)]
    pub(super) fn write<C: Cpu>(&self, cpu: C, scores: &mut [u64], flags: &mut [u64]) {
        let (words, none) = (self.columns.words, C::Medium::splat(cpu, 0));
        for quad in 0..self.captures.len() {
            let valid = all_empty(
                cpu,
                self.columns,
                self.kings,
                quad,
                Lane::load(cpu, &self.free_of_men[quad]),
            );
            let mut best = [none; V];
            for step in self.steps {
                let Some(first_quad) = step.first_quad else {
                    continue;
                };
                let after = reached::<C, V>(cpu, step.matrix.as_ref(), first_quad + quad);
                raise_lanes::<V, V, QUAD, _>(
                    &mut best,
                    &masked(after, Lane::load(cpu, &step.free[quad])),
                );
            }
            if self.is_drawn {
                best = [none; V];
                best[V - 1] = valid;
            }
            let captures = load(cpu, &self.captures[quad]);
            let quiet = valid.without(exist::<V, P, QUAD, _>(&captures));
            for plane in 0..V {
                let score = best[plane].and(quiet).or(captures[plane].and(valid));
                put(
                    &mut scores[plane * words + QUAD * quad..(plane + 1) * words],
                    score,
                );
            }
            put(&mut flags[QUAD * quad..words], quiet);
            put(&mut flags[words + QUAD * quad..2 * words], valid);
        }
    }
}

/// The scores of a move into one quad of a matrix. A move into a material that the build leaves out
/// may win and may lose, and this is all that sets a bound table apart.
#[inline(always)]
pub(super) fn reached<C: Cpu, const V: usize>(
    cpu: C,
    matrix: Option<&PackedRows<'_>>,
    quad: usize,
) -> [C::Medium; V] {
    match matrix {
        Some(matrix) => matrix.quad::<C, V>(cpu, quad),
        None => {
            let mut open = [Lane::splat(cpu, 0); V];
            open[0] = Lane::splat(cpu, u64::MAX);
            open
        }
    }
}
