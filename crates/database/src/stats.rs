//! What the headers of the tables record.

use std::collections::BTreeSet;

use crownhead_core::Material;
use crownhead_tables::{Census, Metric, TableInfo, Tables};
use serde::Serialize;

use crate::census_json::{as_bound_table, as_distance_table, as_exact};
use crate::json::as_material;
use crate::{Database, Error};

/// The files of one material.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableStats {
    /// The pieces.
    #[serde(flatten, serialize_with = "as_material")]
    pub material: Material,
    /// The counts of an exact table, unless a file is damaged.
    #[serde(flatten, serialize_with = "as_exact")]
    pub census: Option<Census>,
    /// In their place, the header of a bound table.
    #[serde(flatten, serialize_with = "as_bound_table")]
    pub bounds: Option<TableInfo>,
    /// The size of the win/draw/loss or bound table, or else of the distance table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// The size of all its files.
    #[serde(skip)]
    pub total_bytes: u64,
    /// The header of the distance table, if there is one.
    #[serde(flatten, serialize_with = "as_distance_table")]
    pub distances: Option<TableInfo>,
    /// Why a file cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Database {
    /// The counts of each material that has a table, fewest pieces first. It reads only headers.
    ///
    /// # Errors
    /// If the directory cannot be listed.
    pub fn stats(&self) -> Result<Vec<TableStats>, Error> {
        let tables = self.tables_of(self.variant())?;
        let present = [
            tables.materials(Metric::Wdl),
            tables.materials(Metric::Dtw),
            tables.bounded_materials(),
        ];
        let by_size = |&material: &Material| (material.pieces(), material);
        let materials: BTreeSet<_> = present.iter().flatten().map(by_size).collect();
        Ok(materials
            .into_iter()
            .map(|(_, material)| read(&tables, material))
            .collect())
    }
}

fn read(tables: &Tables, material: Material) -> TableStats {
    let info = |metric| tables.info(material, metric);
    let (values, distances, error) = match (info(Metric::Wdl), info(Metric::Dtw)) {
        (Ok(values), Ok(distances)) => (values, distances, None),
        (Err(error), _) | (_, Err(error)) => (None, None, Some(error.into())),
    };
    let files = values.iter().chain(&distances);
    let exact = files.clone().find(|file| file.limits.is_none());
    TableStats {
        material,
        census: exact.map(|file| file.census),
        bounds: values.clone().filter(|_| exact.is_none()),
        bytes: exact.or(values.as_ref()).map(|file| file.bytes),
        total_bytes: files.map(|file| file.bytes).sum(),
        distances,
        error,
    }
}
