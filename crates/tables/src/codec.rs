//! How the cells of a page become compressed blocks, and back.

mod codebook;
mod distances;
mod encoder;
mod runs;
pub(crate) mod segments;
#[cfg(test)]
mod tests;
mod tokeniser;
pub(crate) mod varint;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

pub use codebook::Coding;
use crownhead_core::Variant;
pub use encoder::{Encoder, PageBytes};
pub use tokeniser::CellBits;

use self::runs::Alphabet;
use crate::{BoundLimits, Fault, Metric};

/// Marks a cell of a distance page that is not stored.
pub const HOLE: u16 = u16::MAX;

/// The most cells in a block. A larger page is encoded in stretches of this size, in parallel.
pub const STRETCH_CELLS: u64 = 1 << 22;

/// The most bytes that a block's content can have.
const MOST_CONTENT: usize = 1 << 16;

const BAD_BLOCK: Fault = Fault::Damaged("a block");

/// Whether a table stores the positions in which only the opponent could capture.
///
/// Leaving them out saves a third of the size, at the price of a small search. Flying kings would
/// make that search large, and distances cannot cut it short.
#[inline]
pub fn stores_threats(variant: Variant, metric: Metric) -> bool {
    metric != Metric::Wdl || variant.rules().kings_fly()
}

/// Whether a table's runs take the fixed codes, which were fitted to English checkers. The others
/// are left to zstd.
#[inline]
pub fn has_fixed_codes(variant: Variant, metric: Metric) -> bool {
    (variant, metric) == (Variant::English, Metric::Wdl)
}

/// Stored bytes without the checksum at their end, if it holds.
#[inline]
pub(crate) fn checked_payload(bytes: &[u8]) -> Result<&[u8], Fault> {
    let (payload, checksum) = bytes.split_last_chunk().ok_or(BAD_BLOCK)?;
    (crc32fast::hash(payload) == u32::from_le_bytes(*checksum))
        .then_some(payload)
        .ok_or(BAD_BLOCK)
}

/// What the cells of a table mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// A loss, a draw or a win.
    Values,
    /// At most a draw, a draw, at least a draw, or unknown.
    Bounds,
    /// The plies to the end of the game.
    Distances,
}

impl CellKind {
    /// The cells of a table of this metric, which is one of bounds if it has limits.
    #[inline]
    pub fn of(metric: Metric, limits: Option<BoundLimits>) -> CellKind {
        match (metric, limits) {
            (Metric::Dtw, _) => CellKind::Distances,
            (Metric::Wdl, None) => CellKind::Values,
            (Metric::Wdl, Some(_)) => CellKind::Bounds,
        }
    }

    /// The tokens of its runs, unless its cells are stored one by one.
    #[inline]
    fn alphabet(self) -> Option<&'static Alphabet> {
        match self {
            CellKind::Values => Some(&runs::VALUES),
            CellKind::Bounds => Some(&runs::BOUNDS),
            CellKind::Distances => None,
        }
    }

    pub(crate) fn allows(self, cell: u16) -> bool {
        self.alphabet().is_none_or(|runs| cell < runs.values.into())
    }
}

/// How a block is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    /// Every cell has this value, and the block has no bytes.
    Constant(u16),
    /// This many bytes: the content, then its checksum.
    Plain(u32),
    /// This many bytes: a zstd frame of the content, then the frame's checksum.
    Zstd(u32),
    /// A whole stretch in this many [blocks of fixed codes](segments), and this many bytes.
    Coded(u32, u32),
}

impl Packing {
    pub(crate) fn code(self) -> u64 {
        match self {
            Packing::Constant(cell) => u64::from(cell) << 2,
            Packing::Plain(bytes) => u64::from(bytes) << 2 | 1,
            Packing::Zstd(bytes) => u64::from(bytes) << 2 | 2,
            Packing::Coded(..) => unreachable!("a coded shard has no list of blocks"),
        }
    }

    #[inline]
    pub(crate) fn from_code(code: u64) -> Option<Packing> {
        let size = || {
            u32::try_from(code >> 2)
                .ok()
                .filter(|&size| size as usize <= MOST_CONTENT + 4)
        };
        match code & 3 {
            0 => u16::try_from(code >> 2).ok().map(Packing::Constant),
            1 => size().map(Packing::Plain),
            2 => size().map(Packing::Zstd),
            _ => None,
        }
    }

    pub(crate) fn bytes(self) -> usize {
        match self {
            Packing::Constant(_) => 0,
            Packing::Plain(bytes) | Packing::Zstd(bytes) | Packing::Coded(_, bytes) => {
                bytes as usize
            }
        }
    }
}

thread_local! {
    static INFLATER: RefCell<(zstd::bulk::Decompressor<'static>, Vec<u8>)> =
        RefCell::new((zstd::bulk::Decompressor::default(), Vec::with_capacity(MOST_CONTENT)));
}

/// A block checked and decompressed, ready for look-ups. It is one allocation, as the cache wants.
#[derive(Clone, Debug)]
pub(crate) struct Block(Arc<[u8]>);

impl Block {
    /// Decodes the stored `bytes` of a block of `cells` cells.
    pub(crate) fn decode(
        kind: CellKind,
        packing: Packing,
        bytes: &[u8],
        cells: u32,
    ) -> Result<Block, Fault> {
        let payload = checked_payload(bytes)?;
        INFLATER.with_borrow_mut(|(inflater, buffer)| {
            let content = match packing {
                Packing::Zstd(_) => inflater
                    .decompress_to_buffer(payload, buffer)
                    .ok()
                    .map(|_| &buffer[..]),
                _ => Some(payload),
            };
            let decoded = content.and_then(|content| match kind.alphabet() {
                Some(runs) => runs.with_signposts(content, cells),
                None => distances::is_sound(content, cells).then(|| content.into()),
            });
            decoded.map(Block).ok_or(BAD_BLOCK)
        })
    }

    /// Of the block's `cells` cells, visits the runs that have one of a range.
    #[inline]
    pub(crate) fn for_each_run(
        &self,
        kind: CellKind,
        cells: u32,
        wanted: Range<u32>,
        mut visit: impl FnMut(Range<u32>, u16),
    ) {
        match kind.alphabet() {
            Some(runs) => runs.for_each_run(&self.0, wanted, visit),
            None => {
                wanted.for_each(|cell| visit(cell..cell + 1, distances::cell(&self.0, cell, cells)))
            }
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }
}
