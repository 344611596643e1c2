//! Distances to conversion that come from a retrograde solver, in place of the search.

use crownhead_core::{Color, Position};

/// For each position of one tile that its mover wins, the distance to conversion; else `None`.
pub type SolvedTile = Box<dyn Fn(&Position) -> Option<u32>>;

/// Solves whole tiles, which beats the search in long endings of many kings.
#[derive(Clone, Copy)]
pub(crate) struct TileSolver<'a> {
    pub(crate) is_worthwhile: &'a dyn Fn(&Position, u64) -> bool,
    pub(crate) solve: &'a dyn Fn(&Position) -> Option<SolvedTile>,
}

/// The distance of a position of the tile that `winner` wins.
pub(crate) fn distance(tile: &SolvedTile, position: &Position, winner: Color) -> Option<u32> {
    if position.turn() == winner {
        return tile(position);
    }
    position.moves().iter().try_fold(0, |slowest, &played| {
        let rest = if position.is_conversion(played) {
            0
        } else {
            tile(&position.play(played))?
        };
        Some(slowest.max(rest + 1))
    })
}
