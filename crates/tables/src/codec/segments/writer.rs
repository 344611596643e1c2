//! Chooses the families of a stretch, and writes its runs as segments.

use std::hint::select_unpredictable;

use super::{
    BLOCK_SEGMENTS, CONTEXT_BITS, Column, FAMILY_BYTES, KEEP_LINES, KEEP_MANY_LINES, LINE,
    LISTED_BLOCK_BYTES, SEGMENT_BITS, SEGMENT_BYTES, after_keep,
};
use crate::codec::codebook::{AFTER_KEEP, Coding, FAMILIES, Families, LONGEST_CODE};
use crate::codec::runs::{Alphabet, SHORT_RUN};
use crate::codec::tokeniser::{CellBits, Change, roundest};
use crate::codec::{STRETCH_CELLS, varint};

/// The families are chosen by so many samples of so many runs. Their bits fit 16-bit sums.
const SAMPLES: usize = 16;
const SAMPLE_RUNS: usize = 48;

/// Writes the segments of a stretch, in buffers that only grow.
pub(crate) struct SegmentWriter {
    bytes: Vec<u8>,
    /// The first cell of each segment.
    starts: Vec<u32>,
    batch: Box<Batch>,
}

impl Default for SegmentWriter {
    fn default() -> SegmentWriter {
        SegmentWriter {
            bytes: Vec::new(),
            starts: Vec::new(),
            batch: Box::new([RunToken::default(); _]),
        }
    }
}

/// The end of the codes written so far.
struct Pen<'a> {
    bytes: &'a mut [u8],
    /// The latest bits, at the low end.
    recent: u64,
    /// The bits written, counting the unused ends of segments.
    position: usize,
    segment_end: usize,
}

impl Pen<'_> {
    #[inline(always)]
    fn put(&mut self, code: u32, length: u32) {
        self.recent = self.recent << length | u64::from(code);
        let (byte, pending) = (self.position / 8, self.position as u32 % 8 + length);
        self.bytes[byte..byte + 8].copy_from_slice(&(self.recent << (64 - pending)).to_be_bytes());
        self.position += length as usize;
    }
}

/// The runs of a stretch.
#[derive(Clone, Copy)]
struct StretchRuns<'a> {
    coding: Coding,
    /// That of the stretch in its page.
    first_cell: u64,
    first_value: u8,
    /// The last is the end of the stretch.
    changes: &'a [Change],
}

/// A token, and where it starts.
#[derive(Clone, Copy, Default)]
struct RunToken {
    start: u32,
    place: u8,
    state: u8,
    token: u8,
}

/// Tokens are listed for so many changes and then coded, since two short loops run faster than one long one.
const BATCH_CHANGES: usize = 256;
/// A run takes three tokens, and one more for each longest keep.
const BATCH_TOKENS: usize = 3 * BATCH_CHANGES + (STRETCH_CELLS / LINE.pow(3) as u64) as usize;
type Batch = [RunToken; BATCH_TOKENS.next_power_of_two()];

/// Turns changes into tokens, in order.
struct Tokeniser {
    runs: &'static Alphabet,
    start: u32,
    state: u8,
    column: Column,
}

