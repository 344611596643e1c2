//! Arithmetic on floats, for fitting the networks.
//!
//! Every level does the same floating-point operations in the same order, so results are the same.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{self as x86, __m256};
#[cfg(target_arch = "x86_64")]
use std::mem::transmute;

type Eight = [f32; 8];

/// Arithmetic on arrays whose length is a multiple of eight. Left to itself, the compiler makes
/// code three times slower of the network's second layer.
#[derive(Clone, Copy)]
pub struct Floats {
    /// True only if the processor has AVX2.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    avx2: bool,
}

/// Runs `work` at the level that the environment names, or else the best. Only code inlined into
/// `work` is fast.
#[inline(always)]
pub fn with_floats<T>(work: impl FnOnce(Floats) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = *super::CHOSEN_AVX2 {
        return crate::vectorised!(cpu, floats, || work(Floats { avx2: true }));
    }
    work(Floats::PORTABLE)
}

impl Floats {
    pub const PORTABLE: Floats = Floats { avx2: false };

    #[inline(always)]
    pub fn add_scaled<const N: usize>(self, sums: &mut [f32; N], terms: &[f32; N], scale: f32) {
        let (sums, terms) = (sums.as_chunks_mut().0, terms.as_chunks().0);
        for lane in 0..N / 8 {
            sums[lane] = self.add_product(sums[lane], terms[lane], [scale; 8]);
        }
    }

    #[inline(always)]
    pub fn dot<const N: usize>(self, left: &[f32; N], right: &[f32; N]) -> f32 {
        let (left, right, mut sums) = (left.as_chunks().0, right.as_chunks().0, [0.0; 8]);
        for lane in 0..N / 8 {
            sums = self.add_product(sums, left[lane], right[lane]);
        }
        let [a, b, c, d, e, f, g, h] = sums;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// A bit for each value whose sign is plus.
    #[inline(always)]
    pub fn positives(self, values: &[f32; 64]) -> u64 {
        let (lanes, mut negatives) = (values.as_chunks().0, 0);
        for lane in 0..lanes.len() {
            negatives |= u64::from(self.signs(lanes[lane])) << (8 * lane);
        }
        !negatives
    }

    #[inline(always)]
    fn add_product(self, sums: Eight, left: Eight, right: Eight) -> Eight {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2, and a vector is eight floats.
            return unsafe {
                let product = x86::_mm256_mul_ps(
                    transmute::<Eight, __m256>(left),
                    transmute::<Eight, __m256>(right),
                );
                transmute::<__m256, Eight>(x86::_mm256_add_ps(
                    transmute::<Eight, __m256>(sums),
                    product,
                ))
            };
        }
        std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane])
    }

    #[inline(always)]
    fn signs(self, lanes: Eight) -> u8 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2, and a vector is eight floats.
            return unsafe { x86::_mm256_movemask_ps(transmute::<Eight, __m256>(lanes)) as u8 };
        }
        lanes.iter().rev().fold(0, |signs, lane| {
            signs << 1 | u8::from(lane.is_sign_negative())
        })
    }
}
