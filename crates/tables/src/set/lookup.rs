//! Reads the cell of a position that is no hole.
//!
//! A look-up tries the cached runs of its span, then the cached cells, and then the file. Only a *hot*
//! span is decoded whole, since that costs as much as several reads of the file.

use std::cell::Cell;
use std::ops::Range;

use crownhead_core::{Bounds, Position, Value};

use super::Tables;
use crate::bounds::bounds_of_cell;
use crate::cache::{CellKey, SPAN_CELLS, WORD_CELLS, run_of};
use crate::file::{Location, TableFile};
use crate::{Error, Metric};

/// After so many reads of the file a span is hot. Until then its place has no runs, and counts those reads.
const HOT_READS: u64 = 2;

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

/// For each order that its page may have, the key of a cell's span.
#[inline]
fn span_keys(keys: [(CellKey, u64); 2], location: &Location) -> [CellKey; 2] {
    let words_before = location.cells.map(|cell| cell % SPAN_CELLS / WORD_CELLS);
    [0, 1].map(|order| keys[order].0.of_span(words_before[order]))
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
        let location = file.locate(position);
        let cell = self.cached_cell(file, &location, keys(number, &location))?;
        Some(bounds_of(file, cell))
    }

    pub(crate) fn stored_cell(&self, number: usize, position: &Position) -> Result<u16, Error> {
        let file = self.file(number)?;
        let location = file.locate(position);
        if file.header().metric != Metric::Wdl {
            return self.read_one_cell(number, file, &location);
        }
        let keys = keys(number, &location);
        match self.cached_cell(file, &location, keys) {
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

    #[inline]
    fn cached_cell(
        &self,
        file: &TableFile,
        location: &Location,
        keys: [(CellKey, u64); 2],
    ) -> Option<u16> {
        let of_span = || {
            let spans = file
                .is_coded(location.shard)
                .then(|| span_keys(keys, location))?;
            let [first, second] = [self.cells.words(spans[0]), self.cells.words(spans[1])];
            let cell = location.cells[usize::from(second.is_some())] % SPAN_CELLS;
            self.spans.cell(second.or(first)?, cell)
        };
        of_span().or_else(|| self.cells.get(keys))
    }

    /// Reads the cell with its neighbours, or with its span if that is hot, and keeps them all.
    #[inline(never)]
    fn read_and_keep(
        &self,
        number: usize,
        file: &TableFile,
        location: &Location,
        keys: [(CellKey, u64); 2],
    ) -> Result<u16, Error> {
        let (spans, is_coded) = (span_keys(keys, location), file.is_coded(location.shard));
        let counted = spans
            .iter()
            .filter(|_| is_coded)
            .find_map(|&span| self.cells.words(span));
        let reads = counted.map_or(0, |[reads, runs]| if runs == 0 { reads } else { 0 });
        if reads >= HOT_READS {
            return self.read_span(number, file, location, spans);
        }
        let (first, mut planes) = (Cell::new(0), [0; 2]);
        let choose = |mover_is_inner: bool, cells: u64| {
            first.set(location.cells[usize::from(mover_is_inner)] / WORD_CELLS * WORD_CELLS);
            first.get()..cells.min(first.get() + WORD_CELLS)
        };
        let note = |run: Range<u64>, cell| note_run(&mut planes, first.get(), run.start, cell);
        let order = file.read_page(location.page(), (&self.blocks, number), choose, note)?;
        if is_coded {
            self.cells.insert(spans[usize::from(order)], [reads + 1, 0]);
        }
        let (key, bit) = keys[usize::from(order)];
        self.cells.insert(key, planes);
        Ok((planes[0] >> bit & 1 | (planes[1] >> bit & 1) << 1) as u16)
    }

    #[cold]
    fn read_span(
        &self,
        number: usize,
        file: &TableFile,
        location: &Location,
        spans: [CellKey; 2],
    ) -> Result<u16, Error> {
        let (wanted, mut runs, mut found) = (Cell::new(0), Vec::with_capacity(512), 0);
        let first = || wanted.get() / SPAN_CELLS * SPAN_CELLS;
        let choose = |mover_is_inner: bool, cells: u64| {
            wanted.set(location.cells[usize::from(mover_is_inner)]);
            first()..cells.min(first() + SPAN_CELLS)
        };
        let note = |run: Range<u64>, cell| {
            runs.push(run_of(run.start.saturating_sub(first()), cell));
            found = if run.start <= wanted.get() {
                cell
            } else {
                found
            };
        };
        let order = file.read_page(location.page(), (&self.blocks, number), choose, note)?;
        // A span that is turned away has to become hot again.
        let place = self.spans.keep(&runs).unwrap_or([0, 0]);
        self.cells.insert(spans[usize::from(order)], place);
        Ok(found)
    }
}
