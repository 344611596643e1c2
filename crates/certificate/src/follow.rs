//! Follows lemmas with the checker's rules, to view a proof or to trim one. No check relies on this.

mod gather;
mod line;
mod marks;
mod sift;

use crownhead_reference::Position;

pub use self::gather::Gathered;
pub(crate) use self::line::{each_position, main_line};
use crate::check::{Ground, Lemmas, find};
use crate::lemmas::{LemmaKey, LemmaSet};

/// Sets of lemmas, with a record of the way by which a closure reached them.
struct Trail<'a, F = fn(u64) -> bool> {
    sets: &'a [LemmaSet],
    /// Of several lemmas that would do, one at a place for which this is true is chosen.
    is_favoured: F,
    /// What the last answer rests on, each position before those that it leads to.
    steps: Vec<(Position, Ground)>,
}

impl<'a> Trail<'a> {
    fn through(set: &'a LemmaSet) -> Trail<'a> {
        Trail {
            sets: std::slice::from_ref(set),
            is_favoured: |_| true,
            steps: Vec::new(),
        }
    }
}

impl<F: Fn(u64) -> bool> Lemmas for Trail<'_, F> {
    fn first_of(
        &self,
        keys: impl Iterator<Item = LemmaKey>,
        below: u64,
    ) -> Option<(usize, Ground)> {
        let mut first = None;
        for (index, key) in keys.enumerate() {
            if let Some(lemma @ Ground::Lemma { place, .. }) = find(self.sets, &key, below) {
                if (self.is_favoured)(place) {
                    return Some((index, lemma));
                }
                first = first.or(Some((index, lemma)));
            }
        }
        first
    }

    fn note(&mut self, position: &Position, ground: Ground) -> usize {
        self.steps.push((*position, ground));
        self.steps.len() - 1
    }

    fn retract(&mut self, mark: usize) {
        self.steps.truncate(mark);
    }
}
