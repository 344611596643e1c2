//! Vector code, written once over [`Cpu`], [`Lane`] and [`Floats`], and chosen at run time.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

#[cfg(target_arch = "aarch64")]
mod arm;
mod bmi2;
mod floats;
mod halves;
mod kernel;
pub mod layers;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use bmi2::Bmi2;
pub use floats::{Floats, with_floats};
pub use halves::HalfClasses;
pub use kernel::Kernel;
pub use portable::Portable;
#[cfg(target_arch = "x86_64")]
pub use x86::{Avx2, Avx512};

/// The level that the environment asks for, in place of the best.
pub fn named_level() -> Option<String> {
    let name = std::env::var_os("CROWNHEAD_VECTOR_LEVEL").filter(|name| !name.is_empty())?;
    Some(name.to_string_lossy().trim().to_ascii_lowercase())
}

/// AVX2, unless the processor lacks it or the environment asks for plain code. In a virtual machine,
/// asking the processor takes as long as a shallow search.
#[cfg(target_arch = "x86_64")]
static CHOSEN_AVX2: std::sync::LazyLock<Option<Avx2>> = std::sync::LazyLock::new(|| {
    Avx2::detect().filter(|_| named_level().is_none_or(|name| name != "portable"))
});

/// Hints that `value` is about to be read.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(value);
    #[cfg(target_arch = "aarch64")]
    arm::prefetch(value);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}

/// Proof that the CPU has a level's instructions. Only detection makes one, and only one makes lanes.
pub trait Cpu: Copy + Send + Sync {
    /// 64 columns.
    type Narrow: Lane<1, Cpu = Self>;
    /// 256 columns.
    type Medium: Lane<4, Cpu = Self>;
    /// 512 columns.
    type Wide: Lane<8, Cpu = Self>;

    /// The means of [`vectorised!`](crate::vectorised).
    fn run<K: Kernel, R>(self, work: impl FnOnce() -> R) -> R;

    /// `pext` and `pdep`, unless the level lacks them or the CPU runs them slowly.
    fn fast_bmi2(self) -> Option<Bmi2>;

    /// Starts to fetch a word that will soon be read.
    #[inline(always)]
    fn prefetch<T>(self, value: &T) {
        prefetch(value);
    }

    /// Ones in the half words that are not in a set, and zeros in those that are.
    #[inline(always)]
    fn halves_outside(self, set: u8) -> Self::Medium {
        Lane::load(self, &bytemuck::cast(halves::outside(set)))
    }

    /// Sorts the half words of a lane that has no bit outside `used`. The mixed ones come first in the array.
    #[inline(always)]
    fn compress(self, lane: Self::Medium, used: Self::Medium) -> (HalfClasses, [u32; 8]) {
        halves::compress(bytemuck::cast(lane.words()), bytemuck::cast(used.words()))
    }

    /// Undoes [`compress`](Self::compress), except that it may set bits that were not used.
    #[inline(always)]
    fn expand(self, classes: HalfClasses, mixed: &[u32; 8]) -> Self::Medium {
        Lane::load(self, &bytemuck::cast(halves::expand(classes, mixed)))
    }

    /// [`expand`](Self::expand) for two lanes, from the bytes of their mixed sets and of their sets of
    /// zeros. Their mixed half words start `halves`, and at least eight more must follow.
    #[inline(always)]
    fn expand_pair(self, [mixed, zeros]: [u16; 2], halves: &[u32]) -> [Self::Medium; 2] {
        let (mut lanes, mut start) = ([Lane::splat(self, 0); 2], 0);
        for lane in 0..2 {
            let classes = HalfClasses {
                mixed: (mixed >> (8 * lane)) as u8,
                zeros: (zeros >> (8 * lane)) as u8,
            };
            let own = halves[start..].first_chunk().expect("eight more follow");
            lanes[lane] = self.expand(classes, own);
            start += classes.mixed.count_ones() as usize;
        }
        lanes
    }
}

