//! The tables that a certificate in parts says that it relies on.

use crownhead_core::Material;
use crownhead_tables::{BoundLimits, Metric, Tables};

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
    /// Whether a set has this table, or one that proves as much.
    pub fn is_in(&self, tables: &Tables) -> bool {
        match self.limits {
            Some(limits) => tables.has_within(self.material, limits),
            None => tables.has(self.material, Metric::Wdl),
        }
    }
}
