//! The network's first two layers, in plain code and in AVX2. Both give the same integers.
#![allow(unsafe_code)]

use super::{MAX_WIDE, Network, Row};

/// The instructions to use.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// True only if the processor has AVX2 and the bit instructions that came with it.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    avx2: bool,
}

impl Level {
    pub const PORTABLE: Level = Level { avx2: false };

    /// The level that the environment names, or else the best.
    pub fn chosen() -> Level {
        #[cfg(target_arch = "x86_64")]
        {
            use crownhead_system::vector::{Avx2, named_level};
            // In a virtual machine, asking the processor takes as long as a shallow search.
            static HAS_AVX2: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
                Avx2::detect().is_some() && named_level().is_none_or(|name| name != "portable")
            });
            if *HAS_AVX2 {
                return Level { avx2: true };
            }
        }
        Level::PORTABLE
    }

    /// Takes some inputs out of the first layer's sums, puts others in, and gives the logit.
    #[inline]
    pub fn forward(
        self,
        network: &Network,
        sums: &mut Row,
        [removed, added]: [impl Iterator<Item = usize>; 2],
        stage: usize,
    ) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: `self.avx2` shows that the features were detected.
            return unsafe { avx2(network, sums, removed, added, stage) };
        }
        for (input, sign) in removed.map(|it| (it, -1)).chain(added.map(|it| (it, 1))) {
            for (sum, weight) in sums.0.iter_mut().zip(&network.inputs[input].0) {
                *sum = sum.wrapping_add(weight.wrapping_mul(sign));
            }
        }
        let mut narrow = network.middle_bias;
        for (pair, weights) in sums.0.as_chunks::<2>().0.iter().zip(network.middle.iter()) {
            let [even, odd] = pair.map(|sum| i32::from(sum.clamp(0, MAX_WIDE)));
            if even | odd != 0 {
                for (sum, &[first, second]) in narrow.iter_mut().zip(&weights.0) {
                    *sum += even * i32::from(first) + odd * i32::from(second);
                }
            }
        }
        network.logit(&narrow, stage)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2")]
// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#[allow(clippy::needless_range_loop)]
fn avx2(
    network: &Network,
    sums: &mut Row,
    removed: impl Iterator<Item = usize>,
    added: impl Iterator<Item = usize>,
    stage: usize,
) -> i32 {
    use std::arch::x86_64::*;

    use bytemuck::{cast, cast_mut, cast_ref};

    use super::{NARROW, WIDE};

    type Wide = [__m256i; WIDE / 16];
    type Narrow = [__m256i; NARROW / 8];

    let stored: &mut Wide = cast_mut(&mut sums.0);
    let mut wide = *stored;
    for input in removed {
        let row: &Wide = cast_ref(&network.inputs[input].0);
        for lane in 0..wide.len() {
            wide[lane] = _mm256_sub_epi16(wide[lane], row[lane]);
        }
    }
    for input in added {
        let row: &Wide = cast_ref(&network.inputs[input].0);
        for lane in 0..wide.len() {
            wide[lane] = _mm256_add_epi16(wide[lane], row[lane]);
        }
    }
    *stored = wide;

    // Most pairs of wide units are zero, so the next layer visits only the others.
    let (zero, most) = (_mm256_setzero_si256(), _mm256_set1_epi16(MAX_WIDE));
    let (mut clipped, mut active) = ([zero; WIDE / 16], [0u64; WIDE / 128]);
    for lane in 0..wide.len() {
        clipped[lane] = _mm256_min_epi16(_mm256_max_epi16(wide[lane], zero), most);
        let signs =
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(clipped[lane], zero)));
        active[lane / 8] |= (signs as u64) << (lane % 8 * 8);
    }
    let pairs: &[i32; WIDE / 2] = cast_ref(&clipped);
    let mut narrow: Narrow = cast(network.middle_bias);
    for word in 0..active.len() {
        let mut rest = active[word];
        while rest != 0 {
            let pair = word * 64 + rest.trailing_zeros() as usize % 64;
            rest &= rest - 1;
            let weights: &Narrow = cast_ref(&network.middle[pair].0);
            let both = _mm256_set1_epi32(pairs[pair]);
            for lane in 0..narrow.len() {
                narrow[lane] =
                    _mm256_add_epi32(narrow[lane], _mm256_madd_epi16(both, weights[lane]));
            }
        }
    }
    network.logit(&cast(narrow), stage)
}
