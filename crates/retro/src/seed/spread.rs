//! Carries scores from the columns that a capture leaves to the columns that had its victim.

use crate::score::{Scores, raise};
use crate::side::Removal;
use crate::vector::Cpu;

/// Packs the scores of the `sources` columns end to end. Word `i` is asked for before anything at
/// or beyond `packed[i]` is written, so `scores` may read it from there.
#[inline(always)]
pub(super) fn pack<C: Cpu, const P: usize>(
    cpu: C,
    sources: &[u64],
    packed: &mut [Scores<P>],
    scores: impl Fn(&[Scores<P>], usize) -> Scores<P>,
) {
    let (mut partial, mut filled) = ([0; P], 0);
    for (word, &source) in sources.iter().enumerate() {
        let (scores, shift, end) = (
            scores(packed, word),
            filled % 64,
            filled + source.count_ones() as usize,
        );
        let target = &mut packed[filled / 64];
        for plane in 0..P {
            let bits = cpu.extract(scores[plane], source);
            target[plane] = partial[plane] | bits << shift;
            let spilled = bits >> 1 >> (63 - shift);
            partial[plane] =
                std::hint::select_unpredictable(end / 64 > filled / 64, spilled, target[plane]);
        }
        filled = end;
    }
    packed[filled / 64] = partial;
}

/// Raises the columns that had the victim by the packed scores of what they leave.
#[inline(always)]
pub(super) fn spread<C: Cpu, const P: usize>(
    cpu: C,
    packed: &[Scores<P>],
    removal: &Removal,
    best: &mut [Scores<P>],
) {
    for deposit in &removal.deposits {
        let mut scores = packed[deposit.before as usize / 64];
        for plane in &mut scores {
            *plane = cpu.deposit(*plane >> (deposit.before % 64), deposit.mask);
        }
        raise(&mut best[deposit.word as usize], &scores);
    }
}

/// [`pack`] and [`spread`] in one, where what is left fits a word.
#[inline(always)]
pub(super) fn spread_word<C: Cpu, const P: usize>(
    cpu: C,
    mut packed: Scores<P>,
    sources: u64,
    removal: &Removal,
    best: &mut [Scores<P>],
) {
    for plane in &mut packed {
        *plane = cpu.extract(*plane, sources);
    }
    spread(cpu, &[packed], removal, best);
}
