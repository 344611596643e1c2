//! Game records in Portable Draughts Notation: PDN 3.0, and what real files do besides.
//!
//! A [`Reader`] yields each [`Record`] as it is written. [`Record::replay`] turns its main line
//! into legal moves, and its `Display` writes it back, after [`Record::standardize`] in the form
//! that the standard asks of its game. [`GameEvidence`] finds the game of a file that names none.
//! A [`GameTree`] holds a record with its variations, to be edited and written back.
//!
//! ```
//! use crownhead_core::Variant;
//! use crownhead_pdn::Reader;
//!
//! let file = "[Event \"Club night\"]\n1. 11-15 22-18 {the Single Corner} 2. 15-22 1/2-1/2";
//! for record in Reader::new(file.as_bytes()) {
//!     let record = record?;
//!     let game = record.replay(Variant::English)?;
//!     assert_eq!(record.tag("Event"), Some("Club night"));
//!     assert!(game.plies[2].played.is_capture());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod claim;
mod decode;
mod drawing_rules;
mod error;
mod evidence;
mod game_type;
mod lexer;
mod move_number;
mod notation;
mod numbering;
mod parser;
mod parts;
mod position_tags;
mod prose;
mod reader;
mod readings;
mod record;
mod replay;
mod score;
mod standard;
mod text;
mod tree;
mod variations;
mod writer;

pub use claim::Disclaimer;
pub use decode::{TextChunks, decode_text};
pub use error::{Cause, NotText, ReadError, RecordFault, UnknownEncoding};
pub use evidence::GameEvidence;
pub use move_number::MoveNumber;
pub use notation::Notation;
pub use parts::whole_records;
pub use reader::Reader;
pub use record::{Item, Record, Tag, WrittenMove};
pub use replay::{Ply, ReplayedGame};
pub use score::PrintedResult;
pub use tree::{Annotations, GameTree, TreeError, TreeNode};
pub use variations::ReplayedVariation;

/// The most text that one record may have, as UTF-8.
pub const MAX_RECORD_BYTES: usize = 1 << 20;

/// How deep variations may be nested.
pub const MAX_NESTING: usize = 100;