/// `N` words of one row.
pub trait Lane<const N: usize>: Copy {
    type Cpu: Cpu;

    fn load(cpu: Self::Cpu, words: &[u64; N]) -> Self;
    fn words(self) -> [u64; N];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// The bits of `self` that `other` lacks.
    fn without(self, other: Self) -> Self;
    /// Shifts each word towards its high end.
    fn shift_up(self, bits: u32) -> Self;
    /// Shifts each word towards its low end.
    fn shift_down(self, bits: u32) -> Self;
    fn any(self) -> bool;

    #[inline(always)]
    fn splat(cpu: Self::Cpu, word: u64) -> Self {
        Self::load(cpu, &[word; N])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_lane<const N: usize, L: Lane<N>>(cpu: L::Cpu, random: &mut fastrand::Rng) {
        let [a, b] = [(); 2].map(|()| std::array::from_fn::<u64, N, _>(|_| random.u64(..)));
        let (x, y, bits) = (L::load(cpu, &a), L::load(cpu, &b), random.u32(..64));
        let each = |word: &dyn Fn(u64, u64) -> u64| std::array::from_fn(|i| word(a[i], b[i]));
        assert_eq!(x.and(y).words(), each(&|a, b| a & b));
        assert_eq!(x.or(y).words(), each(&|a, b| a | b));
        assert_eq!(x.xor(y).words(), each(&|a, b| a ^ b));
        assert_eq!(x.without(y).words(), each(&|a, b| a & !b));
        assert_eq!(x.shift_up(bits).words(), each(&|a, _| a << bits));
        assert_eq!(x.shift_down(bits).words(), each(&|a, _| a >> bits));
        let mut one_bit = [0; N];
        assert!(!L::load(cpu, &one_bit).any());
        one_bit[random.usize(..N)] = 1 << bits;
        assert!(L::load(cpu, &one_bit).any());
    }

    fn check_halves<C: Cpu>(cpu: C, random: &mut fastrand::Rng) {
        let used = [(); 8].map(|()| [0, u32::MAX, random.u32(..)][random.usize(..3)]);
        let halves = used.map(|used| used & [0, u32::MAX, random.u32(..)][random.usize(..3)]);
        let [lane, used] =
            [halves, used].map(|halves| C::Medium::load(cpu, &bytemuck::cast(halves)));
        let (classes, mixed) = cpu.compress(lane, used);
        assert_eq!(
            (classes, mixed),
            Portable.compress(
                Lane::load(Portable, &lane.words()),
                Lane::load(Portable, &used.words())
            )
        );
        assert_eq!(cpu.expand(classes, &mixed).and(used).words(), lane.words());
        let kept = &mixed[..classes.mixed.count_ones() as usize];
        let sets = [
            u16::from(classes.mixed) << 8 | 1,
            u16::from(classes.zeros) << 8 | 0xfc,
        ];
        let [first, second] = cpu.expand_pair(sets, &[&[7], kept, &[0; 8]].concat());
        assert_eq!(first.words(), [u64::MAX << 32 | 7, 0, 0, 0]);
        assert_eq!(second.and(used).words(), lane.words());
        let outside: [u32; 8] = bytemuck::cast(cpu.halves_outside(classes.zeros).words());
        assert_eq!(
            outside,
            halves.map(|half| if half == 0 { 0 } else { u32::MAX })
        );
    }

    fn check_cpu<C: Cpu>(cpu: C) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            check_halves(cpu, &mut random);
            check_lane::<1, C::Narrow>(cpu, &mut random);
            check_lane::<4, C::Medium>(cpu, &mut random);
            check_lane::<8, C::Wide>(cpu, &mut random);
        }
    }

    #[test]
    fn every_level_of_this_cpu_matches_plain_words() {
        check_cpu(Portable);
        #[cfg(target_arch = "x86_64")]
        {
            Avx2::detect().into_iter().for_each(check_cpu);
            Avx512::detect().into_iter().for_each(check_cpu);
        }
    }
}
