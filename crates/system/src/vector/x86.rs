//! The AVX2 and AVX-512 levels.
//!
//! Every `unsafe` here has one reason: an intrinsic needs a CPU feature. A level's value exists only
//! once its features were detected, and a lane is made only from such a value.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::marker::PhantomData;

use bytemuck::cast;

use super::halves::{HalfClasses, MEMBERS, PLACES};
use super::portable::Words;
use super::{Bmi2, Cpu, Kernel, Lane};

#[inline(always)]
pub(super) fn prefetch<T>(value: &T) {
    // SAFETY: every x86-64 CPU has SSE.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
}

macro_rules! level {
    ($name:ident, $kernel:ident, $wide:ty, [$($feature:tt),+], $($own_methods:item)*) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            fast_bmi2: Option<Bmi2>,
        }

        impl $name {
            pub fn detect() -> Option<$name> {
                ($(is_x86_feature_detected!($feature))&&+).then(|| $name {
                    fast_bmi2: Bmi2::detect().filter(|bmi2| bmi2.is_fast()),
                })
            }
        }

        impl Cpu for $name {
            type Narrow = Words<$name, 1>;
            type Medium = Ymm<$name, 1>;
            type Wide = $wide;

            #[inline(always)]
            fn run<K: Kernel, R>(self, work: impl FnOnce() -> R) -> R {
                // SAFETY: `self` shows that these features were detected.
                unsafe { K::$kernel(work) }
            }

            #[inline(always)]
            fn fast_bmi2(self) -> Option<Bmi2> {
                self.fast_bmi2
            }

            #[inline(always)]
            fn halves_outside(self, set: u8) -> Self::Medium {
                // SAFETY: `self` shows that AVX2 was detected.
                Ymm([unsafe { _mm256_srai_epi32(cast(PLACES.0[usize::from(set)]), 31) }], PhantomData)
            }

            #[inline(always)]
            fn compress(self, lane: Self::Medium, used: Self::Medium) -> (HalfClasses, [u32; 8]) {
                let ([lane], [used]) = (lane.0, used.0);
                // SAFETY: `self` shows that AVX2 was detected.
                unsafe {
                    let zeros = _mm256_movemask_ps(cast(_mm256_cmpeq_epi32(lane, _mm256_setzero_si256()))) as u8;
                    let mixed = !(zeros | _mm256_movemask_ps(cast(_mm256_cmpeq_epi32(lane, used))) as u8);
                    let kept = _mm256_permutevar8x32_epi32(lane, cast(MEMBERS.0[usize::from(mixed)]));
                    (HalfClasses { mixed, zeros }, cast(kept))
                }
            }

            #[inline(always)]
            fn expand(self, classes: HalfClasses, mixed: &[u32; 8]) -> Self::Medium {
                let (places, [others]) = (PLACES.0[usize::from(classes.mixed)], self.halves_outside(classes.zeros).0);
                // SAFETY: `self` shows that AVX2 was detected.
                let lane = unsafe {
                    let spread = _mm256_permutevar8x32_ps(cast(*mixed), cast(places));
                    _mm256_blendv_ps(spread, cast(others), cast(places))
                };
                Ymm([cast(lane)], PhantomData)
            }

            $($own_methods)*
        }

        impl HasAvx2 for $name {}
    };
}

level!(Avx2, avx2, Ymm<Avx2, 2>, ["avx2", "bmi1", "bmi2", "lzcnt", "popcnt"],);
level!(Avx512, avx512, Zmm<Avx512, 1>, ["avx512f", "avx512vl", "avx2", "bmi1", "bmi2", "lzcnt", "popcnt"],
    #[inline(always)]
    fn expand_pair(self, [mixed, zeros]: [u16; 2], halves: &[u32]) -> [Self::Medium; 2] {
        let halves = &halves[..mixed.count_ones() as usize];
        // SAFETY: `self` shows that AVX-512 was detected, and the load reads one half word for each bit of `mixed`.
        let [first, second]: [__m256i; 2] = cast(unsafe {
            let others = _mm512_maskz_set1_epi32(!zeros, -1);
            _mm512_mask_expandloadu_epi32(others, mixed, halves.as_ptr().cast())
        });
        [Ymm([first], PhantomData), Ymm([second], PhantomData)]
    }
);

