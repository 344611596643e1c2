//! `crownhead.Positions`.

use std::path::PathBuf;

use crownhead_database::{ExportFormat, Material, PositionsOptions, RowLayout, Selection};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::{named, object};
use crate::exception::{bad_request, warn};
use crate::session::Session;

/// The positions that `Database.positions` has selected. Each use reads them anew from the tables.
///
/// Iterating gives a dict for each, as they are found.
#[pyclass(name = "Positions", module = "crownhead", frozen)]
pub struct PyPositions {
    pub session: Session,
    pub material: Material,
    pub options: PositionsOptions,
    pub progress: Option<Py<PyAny>>,
}

impl PyPositions {
    pub fn select(&self) -> PyResult<Selection> {
        let selection = self.session.db.positions(self.material, &self.options);
        selection.map_err(|error| self.session.raise(error))
    }
}

fn warn_of_shortfall(py: Python<'_>, selection: &Selection) -> PyResult<()> {
    let shortfall = selection.shortfall();
    shortfall.map_or(Ok(()), |text| warn(py, "FewMatchesWarning", &text))
}

#[pymethods]
impl PyPositions {
    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let batches = Batches {
            selection: slf.get().select()?,
            of: slf.clone().unbind(),
        };
        let chain = slf.py().import("itertools")?.getattr("chain")?;
        chain.call_method1("from_iterable", (batches,))
    }

    /// All of them, as the structured array that a .npy export holds.
    fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (mut selection, layout) = (self.select()?, RowLayout::of(&self.options));
        let bytes = self.session.run(py, self.progress.as_ref(), |monitor| {
            layout.gather(&mut selection, monitor)
        })?;
        warn_of_shortfall(py, &selection)?;
        PyArray1::from_vec(py, bytes).call_method1("view", (layout.fields(),))
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(bad_request("the positions are not yet in memory"));
        }
        let arguments = PyTuple::new(py, [Some(self.to_numpy(py)?), dtype])?;
        py.import("numpy")?.call_method1("asarray", arguments)
    }

    /// Writes them to a file, and returns how many there were. The format is "fen", "csv", "json",
    /// "npy" or "pdn"; by default that of the file's extension, or else "fen".
    #[pyo3(signature = (path, format = None))]
    fn save(&self, py: Python<'_>, path: PathBuf, format: Option<&str>) -> PyResult<u64> {
        let format = format
            .map(named)
            .transpose()?
            .or(ExportFormat::of_path(&path));
        let mut selection = self.select()?;
        self.session.run(py, self.progress.as_ref(), |monitor| {
            selection.save(format.unwrap_or(ExportFormat::Fen), &path, monitor)
        })?;
        warn_of_shortfall(py, &selection).map(|()| selection.given())
    }
}

/// Yields a list of dicts at a time.
#[pyclass(module = "crownhead._native")]
struct Batches {
    of: Py<PyPositions>,
    selection: Selection,
}

#[pymethods]
impl Batches {
    fn __iter__(slf: PyRef<'_, Self>) -> PyRef<'_, Self> {
        slf
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (of, selection) = (self.of.get(), &mut self.selection);
        let progress = of.progress.as_ref();
        match of
            .session
            .run(py, progress, |it| selection.next_batch(it))?
        {
            Some(batch) => object(py, &batch).map(Some),
            None => warn_of_shortfall(py, selection).map(|()| None),
        }
    }
}
