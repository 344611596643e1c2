use std::marker::PhantomData;

use super::{Cpu, Lane};

/// The level that needs nothing of the CPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

/// The lowest run of set bits in a mask that has one: its first place, and its length.
#[inline(always)]
fn lowest_run(mask: u64) -> (u32, u32) {
    let start = mask.trailing_zeros();
    (start, (mask >> start).trailing_ones())
}

impl Cpu for Portable {
    type Narrow = Words<Portable, 1>;
    type Medium = Words<Portable, 4>;
    type Wide = Words<Portable, 8>;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    // The generator's masks have few runs, so both of these move a run at a time.
    #[inline(always)]
    fn extract(self, bits: u64, mut mask: u64) -> u64 {
        let (mut packed, mut filled) = (0, 0);
        while mask != 0 {
            let (start, length) = lowest_run(mask);
            let later = mask & mask.wrapping_add(1 << start);
            packed |= (bits & (mask ^ later)) >> (start - filled);
            (mask, filled) = (later, filled + length);
        }
        packed
    }

    #[inline(always)]
    fn deposit(self, bits: u64, mut mask: u64) -> u64 {
        let (mut spread, mut used) = (0, 0);
        while mask != 0 {
            let (start, length) = lowest_run(mask);
            let later = mask & mask.wrapping_add(1 << start);
            spread |= bits << (start - used) & (mask ^ later);
            (mask, used) = (later, used + length);
        }
        spread
    }
}

/// A lane of plain words, which the compiler vectorises as the target allows.
#[derive(Clone, Copy)]
pub(crate) struct Words<C, const N: usize>([u64; N], PhantomData<C>);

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
