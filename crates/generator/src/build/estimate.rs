//! What a build will take, before it starts.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crownhead_core::{Material, Variant};
use crownhead_tables::{Metric, Tables, position_count};
use serde::Serialize;

use super::budget::Budget;
use super::job::Job;
use super::plan::{Plan, Stage, positions_in, successors};
use super::reconcile::with_reconciling_goals;
use super::split::Split;
use crate::matrix::ShardId;
use crate::side::Catalogue;
use crate::{Error, Goal, Options};

/// What a build is expected to take. Time and sizes come from rates measured on one machine
/// (`docs/internals/benchmarks.md`), so they are rough.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The positions of the goal.
    pub positions: u128,
    /// The positions of the materials that lack a file.
    pub missing_positions: u128,
    /// The files of the goal.
    pub tables: usize,
    /// The files that it lacks.
    pub missing_tables: usize,
    /// The time on the current rayon pool.
    pub seconds: f64,
    /// The peak memory, or the least that would do if the ceiling is lower.
    pub memory_bytes: u64,
    /// The size of the missing files.
    pub table_bytes: u64,
    /// The most that the build adds to the disk at any time, scratch included.
    pub peak_disk_bytes: u64,
    /// Whether it can run here.
    pub fits: bool,
}

impl Forecast {
    /// This build, with any that must run before it.
    fn after(self, earlier: Option<Forecast>) -> Forecast {
        let Some(earlier) = earlier else {
            return self;
        };
        let later_peak = earlier.table_bytes.saturating_add(self.peak_disk_bytes);
        Forecast {
            missing_positions: earlier.missing_positions + self.missing_positions,
            missing_tables: earlier.missing_tables + self.missing_tables,
            seconds: earlier.seconds + self.seconds,
            memory_bytes: earlier.memory_bytes.max(self.memory_bytes),
            table_bytes: earlier.table_bytes.saturating_add(self.table_bytes),
            peak_disk_bytes: earlier.peak_disk_bytes.max(later_peak),
            fits: earlier.fits && self.fits,
            ..self
        }
    }
}

/// CPU-nanoseconds a position.
fn nanoseconds(variant: Variant, metric: Metric) -> f64 {
    match (metric, variant.rules().kings_fly()) {
        (Metric::Wdl, false) => 4.5,
        (Metric::Wdl, true) => 12.0,
        (_, false) => 30.0,
        (_, true) => 40.0,
    }
}

/// The size depends most on how many pieces one side leads by: with a long lead nearly all is won.
/// Bounds gain less from that, since the side behind may still crown a king too many.
pub(super) fn table_bytes(catalogue: &Catalogue, material: Material, metric: Metric) -> f64 {
    let (variant, is_bounded) = (catalogue.variant, catalogue.limits_of(material).is_some());
    let positions_a_byte_by_lead = match (metric, variant.rules().kings_fly()) {
        (Metric::Wdl, false) if is_bounded => [37.0, 70.0, 100.0, 120.0],
        (Metric::Wdl, false) => [40.0, 80.0, 1000.0, 4000.0],
        (Metric::Wdl, true) => [35.0, 30.0, 35.0, 100.0],
        _ => [5.0, 2.5, 2.8, 4.8],
    };
    let lead = material.mover.pieces().abs_diff(material.opponent.pieces());
    position_count(variant, material) as f64 / positions_a_byte_by_lead[lead.min(3) as usize]
}

/// The most bytes of matrices that are saved at one time, beyond those saved already.
pub(super) fn peak_scratch_bytes(
    catalogue: &Catalogue,
    plan: &Plan,
    budget: &Budget,
    metric: Metric,
) -> f64 {
    let peaks = scratch_peaks(catalogue, plan, budget, metric);
    let peaks = peaks.into_values().flatten();
    peaks.fold(0.0, |most, peak| peak.bytes.max(most))
}

/// The most scratch in one phase.
struct PhasePeak {
    bytes: f64,
    /// The positions that the phase solves.
    positions: f64,
}

/// The same for each phase of each stage that saves any.
fn scratch_peaks(
    catalogue: &Catalogue,
    plan: &Plan,
    budget: &Budget,
    metric: Metric,
) -> BTreeMap<Split, Vec<PhasePeak>> {
    let bytes = |shard: ShardId| shard.expected_bytes(catalogue, metric) as f64;
    let mut saved: HashSet<_> = plan.inherited.iter().copied().collect();
    let (mut readers_left, mut level) = (plan.readers.clone(), 0.0);
    let mut peaks = BTreeMap::<_, Vec<_>>::new();
    let phases = plan.phases(catalogue);
    for phase in phases.iter().filter(|it| !budget.is_resident(it.split)) {
        let mut peak: f64 = level;
        let is_spent = |shard| plan.is_spent_after(catalogue, shard, phase.split);
        for shard in phase.units.iter().flat_map(|unit| unit.shards()) {
            if plan.is_read(catalogue, shard) && saved.insert(shard) {
                level += bytes(shard);
                peak = peak.max(level);
            }
            for input in successors(catalogue, shard).into_iter().flatten() {
                let left = readers_left.entry(input).or_default();
                *left -= 1;
                if *left == 0 && is_spent(input) && saved.remove(&input) {
                    level -= bytes(input);
                }
            }
        }
        let spent = saved.extract_if(|&shard| plan.is_passed(catalogue, shard, phase));
        level -= spent.map(bytes).sum::<f64>();
        let positions = phase.units.iter().map(|&it| positions_in(catalogue, it));
        peaks.entry(phase.split).or_default().push(PhasePeak {
            bytes: peak,
            positions: positions.sum(),
        });
    }
    peaks
}

