//! Operations on the scores of captures, which carry a priority above their `V` planes.

use crownhead_core::SquareSet;

use crate::score::{Scores, masked};
use crate::side::Columns;

/// The columns that have a capture.
#[inline(always)]
pub(super) fn exist<const V: usize, const P: usize>(scores: &Scores<P>) -> u64 {
    scores[V..].iter().fold(0, |any, plane| any | plane)
}

/// Most buffers are a word or two, for which a call to fill memory is the larger part of the work.
#[inline(always)]
pub(super) fn clear<const P: usize>(scores: &mut [Scores<P>]) {
    match scores {
        [only] => *only = [0; P],
        [first, second] => (*first, *second) = ([0; P], [0; P]),
        _ => scores.fill([0; P]),
    }
}

/// Those of the columns `open` in one word that leave all `squares` free.
#[inline(always)]
pub(super) fn all_empty(columns: &Columns, squares: SquareSet, word: usize, mut open: u64) -> u64 {
    for square in squares {
        open &= columns.empty(square)[word];
    }
    open
}

/// One word of each plane of a solved row, below a priority.
#[inline(always)]
pub(super) fn with_priority<const V: usize, const P: usize>(
    row: &[u64],
    words: usize,
    word: usize,
    mut scores: Scores<P>,
) -> Scores<P> {
    for (plane, score) in scores[..V].iter_mut().enumerate() {
        *score = row[plane * words + word];
    }
    scores
}

/// A capture must go on in the columns where it can.
#[inline(always)]
pub(super) fn onward_else<const V: usize, const P: usize>(
    onward: &Scores<P>,
    stop: Scores<P>,
) -> Scores<P> {
    let mut scores = masked(stop, !exist::<V, P>(onward));
    (0..P).for_each(|plane| scores[plane] |= onward[plane]);
    scores
}
