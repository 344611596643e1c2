//! The native part of the Python package. The comments on its classes are their docstrings, and
//! `python/crownhead/_native.pyi` has their types.

#![cfg(feature = "extension")]
#![allow(clippy::too_many_arguments, reason = "they are Python's keywords")]

mod convert;
mod database;
mod exception;
mod position;
mod positions;
mod session;

use crownhead_database::Variant;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// The name of the square at each bit of a game's bitboards.
#[pyfunction]
#[pyo3(signature = (variant = "english"))]
fn squares(variant: &str) -> PyResult<Vec<String>> {
    let variant: Variant = convert::named(variant)?;
    let squares = variant.board().squares().into_iter();
    Ok(squares
        .map(|it| variant.square_name(it).to_string())
        .collect())
}

/// Maps the tables that this process opens from now on, which speeds up probes that miss the cache.
///
/// On Unix it installs a handler of SIGBUS for good, which passes on any that is not a table's.
#[pyfunction]
fn map_tables() {
    crownhead_database::map_tables();
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let variants = Variant::ALL.iter().map(|variant| variant.name());
    module.add("VARIANTS", PyTuple::new(module.py(), variants)?)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(squares, module)?)?;
    module.add_function(wrap_pyfunction!(map_tables, module)?)?;
    module.add_class::<database::PyDatabase>()?;
    module.add_class::<position::PyPosition>()?;
    module.add_class::<positions::PyPositions>()
}
