//! Run tokens in [fixed codes](super::codebook), cut so that a look-up decodes little and needs no cache.
//!
//! A *segment* is a context and then codes, in a fixed number of bytes. A few segments make a block,
//! under one checksum, and the blocks of a stretch follow a list of its families and their sizes.

mod writer;

use std::ops::Range;

pub(super) use writer::SegmentWriter;

use super::codebook::{AFTER_KEEP, Coding, Families};
use super::runs::SHORT_RUN;
use super::{BAD_BLOCK, checked_payload, varint};
use crate::Fault;

/// A look-up decodes half a segment, and each costs about three bytes.
const SEGMENT_BYTES: usize = 128;
const SEGMENT_BITS: usize = 8 * SEGMENT_BYTES;
/// A look-up checks a whole block, and each costs ten bytes.
const BLOCK_SEGMENTS: usize = 8;
/// With its count, the cells of each segment, and its checksum.
pub(crate) const MOST_BLOCK_BYTES: usize = 1 + BLOCK_SEGMENTS * (4 + SEGMENT_BYTES) + 4;
/// In the list of a stretch: a block's cells in three bytes, and its size in two.
pub(crate) const LISTED_BLOCK_BYTES: usize = 5;
/// The list starts with the families of the stretch.
pub(crate) const FAMILY_BYTES: usize = 6;
/// A state, and above it whether the token before kept the value.
const CONTEXT_BITS: u32 = 5;

/// The tokens that keep the value count lines of so many cells, from the start of the current one.
const LINE: u32 = 32;
const KEEP_LINES: u8 = 192;
/// These count [`LINE`] lines at a time.
const KEEP_MANY_LINES: u8 = 224;

/// A cell's place in [`Coding::squares`], as the cells go by.
#[derive(Clone, Copy)]
struct Column {
    squares: &'static [u8],
    column: u32,
}

impl Column {
    #[inline(always)]
    fn of(coding: Coding, cell: u64) -> Column {
        let squares = coding.squares;
        Column {
            squares,
            column: (cell % squares.len() as u64) as u32,
        }
    }

    #[inline(always)]
    fn square(&self) -> u8 {
        self.squares[self.column as usize]
    }

    #[inline(always)]
    fn pass_short(&mut self, cells: u32) {
        let column = self.column + cells;
        self.column = column.min(column.wrapping_sub(self.squares.len() as u32));
    }

    #[inline(always)]
    fn pass(&mut self, cells: u32) {
        self.column = (self.column + cells) % self.squares.len() as u32;
    }
}

/// The cell after a token that keeps the value.
#[inline(always)]
fn after_keep(start: u32, token: u8) -> u32 {
    let lines = (u32::from(token) % LINE + 1) * if token < KEEP_MANY_LINES { 1 } else { LINE };
    (start / LINE + lines) * LINE
}

/// A block that was copied and checked.
pub(crate) struct CodedBlock<'a> {
    /// The first cell of each segment in its stretch, and the cell after the last.
    starts: [u32; BLOCK_SEGMENTS + 1],
    families: Families,
    segments: &'a [u8],
}

impl<'a> CodedBlock<'a> {
    /// From the stored bytes of a block that has these cells of its stretch.
    #[inline]
    pub(crate) fn new(
        bytes: &'a [u8],
        cells: Range<u32>,
        [a, b, c, d, e, f]: [u8; FAMILY_BYTES],
    ) -> Result<CodedBlock<'a>, Fault> {
        let (&count, mut rest) = checked_payload(bytes)?.split_first().ok_or(BAD_BLOCK)?;
        let (count, mut starts) = (usize::from(count), [cells.end; BLOCK_SEGMENTS + 1]);
        starts[0] = cells.start;
        for number in 1..count.min(BLOCK_SEGMENTS) {
            let start = varint::take(&mut rest).ok_or(BAD_BLOCK)? + u64::from(starts[number - 1]);
            starts[number] = start.min(cells.end.into()) as u32;
        }
        let is_sound = (1..=BLOCK_SEGMENTS).contains(&count)
            && count == rest.len().div_ceil(SEGMENT_BYTES)
            && starts[..=count].is_sorted_by(|before, after| before < after);
        is_sound
            .then_some(CodedBlock {
                starts,
                families: Families(u64::from_le_bytes([a, b, c, d, e, f, 0, 0])),
                segments: rest,
            })
            .ok_or(BAD_BLOCK)
    }

    /// Visits the runs that have a cell of a range. Cells count from `first_cell` of the page.
    #[inline]
    pub(crate) fn for_each_run(
        &self,
        coding: Coding,
        first_cell: u64,
        cells: Range<u32>,
        mut visit: impl FnMut(Range<u32>, u16),
    ) -> Result<(), Fault> {
        for (bytes, ends) in self
            .segments
            .chunks(SEGMENT_BYTES)
            .zip(self.starts.windows(2))
        {
            if ends[0] < cells.end && cells.start < ends[1] {
                let (codes, own) = ((coding, self.families), ends[0]..ends[1]);
                match coding.has_few_kings() {
                    true => read_segment::<true>(codes, first_cell, bytes, own, &cells, &mut visit),
                    false => {
                        read_segment::<false>(codes, first_cell, bytes, own, &cells, &mut visit)
                    }
                }
                .ok_or(BAD_BLOCK)?;
            }
        }
        Ok(())
    }
}

/// `None` if the codes, as far as they are read, do not fit the segment's own cells.
#[inline(never)]
fn read_segment<const FEW_KINGS: bool>(
    (coding, families): (Coding, Families),
    first_cell: u64,
    bytes: &[u8],
    own: Range<u32>,
    wanted: &Range<u32>,
    visit: &mut impl FnMut(Range<u32>, u16),
) -> Option<()> {
    let mut padded = [0; SEGMENT_BYTES + 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    let runs = coding.runs;
    let decoder = coding.decoding();
    let mut column = Column::of(coding, first_cell + u64::from(own.start));
    let mut state = Some(padded[0] >> 3 & 15).filter(|&state| state < runs.states())?;
    let mut place = if padded[0] >> 7 == 1 {
        AFTER_KEEP
    } else {
        column.square()
    };
    let (mut start, mut position, end) =
        (own.start, CONTEXT_BITS as usize, own.end.min(wanted.end));
    loop {
        let window = padded.get(position / 8..)?.first_chunk()?;
        let mut bits = u64::from_be_bytes(*window) << (position % 8);
        // Three of the longest codes fit the bits of one load.
        for _ in 0..3 {
            let (token, length) = decoder.token(families.context(place, state), bits);
            let (run_start, run_state) = (start, state);
            (bits, position) = (bits << length, position + length as usize);
            if token < KEEP_LINES {
                let cells = u32::from(token) % SHORT_RUN + 1;
                (start, state) = (start + cells, runs.next(state, token));
                place = if FEW_KINGS {
                    column.pass_short(cells);
                    column.square()
                } else {
                    (start % LINE) as u8
                };
            } else {
                (start, place) = (after_keep(start, token), AFTER_KEEP);
                if FEW_KINGS {
                    column.pass(start - run_start);
                }
            }
            if start > wanted.start {
                if start > own.end || position > 8 * bytes.len() {
                    return None;
                }
                visit(run_start..start, runs.value(run_state));
                if start >= end {
                    return Some(());
                }
            }
        }
    }
}
