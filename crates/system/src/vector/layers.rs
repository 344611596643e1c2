//! The first two layers of the engine's and the prover's networks, in plain code and in AVX2. Both
//! give the same integers.
//!
//! The wide layer is a sum of one row for each input, so a position is evaluated by changing the sums
//! of an earlier one. It is clipped, and feeds the narrow layer.
#![allow(unsafe_code)]

use std::array::from_fn;

pub const WIDE: usize = 256;
pub const NARROW: usize = 32;

/// Weights and activations are in units of one over two to this power.
pub const SCALE_BITS: u32 = 10;
/// With these three limits, no layer's sum can pass 31 bits.
pub const MAX_WEIGHT: i16 = 4 << SCALE_BITS;
pub const MAX_WIDE: i16 = 1 << SCALE_BITS;
pub const MAX_NARROW: i32 = 8 << SCALE_BITS;

/// A number for each wide unit.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct WideRow(pub [i16; WIDE]);

/// For each two neighbouring wide units, their weights in each narrow one: one multiply-add takes both.
#[repr(C, align(64))]
pub struct MiddleLayer([[[i16; 2]; NARROW]; WIDE / 2]);

impl MiddleLayer {
    /// Takes the weights of the first wide unit, then those of the next, and so on.
    pub fn new(weights: &[i16]) -> Box<MiddleLayer> {
        let pair = |pair| from_fn(|unit| from_fn(|odd| weights[(2 * pair + odd) * NARROW + unit]));
        Box::new(MiddleLayer(from_fn(pair)))
    }
}

/// The instructions to use.
#[derive(Clone, Copy)]
pub struct Integers {
    /// True only if the processor has AVX2.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    avx2: bool,
}

/// Runs `work` at the level that the environment names, or else the best. Only code inlined into
/// `work` is fast.
#[inline(always)]
pub fn with_integers<T>(work: impl FnOnce(Integers) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = *super::CHOSEN_AVX2 {
        return crate::vectorised!(cpu, network, || work(Integers { avx2: true }));
    }
    work(Integers::PORTABLE)
}

impl Integers {
    pub const PORTABLE: Integers = Integers { avx2: false };

    /// Takes some inputs out of the wide sums and puts others in. It returns `narrow` with the wide
    /// layer's part added, in units of the scale squared.
    #[inline(always)]
    pub fn forward(
        self,
        (inputs, middle): (&[WideRow], &MiddleLayer),
        sums: &mut WideRow,
        [removed, added]: [impl Iterator<Item = usize>; 2],
        mut narrow: [i32; NARROW],
    ) -> [i32; NARROW] {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: `self.avx2` shows that the features were detected.
            return unsafe { avx2(inputs, middle, sums, removed, added, narrow) };
        }
        for (input, sign) in removed.map(|it| (it, -1)).chain(added.map(|it| (it, 1))) {
            for (sum, weight) in sums.0.iter_mut().zip(&inputs[input].0) {
                *sum = sum.wrapping_add(weight.wrapping_mul(sign));
            }
        }
        for (pair, weights) in sums.0.as_chunks::<2>().0.iter().zip(&middle.0) {
            let [even, odd] = pair.map(|sum| i32::from(sum.clamp(0, MAX_WIDE)));
            if even | odd != 0 {
                for (sum, &[first, second]) in narrow.iter_mut().zip(weights) {
                    *sum += even * i32::from(first) + odd * i32::from(second);
                }
            }
        }
        narrow
    }

    /// Adds a row of small weights to the narrow layer's sums.
    #[inline(always)]
    pub fn add_bytes(self, sums: &mut [i16; NARROW], row: &[i8; NARROW]) {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            use std::arch::x86_64::{__m128i, __m256i, _mm256_add_epi16, _mm256_cvtepi8_epi16};

            let ([low, high], row): ([__m256i; 2], [__m128i; 2]) =
                (bytemuck::cast(*sums), bytemuck::cast(*row));
            // SAFETY: `self.avx2` shows that the features were detected.
            *sums = bytemuck::cast(unsafe {
                [
                    _mm256_add_epi16(low, _mm256_cvtepi8_epi16(row[0])),
                    _mm256_add_epi16(high, _mm256_cvtepi8_epi16(row[1])),
                ]
            });
            return;
        }
        for unit in 0..NARROW {
            sums[unit] = sums[unit].wrapping_add(row[unit].into());
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2")]
#[inline]
fn avx2(
    inputs: &[WideRow],
    middle: &MiddleLayer,
    sums: &mut WideRow,
    removed: impl Iterator<Item = usize>,
    added: impl Iterator<Item = usize>,
    narrow: [i32; NARROW],
) -> [i32; NARROW] {
    use std::arch::x86_64::*;

    use bytemuck::{cast, cast_mut, cast_ref};

    type Wide = [__m256i; WIDE / 16];
    type Narrow = [__m256i; NARROW / 8];

    let stored: &mut Wide = cast_mut(&mut sums.0);
    let mut wide = *stored;
    for input in removed {
        let row: &Wide = cast_ref(&inputs[input].0);
        for lane in 0..wide.len() {
            wide[lane] = _mm256_sub_epi16(wide[lane], row[lane]);
        }
    }
    for input in added {
        let row: &Wide = cast_ref(&inputs[input].0);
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
    let mut narrow: Narrow = cast(narrow);
    for word in 0..active.len() {
        let mut rest = active[word];
        while rest != 0 {
            let pair = word * 64 + rest.trailing_zeros() as usize % 64;
            rest &= rest - 1;
            let weights: &Narrow = cast_ref(&middle.0[pair]);
            let both = _mm256_set1_epi32(pairs[pair]);
            for lane in 0..narrow.len() {
                narrow[lane] =
                    _mm256_add_epi32(narrow[lane], _mm256_madd_epi16(both, weights[lane]));
            }
        }
    }
    cast(narrow)
}
