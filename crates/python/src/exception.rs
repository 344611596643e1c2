//! The library's errors as Python's exceptions.

use std::fmt::Display;

use crownhead_database::advice::Advisor;
use crownhead_database::{Error, ErrorKind, Metric, Remedy};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// An instance of the class for the error's kind, with its cause and its remedies.
pub fn exception(error: &Error, advisor: &Advisor) -> PyErr {
    let class = match error.kind() {
        ErrorKind::BadPosition | ErrorKind::TooComplex => "PositionError",
        ErrorKind::BadRequest => "RequestError",
        ErrorKind::CeilingTooLow | ErrorKind::OutOfMemory => "OutOfMemoryError",
        ErrorKind::MissingTable => "MissingTableError",
        ErrorKind::BadTable => "DamagedTableError",
        ErrorKind::Io => "FileError",
        _ => "Error",
    };
    let remedies = error.remedies().iter().filter_map(|it| word(it, advisor));
    let arguments = (error.to_string(), Vec::from_iter(remedies));
    let made = Python::try_attach(|py| {
        let errors = py.import("crownhead._errors");
        let made = errors.and_then(|errors| errors.call_method1(class, arguments));
        made.map_or_else(|failure| failure, PyErr::from_value)
    });
    // An interpreter that is shutting down can import nothing.
    made.unwrap_or_else(|| PyRuntimeError::new_err(error.to_string()))
}

/// Gives a warning of one of the package's classes.
pub fn warn(py: Python<'_>, class: &str, message: &str) -> PyResult<()> {
    let class = py.import("crownhead._errors")?.getattr(class)?;
    let warnings = py.import("warnings")?;
    warnings.call_method1("warn", (message, class)).map(drop)
}

/// For an error that has nothing to do with a directory of tables.
pub fn plain(error: impl Into<Error>) -> PyErr {
    exception(&error.into(), &Advisor::default())
}

/// For an argument that makes no sense.
pub fn bad_request(cause: impl Display) -> PyErr {
    plain(ErrorKind::BadRequest.because(cause))
}

/// The package comes without the command, so a remedy is also given as a call where there is one.
fn word(remedy: &Remedy, advisor: &Advisor) -> Option<String> {
    let command = advisor.command(remedy).map(|line| format!("run: {line}"));
    match remedy {
        Remedy::BuildMaterials(_, materials, metric) => {
            let labels = Vec::from_iter(materials.iter().map(ToString::to_string));
            let metric = match metric {
                Metric::Wdl => String::new(),
                other => format!(", metric=\"{other}\""),
            };
            Some(format!(
                "call build(materials={labels:?}{metric}), or {}",
                command?
            ))
        }
        Remedy::UseVariant(other) => Some(format!("try variant=\"{other}\"")),
        Remedy::RoomForState => Some("make room there, or give another state=".to_owned()),
        Remedy::RoomForScratch => Some("make room there, or name another TMPDIR".to_owned()),
        Remedy::RoomForOutput => Some("make room there, or give another out=".to_owned()),
        Remedy::MoreMemory => Some("open the Database with more memory=".to_owned()),
        Remedy::MoreTablePieces => Some("open the Database with more table_pieces=".to_owned()),
        _ => command,
    }
}
