//! Slow, obvious checkers rules and solver: the oracle for crownhead.
//!
//! Nothing here is shared with the fast move generator or the table generator, so agreement with
//! them is evidence. Pieces walk a grid of rows and columns, one cell at a time.
//!
//! A set of squares is a `u64` whose bit `i` is the `i`-th playable square in reading order: left
//! to right from the top row, seen from White. White's men move towards bit 0.
//!
//! ```
//! use crownhead_reference::{Rulebook, Position, Solution, Value};
//!
//! let game = Rulebook::named("english").unwrap();
//! assert_eq!(game.successors(&game.start()).len(), 7);
//!
//! // A black king on square 1 traps a white king on square 13.
//! let (white, black) = (1 << 12, 1 << 0);
//! let kings = white | black;
//! let position = Position { white_to_move: false, white, black, kings, royals: 0 };
//! let outcome = Solution::new(&game, 2).get(&position).unwrap();
//! assert_eq!((outcome.value, outcome.plies_to_end), (Value::Win, Some(11)));
//! ```

mod bounds;
mod grid;
mod material;
mod moves;
mod playfield;
mod position;
mod quick;
mod retrograde;
mod rulebook;
mod rules;
mod solution;

pub use bounds::{BoundSolution, Holders, Layers};
pub use moves::Move;
pub use position::{Position, Value};
pub use quick::QuickRulebook;
pub use rulebook::Rulebook;
pub use solution::{Solution, SolvedValue};
