//! Boards, rules, positions and moves of the checkers family.
//!
//! A [`Variant`] is a [`Board`] and a set of [`Rules`], both plain data. A [`Position`] is valid by
//! construction, and knows its variant.
//!
//! ```
//! use crownhead_core::{Position, Variant};
//!
//! let start = Position::start(Variant::English);
//! let moves = start.moves();
//! assert_eq!(moves.len(), 7);
//! assert_eq!(start.play(moves[0]).moves().len(), 7);
//! ```

mod board;
mod bounds;
mod color;
mod diagram;
mod history;
mod material;
mod move_counts;
mod movegen;
mod moves;
mod notation;
mod openings;
mod perft;
mod position;
pub mod random;
mod rules;
mod square;
mod value;
mod variant;

pub use board::{Board, Direction};
pub use bounds::Bounds;
pub use color::Color;
pub use diagram::Diagram;
pub use history::History;
pub use material::{Force, Material, ParseMaterialError};
pub use move_counts::{Ending, EndingLimit, MoveCountRule, MoveCounts};
pub use moves::{Move, MoveList};
pub use notation::{
    FenError, FenFault, LineError, MoveError, ParsePositionError, SquareName, scan,
};
pub use openings::{Opening, OpeningName, UnknownOpening};
pub use perft::{Duplicates, Perft, PerftOverflow};
pub use position::{Position, Setup, SetupError};
pub use rules::{Crowning, KingRange, Priority, Rules};
pub use square::{Square, SquareSet, Squares};
pub use value::Value;
pub use variant::{ParseVariantError, Variant};
