//! Operations on the scores of captures, which carry a priority above their `V` planes.

use crownhead_core::SquareSet;
use crownhead_system::vector::{Cpu, Lane};

use crate::score::masked;
use crate::side::Columns;

/// The columns that have a capture.
#[inline(always)]
pub(super) fn exist<const V: usize, const P: usize, const N: usize, L: Lane<N>>(
    scores: &[L; P],
) -> L {
    let mut any = scores[V];
    for plane in V + 1..P {
        any = any.or(scores[plane]);
    }
    any
}

/// Those of the columns `open` in one quad that leave all `squares` free.
#[inline(always)]
pub(super) fn all_empty<C: Cpu>(
    cpu: C,
    columns: &Columns,
    squares: SquareSet,
    quad: usize,
    mut open: C::Medium,
) -> C::Medium {
    for square in squares {
        open = open.and(Lane::load(cpu, &columns.empty(square)[quad]));
    }
    open
}

/// A capture must go on in the columns where it can.
#[inline(always)]
pub(super) fn onward_else<const V: usize, const P: usize, const N: usize, L: Lane<N>>(
    onward: &[L; P],
    mut stop: [L; P],
) -> [L; P] {
    let goes_on = exist::<V, P, N, L>(onward);
    for plane in 0..P {
        stop[plane] = stop[plane].without(goes_on).or(onward[plane]);
    }
    stop
}

/// The scores of a capture that wins at once, in some columns.
#[inline(always)]
pub(super) fn wins_in<const V: usize, const P: usize, const N: usize, L: Lane<N>>(
    priority: [L; P],
    columns: L,
) -> [L; P] {
    let mut scores = masked(priority, columns);
    scores[..V].fill(columns);
    scores
}
