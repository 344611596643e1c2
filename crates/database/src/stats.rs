//! What the headers of the tables record.

use std::collections::BTreeSet;

use crownhead_core::Material;
use crownhead_tables::{BoundCounts, BoundLimits, Counts, Metric, TableInfo, Tables};
use serde::Serialize;

use crate::json::{as_bound_counts, as_counts, as_distances, as_hex, as_limits, as_material};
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

/// What a bound table proves of all its positions. It has no field that an exact table has but the
/// first and the last, so that a bound is never counted as a value.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct BoundCensus {
    /// How many there are.
    pub positions: u64,
    /// What it was solved over.
    #[serde(flatten, serialize_with = "as_limits")]
    pub limits: Option<BoundLimits>,
    /// What is proved for the mover.
    #[serde(rename = "bounds", serialize_with = "as_bound_counts")]
    pub counts: BoundCounts,
    /// The same where the mover has no capture.
    #[serde(rename = "no_capture_bounds", serialize_with = "as_bound_counts")]
    pub no_capture: BoundCounts,
    /// A hash of the bounds.
    #[serde(serialize_with = "as_hex")]
    pub digest: u64,
}

impl BoundCensus {
    pub(crate) fn new(
        limits: Option<BoundLimits>,
        counts: BoundCounts,
        no_capture: BoundCounts,
        digest: u64,
    ) -> BoundCensus {
        BoundCensus {
            positions: counts.total(),
            limits,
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
    /// The counts of an exact table, unless a file is damaged.
    #[serde(flatten)]
    pub census: Option<Census>,
    /// In their place, those of a bound table.
    #[serde(flatten)]
    pub bounds: Option<BoundCensus>,
    /// The size of the win/draw/loss or bound table, or else of the distance table.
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
    let headers = || {
        let exact = [
            tables.info(material, Metric::Wdl)?,
            tables.info(material, Metric::Dtw)?,
        ];
        Ok((exact, tables.bounds_info(material)?))
    };
    let ((exact, bounded), error) = headers().map_or_else(
        |error| (Default::default(), Some(error)),
        |found| (found, None),
    );
    let (main, bounded) = (exact.iter().flatten().next(), bounded.as_ref());
    let sizes = exact
        .iter()
        .flatten()
        .map(|header| header.bytes)
        .chain(bounded.map(|header| header.bytes));
    let bounded = bounded.filter(|_| main.is_none());
    TableStats {
        material,
        census: main.map(|main| Census::new(main.counts, main.no_capture, main.digest)),
        bounds: bounded
            .map(|it| BoundCensus::new(Some(it.limits), it.counts, it.no_capture, it.digest)),
        bytes: sizes.clone().next(),
        total_bytes: sizes.sum(),
        distances: exact[1].clone(),
        error,
    }
}
