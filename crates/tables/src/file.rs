//! The table file: a header with a directory of shards, then each shard's index and blocks.

mod header;
mod mapping;
mod reader;
mod shard;
mod writer;

use std::path::{Path, PathBuf};

use crownhead_core::{Material, Variant};
pub use header::Header;
pub use mapping::Mapping;
pub use reader::TableFile;
pub use writer::{ShardBytes, write_table};

use crate::Metric;

/// Where a database directory keeps a table.
pub fn table_path(db: &Path, variant: Variant, material: Material, metric: Metric) -> PathBuf {
    db.join(variant.name()).join(format!("{material}.{metric}"))
}
