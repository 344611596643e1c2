use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::{Square, SquareSet};

/// A legal move, identified by its result. Captures that differ only in their route are one move:
/// [`Position::routes`](crate::Position::routes) lists the routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub(crate) captured: SquareSet,
    pub(crate) from: Square,
    pub(crate) to: Square,
    pub(crate) crowns: bool,
}

impl Move {
    /// The square that the piece leaves.
    #[inline]
    pub const fn from(self) -> Square {
        self.from
    }

    /// The square on which it ends, which a capture in a loop makes the same.
    #[inline]
    pub const fn to(self) -> Square {
        self.to
    }

    /// The squares of the pieces that it takes.
    #[inline]
    pub const fn captured(self) -> SquareSet {
        self.captured
    }

    /// Whether it takes a piece.
    #[inline]
    pub const fn is_capture(self) -> bool {
        !self.captured.is_empty()
    }

    /// Whether it makes a man a king.
    #[inline]
    pub const fn crowns(self) -> bool {
        self.crowns
    }
}

/// The legal moves of a position, as a slice. Ordinary positions need no allocation.
#[derive(Clone, Debug, Default)]
pub struct MoveList(pub(crate) SmallVec<[Move; 32]>);

impl Deref for MoveList {
    type Target = [Move];

    #[inline]
    fn deref(&self) -> &[Move] {
        &self.0
    }
}

impl DerefMut for MoveList {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Move] {
        &mut self.0
    }
}

impl<'a> IntoIterator for &'a MoveList {
    type Item = Move;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Move>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().copied()
    }
}
