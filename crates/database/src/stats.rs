//! What the headers of the tables record.

use std::collections::BTreeSet;

use crownhead_core::Material;
use crownhead_tables::{Counts, Metric, TableInfo, Tables};
use serde::Serialize;

use crate::json::{as_counts, as_distances, as_hex, as_material};
use crate::{Database, Error};

/// The values of all positions of a table.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// How many there are.
    pub positions: u64,
    /// Their values for the mover.
    #[serde(flatten, serialize_with = "as_counts")]
    pub counts: Counts,
    /// The values of those in which the mover has no capture.
    #[serde(serialize_with = "as_counts")]
    pub no_capture: Counts,
    /// A hash of the values.
    #[serde(serialize_with = "as_hex")]
    pub digest: u64,
}

impl Census {
    pub(crate) fn new(counts: Counts, no_capture: Counts, digest: u64) -> Census {
        Census {
            positions: counts.total(),
            counts,
            no_capture,
            digest,
        }
    }
}

/// The files of one material.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableStats {
    /// The pieces.
    #[serde(flatten, serialize_with = "as_material")]
    pub material: Material,
    /// The counts, unless a file is damaged.
    #[serde(flatten)]
    pub census: Option<Census>,
    /// The size of the win/draw/loss table, or else of the distance table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// The size of all its files.
    #[serde(skip)]
    pub total_bytes: u64,
    /// The header of the distance table, if there is one.
    #[serde(flatten, serialize_with = "as_distances")]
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
        let tables = self.tables()?;
        let present = [Metric::Wdl, Metric::Dtw].map(|metric| tables.materials(metric));
        let by_size = |&material: &Material| (material.pieces(), material);
        let materials: BTreeSet<_> = present.iter().flatten().map(by_size).collect();
        Ok(materials
            .into_iter()
            .map(|(_, material)| read(&tables, material))
            .collect())
    }
}

fn read(tables: &Tables, material: Material) -> TableStats {
    let headers = || {
        Ok([
            tables.info(material, Metric::Wdl)?,
            tables.info(material, Metric::Dtw)?,
        ])
    };
    let (headers, error) =
        headers().map_or_else(|error| ([None, None], Some(error)), |found| (found, None));
    let main = headers.iter().flatten().next();
    TableStats {
        material,
        census: main.map(|main| Census::new(main.counts, main.no_capture, main.digest)),
        bytes: main.map(|main| main.bytes),
        total_bytes: headers.iter().flatten().map(|header| header.bytes).sum(),
        distances: headers[1].clone(),
        error,
    }
}
