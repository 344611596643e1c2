//! 64-bit Arm always has NEON, so the compiler turns the portable lanes into it. Only this is missing.
#![allow(unsafe_code)]

#[inline(always)]
pub(super) fn prefetch<T>(value: &T) {
    // SAFETY: a hint to the cache changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
}
