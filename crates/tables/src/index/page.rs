use std::ops::Range;

use super::SideIndex;

/// The slots along each side of a page, where frames are small enough and both sides wide enough.
const PAGE_SIDE: u64 = 512;
/// Against a narrow side a chunk grows, by at most this factor, to keep the page's area.
const MOST_STRETCH: u64 = 16;

/// How one side of a shard is cut into chunks. No quiet move leads from a chunk to another of the
/// same level, so a pair of chunks, a page, can be solved alone.
#[derive(Clone, Copy, Debug)]
pub struct Chunking {
    frames: u64,
    stride: u64,
    /// The base-2 logarithm of the frames in a full chunk.
    shift: u32,
}

impl Chunking {
    /// The chunks of one level of a side, in a shard whose other side has `other_slots`.
    #[inline]
    pub fn new(side: &SideIndex, level: u32, other_slots: u64) -> Chunking {
        let (frames, stride) = (side.frames(level), side.kings().stride());
        let stretch = (PAGE_SIDE >> other_slots.next_power_of_two().ilog2()).clamp(1, MOST_STRETCH);
        let shift = if side.men_move_within_level() {
            frames.next_power_of_two().ilog2()
        } else {
            (PAGE_SIDE * stretch / stride).max(1).ilog2()
        };
        Chunking {
            frames,
            stride,
            shift,
        }
    }

    /// The number of chunks.
    #[inline]
    pub fn count(&self) -> u64 {
        (self.frames + (1 << self.shift) - 1) >> self.shift
    }

    /// The slots of a frame.
    #[inline]
    pub fn stride(&self) -> u64 {
        self.stride
    }

    /// The chunk that holds a frame.
    #[inline]
    pub fn chunk_of(&self, frame: u64) -> u64 {
        frame >> self.shift
    }

    /// The frames of a chunk.
    #[inline]
    pub fn frames_of(&self, chunk: u64) -> Range<u64> {
        chunk << self.shift..self.frames.min((chunk + 1) << self.shift)
    }

    /// The slots of a chunk. They start at a multiple of 64.
    pub fn slots_of(&self, chunk: u64) -> Range<u64> {
        let frames = self.frames_of(chunk);
        frames.start * self.stride..frames.end * self.stride
    }
}

/// The order of a page's cells: outer frame, inner frame, outer kings, inner kings.
///
/// Positions with the same men lie together, which lengthens runs and keeps a search in few blocks.
/// An inner side with no king has its frames take the place of its kings.
#[derive(Clone, Copy, Debug)]
pub struct PageOrder {
    outer_frames: u64,
    outer_stride: u64,
    /// The lines that one outer slot is cut into.
    lines_per_slot: u64,
    /// The cells of a line, which are consecutive inner slots: a multiple of 32.
    line_cells: u64,
    inner_has_kings: bool,
}

impl PageOrder {
    /// The order of the page made of two chunks, each given with its chunking.
    #[inline]
    pub fn new(outer: (&Chunking, u64), inner: (&Chunking, u64)) -> PageOrder {
        let frames = |(chunking, chunk): (&Chunking, u64)| {
            let frames = chunking.frames_of(chunk);
            frames.end - frames.start
        };
        let inner_has_kings = inner.0.stride > 1;
        let (lines_per_slot, line_cells) = if inner_has_kings {
            (frames(inner), inner.0.stride)
        } else {
            (1, frames(inner).next_multiple_of(32))
        };
        let (outer_frames, outer_stride) = (frames(outer), outer.0.stride);
        PageOrder {
            outer_frames,
            outer_stride,
            lines_per_slot,
            line_cells,
            inner_has_kings,
        }
    }

    /// The number of cells.
    #[inline]
    pub fn cells(&self) -> u64 {
        self.outer_frames * self.outer_stride * self.lines_per_slot * self.line_cells
    }

    /// The cell of two placements, each a frame within its chunk and a king rank.
    #[inline]
    pub fn cell(&self, outer: (u64, u64), inner: (u64, u64)) -> u64 {
        let (part, place) = if self.inner_has_kings {
            inner
        } else {
            (0, inner.0)
        };
        let line = (outer.0 * self.lines_per_slot + part) * self.outer_stride + outer.1;
        line * self.line_cells + place
    }

    /// Visits a range of cells in order, as rectangles of outer slots by inner slots, each to be read
    /// a row at a time. Slots count from the start of their chunk.
    #[inline(always)]
    pub fn for_each_rectangle(
        &self,
        cells: Range<u64>,
        mut visit: impl FnMut(Range<usize>, Range<usize>),
    ) {
        // With one slot to an outer frame, or one line to a slot, the page is a single rectangle.
        let (height, parts, width) = if self.outer_stride == 1 || self.lines_per_slot == 1 {
            (
                self.outer_frames * self.outer_stride,
                1,
                self.lines_per_slot * self.line_cells,
            )
        } else {
            (self.outer_stride, self.lines_per_slot, self.line_cells)
        };
        let (line, mut skipped) = (cells.start / width, cells.start % width);
        let (mut frame, mut part, mut row) =
            (line / height / parts, line / height % parts, line % height);
        let mut left = cells.end - cells.start;
        // A rectangle may be only a few words, so the usual one takes no division.
        while left > 0 {
            let (rows, length) = if skipped > 0 || left < width {
                (1, left.min(width - skipped))
            } else if left >= (height - row) * width {
                (height - row, width)
            } else {
                (left / width, width)
            };
            let (outer, inner) = (frame * height + row, part * width + skipped);
            visit(
                outer as usize..(outer + rows) as usize,
                inner as usize..(inner + length) as usize,
            );
            (left, skipped, row) = (left - rows * length, 0, row + rows);
            if row == height {
                (row, part) = (0, part + 1);
                if part == parts {
                    (part, frame) = (0, frame + 1);
                }
            }
        }
    }
}
