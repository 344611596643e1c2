//! Values as bit-sliced numbers: one plane for each bit, lowest first.
//!
//! A *score* is what a move is worth to the side that makes it, and a higher one is better, so a
//! position's best move is a maximum. The top plane is set where the move does not lose. Below it,
//! a win/draw/loss score has one plane, set for a win. A distance score has nine, which hold
//! `j` for a loss in `2j` plies, 0 for a draw, and `511 - j` for a win in `2j + 1`.
//!
//! In a bound table the lower plane is set where the move *may* win, and the top plane where it
//! *cannot* lose. Neither then implies the other, so the best of two such scores is their union,
//! which for exact values is the maximum too.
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

/// Whether scores have "wins" and "holds", and above them at most one plane, for "captures".
#[inline(always)]
pub(crate) const fn is_raised_by_union(planes: usize) -> bool {
    planes <= WDL_PLANES + 1
}

/// Raises each score of `best` to that of `other`. A capture's priority lies above the `V` planes
/// of its value.
#[inline(always)]
pub(crate) fn raise<const V: usize, const P: usize>(best: &mut Scores<P>, other: &Scores<P>) {
    if is_raised_by_union(P) {
        for plane in 0..P {
            best[plane] |= other[plane];
        }
        return;
    }
    let (united, mut greater, mut differs) = (if V == WDL_PLANES { V } else { 0 }, 0, 0);
    for plane in united..P {
        greater ^= (greater ^ other[plane]) & (best[plane] ^ other[plane]);
        differs |= best[plane] ^ other[plane];
    }
    for plane in 0..P {
        best[plane] ^= (best[plane] ^ other[plane]) & greater;
    }
    for plane in 0..united {
        best[plane] |= other[plane] & !differs;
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
