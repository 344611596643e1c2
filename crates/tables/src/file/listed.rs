//! A shard whose index lists its blocks. The whole index is checked and parsed before any is read.

use std::ops::Range;

use super::header::ShardEntry;
use super::source::SourceReader;
use crate::Fault;
use crate::codec::{CellKind, Packing, STRETCH_CELLS, varint};
use crate::index::PageGrid;

pub(super) const BAD_INDEX: Fault = Fault::Damaged("the index of a shard");

/// A block's place in its shard and in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockEntry {
    /// The address of its first cell.
    pub(crate) start: u64,
    pub(crate) offset: u64,
    pub(crate) cells: u32,
    pub(crate) packing: Packing,
}

/// The checked index of a shard.
///
/// A cell's *address* is its number plus `page_room` for each earlier page. A guide of evenly spaced
/// addresses then finds any block in two reads of memory, where a search would take many.
#[derive(Debug)]
pub(crate) struct ListedShard {
    grid: PageGrid,
    page_room: u64,
    /// A bit for each page.
    mover_is_inner: Vec<u64>,
    pub(super) blocks: Vec<BlockEntry>,
    /// For each multiple of `2^guide_shift`, the last block that starts at or before that address.
    guide: Vec<u32>,
    guide_shift: u32,
}

/// A page of a shard.
pub(super) struct ShardPage {
    pub(super) mover_is_inner: bool,
    pub(super) cells: u64,
    /// The address of its first cell.
    pub(super) start: u64,
}

impl ListedShard {
    pub(super) fn parse(
        file: &SourceReader<'_>,
        entry: ShardEntry,
        kind: CellKind,
        grid: PageGrid,
    ) -> Result<ListedShard, Fault> {
        let index = file
            .bytes(entry.offset, entry.index_bytes as usize)?
            .into_owned();
        if crc32fast::hash(&index) != entry.index_checksum {
            return Err(BAD_INDEX);
        }
        let mut index = &index[..];
        let mut shard = ListedShard {
            grid,
            page_room: grid.page_room(),
            mover_is_inner: Vec::new(),
            blocks: Vec::new(),
            guide: Vec::new(),
            guide_shift: 0,
        };
        let mut unread = entry.offset + u64::from(entry.index_bytes)..file.size();
        for chunks in grid.pages() {
            shard
                .parse_page(&mut index, chunks, kind, &mut unread)
                .ok_or(BAD_INDEX)?;
        }
        shard.blocks.shrink_to_fit();
        shard.make_guide();
        shard.guide.shrink_to_fit();
        if index.is_empty() {
            Ok(shard)
        } else {
            Err(BAD_INDEX)
        }
    }

    fn parse_page(
        &mut self,
        index: &mut &[u8],
        chunks: [u64; 2],
        kind: CellKind,
        unread: &mut Range<u64>,
    ) -> Option<()> {
        let (lead, number) = (varint::take(index)?, self.grid.page_number(chunks) as usize);
        self.mover_is_inner.resize(number / 64 + 1, 0);
        self.mover_is_inner[number / 64] |= (lead & 1) << (number % 64);
        let (page, count) = (self.page(chunks), lead >> 1);
        let mut left = page.start..page.start + page.cells;
        for later_blocks in (0..count).rev() {
            let cells = if later_blocks > 0 {
                varint::take(index)?
            } else {
                left.end - left.start
            };
            let packing = Packing::from_code(varint::take(index)?)?;
            let no_value = matches!(packing, Packing::Constant(cell) if !kind.allows(cell));
            if no_value || !(1..=STRETCH_CELLS.min(left.end - left.start)).contains(&cells) {
                return None;
            }
            self.blocks.push(BlockEntry {
                start: left.start,
                offset: unread.start,
                cells: cells as u32,
                packing,
            });
            left.start += cells;
            unread.start += packing.bytes() as u64;
        }
        (count > 0 && unread.start <= unread.end).then_some(())
    }

    fn make_guide(&mut self) {
        let end = self.grid.page_count() * self.page_room;
        self.guide_shift = (end / self.blocks.len() as u64).max(1).ilog2();
        let mut block = 0;
        for address in (0..=end >> self.guide_shift).map(|step| step << self.guide_shift) {
            while self
                .blocks
                .get(block + 1)
                .is_some_and(|next| next.start <= address)
            {
                block += 1;
            }
            self.guide.push(block as u32);
        }
    }

    /// The memory that it takes.
    pub(crate) fn size(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.blocks[..])
            + 4 * self.guide.capacity()
            + 8 * self.mover_is_inner.capacity()
    }

    /// The page of the mover's and the opponent's chunks.
    #[inline]
    pub(super) fn page(&self, chunks: [u64; 2]) -> ShardPage {
        let number = self.grid.page_number(chunks) as usize;
        let mover_is_inner = self.mover_is_inner[number / 64] >> (number % 64) & 1 == 1;
        ShardPage {
            mover_is_inner,
            cells: self.grid.order(chunks, mover_is_inner).cells(),
            start: number as u64 * self.page_room,
        }
    }

    /// The blocks from the one that holds the cell at an address.
    #[inline]
    pub(super) fn blocks_from(&self, address: u64) -> &[BlockEntry] {
        let mut blocks =
            &self.blocks[self.guide[(address >> self.guide_shift) as usize] as usize..];
        while blocks[0].start + u64::from(blocks[0].cells) <= address {
            blocks = &blocks[1..];
        }
        blocks
    }
}
