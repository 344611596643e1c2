//! A bit for each lemma of some sets, which threads share.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_system::Zeroed;

use crate::Error;
use crate::lemmas::LemmaScratch;

pub(crate) struct Marks(Zeroed<AtomicU64>);

impl Marks {
    pub fn new(lemmas: u64, scratch: &LemmaScratch) -> Result<Marks, Error> {
        let words = scratch.zeroed_words(lemmas.div_ceil(64) as usize);
        words.map(Marks).map_err(Error::Io)
    }

    pub fn has(&self, place: u64) -> bool {
        self.0[(place / 64) as usize].load(Relaxed) >> (place % 64) & 1 == 1
    }

    /// Whether any of so many places from `first` might be marked.
    pub fn may_have(&self, first: u64, count: u64) -> bool {
        let words = self.0.iter().take((first + count).div_ceil(64) as usize);
        words
            .skip((first / 64) as usize)
            .any(|word| word.load(Relaxed) != 0)
    }

    /// Whether the mark is new.
    pub fn add(&self, place: u64) -> bool {
        let bit = 1 << (place % 64);
        self.0[(place / 64) as usize].fetch_or(bit, Relaxed) & bit == 0
    }

    pub fn add_all(&self, places: Range<u64>) {
        places.for_each(|place| _ = self.add(place));
    }
}
