//! Copies the planes of a tile into the order of a page's cells.

use std::ops::Range;

use crownhead_tables::internal::{HOLE, PageOrder};

use crate::score::DTW_PLANES;
use crate::tile::{Half, Plane};

/// Copies a stretch of one plane into `target`, with every bit flipped if `invert`.
///
/// Lines are multiples of 32 cells, so it counts in half words.
#[inline(always)]
pub(super) fn gather(
    half: &Half<'_>,
    plane: Plane,
    invert: bool,
    order: &PageOrder,
    cells: Range<u64>,
    target: &mut [u64],
) {
    let (shape, flip) = (&half.shape, if invert { u32::MAX } else { 0 });
    let source: &[u32] = bytemuck::cast_slice(&half.words[shape.plane(plane).start..]);
    let (target, mut filled): (&mut [u32], _) = (bytemuck::cast_slice_mut(target), 0);
    order.for_each_rectangle(
        cells,
        #[inline(always)]
        |rows, columns| {
            let (first, width, lane) = (columns.start / 32, columns.len() / 32, 2 * shape.lane);
            if width == 1 {
                let source =
                    &source[2 * shape.place(rows.start, (first / 2) & !(shape.lane - 1))..];
                let target = &mut target[filled..filled + rows.len()];
                match lane {
                    16 => copy_column::<16>(source, first, target, flip),
                    8 => copy_column::<8>(source, first, target, flip),
                    _ => copy_column::<2>(source, first, target, flip),
                }
                filled += rows.len();
                return;
            }
            let mut done = 0;
            while done < width {
                let part = first + done;
                let from = (
                    &source[2 * shape.place(rows.start, part / 2) + part % 2..],
                    lane,
                );
                let to = (&mut target[filled + done..], width);
                done += match (width - done).min(lane - (part & (lane - 1))) {
                    16 => copy_columns::<16>(from, to, rows.len(), flip),
                    4.. => copy_columns::<4>(from, to, rows.len(), flip),
                    2.. => copy_columns::<2>(from, to, rows.len(), flip),
                    _ => copy_columns::<1>(from, to, rows.len(), flip),
                };
            }
            filled += rows.len() * width;
        },
    );
}

/// How often the value changes from one stored cell to the next in the same word, which predicts the
/// size of the page that has a half's rows as its lines. `planes` are what is stored, then the two of the values.
#[inline(always)]
pub(super) fn changes_within_words(half: &Half<'_>, planes: [Plane; 3]) -> u64 {
    let mut count = 0;
    for strip in half.words.chunks(half.shape.strip_words()) {
        let [stored, wins, holds] = planes.map(|plane| &strip[half.shape.plane(plane)]);
        let valid = &strip[half.shape.plane(Plane::Valid)];
        for word in 0..half.shape.plane_words() {
            // The padding of the other planes holds what earlier tiles left there.
            let stored = stored[word] & valid[word];
            let changes = changes_in(wins[word], stored) | changes_in(holds[word], stored);
            count += u64::from((changes & stored & stored.wrapping_sub(1)).count_ones());
        }
    }
    count
}

/// The cells whose bit differs from the last stored bit below them, which a carry brings up through the holes.
#[inline(always)]
fn changes_in(bits: u64, stored: u64) -> u64 {
    let (generate, propagate) = (bits & stored, bits | !stored);
    generate.wrapping_add(propagate) ^ generate ^ propagate ^ bits
}

/// Copies one half word from each lane of `K`. It is the usual case, with one king inside.
#[inline(always)]
fn copy_column<const K: usize>(source: &[u32], column: usize, target: &mut [u32], flip: u32) {
    let lanes = &source.as_chunks::<K>().0[..target.len()];
    for row in 0..lanes.len() {
        target[row] = lanes[row][column % K] ^ flip;
    }
}

/// Copies `K` half words of each row, between arrays that each come with their pitch. Returns `K`.
#[inline(always)]
fn copy_columns<const K: usize>(
    source: (&[u32], usize),
    target: (&mut [u32], usize),
    rows: usize,
    flip: u32,
) -> usize {
    for row in 0..rows {
        let from = &source.0[row * source.1..][..K];
        let to = &mut target.0[row * target.1..][..K];
        for place in 0..K {
            to[place] = from[place] ^ flip;
        }
    }
    K
}

/// For each byte, its eight bits as the lowest bits of eight bytes.
static BITS_AS_BYTES: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte >> 1] << 8 | byte as u64 & 1;
        byte += 1;
    }
    table
};

/// Turns planes of what is stored, of wins and of scores into the cells of a distance table.
#[inline(always)]
pub(super) fn distance_cells(
    planes: &[Vec<u64>; 1 + DTW_PLANES],
    with_wins: bool,
    cells: &mut Vec<u16>,
) {
    cells.resize(planes[0].len() * 64, 0);
    for (word, cells) in cells.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        // A win in 2j - 1 plies has the score j and the cell 2j. A loss in 2j has the score 511 - j,
        // whose complement is j, and the cell 2j + 1.
        let (stored, mut decided, mut bits) = (planes[0][word], 0, [0; DTW_PLANES]);
        let kept = if with_wins {
            u64::MAX
        } else {
            !planes[1][word]
        };
        for place in 1..DTW_PLANES {
            bits[place] = planes[place + 1][word] & kept;
            decided |= bits[place];
        }
        let (losses, mut bytes) = (decided & !planes[1][word], [[0u64; 8]; 3]);
        for place in 0..=DTW_PLANES {
            let (plane, byte, shift) = if place < DTW_PLANES {
                (bits[place] ^ losses, place / 8, place % 8)
            } else {
                (!stored, 2, 0)
            };
            if plane & stored != 0 || byte == 2 {
                for part in 0..8 {
                    bytes[byte][part] |=
                        BITS_AS_BYTES[usize::from((plane >> (8 * part)) as u8)] << shift;
                }
            }
        }
        let [low, high, holes]: [[u8; 64]; 3] = bytemuck::cast(bytes);
        for cell in 0..64 {
            cells[cell] =
                u16::from_le_bytes([low[cell], high[cell]]) | (HOLE * u16::from(holes[cell]));
        }
    }
}
