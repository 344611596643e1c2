//! Finds a position among several sets of lemmas, of either colour.
//!
//! Nearly every look-up is of a position that is not there, so a Bloom filter answers those from one
//! word. It can only say no, and a yes always comes from comparing whole keys.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_system::Zeroed;
use rayon::prelude::*;

use super::key::Placement;
use super::set::{LemmaSet, Topic};

/// With so many bits for each lemma, the filter stops over 95% of the look-ups that would fail.
const FILTER_BITS: u64 = 12;

/// The lemmas of a topic. A set of the other colour counts too, with the board turned round.
pub struct LemmaIndex {
    topic: Topic,
    sets: Vec<LemmaSet>,
    /// With no words, or if the system refuses them, it lets everything through.
    filter: Option<Zeroed<AtomicU64>>,
}

/// A lemma that an index has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    /// Its place among the lemmas of all the sets.
    pub place: u64,
    /// Its rank.
    pub rank: u64,
}

impl LemmaIndex {
    /// An index of those sets that have the topic's game and aim, whose filter takes at most `memory` bytes.
    pub fn new(topic: Topic, sets: &[LemmaSet], memory: u64) -> LemmaIndex {
        let mut index = LemmaIndex {
            topic,
            sets: Vec::new(),
            filter: None,
        };
        index.update(sets, sets, memory);
        index
    }

    /// Takes other sets, all of whose lemmas were here already or are among the `added`.
    pub fn update(&mut self, sets: &[LemmaSet], added: &[LemmaSet], memory: u64) {
        let topic = self.topic;
        let is_of_use = |set: &&LemmaSet| set.topic().serves(topic);
        self.sets = sets.iter().filter(is_of_use).cloned().collect();
        let wanted = (self.len() * FILTER_BITS).div_ceil(64).next_power_of_two();
        let (words, mut unfiltered) = (wanted.min(memory / 8) as usize, added);
        if words != self.words().len() {
            self.filter = None;
            self.filter = Zeroed::new(words).ok().map(|it| it.with_huge_pages_from(0));
            unfiltered = sets;
        }
        let filter = self.words();
        for set in (unfiltered.iter()).filter(|set| is_of_use(set) && !filter.is_empty()) {
            (0..set.blocks()).into_par_iter().for_each(|block| {
                for lemma in set.lemmas_of(block) {
                    let (word, bits) = self.filter_bits(self.facing(set, lemma.key.placement()));
                    filter[word].fetch_or(bits, Relaxed);
                }
            });
        }
    }

    /// What its lemmas are true of.
    pub fn topic(&self) -> Topic {
        self.topic
    }

    /// The sets, in the order of their places.
    pub fn sets(&self) -> &[LemmaSet] {
        &self.sets
    }

    /// The number of places.
    pub(crate) fn len(&self) -> u64 {
        self.sets.iter().map(LemmaSet::len).sum()
    }

    #[inline]
    fn words(&self) -> &[AtomicU64] {
        self.filter.as_deref().unwrap_or_default()
    }

    /// Starts to fetch what a look-up reads first.
    #[inline]
    pub fn touch(&self, placement: Placement) {
        if let Some(word) = self.words().get(self.filter_bits(placement).0) {
            crownhead_system::vector::prefetch(word);
        }
    }

    /// A lemma of a rank below the one given, in the first set that has it so.
    #[inline]
    pub fn find(&self, placement: Placement, below: u64) -> Option<Found> {
        self.may_have(placement)
            .then(|| self.search(placement, below))?
    }

    #[inline]
    fn may_have(&self, placement: Placement) -> bool {
        let (word, bits) = self.filter_bits(placement);
        (self.words().get(word)).is_none_or(|word| word.load(Relaxed) & bits == bits)
    }

    fn search(&self, placement: Placement, below: u64) -> Option<Found> {
        let mut earlier = 0;
        for set in &self.sets {
            let found = set.find(&self.facing(set, placement).key());
            if let Some((place, rank)) = found.filter(|&(_, rank)| rank < below) {
                let place = earlier + place;
                return Some(Found { place, rank });
            }
            earlier += set.len();
        }
        None
    }

    /// Turns a placement from the topic's side of the board to a set's, or back.
    #[inline]
    pub(crate) fn facing(&self, set: &LemmaSet, placement: Placement) -> Placement {
        match set.topic().claim.side == self.topic.claim.side {
            true => placement,
            false => placement.turned(self.topic.variant),
        }
    }

    /// The word comes from the high bits of the hash, and the three bits in it from the low ones.
    #[inline]
    fn filter_bits(&self, placement: Placement) -> (usize, u64) {
        let hash = placement.hash();
        let word = (u128::from(hash) * self.words().len() as u128) >> 64;
        let bits = 1 << (hash % 64) | 1 << ((hash >> 6) % 64) | 1 << ((hash >> 12) % 64);
        (word as usize, bits)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crownhead_core::{Color, Position, Variant, random};

    use super::*;
    use crate::lemmas::{Lemma, LemmaKey, LemmaScratch};
    use crate::{Aim, Claim};

    #[test]
    fn it_finds_every_lemma_from_either_side_and_its_filter_stops_most_others() {
        let (variant, mut rng) = (Variant::English, fastrand::Rng::with_seed(1));
        let [white, black] = Color::ALL.map(|side| {
            let aim = Aim::Hold;
            let claim = Claim { side, aim };
            Topic { variant, claim }
        });
        let games = (0..200).flat_map(|_| random::game(Position::start(variant), 40, &mut rng));
        let games = games.filter(|position| position.turn() == Color::Black);
        let mut positions = Vec::from_iter(BTreeSet::from_iter(games));
        positions.sort_by_key(LemmaKey::of);
        let (stored, others) = positions.split_at(positions.len() / 2);
        let keys = stored.iter().map(LemmaKey::of);
        let lemmas = keys.map(|key| Lemma { key, rank: 0 });
        let sets = [LemmaSet::collect(white, lemmas, &LemmaScratch::default()).unwrap()];
        let passed = |memory| {
            let [own, turned] = [white, black].map(|topic| LemmaIndex::new(topic, &sets, memory));
            assert!(size_of_val(own.words()) as u64 <= memory);
            for (position, place) in positions.iter().zip(0..) {
                let expected = (place < sets[0].len()).then_some(Found { place, rank: 0 });
                assert_eq!(own.find(Placement::of(position), 1), expected);
                assert_eq!(
                    turned.find(Placement::of(&position.mirrored()), 1),
                    expected
                );
            }
            let passes = |position: &&Position| own.may_have(Placement::of(position));
            others.iter().filter(passes).count()
        };
        assert_eq!(passed(0), others.len());
        assert!(passed(stored.len() as u64 / 2) < others.len() / 4);
        assert!(passed(u64::MAX) < others.len() / 20);
    }
}