/// The levels that may make a [`Ymm`].
pub trait HasAvx2: Cpu {}
/// The levels that may make a [`Zmm`].
pub trait HasAvx512: Cpu {}
impl HasAvx512 for Avx512 {}

/// A lane of `R` 256-bit registers.
#[derive(Clone, Copy)]
pub struct Ymm<C, const R: usize>([__m256i; R], PhantomData<C>);

/// A lane of `R` 512-bit registers.
#[derive(Clone, Copy)]
pub struct Zmm<C, const R: usize>([__m512i; R], PhantomData<C>);

/// Sets each register `$i` of `$lane` to the result of an intrinsic. A closure would not do: it
/// might not be inlined.
macro_rules! each_register {
    ($lane:ident, |$i:ident| $intrinsic:expr) => {{
        let mut result = $lane;
        for $i in 0..result.0.len() {
            // SAFETY: the lane shows that its level was detected.
            result.0[$i] = unsafe { $intrinsic };
        }
        result
    }};
}

macro_rules! lane {
    ($lane:ident<$registers:literal>: $bound:ident, $words:literal words, $and:ident, $or:ident,
     $xor:ident, $and_not:ident, $up:ident, $down:ident, $test:ident == $none:literal) => {
        impl<C: $bound> Lane<$words> for $lane<C, $registers> {
            type Cpu = C;

            #[inline(always)]
            fn load(_: C, words: &[u64; $words]) -> Self {
                $lane(cast(*words), PhantomData)
            }

            #[inline(always)]
            fn words(self) -> [u64; $words] {
                cast(self.0)
            }

            #[inline(always)]
            fn and(self, other: Self) -> Self {
                each_register!(self, |i| $and(self.0[i], other.0[i]))
            }

            #[inline(always)]
            fn or(self, other: Self) -> Self {
                each_register!(self, |i| $or(self.0[i], other.0[i]))
            }

            #[inline(always)]
            fn xor(self, other: Self) -> Self {
                each_register!(self, |i| $xor(self.0[i], other.0[i]))
            }

            #[inline(always)]
            fn without(self, other: Self) -> Self {
                each_register!(self, |i| $and_not(other.0[i], self.0[i]))
            }

            #[inline(always)]
            fn shift_up(self, bits: u32) -> Self {
                each_register!(self, |i| $up(self.0[i], _mm_cvtsi32_si128(bits as i32)))
            }

            #[inline(always)]
            fn shift_down(self, bits: u32) -> Self {
                each_register!(self, |i| $down(self.0[i], _mm_cvtsi32_si128(bits as i32)))
            }

            #[inline(always)]
            fn any(self) -> bool {
                // SAFETY: the lane shows that its level was detected.
                unsafe {
                    let all = $or(self.0[0], self.0[$registers - 1]);
                    $test(all, all) != $none
                }
            }
        }
    };
}

lane!(Ymm<1>: HasAvx2, 4 words, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256,
      _mm256_andnot_si256, _mm256_sll_epi64, _mm256_srl_epi64, _mm256_testz_si256 == 1);
lane!(Ymm<2>: HasAvx2, 8 words, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256,
      _mm256_andnot_si256, _mm256_sll_epi64, _mm256_srl_epi64, _mm256_testz_si256 == 1);
lane!(Zmm<1>: HasAvx512, 8 words, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512,
      _mm512_andnot_si512, _mm512_sll_epi64, _mm512_srl_epi64, _mm512_test_epi64_mask == 0);