impl Tokeniser {
    /// The tokens of the next changes. `pick` gives the length of a token that changes the value, from
    /// its place, its state, its way, and the least and the most that will do.
    #[inline(always)]
    fn list<'b, const FEW_KINGS: bool>(
        &mut self,
        changes: &[Change],
        pick: impl Fn(u8, u8, u8, u32, u32) -> u32,
        batch: &'b mut Batch,
    ) -> &'b [RunToken] {
        let (runs, mut start, mut state, mut count) = (self.runs, self.start, self.state, 0);
        let mut column = self.column;
        for &change in changes {
            let mut place = if FEW_KINGS {
                column.square()
            } else {
                (start % LINE) as u8
            };
            let last_line = (change.earliest - 1) / LINE;
            while last_line - start / LINE > LINE {
                let token =
                    KEEP_MANY_LINES + (((last_line - start / LINE) / LINE).min(LINE) - 1) as u8;
                batch[count % batch.len()] = RunToken {
                    start,
                    place,
                    state,
                    token,
                };
                if FEW_KINGS {
                    column.pass(after_keep(start, token) - start);
                }
                (start, place, count) = (after_keep(start, token), AFTER_KEEP, count + 1);
            }
            // Whether a run is short cannot be predicted, so a keep is written and then counted or not.
            let is_kept = change.earliest - start > SHORT_RUN;
            let token = KEEP_LINES - 1 + (last_line - start / LINE) as u8;
            batch[count % batch.len()] = RunToken {
                start,
                place,
                state,
                token,
            };
            count += usize::from(is_kept);
            if FEW_KINGS && is_kept {
                column.pass(last_line * LINE - start);
            }
            start = select_unpredictable(is_kept, last_line * LINE, start);
            place = select_unpredictable(is_kept, AFTER_KEEP, place);

            let then = runs.changes[usize::from(state % 16)][usize::from(change.value())];
            let latest = change.latest().min(start + SHORT_RUN);
            let length = if FEW_KINGS {
                pick(place, state, then, change.earliest - start, latest - start)
            } else {
                roundest(change.earliest, latest) - start
            };
            let token = then + (length - 1) as u8;
            batch[count % batch.len()] = RunToken {
                start,
                place,
                state,
                token,
            };
            if FEW_KINGS {
                column.pass_short(length);
            }
            (start, state, count) = (start + length, runs.next(state, then), count + 1);
        }
        (self.start, self.state, self.column) = (start, state, column);
        &batch[..count]
    }
}

impl StretchRuns<'_> {
    /// Starts at the end of the run before a change.
    #[inline(always)]
    fn tokeniser(&self, first: usize) -> Tokeniser {
        let (runs, changes) = (self.coding.runs, self.changes);
        let (start, state) = match changes[..first] {
            [] => (0, runs.state(self.first_value, changes[0].value())),
            [last] => (last.latest(), runs.state(last.value(), self.first_value)),
            [.., before, last] => (last.latest(), runs.state(last.value(), before.value())),
        };
        let column = Column::of(self.coding, self.first_cell + u64::from(start));
        Tokeniser {
            runs,
            start,
            state,
            column,
        }
    }

    /// For each state, the family in which a sample of its tokens is shortest.
    #[inline(always)]
    fn families<const FEW_KINGS: bool>(&self, batch: &mut Batch) -> Families {
        let lengths = self.coding.lengths();
        let count = self.changes.len();
        let mut sums = [[0u16; FAMILIES]; 16];
        for first in (0..count).step_by(count.div_ceil(SAMPLES).max(SAMPLE_RUNS)) {
            let sample = self.tokeniser(first).list::<FEW_KINGS>(
                &self.changes[first..count.min(first + SAMPLE_RUNS)],
                #[inline(always)]
                |_, _, _, least, most| roundest(least, most),
                batch,
            );
            for &RunToken {
                place,
                state,
                token,
                ..
            } in sample
            {
                let sums = &mut sums[usize::from(state % 16)];
                let lengths = lengths[usize::from(place)][usize::from(token)];
                for family in 0..FAMILIES {
                    sums[family] = sums[family].wrapping_add(lengths[family].into());
                }
            }
        }
        // A state that no sample has is rare, and takes the family that suits the others together.
        let total: [u16; FAMILIES] = std::array::from_fn(|family| {
            sums.iter()
                .fold(0u16, |sum, sums| sum.wrapping_add(sums[family]))
        });
        let best = |sums: &[u16; FAMILIES]| {
            (0..FAMILIES)
                .min_by_key(|&family| (sums[family], total[family]))
                .unwrap_or(0) as u64
        };
        let states = &sums[..self.coding.runs.states().into()];
        Families(
            states
                .iter()
                .rev()
                .fold(0, |families, sums| families << 4 | best(sums)),
        )
    }
}

