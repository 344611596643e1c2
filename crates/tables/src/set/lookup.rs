//! Reads the cell of a position that is no hole.
//!
//! A look-up tries the cached cells, then the cached runs of its span if that is *hot*, and then the
//! file. Only a hot span is decoded whole, since that costs as much as many reads of the file.

use std::cell::Cell;
use std::ops::Range;

use crownhead_core::{Bounds, Position, Value};

use super::Tables;
use crate::bounds::bounds_of_cell;
use crate::cache::{CellKey, PartKey, WORD_CELLS};
use crate::codec::Block;
use crate::file::{Location, TableFile};
use crate::{Error, Fault, Metric};

const SPAN_CELLS: u64 = 1 << 16;
/// After so many reads of the file a span is hot. Its count is one more while its runs are cached.
const HOT_READS: u64 = 6;
/// A crowded cache takes only one hot span in so many, or most would leave it before they had paid.
const CROWDED_CHANCE: u64 = 16;

/// The bits of the 64 cells from `first`. Runs come in order, so each may overwrite all from its start on.
#[inline(always)]
fn note_run(planes: &mut [u64; 2], first: u64, start: u64, cell: u16) {
    let onward = u64::MAX << start.saturating_sub(first);
    for (bit, plane) in planes.iter_mut().enumerate() {
        *plane = *plane & !onward | onward & u64::from(cell >> bit & 1).wrapping_neg();
    }
}

#[inline]
pub(super) fn value_of(cell: u16) -> Value {
    [Value::Loss, Value::Draw, Value::Win][usize::from(cell)]
}

/// A build may have put an exact table in the place of a listed bound table, so the file decides.
#[inline]
fn bounds_of(file: &TableFile, cell: u16) -> Bounds {
    match file.header().limits {
        Some(_) => bounds_of_cell(cell),
        None => value_of(cell).into(),
    }
}

/// For each order that its page may have, the key of a cell and its place among the key's cells.
#[inline]
fn keys(table: usize, location: &Location) -> [(CellKey, u64); 2] {
    let page =
        location.grid.page_number(location.chunks) * location.grid.page_room().div_ceil(WORD_CELLS);
    let key = |mover_is_inner: bool| {
        let cell = location.cells[usize::from(mover_is_inner)];
        (
            CellKey::new(
                table,
                location.shard,
                mover_is_inner,
                page + cell / WORD_CELLS,
            ),
            cell % WORD_CELLS,
        )
    };
    [key(false), key(true)]
}

impl Tables {
    #[inline]
    pub(crate) fn stored_bounds(
        &self,
        number: usize,
        position: &Position,
    ) -> Result<Bounds, Error> {
        let cell = self.stored_cell(number, position)?;
        Ok(bounds_of(self.file(number)?, cell))
    }

    /// The same, if it takes no look at the file.
    #[inline]
    pub(crate) fn cached_bounds(&self, number: usize, position: &Position) -> Option<Bounds> {
        let file = self.entries[number].file.get()?;
        let cell = self.cells.get(keys(number, &file.locate(position)))?;
        Some(bounds_of(file, cell))
    }

    pub(crate) fn stored_cell(&self, number: usize, position: &Position) -> Result<u16, Error> {
        let file = self.file(number)?;
        let location = file.locate(position);
        if file.header().metric != Metric::Wdl {
            return self.read_one_cell(number, file, &location);
        }
        let keys = keys(number, &location);
        match self.cells.get(keys) {
            Some(cell) => Ok(cell),
            None => self.read_and_keep(number, file, &location, keys),
        }
    }

    #[inline(never)]
    fn read_one_cell(
        &self,
        number: usize,
        file: &TableFile,
        location: &Location,
    ) -> Result<u16, Error> {
        let choose = |mover_is_inner: bool, _| {
            let cell = location.cells[usize::from(mover_is_inner)];
            cell..cell + 1
        };
        let (page, mut found) = (location.page(), 0);
        file.read_page(page, (&self.blocks, number), choose, |_, cell| found = cell)?;
        Ok(found)
    }

    /// Reads the cell with its neighbours, and keeps them all.
    #[inline(never)]
    fn read_and_keep(
        &self,
        number: usize,
        file: &TableFile,
        location: &Location,
        keys: [(CellKey, u64); 2],
    ) -> Result<u16, Error> {
        let spans = [0, 1].map(|order| {
            keys[order]
                .0
                .of_span(location.cells[order] % SPAN_CELLS / WORD_CELLS)
        });
        let is_coded = file.is_coded(location.shard);
        let mut reads = if is_coded {
            spans.map(|span| self.cells.count(span))
        } else {
            [0; 2]
        };
        let (mut order, mut planes) = (usize::from(reads[1] > reads[0]), [0; 2]);
        let runs = match reads[order] {
            ..HOT_READS => None,
            HOT_READS => self.decode_span(number, file, location, (order, spans[order]))?,
            _ => self.blocks.get(PartKey::Span(spans[order])),
        };
        if let Some(runs) = runs {
            let first = location.cells[order] % SPAN_CELLS / WORD_CELLS * WORD_CELLS;
            let kind = file.header().cell_kind();
            let wanted = first as u32..(first + WORD_CELLS) as u32;
            runs.for_each_run(kind, 0, wanted, |run, cell| {
                note_run(&mut planes, first, run.start.into(), cell)
            });
        } else {
            let first = Cell::new(0);
            let choose = |mover_is_inner: bool, cells: u64| {
                first.set(location.cells[usize::from(mover_is_inner)] / WORD_CELLS * WORD_CELLS);
                first.get()..cells.min(first.get() + WORD_CELLS)
            };
            let note = |run: Range<u64>, cell| note_run(&mut planes, first.get(), run.start, cell);
            order = file
                .read_page(location.page(), (&self.blocks, number), choose, note)?
                .into();
            if is_coded {
                reads[order] = if reads[order] < HOT_READS {
                    reads[order] + 1
                } else {
                    1
                };
                self.cells.insert(spans[order], [reads[order], 0]);
            }
        }
        let (key, bit) = keys[order];
        self.cells.insert(key, planes);
        Ok((planes[0] >> bit & 1 | (planes[1] >> bit & 1) << 1) as u16)
    }

    /// Decodes and keeps the span of a position's cell, unless the cache declines it or its page turns
    /// out to have the other order.
    #[cold]
    fn decode_span(
        &self,
        number: usize,
        file: &TableFile,
        location: &Location,
        (order, key): (usize, CellKey),
    ) -> Result<Option<Block>, Error> {
        let lot = location.cells[order].wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        if !lot.is_multiple_of(CROWDED_CHANCE) && self.blocks.is_crowded() {
            return Ok(None);
        }
        let first = location.cells[order] / SPAN_CELLS * SPAN_CELLS;
        let choose = |mover_is_inner: bool, cells: u64| match usize::from(mover_is_inner) == order {
            true => first..cells.min(first + SPAN_CELLS),
            false => 0..0,
        };
        let mut ends = Vec::new();
        let note = |run: Range<u64>, cell| {
            ends.push(((run.end - first).min(SPAN_CELLS) as u32, cell as u8))
        };
        file.read_page(location.page(), (&self.blocks, number), choose, note)?;
        if ends.is_empty() {
            return Ok(None);
        }
        let runs = Block::of_runs(file.header().cell_kind(), &ends)
            .ok_or_else(|| file.error(Fault::Damaged("a block")))?;
        self.blocks.keep(PartKey::Span(key), runs.clone());
        self.cells.insert(key, [HOT_READS + 1, 0]);
        Ok(Some(runs))
    }
}
