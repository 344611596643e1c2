//! Shares out the memory ceiling.

use crownhead_tables::Metric;

use super::plan::{Plan, Stage};
use super::split::Split;
use crate::side::Catalogue;
use crate::unit::Unit;
use crate::{Error, Options};

/// The memory ceiling of a build that is given none: two thirds of what the machine has, or of the
/// lowest limit of any cgroup that holds this process.
pub fn default_memory() -> u64 {
    crownhead_system::total_memory() / 3 * 2
}

/// The program, its stacks and its allocator.
pub(super) const BASE_BYTES: u64 = 12 << 20;
/// The plan's and the scheduler's records of a unit.
const BYTES_PER_UNIT: u64 = 512;
/// Early stages stay in memory, unsaved, while their matrices could total less than this. That is also
/// the most work that a resumed build repeats: well under a minute.
const MOST_RESIDENT_BYTES: u64 = 2 << 30;

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) ceiling: u64,
    /// The least ceiling under which the plan runs, on one thread.
    pub(super) least: u64,
    /// The threads whose buffers the ceiling has room for.
    pub(super) threads: usize,
    /// What is not for the units at work.
    reserved: u64,
    largest_unit: u64,
    /// The stages up to this one stay in memory.
    last_resident: Split,
}

/// The memory that a unit takes beyond its arena: the masks of its levels, and its encoded shards.
pub(super) fn side_bytes(catalogue: &Catalogue, unit: Unit, metric: Metric) -> u64 {
    let encoded = unit
        .plane_words(catalogue)
        .saturating_mul(if metric == Metric::Wdl { 6 } else { 64 });
    unit.0
        .iter()
        .map(|&id| catalogue.column_bytes(id))
        .fold(encoded, u64::saturating_add)
}

pub(super) fn arena_bytes(catalogue: &Catalogue, unit: Unit, metric: Metric) -> u64 {
    unit.working_words(catalogue, metric).saturating_mul(8)
}

fn unit_bytes(catalogue: &Catalogue, unit: Unit, metric: Metric) -> u64 {
    arena_bytes(catalogue, unit, metric).saturating_add(side_bytes(catalogue, unit, metric))
}

/// The memory ceiling and the threads that a run is given.
pub(super) fn limits(options: &Options) -> (u64, usize) {
    let ceiling = options.memory.unwrap_or_else(default_memory);
    (ceiling, rayon::current_num_threads())
}

impl Budget {
    /// For units that save all their results. `lasting_bytes` are taken for as long as they run.
    pub(super) fn saving_all(
        catalogue: &Catalogue,
        units: impl Iterator<Item = Unit>,
        metric: Metric,
        (ceiling, threads): (u64, usize),
        lasting_bytes: u64,
    ) -> Budget {
        let (mut per_thread, mut largest_unit) = (0, 0);
        let mut records = 4 * catalogue.level_count().pow(2) as u64;
        for unit in units {
            per_thread = unit.thread_bytes(catalogue, metric).max(per_thread);
            largest_unit = unit_bytes(catalogue, unit, metric).max(largest_unit);
            records += BYTES_PER_UNIT;
        }
        let shared = (BASE_BYTES + records).saturating_add(lasting_bytes);
        let least = shared
            .saturating_add(largest_unit)
            .saturating_add(per_thread);
        let spare = ceiling.saturating_sub(least);
        let more_threads = (spare / per_thread.max(1)).min(threads.saturating_sub(1) as u64);
        Budget {
            ceiling,
            least,
            threads: 1 + more_threads as usize,
            reserved: shared.saturating_add((1 + more_threads) * per_thread),
            largest_unit,
            last_resident: Split::default(),
        }
    }

    /// For a whole build. The caller keeps `extra_bytes` of the ceiling for itself.
    pub(super) fn new(
        catalogue: &Catalogue,
        plan: &Plan,
        metric: Metric,
        options: &Options,
        extra_bytes: u64,
    ) -> Budget {
        let lasting = catalogue
            .lasting_bytes(|_| true)
            .saturating_add(extra_bytes);
        let saving = Budget::saving_all(catalogue, plan.units(), metric, limits(options), lasting);
        let spare = saving.for_units().saturating_sub(saving.largest_unit);
        let allowance = MOST_RESIDENT_BYTES.min(spare);
        // A stage that deletes saved matrices as it goes must save its own.
        let saved = plan
            .inherited
            .iter()
            .map(|shard| Split::of(shard.material(catalogue)));
        let (first_saved, mut resident, mut last_resident) = (saved.min(), 0u64, Split::default());
        let is_before_saved = |stage: &&Stage| first_saved.is_none_or(|saved| stage.split < saved);
        for stage in plan.stages.iter().take_while(is_before_saved) {
            let shards = stage.all_units.iter().flat_map(|unit| unit.shards());
            let sizes = shards.map(|shard| shard.shape(catalogue, metric).packed_bytes(100));
            let with_stage = sizes.fold(resident, u64::saturating_add);
            if with_stage > allowance {
                break;
            }
            (resident, last_resident) = (with_stage, stage.split);
        }
        Budget {
            reserved: saving.reserved.saturating_add(resident),
            last_resident,
            ..saving
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.least <= self.ceiling {
            Ok(())
        } else {
            Err(Error::NotEnoughMemory {
                needed: self.least,
                allowed: self.ceiling,
            })
        }
    }

    /// What the units at work may take together.
    pub(super) fn for_units(&self) -> u64 {
        self.ceiling.saturating_sub(self.reserved)
    }

    pub(super) fn is_resident(&self, stage: Split) -> bool {
        stage <= self.last_resident
    }

    /// The most memory that the units can take, or the least that they need if that is over the ceiling.
    pub(super) fn peak(
        &self,
        catalogue: &Catalogue,
        units: impl Iterator<Item = Unit>,
        metric: Metric,
    ) -> u64 {
        let mut units: Vec<_> = units
            .map(|unit| unit_bytes(catalogue, unit, metric))
            .collect();
        units.sort_unstable();
        let at_once = units.into_iter().rev().take(self.threads);
        at_once
            .fold(self.reserved, u64::saturating_add)
            .min(self.ceiling)
            .max(self.least)
    }
}
