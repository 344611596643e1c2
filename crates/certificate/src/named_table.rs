//! The tables that a certificate in parts says that it relies on.

use crownhead_core::Material;
use crownhead_tables::{BoundLimits, Error, Metric, Tables};

/// A table that a certificate relies on. Any that proves as much will do in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedTable {
    /// Its pieces.
    pub material: Material,
    /// What it was solved over, if it holds bounds.
    pub limits: Option<BoundLimits>,
    /// The hash of its values or bounds.
    pub digest: u64,
}

impl NamedTable {
    /// The table that a set has for a material, exact or of bounds.
    ///
    /// # Errors
    /// If its header cannot be read.
    pub fn of(material: Material, tables: &Tables) -> Result<Option<NamedTable>, Error> {
        Ok(tables.info(material, Metric::Wdl)?.map(|info| NamedTable {
            material,
            limits: info.limits,
            digest: info.census.digest,
        }))
    }

    /// The exact tables and then the bound tables, each once and with the fewest pieces first.
    pub(crate) fn in_order(mut tables: Vec<NamedTable>) -> Vec<NamedTable> {
        tables.sort_by_key(|it| (it.limits.is_some(), it.material.pieces(), it.material));
        tables.dedup();
        tables
    }

    /// Whether a set has this table, or one that proves as much.
    pub fn is_in(&self, tables: &Tables) -> bool {
        match self.limits {
            Some(limits) => tables.has_within(self.material, limits),
            None => tables.has(self.material, Metric::Wdl),
        }
    }
}
