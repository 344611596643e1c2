//! Which nodes of a search the tables can speak of.

use crownhead_core::{Color, Position};
use crownhead_tables::{Metric, Tables};

/// How far the tables go.
pub(super) struct ProbeScope {
    pub exact_pieces: u32,
    pub bounded_pieces: u32,
    /// A position that the tables have as won is a goal for a search that starts before a conversion,
    /// and no progress for one that starts after it. This keeps the keys of such searches apart.
    pub salt: u64,
}

impl ProbeScope {
    pub fn new(tables: &Tables, root: &Position) -> ProbeScope {
        let men = |color| (root.pieces(color) & !root.kings()).0;
        let mix = |salt: u64, word: u64| (salt.rotate_left(29) ^ word).wrapping_mul(u64::MAX / 97);
        let tile = [
            root.occupied().len().into(),
            men(Color::White),
            men(Color::Black),
        ];
        ProbeScope {
            exact_pieces: tables.max_pieces(),
            bounded_pieces: tables.max_bounded_pieces(),
            salt: match tables.has(root.material(), Metric::Wdl) {
                true => tile.into_iter().fold(0, mix),
                false => 0,
            },
        }
    }
}
