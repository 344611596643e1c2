use std::ops::Range;

use super::header::ShardEntry;
use crate::codec::{Packing, STRETCH_CELLS, varint};
use crate::index::{Chunking, PageOrder};
use crate::{Fault, Metric};

const BAD_INDEX: Fault = Fault::Damaged("the index of a shard");

/// A block's place in its page and in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockEntry {
    pub(crate) first_cell: u64,
    pub(crate) offset: u64,
    pub(crate) cells: u32,
    pub(crate) packing: Packing,
}

/// The checked index of a shard.
#[derive(Debug)]
pub(super) struct Shard {
    /// The chunks of the mover and of the opponent.
    pub(super) chunkings: [Chunking; 2],
    /// For each page and for the end: its first block, times two, plus one if the mover is inner.
    pages: Vec<u32>,
    pub(super) blocks: Vec<BlockEntry>,
}

/// A page of a shard.
pub(super) struct Page<'a> {
    pub(super) mover_is_inner: bool,
    pub(super) order: PageOrder,
    pub(super) blocks: &'a [BlockEntry],
}

#[inline]
fn page_order(chunkings: &[Chunking; 2], chunks: [u64; 2], mover_is_inner: bool) -> PageOrder {
    let (inner, outer) = if mover_is_inner { (0, 1) } else { (1, 0) };
    PageOrder::new(
        (&chunkings[outer], chunks[outer]),
        (&chunkings[inner], chunks[inner]),
    )
}

impl Shard {
    pub(super) fn parse(
        file: &[u8],
        entry: ShardEntry,
        metric: Metric,
        chunkings: [Chunking; 2],
    ) -> Result<Shard, Fault> {
        let rest = usize::try_from(entry.offset)
            .ok()
            .and_then(|offset| file.get(offset..));
        let index = rest.and_then(|rest| rest.get(..entry.index_bytes as usize));
        let mut index = index
            .filter(|index| crc32fast::hash(index) == entry.index_checksum)
            .ok_or(BAD_INDEX)?;
        let mut shard = Shard {
            chunkings,
            pages: Vec::new(),
            blocks: Vec::new(),
        };
        let mut unread = entry.offset + u64::from(entry.index_bytes)..file.len() as u64;
        for mover in 0..chunkings[0].count() {
            for opponent in 0..chunkings[1].count() {
                shard
                    .parse_page(&mut index, [mover, opponent], metric, &mut unread)
                    .ok_or(BAD_INDEX)?;
            }
        }
        shard
            .mark_page(false)
            .filter(|()| index.is_empty())
            .ok_or(BAD_INDEX)?;
        shard.blocks.shrink_to_fit();
        Ok(shard)
    }

    fn mark_page(&mut self, mover_is_inner: bool) -> Option<()> {
        self.pages
            .push(u32::try_from(2 * self.blocks.len()).ok()? | u32::from(mover_is_inner));
        Some(())
    }

    fn parse_page(
        &mut self,
        index: &mut &[u8],
        chunks: [u64; 2],
        metric: Metric,
        unread: &mut Range<u64>,
    ) -> Option<()> {
        let lead = varint::take(index)?;
        let (count, mover_is_inner) = (lead >> 1, lead & 1 == 1);
        self.mark_page(mover_is_inner)?;
        let page_cells = page_order(&self.chunkings, chunks, mover_is_inner).cells();
        let mut first_cell = 0;
        for later_blocks in (0..count).rev() {
            let left = page_cells - first_cell;
            let cells = if later_blocks > 0 {
                varint::take(index)?
            } else {
                left
            };
            let packing = Packing::from_code(varint::take(index)?)?;
            let no_value = metric == Metric::Wdl && matches!(packing, Packing::Constant(3..));
            if no_value || !(1..=left.min(STRETCH_CELLS)).contains(&cells) {
                return None;
            }
            self.blocks.push(BlockEntry {
                first_cell,
                offset: unread.start,
                cells: cells as u32,
                packing,
            });
            first_cell += cells;
            unread.start += packing.bytes() as u64;
        }
        (count > 0 && unread.start <= unread.end).then_some(())
    }

    /// The page of the mover's and the opponent's chunks.
    #[inline]
    pub(super) fn page(&self, chunks: [u64; 2]) -> Page<'_> {
        let page = (chunks[0] * self.chunkings[1].count() + chunks[1]) as usize;
        let (lead, next) = (self.pages[page] as usize, self.pages[page + 1] as usize);
        let mover_is_inner = lead & 1 == 1;
        let order = page_order(&self.chunkings, chunks, mover_is_inner);
        Page {
            mover_is_inner,
            order,
            blocks: &self.blocks[lead >> 1..next >> 1],
        }
    }
}

impl<'a> Page<'a> {
    /// The blocks from the one that holds a cell.
    #[inline]
    pub(super) fn blocks_from(&self, cell: u64) -> &'a [BlockEntry] {
        &self.blocks[self
            .blocks
            .partition_point(|block| block.first_cell <= cell)
            - 1..]
    }
}
