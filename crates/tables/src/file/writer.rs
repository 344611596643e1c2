use std::io::{self, Write};

use super::coded;
use super::header::{Header, ShardEntry};
use crate::codec::PageBytes;
use crate::index::PageGrid;

/// One shard as stored. Its bytes do not depend on where in a file they lie.
#[derive(Clone, Copy, Debug)]
pub struct ShardBytes<'a> {
    /// Whether it is in fixed codes.
    pub is_coded: bool,
    /// For each page, its order and where its blocks are.
    pub index: &'a [u8],
    /// The blocks.
    pub data: &'a [u8],
}

/// Puts a shard together from its pages.
#[derive(Debug, Default)]
pub struct ShardWriter {
    /// Only for a shard in fixed codes.
    coded: Option<PageGrid>,
    entries: Vec<u64>,
    index: Vec<u8>,
    data: Vec<u8>,
}

impl ShardWriter {
    /// For pages in fixed codes. The default is for all others.
    pub fn coded(grid: PageGrid) -> ShardWriter {
        ShardWriter {
            coded: Some(grid),
            ..ShardWriter::default()
        }
    }

    /// Adds the next page. Pages go by the mover's chunk, then the opponent's.
    pub fn push_page(&mut self, page: &PageBytes, mover_is_inner: bool) {
        match &self.coded {
            Some(grid) => coded::push_page(
                grid,
                page,
                mover_is_inner,
                &mut self.entries,
                &mut self.data,
            ),
            None => page.write(mover_is_inner, &mut self.index, &mut self.data),
        }
    }

    /// The shard, once it has every page.
    pub fn finish(&mut self) -> ShardBytes<'_> {
        if self.coded.is_some() {
            self.index = coded::index_of(&self.entries);
        }
        ShardBytes {
            is_coded: self.coded.is_some(),
            index: &self.index,
            data: &self.data,
        }
    }
}

/// Writes a table from its shards, which go by the mover's level, then
/// the opponent's. Returns the size.
///
/// # Errors
/// If writing fails.
pub fn write_table(
    out: &mut impl Write,
    header: &Header,
    shards: &[ShardBytes<'_>],
) -> io::Result<u64> {
    let mut offset = Header::size(shards.len()) as u64;
    let mut directory = Vec::new();
    for shard in shards {
        directory.push(ShardEntry {
            offset,
            index_bytes: u32::try_from(shard.index.len()).map_err(io::Error::other)?,
            is_coded: shard.is_coded,
            index_checksum: crc32fast::hash(shard.index),
        });
        offset += (shard.index.len() + shard.data.len()) as u64;
    }
    out.write_all(&header.to_bytes(&directory, offset))?;
    for ShardBytes { index, data, .. } in shards {
        out.write_all(index)?;
        out.write_all(data)?;
    }
    Ok(offset)
}
