//! Finds the tables in a variant's folder, and sorts them into exact ones and bounds.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use crownhead_core::{Material, Variant};

use crate::file::{Header, TableFile};
use crate::{BoundLimits, MAX_PIECES, Metric};

/// A file with a table's name.
pub(crate) struct ListedTable {
    pub(crate) material: Material,
    pub(crate) metric: Metric,
    /// Only if it starts as a bound table. Any fault of the file is left for its first use.
    pub(crate) limits: Option<BoundLimits>,
    pub(crate) bytes: u64,
    /// Opened on first use. A failure to open it is not kept, since its cause may pass.
    pub(crate) file: OnceLock<TableFile>,
}

/// Whether a table can have this material.
#[inline]
pub(crate) fn is_possible(material: Material) -> bool {
    let Material { mover, opponent } = material;
    material.pieces() <= MAX_PIECES && mover.pieces() > 0 && opponent.pieces() > 0
}

/// The table that a file's name stands for.
fn table_named(name: &str, variant: Variant) -> Option<(Material, Metric)> {
    let (label, extension) = name.split_once('.')?;
    let metric = Metric::named(extension)?;
    let material = label.parse::<Material>().ok()?.in_variant(variant);
    (material.to_string() == label && is_possible(material)).then_some((material, metric))
}

/// A fault that is not the file's own, such as too many open files, fails the listing. Otherwise a
/// bound table would pass for an exact one long after the fault had gone.
fn limits_of(path: &Path) -> io::Result<Option<BoundLimits>> {
    use io::ErrorKind::{NotFound, PermissionDenied};
    let mut file = match File::open(path) {
        Err(error) if matches!(error.kind(), NotFound | PermissionDenied) => return Ok(None),
        file => file?,
    };
    let mut lead = [0; Header::LEAD_BYTES];
    let read = file.read_exact(&mut lead).ok();
    Ok(read.and_then(|()| Header::limits_in(&lead)))
}

/// The tables, fewest pieces first. A missing folder has none.
pub(crate) fn list_tables(directory: &Path, variant: Variant) -> io::Result<Vec<ListedTable>> {
    let mut tables = Vec::new();
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(tables),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name();
        if let Some((material, metric)) = name.to_str().and_then(|name| table_named(name, variant))
        {
            // Opening a named pipe would wait for ever.
            let file = entry.path().metadata().ok().filter(|file| file.is_file());
            let limits =
                (metric == Metric::Wdl && file.is_some()).then(|| limits_of(&entry.path()));
            tables.push(ListedTable {
                material,
                metric,
                limits: limits.transpose()?.flatten(),
                bytes: file.map_or(0, |file| file.len()),
                file: OnceLock::new(),
            });
        }
    }
    tables.sort_by_key(|table| (table.material.pieces(), table.material, table.metric));
    Ok(tables)
}
