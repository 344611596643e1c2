//! Names for vector code, which a profiler would otherwise show as one function.
#![allow(unsafe_code)]

/// One hot loop, as a function for each level. [`vectorised!`](crate::vectorised) makes these.
pub trait Kernel {
    /// # Safety
    /// The CPU must have the features of [`Avx2`](super::Avx2).
    #[cfg(target_arch = "x86_64")]
    unsafe fn avx2<R>(work: impl FnOnce() -> R) -> R;

    /// # Safety
    /// The CPU must have the features of [`Avx512`](super::Avx512).
    #[cfg(target_arch = "x86_64")]
    unsafe fn avx512<R>(work: impl FnOnce() -> R) -> R;
}

/// Runs a closure with a [`Cpu`](crate::vector::Cpu)'s instructions enabled, in a function of this
/// name. They reach only code that is inlined into it, so whatever the closure calls in a hot loop
/// is `#[inline(always)]`.
#[macro_export]
macro_rules! vectorised {
    ($cpu:expr, $name:ident, $($closure:tt)+) => {{
        #[allow(non_camel_case_types)]
        enum $name {}
        #[allow(unsafe_code)]
        impl $crate::vector::Kernel for $name {
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            unsafe fn avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx512f,avx512vl,avx2,bmi1,bmi2,lzcnt,popcnt")]
            unsafe fn avx512<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
        }
        $crate::vector::Cpu::run::<$name, _>($cpu, #[inline(always)] $($closure)+)
    }};
}
