//! The public names of the vector levels.

use std::fmt;
use std::str::FromStr;

#[cfg(target_arch = "x86_64")]
use crownhead_system::vector::{Avx2, Avx512};

/// A name that no [`VectorLevel`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown vector level {0:?}; the levels are portable, avx2 and avx512")]
pub struct ParseVectorLevelError(String);

/// The instructions that the generator uses. Every level writes the same files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum VectorLevel {
    /// Whatever every CPU of the target has.
    Portable,
    /// AVX2 with BMI2.
    Avx2,
    /// AVX-512 with BMI2.
    Avx512,
}

impl VectorLevel {
    const ALL: [VectorLevel; 3] = [
        VectorLevel::Portable,
        VectorLevel::Avx2,
        VectorLevel::Avx512,
    ];

    /// The levels that this CPU can run, slowest first.
    pub fn available() -> Vec<VectorLevel> {
        VectorLevel::ALL
            .into_iter()
            .filter(|level| level.is_available())
            .collect()
    }

    /// The fastest level that this CPU can run.
    pub fn best() -> VectorLevel {
        VectorLevel::available()
            .pop()
            .unwrap_or(VectorLevel::Portable)
    }

    /// The level that the variable `CROWNHEAD_VECTOR_LEVEL` names, if it is set.
    ///
    /// # Errors
    /// If no level has that name.
    pub fn from_environment() -> Result<Option<VectorLevel>, ParseVectorLevelError> {
        let name = crownhead_system::vector::named_level();
        name.map(|name| name.parse()).transpose()
    }

    pub(crate) fn is_available(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return match self {
            VectorLevel::Portable => true,
            VectorLevel::Avx2 => Avx2::detect().is_some(),
            VectorLevel::Avx512 => Avx512::detect().is_some(),
        };
        #[cfg(not(target_arch = "x86_64"))]
        return self == VectorLevel::Portable;
    }

    const fn name(self) -> &'static str {
        match self {
            VectorLevel::Portable => "portable",
            VectorLevel::Avx2 => "avx2",
            VectorLevel::Avx512 => "avx512",
        }
    }
}

impl fmt::Display for VectorLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for VectorLevel {
    type Err = ParseVectorLevelError;

    fn from_str(text: &str) -> Result<VectorLevel, ParseVectorLevelError> {
        let found = VectorLevel::ALL
            .into_iter()
            .find(|level| level.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| ParseVectorLevelError(text.to_owned()))
    }
}
