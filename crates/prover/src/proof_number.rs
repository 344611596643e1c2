//! Proof numbers, and their logarithms.

/// An estimate of the leaves that a proof still needs, counted as a tree. Transpositions make the real
/// work far smaller. A float never overflows here, as a count would.
pub(crate) type ProofNumber = f64;

/// No stored cost is greater, so sums of costs stay finite.
pub(crate) const MAX_PROOF_NUMBER: ProofNumber = 1e200;

const ONE: i64 = 1f64.to_bits() as i64;
const DOUBLING: f64 = (1u64 << 52) as f64;

/// The logarithm, with straight lines between the powers of two. That is what a float's bits are.
#[inline(always)]
pub(crate) fn log2(cost: ProofNumber) -> f64 {
    (cost.to_bits() as i64 - ONE) as f64 / DOUBLING
}

/// The inverse of [`log2`]. It is always finite.
#[inline(always)]
pub(crate) fn exp2(log2: f64) -> ProofNumber {
    f64::from_bits(((log2.clamp(-1000.0, 1000.0) * DOUBLING) as i64 + ONE) as u64)
}
