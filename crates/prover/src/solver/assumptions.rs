//! Draws by repetition, kept provisional until their cycle closes.
//!
//! The defender is the side for which endless play is enough. A solver assumes that the defender
//! holds every position on its path. A position shown to hold under such assumptions is
//! *provisional*: it is assumed in turn, and is known to this solver alone.
//!
//! As in Tarjan's algorithm for strongly connected components, both kinds lie on one stack, and a
//! position that holds carries the lowest place on it that it relies on. If that is no lower than
//! its own, it and everything above it form a closed set, true on any path. If a position is left
//! in any other state, everything above it is withdrawn.

use crownhead_core::Position;

use crate::graph::{Key, KeyMap};

/// A place on the stack.
pub(super) type AssumptionLevel = usize;

#[derive(Default)]
pub(super) struct Assumptions {
    stack: Vec<(Key, Option<Position>)>,
    levels: KeyMap<AssumptionLevel>,
}

impl Assumptions {
    /// An upper bound on the bytes for each position, with both collections growing.
    pub const BYTES_EACH: usize = 192;

    pub fn len(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub fn level_of(&self, key: Key) -> Option<AssumptionLevel> {
        self.levels.get(&key).copied()
    }

    pub fn assume(&mut self, key: Key) {
        self.levels.insert(key, self.stack.len());
        self.stack.push((key, None));
    }

    /// Records the lemma that a position is, should its assumptions prove true.
    pub fn justify(&mut self, level: AssumptionLevel, lemma: Option<Position>) {
        self.stack[level].1 = lemma;
    }

    /// Takes off every position from `level` up.
    pub fn release(&mut self, level: AssumptionLevel, mut each: impl FnMut(Key, Option<Position>)) {
        for (key, lemma) in self.stack.drain(level.min(self.stack.len())..) {
            self.levels.remove(&key);
            each(key, lemma);
        }
    }
}
