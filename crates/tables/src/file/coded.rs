//! A shard in fixed codes. It is read a few checked pieces at a time, so nothing of it is
//! kept in memory.

use std::ops::Range;

use super::header::ShardEntry;
use super::listed::BAD_INDEX;
use super::source::SourceReader;
use crate::Fault;
use crate::codec::segments::{CodedBlock, FAMILY_BYTES, LISTED_BLOCK_BYTES, MOST_BLOCK_BYTES};
use crate::codec::{CellKind, Coding, Packing, PageBytes, STRETCH_CELLS, checked_payload};
use crate::index::PageGrid;

/// So many entries of the index share a checksum.
const GROUP_ENTRIES: usize = 15;
const GROUP_BYTES: usize = 8 * GROUP_ENTRIES + 4;
const BLOCKS_SHIFT: u32 = 47;
const INNER_SHIFT: u32 = 63;
/// A longer list of blocks is copied to the heap.
const SHORT_LIST_BYTES: usize = 256;

/// The index's word for one stretch.
#[derive(Clone, Copy)]
struct StretchEntry(u64);

impl StretchEntry {
    fn mover_is_inner(self) -> bool {
        self.0 >> INNER_SHIFT == 1
    }

    fn blocks(self) -> usize {
        usize::from((self.0 >> BLOCKS_SHIFT) as u16)
    }

    /// Where its record starts after the index, or with no blocks its only value.
    fn offset(self) -> u64 {
        self.0 & !(u64::MAX << BLOCKS_SHIFT)
    }
}

/// Adds a page's entries, and its records to `data`.
pub(super) fn push_page(
    grid: &PageGrid,
    page: &PageBytes,
    mover_is_inner: bool,
    entries: &mut Vec<u64>,
    data: &mut Vec<u8>,
) {
    let end = entries.len() + grid.page_stretches() as usize;
    let mut offset = data.len() as u64;
    for &(_, packing) in &page.blocks {
        let entry = match packing {
            Packing::Constant(value) => value.into(),
            Packing::Coded(blocks, _) => u64::from(blocks) << BLOCKS_SHIFT | offset,
            _ => unreachable!("a coded shard has no other blocks"),
        };
        entries.push(u64::from(mover_is_inner) << INNER_SHIFT | entry);
        offset += packing.bytes() as u64;
    }
    entries.resize(end, 0);
    data.extend_from_slice(&page.data);
}

pub(super) fn index_of(entries: &[u64]) -> Vec<u8> {
    let mut index = Vec::new();
    for group in entries.chunks(GROUP_ENTRIES) {
        let start = index.len();
        index.extend(group.iter().flat_map(|entry| entry.to_le_bytes()));
        index.extend(crc32fast::hash(&index[start..]).to_le_bytes());
    }
    index
}

pub(super) struct CodedShard<'a> {
    file: &'a SourceReader<'a>,
    /// The offsets of its index. Its records follow.
    index: Range<u64>,
    grid: &'a PageGrid,
    kind: CellKind,
}

/// A page of a [`CodedShard`].
pub(super) struct CodedPage<'a> {
    shard: &'a CodedShard<'a>,
    /// The number of its first entry, and that entry.
    first: (u64, StretchEntry),
    pub(super) mover_is_inner: bool,
    pub(super) cells: u64,
}