impl SegmentWriter {
    /// Appends the record of a stretch whose `changes` end with one at its end. Returns the number
    /// of its blocks. `first_cell` is that of the stretch in its page.
    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        coding: Coding,
        first_cell: u64,
        bits: &CellBits<'_>,
        changes: &[Change],
        record: &mut Vec<u8>,
    ) -> u32 {
        let stretch = StretchRuns {
            coding,
            first_cell,
            first_value: bits.first_value(),
            changes,
        };
        // No token adds three bytes.
        let most_tokens = 3 * changes.len() + (bits.cells / LINE.pow(3)) as usize;
        self.bytes
            .resize(self.bytes.len().max(3 * most_tokens + 8), 0);
        self.starts.clear();
        let (families, length) = if coding.has_few_kings() {
            self.write_segments::<true>(stretch)
        } else {
            self.write_segments::<false>(stretch)
        };
        self.starts.push(bits.cells);
        self.write_blocks(families, length, record)
    }

    /// Returns the families and the bytes written.
    #[inline(always)]
    fn write_segments<const FEW_KINGS: bool>(
        &mut self,
        stretch: StretchRuns<'_>,
    ) -> (Families, usize) {
        let batch = &mut *self.batch;
        let families = stretch.families::<FEW_KINGS>(batch);
        let tables = stretch.coding.encoding();
        let mut tokeniser = stretch.tokeniser(0);
        let mut pen = Pen {
            bytes: &mut self.bytes,
            recent: 0,
            position: 0,
            segment_end: 0,
        };
        for changes in stretch.changes.chunks(BATCH_CHANGES) {
            let tokens = tokeniser.list::<FEW_KINGS>(
                changes,
                #[inline(always)]
                |place, state, then, least, most| {
                    tables[families.context(place, state)].shortest(then, least, most)
                },
                batch,
            );
            for token in tokens {
                let table = &tables[families.context(token.place, token.state)];
                let marked = u32::from(table.codes[usize::from(token.token)]);
                let length = LONGEST_CODE - marked.trailing_zeros();
                if pen.position + length as usize > pen.segment_end {
                    (pen.position, pen.segment_end) =
                        (pen.segment_end, pen.segment_end + SEGMENT_BITS);
                    self.starts.push(token.start);
                    pen.put(
                        u32::from(token.place == AFTER_KEEP) << 4 | u32::from(token.state),
                        CONTEXT_BITS,
                    );
                }
                pen.put(marked >> (LONGEST_CODE + 1 - length), length);
            }
        }
        (families, pen.position.div_ceil(8))
    }

    fn write_blocks(&self, families: Families, length: usize, record: &mut Vec<u8>) -> u32 {
        let blocks = self.bytes[..length].chunks(BLOCK_SEGMENTS * SEGMENT_BYTES);
        let count = blocks.len();
        let list_start = record.len();
        let mut list = families.0.to_le_bytes()[..FAMILY_BYTES].to_vec();
        record.reserve(count * (LISTED_BLOCK_BYTES + 40) + length + 16);
        record.resize(
            list_start + FAMILY_BYTES + count * LISTED_BLOCK_BYTES + 4,
            0,
        );
        for (number, bytes) in blocks.enumerate() {
            let (start, segments) = (record.len(), bytes.len().div_ceil(SEGMENT_BYTES));
            let starts = &self.starts[number * BLOCK_SEGMENTS..][..=segments];
            record.push(segments as u8);
            for pair in starts[..segments].windows(2) {
                varint::push(record, (pair[1] - pair[0]).into());
            }
            record.extend_from_slice(bytes);
            record.extend(crc32fast::hash(&record[start..]).to_le_bytes());
            list.extend(&(starts[segments] - starts[0]).to_le_bytes()[..3]);
            list.extend(((record.len() - start) as u16).to_le_bytes());
        }
        list.extend(crc32fast::hash(&list).to_le_bytes());
        record[list_start..][..list.len()].copy_from_slice(&list);
        count as u32
    }
}
