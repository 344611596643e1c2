//! Values and best play in the positions that endgame tables settle.
//!
//! An [`Oracle`] values a position and each of its moves, or gives bounds where it cannot.
//!
//! Values alone make no progress: in a won ending most moves "win". A [`Player`] follows distance
//! tables where they exist, and otherwise works out the exact distance to conversion, which is the
//! next capture or man's move.
//!
//! ```
//! use crownhead_core::{Position, Value, Variant};
//! use crownhead_database::play::Player;
//! use crownhead_tables::Tables;
//!
//! let tables = Tables::open("tables", Variant::English)?;
//! let position = Position::from_fen(Variant::English, "B:W14,22:B10")?;
//! let play = Player::new(&tables).best_play(&position)?.expect("captures need no table");
//! assert_eq!((play.value, play.plies), (Value::Win, Some(1)));
//! assert_eq!(position.move_text(play.line[0].played), "10x17x26");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod answer_json;
mod best_play;
mod capture_limit;
mod conversion;
mod distance_bounds;
mod drawn;
mod error;
mod line_record;
mod needs;
mod oracle;
mod ordering;
mod player;
mod solved_tile;

pub use answer::{Answer, ValuedMove, Verdict};
pub use best_play::{BestPlay, Ending, LineMove, LineMove as Step, Measure, RatedMove};
pub use capture_limit::{TooManyCaptures, limit_captures};
pub use error::Error;
pub use needs::{PRACTICAL_PIECES, materials_needed, settling_commands};
pub use oracle::Oracle;
pub use player::Player;
pub use solved_tile::SolvedTile;
