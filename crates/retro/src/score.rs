//! Values as bit-sliced numbers: one plane for each bit, lowest first.
//!
//! A *score* is what a move is worth to the side that makes it, and a higher one is better, so a
//! position's best move is a maximum. The top plane is set where the move does not lose. Below it,
//! a win/draw/loss score has one plane, set for a win. A distance score has nine, which hold
//! `j` for a loss in `2j` plies, 0 for a draw, and `511 - j` for a win in `2j + 1`.
//!
//! Zero is the worst score, and also that of every cell that is no position. So a move onto an
//! occupied square needs no mask: it can never be the best.

use crownhead_tables::Metric;

pub(crate) const WDL_PLANES: usize = 2;
pub(crate) const DTW_PLANES: usize = 10;
/// The largest number below a distance score's top plane.
pub(crate) const DTW_LOW_MASK: u32 = (1 << (DTW_PLANES - 1)) - 1;

pub(crate) fn planes(metric: Metric) -> usize {
    if metric == Metric::Wdl {
        WDL_PLANES
    } else {
        DTW_PLANES
    }
}

/// 64 scores.
pub(crate) type Scores<const P: usize> = [u64; P];

/// With one plane for "captures" at most above "holds" and "wins", each plane implies the next.
#[inline(always)]
pub(crate) const fn is_raised_by_union(planes: usize) -> bool {
    planes <= WDL_PLANES + 1
}

/// Raises each score of `best` to that of `other`.
#[inline(always)]
pub(crate) fn raise<const P: usize>(best: &mut Scores<P>, other: &Scores<P>) {
    if is_raised_by_union(P) {
        for plane in 0..P {
            best[plane] |= other[plane];
        }
        return;
    }
    let mut greater = 0;
    for plane in 0..P {
        greater ^= (greater ^ other[plane]) & (best[plane] ^ other[plane]);
    }
    for plane in 0..P {
        best[plane] ^= (best[plane] ^ other[plane]) & greater;
    }
}

/// The scores under a mask, and zero elsewhere.
#[inline(always)]
pub(crate) fn masked<const P: usize>(mut scores: Scores<P>, mask: u64) -> Scores<P> {
    for plane in &mut scores {
        *plane &= mask;
    }
    scores
}