impl<'a> CodedShard<'a> {
    #[inline]
    pub(super) fn new(
        file: &'a SourceReader<'a>,
        entry: ShardEntry,
        grid: &'a PageGrid,
        kind: CellKind,
    ) -> Result<CodedShard<'a>, Fault> {
        if entry.offset > file.size() || kind == CellKind::Distances {
            return Err(BAD_INDEX);
        }
        Ok(CodedShard {
            file,
            index: entry.offset..entry.offset + u64::from(entry.index_bytes),
            grid,
            kind,
        })
    }

    #[inline]
    fn entry(&self, number: u64) -> Result<StretchEntry, Fault> {
        let start = self.index.start + number / GROUP_ENTRIES as u64 * GROUP_BYTES as u64;
        let mut buffer = [0; GROUP_BYTES];
        let length = self.index.end.saturating_sub(start).min(GROUP_BYTES as u64);
        let group = checked_payload(self.file.copy(start, &mut buffer[..length as usize])?)
            .map_err(|_| BAD_INDEX)?;
        let entry = group
            .as_chunks()
            .0
            .get((number % GROUP_ENTRIES as u64) as usize);
        entry
            .map(|&bytes| StretchEntry(u64::from_le_bytes(bytes)))
            .ok_or(BAD_INDEX)
    }

    #[inline]
    pub(super) fn page(&self, chunks: [u64; 2]) -> Result<CodedPage<'_>, Fault> {
        let number = self.grid.page_number(chunks) * self.grid.page_stretches();
        let entry = self.entry(number)?;
        let mover_is_inner = entry.mover_is_inner();
        Ok(CodedPage {
            shard: self,
            first: (number, entry),
            mover_is_inner,
            cells: self.grid.order(chunks, mover_is_inner).cells(),
        })
    }

    /// Checks every checksum, and with `decode` that every block decodes too.
    pub(super) fn verify(&self, entry: ShardEntry, decode: bool) -> Result<(), Fault> {
        let index = self.file.bytes(entry.offset, entry.index_bytes as usize)?;
        if crc32fast::hash(&index) != entry.index_checksum {
            return Err(BAD_INDEX);
        }
        for chunks in self.grid.pages() {
            let page = self.page(chunks)?;
            page.read(0..page.cells, decode, |_, _| {})?;
        }
        Ok(())
    }
}

impl CodedPage<'_> {
    /// Checks the blocks that have a cell of a range, and with `decode` visits the runs that have one.
    #[inline]
    pub(super) fn read(
        &self,
        cells: Range<u64>,
        decode: bool,
        mut visit: impl FnMut(Range<u64>, u16),
    ) -> Result<(), Fault> {
        let shard = self.shard;
        for stretch in cells.start / STRETCH_CELLS..cells.end.div_ceil(STRETCH_CELLS) {
            let entry = if stretch == 0 {
                self.first.1
            } else {
                shard.entry(self.first.0 + stretch)?
            };
            let own = stretch * STRETCH_CELLS..self.cells.min((stretch + 1) * STRETCH_CELLS);
            if entry.blocks() == 0 {
                let value = u16::try_from(entry.offset())
                    .ok()
                    .filter(|&value| shard.kind.allows(value));
                visit(own, value.ok_or(BAD_INDEX)?);
                continue;
            }
            let [start, end] = [cells.start, cells.end]
                .map(|cell| (cell.clamp(own.start, own.end) - own.start) as u32);
            let coding = Coding::new(shard.kind, shard.grid.inner_stride(self.mover_is_inner));
            self.for_each_block(entry, (own.end - own.start) as u32, start..end, |block| {
                let in_page = |run: Range<u32>, value| {
                    visit(
                        own.start + u64::from(run.start)..own.start + u64::from(run.end),
                        value,
                    )
                };
                block.for_each_run(
                    coding,
                    own.start,
                    start..if decode { end } else { 0 },
                    in_page,
                )
            })?;
        }
        Ok(())
    }

    /// Visits those blocks of a stretch of `cells` cells that have one of a range.
    #[inline]
    fn for_each_block(
        &self,
        entry: StretchEntry,
        cells: u32,
        wanted: Range<u32>,
        mut visit: impl FnMut(CodedBlock<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let file = self.shard.file;
        let record = self.shard.index.end + entry.offset();
        let list_bytes = FAMILY_BYTES + entry.blocks() * LISTED_BLOCK_BYTES + 4;
        let (mut short, mut long) = ([0; SHORT_LIST_BYTES], Vec::new());
        let buffer = short.get_mut(..list_bytes).unwrap_or_else(|| {
            long.resize(list_bytes, 0);
            &mut long
        });
        let list = checked_payload(file.copy(record, buffer)?).map_err(|_| BAD_INDEX)?;
        let (&families, list) = list.split_first_chunk().ok_or(BAD_INDEX)?;
        let (mut start, mut offset) = (0, record + list_bytes as u64);
        for &[a, b, c, low, high] in list.as_chunks().0 {
            let end = start + u32::from_le_bytes([a, b, c, 0]);
            let size = usize::from(u16::from_le_bytes([low, high]));
            if end > cells {
                break;
            }
            if end > wanted.start {
                let mut buffer = [0; MOST_BLOCK_BYTES];
                let bytes = file.copy(offset, buffer.get_mut(..size).ok_or(BAD_INDEX)?)?;
                visit(CodedBlock::new(bytes, start..end, families)?)?;
            }
            if end >= wanted.end {
                return Ok(());
            }
            (start, offset) = (end, offset + size as u64);
        }
        Err(BAD_INDEX)
    }
}
