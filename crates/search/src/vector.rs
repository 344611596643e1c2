//! The processor's optional instructions, chosen at run time.
//!
//! Every level does the same floating-point operations in the same order, so results are the same.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{self as x86, __m256};
#[cfg(target_arch = "x86_64")]
use std::mem::transmute;

type Lanes = [f32; 8];

/// Arithmetic on arrays whose length is a multiple of eight. Left to itself, the compiler makes
/// code three times slower of the network's second layer.
#[derive(Clone, Copy)]
pub(crate) struct Simd {
    /// True only if the processor has AVX2.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    avx2: bool,
}

/// Runs `work` at the best level that the processor has. Only code inlined into `work` is fast.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce(Simd) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn with_avx2<T>(work: impl FnOnce(Simd) -> T) -> T {
            work(Simd { avx2: true })
        }
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: the processor has just been found to have every feature enabled.
            return unsafe { with_avx2(work) };
        }
    }
    work(Simd::PORTABLE)
}

impl Simd {
    pub const PORTABLE: Simd = Simd { avx2: false };

    #[inline(always)]
    pub fn add_scaled<const N: usize>(self, sums: &mut [f32; N], terms: &[f32; N], scale: f32) {
        for (sums, &terms) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks().0) {
            *sums = self.add_product(*sums, terms, [scale; 8]);
        }
    }

    #[inline(always)]
    pub fn dot<const N: usize>(self, left: &[f32; N], right: &[f32; N]) -> f32 {
        let mut sums = [0.0; 8];
        for (&left, &right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
            sums = self.add_product(sums, left, right);
        }
        let [a, b, c, d, e, f, g, h] = sums;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// A bit for each value whose sign is plus.
    #[inline(always)]
    pub fn positives(self, values: &[f32; 64]) -> u64 {
        let mut negatives = 0;
        for (index, &lanes) in values.as_chunks().0.iter().enumerate() {
            negatives |= u64::from(self.signs(lanes)) << (8 * index);
        }
        !negatives
    }

    #[inline(always)]
    fn add_product(self, sums: Lanes, left: Lanes, right: Lanes) -> Lanes {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2, and a vector is eight floats.
            return unsafe {
                let product = x86::_mm256_mul_ps(
                    transmute::<Lanes, __m256>(left),
                    transmute::<Lanes, __m256>(right),
                );
                transmute::<__m256, Lanes>(x86::_mm256_add_ps(
                    transmute::<Lanes, __m256>(sums),
                    product,
                ))
            };
        }
        std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane])
    }

    #[inline(always)]
    fn signs(self, lanes: Lanes) -> u8 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: the processor has AVX2, and a vector is eight floats.
            return unsafe { x86::_mm256_movemask_ps(transmute::<Lanes, __m256>(lanes)) as u8 };
        }
        lanes.iter().rev().fold(0, |signs, lane| {
            signs << 1 | u8::from(lane.is_sign_negative())
        })
    }
}

/// Hints that `value` is about to be read.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect but on the cache.
    unsafe {
        x86::_mm_prefetch(std::ptr::from_ref(value).cast(), x86::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
