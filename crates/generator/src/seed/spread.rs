//! Carries scores from the columns that a capture leaves to the columns that had its victim.
//!
//! Where whole frames correspond, they are copied. Otherwise `pext` and `pdep` move the columns a
//! word at a time, and where those are missing or slow, a list of rotations and masks does the same.

use crownhead_system::vector::{Bmi2, Cpu, Lane};

use crate::score::{
    QUAD, QuadScores, Scores, is_raised_by_union, load, raise_quad, raise_word, word_of,
};
use crate::side::{BitMap, ColumnMap, Deposit, Shift};

/// Raises the columns that had the victim by the `scores` of the columns that they leave. `spare`
/// must be longer than `scores`.
#[inline(always)]
pub(super) fn spread<C: Cpu, const V: usize, const P: usize>(
    cpu: C,
    mapping: &ColumnMap,
    scores: &[QuadScores<P>],
    best: &mut [QuadScores<P>],
    spare: &mut [QuadScores<P>],
) {
    match mapping {
        ColumnMap::Halves(pairs) => {
            for &[source, target] in pairs {
                let (quad, mut moved) = (&scores[source as usize / 8], [0; P]);
                for plane in 0..P {
                    let halves: &[u32; 8] = bytemuck::cast_ref(&quad[plane]);
                    moved[plane] = u64::from(halves[source as usize % 8]) << (target % 2 * 32);
                }
                raise_word::<V, P>(best, target as usize / 2, &moved);
            }
        }
        ColumnMap::Words(pairs) => {
            for &[source, target] in pairs {
                raise_word::<V, P>(best, target as usize, &word_of(scores, source as usize));
            }
        }
        ColumnMap::Quads(pairs) => {
            for &[source, target] in pairs {
                raise_quad::<C, V, P>(
                    cpu,
                    &mut best[target as usize],
                    &load(cpu, &scores[source as usize]),
                );
            }
        }
        ColumnMap::OnlyKing(rank) => {
            let king = C::Medium::splat(cpu, 0x1_0000_0001 << rank);
            for (best, quad) in best.chunks_mut(8 * QUAD).zip(scores) {
                for byte in 0..best.len() {
                    let mut lanes = [king; P];
                    for plane in 0..P {
                        let frames: &[u8; 8 * QUAD] = bytemuck::cast_ref(&quad[plane]);
                        lanes[plane] = king.without(cpu.halves_outside(frames[byte]));
                    }
                    raise_quad::<C, V, P>(cpu, &mut best[byte], &lanes);
                }
            }
        }
        ColumnMap::Bits(map) => match cpu.fast_bmi2() {
            Some(bmi2) => {
                let packed = spare
                    .as_flattened_mut()
                    .as_flattened_mut()
                    .as_chunks_mut()
                    .0;
                pack(bmi2, &map.sources, scores, packed);
                deposit::<V, P>(bmi2, packed, &map.deposits, best);
            }
            None => shift::<V, P>(
                #[inline(always)]
                |word| word_of(scores, word),
                map.shifts(),
                best,
            ),
        },
    }
}

/// [`spread`], where what is left is one piece.
#[inline(always)]
pub(super) fn spread_word<C: Cpu, const V: usize, const P: usize>(
    cpu: C,
    mut scores: Scores<P>,
    map: &BitMap,
    best: &mut [QuadScores<P>],
) {
    if let Some(bmi2) = cpu.fast_bmi2() {
        for plane in &mut scores {
            *plane = bmi2.extract(*plane, map.sources[0]);
        }
        deposit::<V, P>(bmi2, &[scores], &map.deposits, best);
    } else {
        shift::<V, P>(
            #[inline(always)]
            |_| scores,
            map.shifts(),
            best,
        );
    }
}

/// Packs the scores of the `sources` columns end to end.
#[inline(always)]
fn pack<const P: usize>(
    bmi2: Bmi2,
    sources: &[u64],
    row: &[QuadScores<P>],
    packed: &mut [Scores<P>],
) {
    let (mut partial, mut filled) = ([0; P], 0);
    for (word, &source) in sources.iter().enumerate() {
        let scores = word_of(row, word);
        let shift = filled % 64;
        let end = filled + source.count_ones() as usize;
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
    best: &mut [QuadScores<P>],
) {
    for deposit in deposits {
        let mut scores = packed[deposit.before as usize / 64];
        for plane in &mut scores {
            *plane = bmi2.deposit(*plane >> (deposit.before % 64), deposit.mask);
        }
        raise_word::<V, P>(best, deposit.word as usize, &scores);
    }
}

#[inline(always)]
fn shift<const V: usize, const P: usize>(
    sources: impl Fn(usize) -> Scores<P>,
    shifts: &[Shift],
    best: &mut [QuadScores<P>],
) {
    let mut gathered = [0; P];
    for (place, shift) in shifts.iter().enumerate() {
        let source = sources(shift.source_word());
        for plane in 0..P {
            gathered[plane] |= source[plane].rotate_left(shift.rotation()) & shift.mask;
        }
        // A true maximum costs more than the branch that takes it once for each word.
        if is_raised_by_union(P)
            || shifts
                .get(place + 1)
                .is_none_or(|next| next.word != shift.word)
        {
            raise_word::<V, P>(best, shift.word as usize, &gathered);
            gathered = [0; P];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::ones;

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
            let scores = [(); 2].map(|()| [(); 3].map(|()| [(); QUAD].map(|()| random.u64(..))));
            let mut expected = [[[0; QUAD]; 3]; 3];
            for (from, to) in places(&sources).into_iter().zip(places(&targets)) {
                for plane in 0..3 {
                    expected[to / 256][plane][to / 64 % QUAD] |=
                        (word_of(&scores, from / 64)[plane] >> (from % 64) & 1) << (to % 64);
                }
            }

            let (map, mut best) = (BitMap::new(sources.into(), &targets), [[[0; QUAD]; 3]; 3]);
            shift::<2, 3>(|word| word_of(&scores, word), map.shifts(), &mut best);
            assert_eq!(best, expected);
            if let Some(bmi2) = Bmi2::detect() {
                let (mut packed, mut best) = ([[0; 3]; WORDS + 1], [[[0; QUAD]; 3]; 3]);
                pack(bmi2, &sources, &scores, &mut packed);
                deposit::<2, 3>(bmi2, &packed, &map.deposits, &mut best);
                assert_eq!(best, expected);
            }
        }
    }
}
