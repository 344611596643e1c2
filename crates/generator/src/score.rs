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

use crownhead_system::vector::{Cpu, Lane, Portable};
use crownhead_tables::Metric;

pub(crate) const WDL_PLANES: usize = 2;
pub(crate) const DTW_PLANES: usize = 10;
/// The largest number below a distance score's top plane.
pub(crate) const DTW_LOW_MASK: u32 = (1 << (DTW_PLANES - 1)) - 1;

/// Beside its scores, a seeded row has these planes: the cells without a capture, then all cells
/// that are positions.
pub(crate) const FLAG_PLANES: usize = 2;

pub(crate) fn planes(metric: Metric) -> usize {
    if metric == Metric::Wdl {
        WDL_PLANES
    } else {
        DTW_PLANES
    }
}

/// 64 scores.
pub(crate) type Scores<const P: usize> = [u64; P];

/// The words of a lane in which scores are seeded and packed.
pub(crate) const QUAD: usize = 4;

/// 256 scores.
pub(crate) type QuadScores<const P: usize> = [[u64; QUAD]; P];

/// Whether scores have "wins" and "holds", and above them at most one plane, for "captures".
#[inline(always)]
pub(crate) const fn is_raised_by_union(planes: usize) -> bool {
    planes <= WDL_PLANES + 1
}

/// Raises each score of `best` to that of `other`. A capture's priority lies above the `V` planes
/// of its value.
#[inline(always)]
pub(crate) fn raise_lanes<const V: usize, const P: usize, const N: usize, L: Lane<N>>(
    best: &mut [L; P],
    other: &[L; P],
) {
    if is_raised_by_union(P) {
        for plane in 0..P {
            best[plane] = best[plane].or(other[plane]);
        }
        return;
    }
    let (united, none) = (if V == WDL_PLANES { V } else { 0 }, best[0].xor(best[0]));
    let (mut greater, mut differs) = (none, none);
    for plane in united..P {
        let difference = best[plane].xor(other[plane]);
        greater = greater.xor(greater.xor(other[plane]).and(difference));
        differs = differs.or(difference);
    }
    for plane in 0..P {
        best[plane] = best[plane].xor(best[plane].xor(other[plane]).and(greater));
    }
    for plane in 0..united {
        best[plane] = best[plane].or(other[plane].without(differs));
    }
}

/// [`raise_lanes`], for one word of a row.
#[inline(always)]
pub(crate) fn raise_word<const V: usize, const P: usize>(
    best: &mut [QuadScores<P>],
    word: usize,
    other: &Scores<P>,
) {
    let quad = &mut best[word / QUAD];
    let zero = <Portable as Cpu>::Narrow::splat(Portable, 0);
    let (mut raised, mut lanes) = ([zero; P], [zero; P]);
    for plane in 0..P {
        raised[plane] = Lane::splat(Portable, quad[plane][word % QUAD]);
        lanes[plane] = Lane::splat(Portable, other[plane]);
    }
    raise_lanes::<V, P, 1, _>(&mut raised, &lanes);
    for plane in 0..P {
        [quad[plane][word % QUAD]] = raised[plane].words();
    }
}

/// [`raise_lanes`], for one quad of a row.
#[inline(always)]
pub(crate) fn raise_quad<C: Cpu, const V: usize, const P: usize>(
    cpu: C,
    best: &mut QuadScores<P>,
    other: &[C::Medium; P],
) {
    let mut raised = load(cpu, best);
    raise_lanes::<V, P, QUAD, _>(&mut raised, other);
    store(best, &raised);
}

#[inline(always)]
pub(crate) fn load<C: Cpu, const P: usize>(cpu: C, quad: &QuadScores<P>) -> [C::Medium; P] {
    let mut lanes = [Lane::splat(cpu, 0); P];
    for plane in 0..P {
        lanes[plane] = Lane::load(cpu, &quad[plane]);
    }
    lanes
}

#[inline(always)]
pub(crate) fn store<L: Lane<QUAD>, const P: usize>(quad: &mut QuadScores<P>, lanes: &[L; P]) {
    for plane in 0..P {
        quad[plane] = lanes[plane].words();
    }
}

/// One word of a row.
#[inline(always)]
pub(crate) fn word_of<const P: usize>(row: &[QuadScores<P>], word: usize) -> Scores<P> {
    let (quad, mut scores) = (&row[word / QUAD], [0; P]);
    for plane in 0..P {
        scores[plane] = quad[plane][word % QUAD];
    }
    scores
}

/// The scores under a mask, and zero elsewhere.
#[inline(always)]
pub(crate) fn masked<const N: usize, L: Lane<N>, const P: usize>(
    mut scores: [L; P],
    mask: L,
) -> [L; P] {
    for plane in 0..P {
        scores[plane] = scores[plane].and(mask);
    }
    scores
}
