//! What it would take to settle a position that is beyond the tables.

use std::collections::{BTreeSet, HashSet};

use crownhead_core::{Material, Position};
use crownhead_tables::{Metric, Tables};

/// Tables of more pieces are never quick to build, nor the first thing to suggest.
pub const PRACTICAL_PIECES: u32 = 8;
/// A position with more lines of capture than this is far beyond any tables.
const MOST_CAPTURE_POSITIONS: usize = 1000;

/// The materials in which play goes on once the forced captures are over, if they are small.
pub fn materials_needed(position: &Position) -> Option<Vec<Material>> {
    let (mut materials, mut seen) = (BTreeSet::new(), HashSet::new());
    let mut open = vec![*position];
    while let Some(position) = open.pop() {
        let (moves, material) = (position.moves(), position.material());
        if position.can_capture(position.turn()) {
            let successors = moves.iter().map(|&capture| position.play(capture));
            open.extend(successors.filter(|&next| seen.insert(next)));
        } else if !moves.is_empty() && material.opponent.pieces() > 0 {
            materials.insert(material);
        }
        let is_large = |material: &Material| material.pieces() > PRACTICAL_PIECES;
        if seen.len() > MOST_CAPTURE_POSITIONS || materials.iter().any(is_large) {
            return None;
        }
    }
    (!materials.is_empty()).then(|| materials.into_iter().collect())
}

/// The distance tables that play from a position may reach, and that are not there.
pub(crate) fn lacking_distances(tables: &Tables, position: &Position) -> BTreeSet<Material> {
    let starts = materials_needed(position).unwrap_or_default();
    (starts.into_iter().flat_map(Material::later))
        .filter(|&material| !tables.has(material, Metric::Dtw))
        .collect()
}
