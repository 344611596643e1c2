//! The table file: a header with a directory of shards, then each shard's index and blocks.

mod coded;
mod header;
mod listed;
mod reader;
mod source;
mod writer;

use std::path::{Path, PathBuf};

use crownhead_core::{Material, Variant};
pub use header::Header;
pub(crate) use listed::ListedShard;
pub(crate) use reader::Location;
pub use reader::{ShardReader, TableFile};
pub use source::map_tables;
pub use writer::{ShardBytes, ShardWriter, write_table};

use crate::Metric;

/// Where a database directory keeps a table.
pub fn table_path(db: &Path, variant: Variant, material: Material, metric: Metric) -> PathBuf {
    db.join(variant.name()).join(format!("{material}.{metric}"))
}