pub(super) fn check_disk(path: &Path, needed: u64) -> Result<(), Error> {
    match crownhead_system::free_disk(path) {
        Some(free) if free < needed => Err(Error::NotEnoughDisk {
            needed,
            free,
            path: path.to_owned(),
        }),
        _ => Ok(()),
    }
}

/// What some jobs would take, and why they cannot run here, if they cannot.
pub(super) fn forecast_jobs(
    db: &Path,
    goal: &Goal,
    catalogue: &Catalogue,
    jobs: &[Job],
) -> (Forecast, Option<Error>) {
    let (variant, mut seconds, mut memory_bytes) = (goal.variant, 0.0, 0);
    let (mut tables, mut peak_disk, mut unsaved) = (0.0, 0.0f64, 0.0);
    for job in jobs {
        let positions: f64 = job
            .plan
            .units()
            .map(|unit| positions_in(catalogue, unit))
            .sum();
        seconds += positions * nanoseconds(variant, job.metric) / 1e9 / job.budget.threads as f64;
        memory_bytes = memory_bytes.max(job.budget.peak(catalogue, job.plan.units(), job.metric));
        let mut sizes = BTreeMap::<_, Vec<_>>::new();
        for &material in &job.missing {
            let bytes = table_bytes(catalogue, material, job.metric);
            sizes.entry(Split::of(material)).or_default().push(bytes);
        }
        let scratch = scratch_peaks(catalogue, &job.plan, &job.budget, job.metric);
        let (saved, mut written) = (job.saved_part_bytes(catalogue) as f64, 0.0);
        for Stage { split, .. } in &job.plan.stages {
            let own = sizes.remove(split).unwrap_or_default();
            let (before, added) = (written, own.iter().sum::<f64>());
            written += added;
            // A table is on disk twice while it is put together from its parts.
            let largest = own.into_iter().fold(0.0, f64::max);
            let disk =
                |share: f64| unsaved + (before + share * added - saved).max(0.0) + share * largest;
            let (phases, mut done) = (scratch.get(split).map_or(&[][..], Vec::as_slice), 0.0);
            let all: f64 = phases.iter().map(|phase| phase.positions).sum();
            peak_disk = peak_disk.max(disk(1.0));
            for phase in phases {
                done += phase.positions;
                peak_disk = peak_disk.max(disk(done / all.max(1.0)) + phase.bytes);
            }
        }
        tables += written;
        unsaved += (written - saved).max(0.0);
    }
    let needed = peak_disk as u64;
    let hungriest = jobs.iter().max_by_key(|job| job.budget.least);
    let obstacle = hungriest.and_then(|job| job.budget.check().err());
    let obstacle = obstacle.or_else(|| check_disk(db, needed).err());
    let forecast = Forecast {
        positions: goal.positions(),
        missing_positions: goal.positions_of(jobs.iter().flat_map(|job| &job.missing)),
        tables: goal
            .metrics()
            .map(|metric| goal.materials_with(metric).len())
            .sum(),
        missing_tables: jobs.iter().map(|job| job.missing.len()).sum(),
        seconds,
        memory_bytes,
        table_bytes: tables as u64,
        peak_disk_bytes: needed,
        fits: obstacle.is_none(),
    };
    (forecast, obstacle)
}

/// What [`generate`](crate::generate) would take, and why it cannot run here, if it cannot. It writes
/// nothing, and reads only the headers of the files that are there.
///
/// # Errors
/// If the directory cannot be listed.
pub fn estimate(
    db: impl AsRef<Path>,
    goal: &Goal,
    options: &Options,
) -> Result<(Forecast, Option<Error>), Error> {
    let db = db.as_ref();
    let present = Tables::open(db, goal.variant)?;
    let (mut built, mut sum, mut first_obstacle) = (HashSet::new(), None, None);
    for goal in &with_reconciling_goals(db, goal)? {
        let is_missing = |material, metric| {
            present.info(material, metric).is_err() || !goal.is_met(&present, material, metric)
        };
        let (catalogue, mut jobs) = (goal.catalogue(), Vec::new());
        for metric in goal.metrics() {
            let mut missing = goal.materials_with(metric).to_vec();
            missing.retain(|&material| {
                is_missing(material, metric) && built.insert((material, metric))
            });
            if !missing.is_empty() {
                let tables = (metric, missing);
                jobs.push(Job::new(db, goal, &catalogue, tables, options, false));
            }
        }
        let (forecast, obstacle) = forecast_jobs(db, goal, &catalogue, &jobs);
        sum = Some(forecast.after(sum));
        first_obstacle = first_obstacle.or(obstacle);
    }
    Ok((sum.expect("the goal itself is among them"), first_obstacle))
}

/// The positions of a goal's materials that lack a file. It only lists the tables.
///
/// # Errors
/// If the directory cannot be listed.
pub fn missing_positions(db: impl AsRef<Path>, goal: &Goal) -> Result<u128, Error> {
    let present = Tables::open(db, goal.variant)?;
    let missing = goal.metrics().flat_map(|metric| {
        let (materials, present) = (goal.materials_with(metric).iter(), &present);
        materials.filter(move |&&material| !goal.is_met(present, material, metric))
    });
    Ok(goal.positions_of(missing))
}
