//! Carries scores from the columns that a capture leaves to the columns that had its victim.
//!
//! `pext` and `pdep` do that a word at a time. Where they are missing or slow, a list of rotations
//! and masks does the same.

use crownhead_system::vector::{Bmi2, Cpu};

use crate::score::{Scores, is_raised_by_union, raise};
use crate::side::{Deposit, Removal, Shift};

/// Raises the columns that had the victim by the scores of the `sources` columns, which they leave.
/// Word `i` is asked for before anything at or beyond `buffer[i]` is written, so `scores` may read
/// it from there.
#[inline(always)]
pub(super) fn spread<C: Cpu, const V: usize, const P: usize>(
    cpu: C,
    removal: &Removal,
    sources: &[u64],
    buffer: &mut [Scores<P>],
    best: &mut [Scores<P>],
    scores: impl Fn(&[Scores<P>], usize) -> Scores<P>,
) {
    if let Some(bmi2) = cpu.fast_bmi2() {
        pack(bmi2, sources, buffer, scores);
        deposit::<V, P>(bmi2, buffer, &removal.deposits, best);
    } else {
        for word in 0..sources.len() {
            buffer[word] = scores(buffer, word);
        }
        shift::<V, P>(buffer, removal.shifts(), best);
    }
}

/// [`spread`], where what is left fits a word.
#[inline(always)]
pub(super) fn spread_word<C: Cpu, const V: usize, const P: usize>(
    cpu: C,
    mut scores: Scores<P>,
    sources: u64,
    removal: &Removal,
    best: &mut [Scores<P>],
) {
    if let Some(bmi2) = cpu.fast_bmi2() {
        for plane in &mut scores {
            *plane = bmi2.extract(*plane, sources);
        }
        deposit::<V, P>(bmi2, &[scores], &removal.deposits, best);
    } else {
        shift::<V, P>(&[scores], removal.shifts(), best);
    }
}

/// Packs the scores of the `sources` columns end to end.
#[inline(always)]
fn pack<const P: usize>(
    bmi2: Bmi2,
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
            let bits = bmi2.extract(scores[plane], source);
            target[plane] = partial[plane] | bits << shift;
            let spilled = bits >> 1 >> (63 - shift);
            partial[plane] =
                std::hint::select_unpredictable(end / 64 > filled / 64, spilled, target[plane]);
        }
        filled = end;
    }
    packed[filled / 64] = partial;
}

#[inline(always)]
fn deposit<const V: usize, const P: usize>(
    bmi2: Bmi2,
    packed: &[Scores<P>],
    deposits: &[Deposit],
    best: &mut [Scores<P>],
) {
    for deposit in deposits {
        let mut scores = packed[deposit.before as usize / 64];
        for plane in &mut scores {
            *plane = bmi2.deposit(*plane >> (deposit.before % 64), deposit.mask);
        }
        raise::<V, P>(&mut best[deposit.word as usize], &scores);
    }
}

#[inline(always)]
fn shift<const V: usize, const P: usize>(
    sources: &[Scores<P>],
    shifts: &[Shift],
    best: &mut [Scores<P>],
) {
    let mut gathered = [0; P];
    for (place, shift) in shifts.iter().enumerate() {
        let source = &sources[shift.source_word()];
        for plane in 0..P {
            gathered[plane] |= source[plane].rotate_left(shift.rotation()) & shift.mask;
        }
        // A true maximum costs more than the branch that takes it once for each word.
        if is_raised_by_union(P)
            || shifts
                .get(place + 1)
                .is_none_or(|next| next.word != shift.word)
        {
            raise::<V, P>(&mut best[shift.word as usize], &gathered);
            gathered = [0; P];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::ones;
    use crate::side::removal::{deposits, shifts};

    const WORDS: usize = 5;

    fn places(mask: &[u64]) -> Vec<usize> {
        let each = mask.iter().enumerate();
        each.flat_map(|(word, &bits)| ones(bits).map(move |place| 64 * word + place))
            .collect()
    }

    /// It tries `pdep` even where that is slow, and so goes unused by the other tests.
    #[test]
    fn both_methods_carry_each_score_to_its_column() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let sources = [(); WORDS].map(|()| [0, u64::MAX, random.u64(..)][random.usize(..3)]);
            let mut targets = [0; 2 * WORDS];
            for place in random.choose_multiple(0..128 * WORDS, places(&sources).len()) {
                targets[place / 64] |= 1 << (place % 64);
            }
            let scores = [(); WORDS].map(|()| [(); 4].map(|()| random.u64(..)));
            let mut expected = [[0; 4]; 2 * WORDS];
            for (from, to) in places(&sources).into_iter().zip(places(&targets)) {
                for plane in 0..4 {
                    expected[to / 64][plane] |=
                        (scores[from / 64][plane] >> (from % 64) & 1) << (to % 64);
                }
            }

            let (deposits, mut best) = (deposits(&targets), [[0; 4]; 2 * WORDS]);
            shift::<2, 4>(&scores, &shifts(&sources, &deposits), &mut best);
            assert_eq!(best, expected);
            if let Some(bmi2) = Bmi2::detect() {
                let (mut packed, mut best) = ([[0; 4]; WORDS + 1], [[0; 4]; 2 * WORDS]);
                pack(bmi2, &sources, &mut packed, |_, word| scores[word]);
                deposit::<2, 4>(bmi2, &packed, &deposits, &mut best);
                assert_eq!(best, expected);
            }
        }
    }
}
