//! The tables that a search has drawn on. A saved search needs these again, and no others.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_core::Material;

/// No table has so many men or kings of one side.
const COUNTS: usize = 16;

/// A bit for each material, which all solvers set.
pub(crate) struct UsedTables(Vec<AtomicU64>);

fn place(Material { mover, opponent }: Material) -> (usize, u64) {
    let counts = [mover.men, mover.kings, opponent.men, opponent.kings];
    let number = (counts.iter()).fold(0, |number, &count| number * COUNTS + usize::from(count));
    (number / 64, 1 << (number % 64))
}

impl UsedTables {
    pub fn none() -> UsedTables {
        UsedTables(Vec::from_iter(
            (0..COUNTS.pow(4) / 64).map(|_| AtomicU64::new(0)),
        ))
    }

    /// Notes a material that has a table.
    #[inline]
    pub fn note(&self, material: Material) {
        // A read leaves the line in the other threads' caches.
        if !self.has(material) {
            let (word, bit) = place(material);
            self.0[word].fetch_or(bit, Relaxed);
        }
    }

    #[inline]
    pub fn has(&self, material: Material) -> bool {
        let (word, bit) = place(material);
        self.0[word].load(Relaxed) & bit != 0
    }
}
