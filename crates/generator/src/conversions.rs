//! The distances to conversion of one tile, and how to look a position up in them.

use std::ops::Range;
use std::sync::Arc;

use crownhead_core::{Color, Position, Variant};
use crownhead_tables::internal::{Placement, SideIndex};

/// One side's chunk of a tile.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub(crate) index: Arc<SideIndex>,
    pub(crate) level: u32,
    pub(crate) slots: Range<u64>,
}

impl Extent {
    /// The place of a colour's pieces in the chunk, if they are this side's force and lie in it.
    fn place(&self, position: &Position, color: Color) -> Option<usize> {
        let material = position.material();
        let force = if color == position.turn() {
            material.mover
        } else {
            material.opponent
        };
        let pieces =
            Some(Placement::of(position, color)).filter(|_| force == self.index.force())?;
        let ((level, frame), kings) = (self.index.locate(pieces.men), self.index.kings());
        let slot = frame * kings.stride() + kings.rank(pieces.kings, pieces.royal);
        (level == self.level && self.slots.contains(&slot))
            .then(|| (slot - self.slots.start) as usize)
    }
}

/// The wins of one side to move.
#[derive(Debug)]
pub(crate) struct Wins {
    pub(crate) rows: Extent,
    pub(crate) columns: Extent,
    /// Row by row, with whole words of columns. 0 where the position is not won.
    pub(crate) plies: Vec<u8>,
}

/// The distances to conversion in one tile: the positions that differ only by moves of kings.
/// [`conversions`](crate::conversions()) makes one.
#[derive(Debug)]
pub struct Conversions {
    pub(crate) variant: Variant,
    pub(crate) halves: Vec<Wins>,
}

impl Conversions {
    /// For a position of the tile that its mover wins: the plies up to and including the next capture
    /// or man's move, or to the end of the game, when the winner hurries and the loser holds out.
    /// `None` for any other position.
    pub fn plies_of_win(&self, position: &Position) -> Option<u32> {
        self.halves
            .iter()
            .filter(|_| position.variant() == self.variant)
            .find_map(|half| {
                let row = half.rows.place(position, position.turn())?;
                let column = half.columns.place(position, !position.turn())?;
                let width = (half.columns.slots.end - half.columns.slots.start).next_multiple_of(64)
                    as usize;
                Some(u32::from(half.plies[row * width + column])).filter(|&plies| plies > 0)
            })
    }
}
