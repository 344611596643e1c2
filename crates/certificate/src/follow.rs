//! Follows lemmas with the checker's rules, to view a proof or to mend one. No check relies on this.

mod line;
mod sift;

use crownhead_reference::Position;

pub(crate) use self::line::{each_position, main_line};
use crate::check::{Ground, Lemmas};
use crate::lemmas::{Found, LemmaIndex, LemmaSet, Placement};

/// A set of lemmas, with a record of the way by which a closure reached them.
struct Trail {
    index: LemmaIndex,
    /// What the last answer rests on, each position before those that it leads to.
    steps: Vec<(Position, Ground)>,
}

impl Trail {
    fn through(set: &LemmaSet) -> Trail {
        Trail {
            index: LemmaIndex::new(set.topic(), std::slice::from_ref(set), 0),
            steps: Vec::new(),
        }
    }
}

impl Lemmas for Trail {
    fn first_of(
        &self,
        placements: impl Iterator<Item = Placement>,
        below: u64,
    ) -> Option<(usize, Found)> {
        (&self.index).first_of(placements, below)
    }

    fn note(&mut self, position: &Position, ground: Ground) -> usize {
        self.steps.push((*position, ground));
        self.steps.len() - 1
    }

    fn retract(&mut self, mark: usize) {
        self.steps.truncate(mark);
    }
}
