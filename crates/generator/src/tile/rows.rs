use crownhead_core::{Color, Direction};

use crate::side::{Catalogue, Columns, KingMoves};

/// The quiet moves between the rows of any chunk of one level.
pub(crate) struct RowMoves<'a> {
    pub(super) kings: &'a KingMoves,
    /// The rows of a frame.
    pub(super) stride: usize,
    /// For each frame, those that a man's move leads to. Empty unless men move within the level,
    /// which is then a single chunk.
    pub(super) frames: Vec<Vec<u32>>,
}

impl<'a> RowMoves<'a> {
    pub(crate) fn new(catalogue: &'a Catalogue, level: &Columns) -> RowMoves<'a> {
        let ((side, own_level), board) = (catalogue.level(level.id), catalogue.variant.board());
        let frames = level
            .frames
            .iter()
            .filter(|_| side.index.men_move_within_level())
            .map(|&men| {
                let free = !(men | board.crowning_row(Color::White));
                let directions = Direction::ALL
                    .into_iter()
                    .filter(|&way| !board.is_backward(way, Color::White));
                let steps = directions.flat_map(|way| {
                    men.into_iter()
                        .map(move |man| (man.set(), board.step(man.set(), way)))
                });
                let located = steps
                    .filter(|(_, to)| to.intersects(free))
                    .map(|(from, to)| side.index.locate(men ^ from ^ to));
                located
                    .filter(|&(level, _)| level == own_level)
                    .map(|(_, frame)| frame as u32)
                    .collect()
            });
        RowMoves {
            kings: side.king_moves(),
            stride: side.stride(),
            frames: frames.collect(),
        }
    }

    /// For the rows of a block of 64: the first row of a row's frame. Strides below 64 divide it,
    /// and the others are its multiples, so this needs one division for the block.
    #[inline(always)]
    pub(super) fn frame_starts(&self, block: usize) -> impl Fn(usize) -> usize + use<> {
        let (start, within) = if self.stride < 64 {
            (64 * block, 64 - self.stride)
        } else {
            (64 * block / self.stride * self.stride, 0)
        };
        move |row| start + (row & within)
    }
}
