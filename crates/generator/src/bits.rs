//! Small helpers for bit sets held in words.

/// The places of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize % 64)?;
        word &= word - 1;
        Some(place)
    })
}

/// The number of set bits.
#[inline(always)]
pub(crate) fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// A word of ones if a bit of `number` is set, else of zeros.
#[inline(always)]
pub(crate) fn broadcast(number: u32, bit: usize) -> u64 {
    0u64.wrapping_sub(u64::from(number >> bit & 1))
}
