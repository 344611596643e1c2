//! Reads a solved tile in the order of a page, to encode it or to compare it with a stored one.

use std::ops::Range;

use crownhead_tables::internal::{
    CellBits, Chunking, Encoder, HOLE, PageBytes, PageOrder, STRETCH_CELLS, TableFile,
};

use crate::Error;
use crate::score::{DTW_LOW_MASK, DTW_PLANES, WDL_PLANES};
use crate::tile::{Half, Plane};
use crate::vector::Cpu;

/// One side to move in a solved tile. Each pair gives the mover's part first.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a, C> {
    pub(crate) cpu: C,
    pub(crate) halves: [&'a Half<'a>; 2],
    pub(crate) chunkings: [&'a Chunking; 2],
    pub(crate) chunks: [u64; 2],
    pub(crate) stores_threats: bool,
}

/// The buffers of one thread.
pub(crate) struct Desk {
    encoder: Encoder,
    /// The stored cells of a stretch, then the planes of their values.
    planes: [Vec<u64>; 1 + DTW_PLANES],
    cells: Vec<u16>,
}

impl Desk {
    pub(crate) fn new() -> Result<Desk, Error> {
        let encoder = Encoder::new().map_err(Error::Compression)?;
        Ok(Desk {
            encoder,
            planes: Default::default(),
            cells: Vec::new(),
        })
    }
}

/// How the stored cells of a file differ from the solved ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Differences {
    /// The cells with another value or distance.
    pub(crate) cells: u64,
    /// How many more losses, draws and wins the file has.
    pub(crate) surplus: [i64; 3],
}

/// The differences, or the damage that stopped the comparison.
pub(crate) type Comparison = Result<Differences, crownhead_tables::Error>;

impl Differences {
    /// Adds to a comparison, which keeps its first damage.
    pub(crate) fn merge(sum: &mut Comparison, more: Comparison) {
        match (sum.as_mut(), more) {
            (Ok(sum), Ok(more)) => {
                sum.cells += more.cells;
                sum.surplus
                    .iter_mut()
                    .zip(more.surplus)
                    .for_each(|(sum, more)| *sum += more);
            }
            (Ok(_), damage) => *sum = damage,
            (Err(_), _) => {}
        }
    }
}

fn cell_bits(planes: &[Vec<u64>], cells: u32) -> CellBits<'_> {
    CellBits {
        stored: &planes[0],
        wins: &planes[1],
        holds: &planes[2],
        cells,
    }
}

impl<C: Cpu> Page<'_, C> {
    fn has_distances(&self) -> bool {
        self.halves[0].shape.planes != WDL_PLANES
    }

    fn order(&self, mover_is_inner: bool) -> PageOrder {
        let (outer, inner) = (usize::from(mover_is_inner), usize::from(!mover_is_inner));
        PageOrder::new(
            (self.chunkings[outer], self.chunks[outer]),
            (self.chunkings[inner], self.chunks[inner]),
        )
    }

    pub(crate) fn stretches(&self, mover_is_inner: bool) -> Vec<Range<u64>> {
        let cells = self.order(mover_is_inner).cells();
        (0..cells)
            .step_by(STRETCH_CELLS as usize)
            .map(|start| start..cells.min(start + STRETCH_CELLS))
            .collect()
    }

    /// Copies a stretch of one plane into `target`, with every bit flipped if `invert`.
    #[inline(always)]
    fn gather(
        &self,
        mover_is_inner: bool,
        (plane, invert): (Plane, bool),
        cells: &Range<u64>,
        target: &mut Vec<u64>,
    ) {
        let half = self.halves[usize::from(mover_is_inner)];
        let (shape, flip) = (half.shape, if invert { u64::MAX } else { 0 });
        let source = &half.words[shape.plane(plane).start..];
        target.resize((cells.end - cells.start).div_ceil(64) as usize, 0);
        target.last_mut().into_iter().for_each(|last| *last = 0);
        let mut filled = 0;
        self.order(mover_is_inner).for_each_line(
            cells.clone(),
            #[inline(always)]
            |row, first, length| {
                if length == 512 && shape.lane == 8 && first % 512 == 0 && filled % 64 == 0 {
                    let lane = &source[shape.place(row, first / 64)..][..8];
                    target[filled / 64..][..8]
                        .iter_mut()
                        .zip(lane)
                        .for_each(|(target, word)| *target = word ^ flip);
                } else if (first | length | filled) % 64 == 0 {
                    for (word, target) in
                        (first / 64..).zip(&mut target[filled / 64..][..length / 64])
                    {
                        *target = source[shape.place(row, word)] ^ flip;
                    }
                } else {
                    let halves: &mut [u32] = bytemuck::cast_slice_mut(target);
                    for (part, target) in
                        (first / 32..).zip(&mut halves[filled / 32..][..length / 32])
                    {
                        *target =
                            ((source[shape.place(row, part / 2)] ^ flip) >> (part % 2 * 32)) as u32;
                    }
                }
                filled += length;
            },
        );
    }

    /// Reads a stretch into the desk: what is stored, then wins and holds, or wins and distances.
    #[inline(always)]
    fn read(&self, mover_is_inner: bool, cells: &Range<u64>, desk: &mut Desk) {
        let stored = if self.stores_threats && !mover_is_inner {
            Plane::Quiet
        } else {
            Plane::Stored
        };
        let source = |number: usize| match (number, mover_is_inner) {
            (0, _) => (stored, false),
            (1, false) => (Plane::Wins, false),
            (1, true) => (Plane::OpponentFails, true),
            (_, false) if self.has_distances() => (Plane::Distance(number - 2), false),
            (_, true) if self.has_distances() => (Plane::Seed(number - 2), false),
            (_, false) => (Plane::Holds, false),
            (_, true) => (Plane::OpponentLoses, true),
        };
        for (number, target) in desk.planes[..=self.halves[0].shape.planes]
            .iter_mut()
            .enumerate()
        {
            self.gather(mover_is_inner, source(number), cells, target);
        }
        if self.has_distances() {
            distance_cells(&desk.planes, &mut desk.cells);
            desk.cells.truncate((cells.end - cells.start) as usize);
        }
    }

    /// Whether the page is smaller with the mover as its inner side, judged on its middle stretch.
    pub(crate) fn prefers_mover_inner(&self, desk: &mut Desk) -> bool {
        if self.has_distances() {
            return self.chunkings[0].stride() > self.chunkings[1].stride();
        }
        self.cpu.run(
            #[inline(always)]
            || {
                let mut changes = [0; 2];
                for (mover_is_inner, changes) in [false, true].into_iter().zip(&mut changes) {
                    let cells = self.order(mover_is_inner).cells();
                    let start = cells / STRETCH_CELLS / 2 * STRETCH_CELLS;
                    let sample = start..cells.min(start + STRETCH_CELLS);
                    self.read(mover_is_inner, &sample, desk);
                    *changes = cell_bits(&desk.planes, (sample.end - start) as u32).count_changes();
                    if *changes == 0 {
                        return mover_is_inner;
                    }
                }
                changes[1] < changes[0]
            },
        )
    }

    pub(crate) fn encode(
        &self,
        mover_is_inner: bool,
        cells: &Range<u64>,
        desk: &mut Desk,
    ) -> Result<PageBytes, Error> {
        let encoded = self.cpu.run(
            #[inline(always)]
            || {
                self.read(mover_is_inner, cells, desk);
                if self.has_distances() {
                    desk.encoder.encode_distances(&desk.cells)
                } else {
                    desk.encoder
                        .encode_values(&cell_bits(&desk.planes, (cells.end - cells.start) as u32))
                }
            },
        );
        encoded.map_err(Error::Compression)
    }

    /// Compares a stretch with the same stretch of the page that a file has at these levels.
    pub(crate) fn compare(
        &self,
        file: &TableFile,
        levels: [u32; 2],
        cells: &Range<u64>,
        desk: &mut Desk,
    ) -> Comparison {
        let mover_is_inner = file.mover_is_inner(levels, self.chunks)?;
        self.cpu.run(
            #[inline(always)]
            || self.read(mover_is_inner, cells, desk),
        );
        let mut differences = Differences::default();
        file.read_cells(levels, self.chunks, cells.clone(), |run, value| {
            if self.has_distances() {
                compare_distances(&desk.cells[run], value, &mut differences);
            } else {
                compare_values(&desk.planes, run, value, &mut differences);
            }
        })?;
        Ok(differences)
    }
}

