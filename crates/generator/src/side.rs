//! One side's placements, as the rows and as the columns of a matrix.
//!
//! Squares are always those of the side that makes the rows, whose men move towards square 0.

mod catalogue;
mod columns;
mod jumps;
mod king_moves;
mod king_sets;
mod removal;

pub(crate) use catalogue::{Catalogue, LevelId, Side};
pub(crate) use columns::{Columns, Kind};
pub(crate) use jumps::Jump;
pub(crate) use king_moves::{KingMoves, RAY_START};
pub(crate) use removal::{BitMap, ColumnMap, Deposit, Removal, Shift};
