//! Probes crownhead's compressed checkers endgame tables.
//!
//! [`Tables`] reads a directory of table files and answers from any number of threads. It settles
//! every legal position of the materials present, captures and threats included. Where a material has
//! only a bound table, [`Tables::probe`] does not answer, and [`Tables::probe_bounds`] says what is proved.
//!
//! ```
//! use crownhead_core::{Position, Variant};
//! use crownhead_tables::Tables;
//!
//! let tables = Tables::open("tables", Variant::English)?;
//! // No table holds 24 pieces, so the answer is "unknown".
//! assert_eq!(tables.probe(&Position::start(Variant::English))?, None);
//! # Ok::<(), crownhead_tables::Error>(())
//! ```

// Iterator adapters are not always inlined into code with other CPU features, so the encoder indexes.
#![allow(clippy::needless_range_loop)]

mod bounds;
mod cache;
mod codec;
mod count;
mod distance;
mod error;
mod file;
mod index;
mod info;
mod listing;
mod resolve;
mod set;

pub use bounds::BoundLimits;
pub use count::position_count;
pub use distance::Distance;
pub use error::{Error, Fault};
pub use file::map_tables;
pub use info::{Census, Counts, Metric, TableInfo};
pub use set::{Stored, Tables};

/// The most pieces that a table can hold.
pub const MAX_PIECES: u32 = 12;

/// The index and the encoder, shared with the generator of the same version.
pub mod internal {
    pub use crate::codec::{
        CellBits, CellKind, Coding, Encoder, HOLE, PageBytes, STRETCH_CELLS, has_fixed_codes,
        stores_threats,
    };
    pub use crate::file::{
        Header, ShardBytes, ShardReader, ShardWriter, TableFile, table_path, write_table,
    };
    pub use crate::index::{Chunking, KingIndex, PageGrid, PageOrder, Placement, SideIndex};
}
