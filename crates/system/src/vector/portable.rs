use std::marker::PhantomData;

use super::{Bmi2, Cpu, Kernel, Lane};

/// The level that needs nothing of the CPU.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Cpu for Portable {
    type Narrow = Words<Portable, 1>;
    #[cfg(not(target_arch = "aarch64"))]
    type Medium = Words<Portable, 4>;
    #[cfg(not(target_arch = "aarch64"))]
    type Wide = Words<Portable, 8>;
    #[cfg(target_arch = "aarch64")]
    type Medium = super::arm::Neon<2>;
    #[cfg(target_arch = "aarch64")]
    type Wide = super::arm::Neon<4>;

    #[inline(always)]
    fn run<K: Kernel, R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn fast_bmi2(self) -> Option<Bmi2> {
        None
    }
}

/// A lane of plain words, which the compiler vectorises as the target allows.
#[derive(Clone, Copy)]
pub struct Words<C, const N: usize>([u64; N], PhantomData<C>);

impl<C, const N: usize> Words<C, N> {
    #[inline(always)]
    fn new(word: impl Fn(usize) -> u64) -> Self {
        let mut words = [0; N];
        for i in 0..N {
            words[i] = word(i);
        }
        Words(words, PhantomData)
    }
}

impl<C: Cpu, const N: usize> Lane<N> for Words<C, N> {
    type Cpu = C;

    #[inline(always)]
    fn load(_: C, words: &[u64; N]) -> Self {
        Words(*words, PhantomData)
    }

    #[inline(always)]
    fn words(self) -> [u64; N] {
        self.0
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Words::new(
            #[inline(always)]
            |i| self.0[i] & other.0[i],
        )
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Words::new(
            #[inline(always)]
            |i| self.0[i] | other.0[i],
        )
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Words::new(
            #[inline(always)]
            |i| self.0[i] ^ other.0[i],
        )
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Words::new(
            #[inline(always)]
            |i| self.0[i] & !other.0[i],
        )
    }

    #[inline(always)]
    fn shift_up(self, bits: u32) -> Self {
        Words::new(
            #[inline(always)]
            |i| self.0[i] << bits,
        )
    }

    #[inline(always)]
    fn shift_down(self, bits: u32) -> Self {
        Words::new(
            #[inline(always)]
            |i| self.0[i] >> bits,
        )
    }

    #[inline(always)]
    fn any(self) -> bool {
        let mut all = 0;
        for i in 0..N {
            all |= self.0[i];
        }
        all != 0
    }
}
