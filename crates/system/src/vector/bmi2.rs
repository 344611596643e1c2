//! `pext` and `pdep`.
#![allow(unsafe_code)]

/// Proof that the CPU has both instructions.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub struct Bmi2(());

#[cfg(target_arch = "x86_64")]
impl Bmi2 {
    pub fn detect() -> Option<Bmi2> {
        is_x86_feature_detected!("bmi2").then_some(Bmi2(()))
    }

    /// AMD before Zen 3 runs them in microcode, up to a hundred times slower.
    pub(super) fn is_fast(self) -> bool {
        const ZEN_3: u8 = 0x19;
        let cpu = raw_cpuid::CpuId::new();
        let is_amd = cpu
            .get_vendor_info()
            .is_some_and(|vendor| matches!(vendor.as_str(), "AuthenticAMD" | "HygonGenuine"));
        !is_amd
            || cpu
                .get_feature_info()
                .is_some_and(|info| info.family_id() >= ZEN_3)
    }

    /// Packs the bits under `mask` into the low end of a word.
    #[inline(always)]
    pub fn extract(self, bits: u64, mask: u64) -> u64 {
        // SAFETY: `self` shows that BMI2 was detected.
        unsafe { std::arch::x86_64::_pext_u64(bits, mask) }
    }

    /// Spreads the low bits of a word over the places of `mask`.
    #[inline(always)]
    pub fn deposit(self, bits: u64, mask: u64) -> u64 {
        // SAFETY: `self` shows that BMI2 was detected.
        unsafe { std::arch::x86_64::_pdep_u64(bits, mask) }
    }
}

/// No CPU of this target has them, so there is no such proof.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy, Debug)]
pub enum Bmi2 {}

#[cfg(not(target_arch = "x86_64"))]
impl Bmi2 {
    #[cfg(test)]
    pub fn detect() -> Option<Bmi2> {
        None
    }

    pub fn extract(self, _: u64, _: u64) -> u64 {
        match self {}
    }

    pub fn deposit(self, _: u64, _: u64) -> u64 {
        match self {}
    }
}
