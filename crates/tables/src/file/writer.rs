use std::io::{self, Write};

use super::header::{Header, ShardEntry};
use crate::codec::PageBytes;

/// One shard as stored. Its bytes do not depend on where in a file they lie.
#[derive(Debug, Default)]
pub struct ShardBytes {
    /// For each page, its order and the sizes of its blocks.
    pub index: Vec<u8>,
    /// The blocks.
    pub data: Vec<u8>,
}

impl ShardBytes {
    /// Adds the next page. Pages go by the mover's chunk, then the opponent's.
    pub fn push_page(&mut self, page: &PageBytes, mover_is_inner: bool) {
        page.write(mover_is_inner, &mut self.index, &mut self.data);
    }
}

/// Writes a table from the index and the data of each shard, which go by the mover's level, then
/// the opponent's. Returns the size.
///
/// # Errors
/// If writing fails.
pub fn write_table(
    out: &mut impl Write,
    header: &Header,
    shards: &[(&[u8], &[u8])],
) -> io::Result<u64> {
    let mut offset = Header::size(shards.len()) as u64;
    let mut directory = Vec::new();
    for (index, data) in shards {
        let index_bytes = u32::try_from(index.len()).map_err(io::Error::other)?;
        directory.push(ShardEntry {
            offset,
            index_bytes,
            index_checksum: crc32fast::hash(index),
        });
        offset += (index.len() + data.len()) as u64;
    }
    out.write_all(&header.to_bytes(&directory, offset))?;
    for (index, data) in shards {
        out.write_all(index)?;
        out.write_all(data)?;
    }
    Ok(offset)
}
