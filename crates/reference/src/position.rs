//! Positions and their values, as plain data.

/// A position as sets of squares. See the crate's documentation for the order of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    /// Whose turn it is.
    pub white_to_move: bool,
    /// Every white piece.
    pub white: u64,
    /// Every black piece.
    pub black: u64,
    /// The kings of both sides, royals included.
    pub kings: u64,
    /// The royal pieces of both sides; empty except in philosophy shogi checkers.
    pub royals: u64,
}

impl Position {
    /// The pieces of the side to move.
    pub fn mover(&self) -> u64 {
        if self.white_to_move {
            self.white
        } else {
            self.black
        }
    }

    /// The number of pieces on the board.
    pub fn pieces(&self) -> u32 {
        (self.white | self.black).count_ones()
    }

    /// The position after a piece has gone from one square to another. All four are sets of squares.
    #[inline]
    pub(crate) fn after(&self, [from, to]: [u64; 2], captured: u64, crowned: u64) -> Position {
        let carry = |set: u64| set & !from & !captured | if set & from != 0 { to } else { 0 };
        Position {
            white_to_move: !self.white_to_move,
            white: carry(self.white),
            black: carry(self.black),
            kings: carry(self.kings) | crowned,
            royals: carry(self.royals),
        }
    }
}

/// The result of best play, for the side to move. Endless play is a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// The opponent can force a win.
    Loss,
    /// Neither side can force a win.
    Draw,
    /// The side to move can force a win.
    Win,
}

/// The squares of a set, in ascending order.
pub(crate) fn squares_of(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let square = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(square)
    })
}
