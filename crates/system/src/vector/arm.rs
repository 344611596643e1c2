//! NEON, which every 64-bit Arm has, so that there it is the portable level. The compiler would keep
//! most lanes of plain words in scalar registers.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use bytemuck::cast;

use super::{Lane, Portable};

#[inline(always)]
pub(super) fn prefetch<T>(value: &T) {
    // SAFETY: a hint to the cache changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
}

/// A lane of `R` 128-bit registers.
#[derive(Clone, Copy)]
pub struct Neon<const R: usize>([uint64x2_t; R]);

/// A method that applies an intrinsic to each register `$i` of the lane `$own`.
macro_rules! method {
    ($name:ident($own:ident, $other:ident: $kind:ty), |$i:ident| $intrinsic:expr) => {
        #[inline(always)]
        fn $name($own, $other: $kind) -> Self {
            let mut result = $own;
            for $i in 0..result.0.len() {
                // SAFETY: the target has NEON.
                result.0[$i] = unsafe { $intrinsic };
            }
            result
        }
    };
}

macro_rules! lane {
    ($registers:literal registers, $words:literal words) => {
        impl Lane<$words> for Neon<$registers> {
            type Cpu = Portable;

            #[inline(always)]
            fn load(_: Portable, words: &[u64; $words]) -> Self {
                Neon(cast(*words))
            }

            #[inline(always)]
            fn words(self) -> [u64; $words] {
                cast(self.0)
            }

            method!(and(self, other: Self), |i| vandq_u64(self.0[i], other.0[i]));
            method!(or(self, other: Self), |i| vorrq_u64(self.0[i], other.0[i]));
            method!(xor(self, other: Self), |i| veorq_u64(self.0[i], other.0[i]));
            method!(without(self, other: Self), |i| vbicq_u64(self.0[i], other.0[i]));
            method!(shift_up(self, bits: u32), |i| vshlq_u64(self.0[i], vdupq_n_s64(bits.into())));
            method!(shift_down(self, bits: u32), |i| vshlq_u64(self.0[i], vdupq_n_s64(-i64::from(bits))));

            #[inline(always)]
            fn any(self) -> bool {
                // SAFETY: the target has NEON.
                unsafe {
                    let mut all = self.0[0];
                    for i in 1..$registers {
                        all = vorrq_u64(all, self.0[i]);
                    }
                    vmaxvq_u32(cast(all)) != 0
                }
            }
        }
    };
}

lane!(2 registers, 4 words);
lane!(4 registers, 8 words);