/// Turns planes of what is stored, of wins and of scores into the cells of a distance table.
#[inline(always)]
fn distance_cells(planes: &[Vec<u64>; 1 + DTW_PLANES], cells: &mut Vec<u16>) {
    cells.resize(planes[0].len() * 64, 0);
    for (word, cells) in cells.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        // A win in 2j - 1 plies has the score j and the cell 2j. A loss in 2j has the score 511 - j,
        // whose complement is j, and the cell 2j + 1.
        let (holes, wins) = (!planes[0][word], planes[1][word]);
        let losses = planes[2..].iter().fold(0, |any, plane| any | plane[word]) & !wins;
        let mut bits = [losses | holes; DTW_PLANES];
        bits[1..]
            .iter_mut()
            .zip(&planes[2..])
            .for_each(|(bit, plane)| *bit = plane[word] ^ losses | holes);
        for (part, cells) in cells.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            *cells = [0; 16];
            for (place, bits) in bits.iter().enumerate() {
                let bits = (bits >> (16 * part)) as u16;
                for (column, cell) in cells.iter_mut().enumerate() {
                    *cell |= if bits & 1 << column != 0 {
                        1 << place
                    } else {
                        0
                    };
                }
            }
            cells.iter_mut().for_each(|cell| {
                *cell = if u32::from(*cell) == 2 * DTW_LOW_MASK + 1 {
                    HOLE
                } else {
                    *cell
                }
            });
        }
    }
}

fn compare_distances(solved: &[u16], stored: u16, differences: &mut Differences) {
    let value = |cell: u16| {
        if cell == 0 {
            1
        } else {
            2 - 2 * usize::from(cell % 2)
        }
    };
    for &cell in solved
        .iter()
        .filter(|&&cell| cell != HOLE && cell != stored)
    {
        differences.cells += 1;
        differences.surplus[value(cell)] -= 1;
        differences.surplus[value(stored)] += 1;
    }
}

#[inline]
fn compare_values(
    planes: &[Vec<u64>],
    run: Range<usize>,
    value: u16,
    differences: &mut Differences,
) {
    let bits = cell_bits(planes, 0);
    for word in run.start / 64..run.end.div_ceil(64) {
        let from_start = u64::MAX << run.start.saturating_sub(64 * word);
        let stored =
            bits.stored[word] & from_start & u64::MAX >> (64 * (word + 1)).saturating_sub(run.end);
        let (wins, holds) = (bits.wins[word], bits.holds[word]);
        let solved = [!holds, holds & !wins, wins];
        let wrong = stored & !solved[usize::from(value)];
        if wrong != 0 {
            differences.cells += u64::from(wrong.count_ones());
            differences.surplus[usize::from(value)] += i64::from(wrong.count_ones());
            (0..3).for_each(|value| {
                differences.surplus[value] -= i64::from((wrong & solved[value]).count_ones())
            });
        }
    }
}
