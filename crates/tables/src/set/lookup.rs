//! Reads the cell of a position that is no hole.

use crownhead_core::{Position, Value};

use super::Tables;
use crate::cache::{CellKey, WORD_CELLS};
use crate::file::{Location, TableFile};
use crate::{Error, Metric, ValueBounds};

#[inline]
pub(super) fn value_of(cell: u16) -> Value {
    [Value::Loss, Value::Draw, Value::Win][usize::from(cell)]
}

/// A build may have put an exact table in the place of a listed bound table, so the file decides.
#[inline]
fn bounds_of(file: &TableFile, cell: u16) -> ValueBounds {
    match file.header().limits {
        Some(_) => ValueBounds::from_cell(cell),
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
    ) -> Result<ValueBounds, Error> {
        let cell = self.stored_cell(number, position)?;
        Ok(bounds_of(self.file(number)?, cell))
    }

    /// The same, if it takes no look at the file.
    #[inline]
    pub(crate) fn cached_bounds(&self, number: usize, position: &Position) -> Option<ValueBounds> {
        let file = self.entries[number].file.get()?.as_ref().ok()?;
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
        let (page, mut found) = ((location.shard, &location.grid, location.chunks), 0);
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
        let (first, mut planes) = (std::cell::Cell::new(0), [0u64; 2]);
        let choose = |mover_is_inner: bool, cells: u64| {
            first.set(location.cells[usize::from(mover_is_inner)] / WORD_CELLS * WORD_CELLS);
            first.get()..cells.min(first.get() + WORD_CELLS)
        };
        // Runs come in order, so each may overwrite all the cells from its start on.
        let note = |run: std::ops::Range<u64>, cell: u16| {
            let onward = u64::MAX << run.start.saturating_sub(first.get());
            for (bit, plane) in planes.iter_mut().enumerate() {
                *plane = *plane & !onward | onward & u64::from(cell >> bit & 1).wrapping_neg();
            }
        };
        let page = (location.shard, &location.grid, location.chunks);
        let (key, bit) =
            keys[usize::from(file.read_page(page, (&self.blocks, number), choose, note)?)];
        self.cells.insert(key, planes);
        Ok((planes[0] >> bit & 1 | (planes[1] >> bit & 1) << 1) as u16)
    }
}
