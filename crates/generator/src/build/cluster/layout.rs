//! Cuts the materials with one split of the pieces into jobs.

use std::collections::HashMap;

use crownhead_core::Material;
use crownhead_tables::position_count;

use crate::build::plan::{positions_in, units_by_split, wave};
use crate::side::Catalogue;
use crate::unit::Unit;

/// Joining parts is so much quicker than solving them that a job takes this many times the positions.
const PUBLISHING_FACTOR: u64 = 16;

/// The jobs of a split.
pub(super) struct JobLayout {
    /// The units that each job solves. A batch reads only earlier ones, and itself.
    pub(super) batches: Vec<Vec<Unit>>,
    /// The tables that each job publishes.
    pub(super) tables: Vec<Vec<Material>>,
}

impl JobLayout {
    /// Thin waves are joined, and each of the others is cut into batches that can run side by side.
    pub(super) fn new(
        catalogue: &Catalogue,
        materials: &[Material],
        job_positions: u64,
    ) -> JobLayout {
        let units = units_by_split(catalogue, materials).into_values().flatten();
        let units: Vec<_> = units
            .map(|unit| (unit, positions_in(catalogue, unit) as u64))
            .collect();
        let waves = units.chunk_by(|a, b| wave(catalogue, a.0) == wave(catalogue, b.0));
        let waves = waves.map(|units| {
            let positions = units.iter().map(|unit| unit.1);
            (units, positions.fold(0, u64::saturating_add))
        });
        let cut = |waves: Vec<&[(Unit, u64)]>| gather(waves.concat(), job_positions);
        let tables = materials.iter().map(|&material| {
            let positions = position_count(catalogue.variant, material);
            (material, positions.try_into().unwrap_or(u64::MAX))
        });
        JobLayout {
            batches: gather(waves, job_positions)
                .into_iter()
                .flat_map(cut)
                .collect(),
            tables: gather(tables, job_positions.saturating_mul(PUBLISHING_FACTOR)),
        }
    }

    /// The place of each unit's batch.
    pub(super) fn solvers(&self) -> HashMap<Unit, usize> {
        let batches = self.batches.iter().enumerate();
        batches
            .flat_map(|(place, units)| units.iter().map(move |&unit| (unit, place)))
            .collect()
    }
}

/// Groups neighbours whose weights add up to at most `limit`. A heavier item stands alone.
fn gather<T>(items: impl IntoIterator<Item = (T, u64)>, limit: u64) -> Vec<Vec<T>> {
    let (mut groups, mut total) = (Vec::<Vec<T>>::new(), 0u64);
    for (item, weight) in items {
        total = total.saturating_add(weight);
        match groups.last_mut() {
            Some(group) if total <= limit => group.push(item),
            _ => {
                groups.push(vec![item]);
                total = weight;
            }
        }
    }
    groups
}
