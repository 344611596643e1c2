//! A Bloom filter in front of a stored set. Nearly every look-up is of a position that is not there,
//! and then reads one word in place of a binary search.

use crownhead_certificate::lemmas::{LemmaKey, LemmaSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::graph::place_of;
use crate::tuning::{FILTER_BITS, LEAST_FILTER_BITS};

/// With no words, it lets everything through.
pub(super) struct LemmaFilter(Box<[u64]>);

/// The hash of a key, which all filters share.
#[derive(Clone, Copy)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    #[inline]
    pub fn of(key: &LemmaKey) -> Fingerprint {
        Fingerprint(xxh3_64(key.bytes()))
    }

    /// From the low bits of the hash, as the word is from the high ones.
    #[inline]
    fn bits(self) -> u64 {
        1 << (self.0 % 64) | 1 << ((self.0 >> 6) % 64) | 1 << ((self.0 >> 12) % 64)
    }
}

impl LemmaFilter {
    pub fn new(set: &LemmaSet, most_bytes: usize) -> LemmaFilter {
        let words_of = |bits: u64| (set.len() * bits).div_ceil(64) as usize;
        let count = words_of(FILTER_BITS).min(most_bytes / size_of::<u64>());
        if count < words_of(LEAST_FILTER_BITS) {
            return LemmaFilter(Box::default());
        }
        let mut words = vec![0; count];
        for print in set.iter().map(|lemma| Fingerprint::of(&lemma.key)) {
            words[place_of(print.0, count)] |= print.bits();
        }
        LemmaFilter(words.into())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    #[inline]
    pub fn may_have(&self, print: Fingerprint) -> bool {
        let word = self.0.get(place_of(print.0, self.0.len()));
        word.is_none_or(|word| word & print.bits() == print.bits())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crownhead_certificate::lemmas::Lemma;
    use crownhead_core::{Position, Variant, random};

    use super::*;
    use crate::schedule::CLAIMS;
    use crate::store::LemmaStore;

    #[test]
    fn it_passes_every_lemma_in_any_memory_and_with_enough_stops_most_others() {
        let (variant, claim) = (Variant::English, CLAIMS[0]);
        let mut rng = fastrand::Rng::with_seed(1);
        let games = (0..200).flat_map(|_| random::game(Position::start(variant), 40, &mut rng));
        let keys = games.filter(|position| position.turn() != claim.side);
        let keys = Vec::from_iter(BTreeSet::from_iter(keys.map(|at| LemmaKey::of(&at))));
        let (stored, others) = keys.split_at(keys.len() / 2);
        let lemmas = stored.iter().map(|&key| Lemma { key, rank: 0 });
        let set = LemmaStore::new(variant, None, 0)
            .collect(claim, lemmas)
            .unwrap();
        let passed = |most_bytes| {
            let filter = LemmaFilter::new(&set, most_bytes);
            let passes = |key: &&LemmaKey| filter.may_have(Fingerprint::of(key));
            assert!(filter.bytes() <= most_bytes);
            assert_eq!(stored.iter().filter(passes).count(), stored.len());
            others.iter().filter(passes).count()
        };
        assert_eq!(passed(0), others.len());
        assert!(passed(stored.len() / 2) < others.len() / 4);
        assert!(passed(usize::MAX) < others.len() / 20);
    }
}
