//! Counts every position again from the stored files.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crownhead_core::{Material, Variant};
use crownhead_tables::internal::TableFile;
use crownhead_tables::{BoundCounts, BoundLimits, Counts, Metric, Tables};

use super::budget::Budget;
use super::directory::{RECOUNT_SCRATCH, lock_directory, open_table};
use super::estimate::{check_disk, peak_scratch_bytes};
use super::plan::Plan;
use super::schedule::{Run, Sink};
use super::scratch::Scratch;
use crate::matrix::ShardId;
use crate::options::Observer;
use crate::page::{Comparison, Differences};
use crate::side::Catalogue;
use crate::solver::{Solved, Wanted};
use crate::summary::Summary;
use crate::{Error, Event, Goal, Options};

/// What a table's file really holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recount {
    /// The table's material.
    pub material: Material,
    /// The values of all its positions. They are all zero if the file cannot be read.
    pub counts: Counts,
    /// The values of the positions in which the mover has no capture.
    pub no_capture: Counts,
    /// The digest of the right values.
    pub digest: u64,
    /// What is wrong with the file, if anything. It names the file and the cure.
    pub fault: Option<crownhead_tables::Error>,
}

/// What a bound table's file really holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoundRecount {
    /// The table's material.
    pub material: Material,
    /// The bounds of all its positions. They are all zero if the file cannot be read.
    pub counts: BoundCounts,
    /// The bounds of the positions in which the mover has no capture.
    pub no_capture: BoundCounts,
    /// The digest of the right bounds.
    pub digest: u64,
    /// What is wrong with the file, if anything.
    pub fault: Option<crownhead_tables::Error>,
}

/// What the win/draw/loss tables and the bound tables of a directory really hold.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recounts {
    /// The exact tables, fewest pieces first.
    pub exact: Vec<Recount>,
    /// The bound tables, likewise.
    pub bounds: Vec<BoundRecount>,
}

/// What a file holds, and what is wrong with it.
type Verdict = (Summary, Option<crownhead_tables::Error>);

struct Auditor<'a> {
    catalogue: &'a Catalogue,
    files: &'a HashMap<Material, Result<TableFile, crownhead_tables::Error>>,
    findings: Mutex<HashMap<Material, (Summary, Comparison)>>,
}

impl Sink for Auditor<'_> {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        match self.files.get(&shard.material(self.catalogue)) {
            Some(Ok(file)) => {
                Wanted::ComparedWith(Box::new(file.pages_of(shard.levels(self.catalogue))))
            }
            _ => Wanted::Nothing,
        }
    }

    fn accept(&self, solved: Solved<'_>, _: bool) -> Result<(), Error> {
        let mut findings = self.findings.lock().unwrap_or_else(PoisonError::into_inner);
        let nothing_yet = (Summary::default(), Ok(Differences::default()));
        let (summary, comparison) = findings
            .entry(solved.id.material(self.catalogue))
            .or_insert(nothing_yet);
        summary.add(&solved.summary);
        Differences::merge(comparison, solved.comparison);
        Ok(())
    }
}

/// Counts the stored cells as the file has them, and the holes as they were solved.
fn judge(file: &TableFile, solved: Summary, differences: Differences) -> Verdict {
    let [losses, draws, wins, unknown] = differences.surplus;
    let as_stored = |counts: Counts| Counts {
        wins: counts.wins.saturating_add_signed(wins),
        draws: counts.draws.saturating_add_signed(draws),
        losses: counts.losses.saturating_add_signed(losses),
    };
    let header = file.header();
    let claimed = Summary {
        digest: header.digest,
        counts: header.counts,
        no_capture: header.no_capture,
        unknown: header.unknown,
        longest_win: header.longest_win,
    };
    let fault = match differences.cells {
        0 if claimed == solved => None,
        0 => Some(crownhead_tables::Fault::WrongSummary),
        cells => Some(crownhead_tables::Fault::WrongValues(cells)),
    };
    let stored = Summary {
        counts: as_stored(solved.counts),
        no_capture: as_stored(solved.no_capture),
        unknown: solved
            .unknown
            .map(|count| count.saturating_add_signed(unknown)),
        ..solved
    };
    (stored, fault.map(|fault| file.error(fault)))
}

fn exact_recount(material: Material, (found, fault): Verdict) -> Recount {
    Recount {
        material,
        counts: found.counts,
        no_capture: found.no_capture,
        digest: found.digest,
        fault,
    }
}

fn bound_recount(material: Material, (found, fault): Verdict) -> BoundRecount {
    BoundRecount {
        material,
        counts: BoundCounts::of_cells(found.counts, found.unknown[0]),
        no_capture: BoundCounts::of_cells(found.no_capture, found.unknown[1]),
        digest: found.digest,
        fault,
    }
}

/// Decodes every stored cell of every exact table of a metric, and counts all positions again.
///
/// Refilling the holes takes the generator's row operations, so it solves every position anew and
/// compares each stored cell with the result. That takes as long as a build, and also exposes a false
/// cycle of wins and losses, which agrees with its own successors.
///
/// # Errors
/// If it cannot fit the memory ceiling or the disk, or write its scratch files. A bad table is no error: see
/// [`Recount::fault`].
pub fn recount(
    db: impl AsRef<Path>,
    variant: Variant,
    metric: Metric,
    options: &Options,
    observer: &(dyn Fn(Event<'_>) + Sync),
) -> Result<Vec<Recount>, Error> {
    let db = db.as_ref();
    let materials = Tables::open(db, variant)?.materials(metric);
    let verdicts = audit(db, (variant, metric, None), &materials, options, observer)?;
    let each = materials.into_iter().zip(verdicts);
    Ok(each
        .map(|(material, verdict)| exact_recount(material, verdict))
        .collect())
}

/// As [`recount`] for the win/draw/loss tables, and for the bound tables too, each within its own limits.
///
/// # Errors
/// As for [`recount`].
pub fn recount_with_bounds(
    db: impl AsRef<Path>,
    variant: Variant,
    options: &Options,
    observer: &(dyn Fn(Event<'_>) + Sync),
) -> Result<Recounts, Error> {
    let (db, mut found) = (db.as_ref(), Recounts::default());
    let tables = Tables::open(db, variant)?;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for material in tables.bounded_materials() {
        match tables.bounds_info(material) {
            Ok(info) => groups
                .entry(info.map(|info| info.limits))
                .or_default()
                .push(material),
            Err(damage) => found
                .bounds
                .push(bound_recount(material, (Summary::default(), Some(damage)))),
        }
    }
    // The exact tables that some bounds rest on are solved with those, and only once.
    for material in tables.materials(Metric::Wdl) {
        let limits = groups
            .keys()
            .flatten()
            .find(|limits| limits.is_exact(material));
        groups.entry(limits.copied()).or_default().push(material);
    }
    for (limits, materials) in groups {
        let verdicts = audit(
            db,
            (variant, Metric::Wdl, limits),
            &materials,
            options,
            observer,
        )?;
        for (material, verdict) in materials.into_iter().zip(verdicts) {
            if limits.is_none_or(|limits| limits.is_exact(material)) {
                found.exact.push(exact_recount(material, verdict));
            } else {
                found.bounds.push(bound_recount(material, verdict));
            }
        }
    }
    found
        .exact
        .sort_by_key(|table| (table.material.pieces(), table.material));
    found
        .bounds
        .sort_by_key(|table| (table.material.pieces(), table.material));
    Ok(found)
}

/// Solves some materials within the same limits, and judges the file of each.
fn audit(
    db: &Path,
    (variant, metric, limits): (Variant, Metric, Option<BoundLimits>),
    materials: &[Material],
    options: &Options,
    observer: Observer<'_>,
) -> Result<Vec<Verdict>, Error> {
    if materials.is_empty() {
        return Ok(Vec::new());
    }
    let goal = limits
        .into_iter()
        .fold(Goal::materials(variant, materials)?, Goal::with_bounds);
    let catalogue = &goal.catalogue();
    let open = |material| {
        let file = open_table(db, catalogue, material, metric)?;
        if file.header().limits != catalogue.limits_of(material) {
            return Err(file.error(crownhead_tables::Fault::Misplaced(
                "one with other limits".to_owned(),
            )));
        }
        Ok(file)
    };
    let files = materials
        .iter()
        .map(|&material| (material, open(material)))
        .collect();
    let sink = Auditor {
        catalogue,
        files: &files,
        findings: Mutex::default(),
    };
    let plan = &Plan::new(
        catalogue,
        goal.all_materials(),
        |shard| !matches!(sink.wanted(shard), Wanted::Nothing),
        |_| false,
    );
    let budget = Budget::new(catalogue, plan, metric, options, 0);
    budget.check()?;
    // Under the lock the name can be fixed, so that the next run clears what a kill leaves. A
    // database that cannot be written is checked with the system's temporary directory.
    let lock = lock_directory(db, variant, options, observer);
    options.go_on()?;
    let mut builder = tempfile::Builder::new();
    let directory = if lock.is_ok() {
        let parent = db.join(variant.name());
        fs::remove_dir_all(parent.join(RECOUNT_SCRATCH)).ok();
        builder
            .prefix(RECOUNT_SCRATCH)
            .rand_bytes(0)
            .tempdir_in(&parent)
            .map_err(Error::io("create a directory in", &parent))?
    } else {
        builder
            .tempdir()
            .map_err(Error::io("create a directory in", &std::env::temp_dir()))?
    };
    check_disk(
        directory.path(),
        peak_scratch_bytes(catalogue, plan, &budget, metric) as u64,
    )?;
    let scratch = &Scratch {
        directory: directory.path().to_owned(),
    };
    Run {
        catalogue,
        metric,
        plan,
        budget,
        scratch,
        sink: &sink,
        observer,
    }
    .execute(options)?;
    let mut findings = sink
        .findings
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    let verdict = |&material: &Material| {
        let judged = files[&material]
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|file| {
                let (solved, comparison) = findings
                    .remove(&material)
                    .expect("every open table was compared");
                Ok(judge(file, solved, comparison?))
            });
        judged.unwrap_or_else(|damage| (Summary::default(), Some(damage)))
    };
    Ok(materials.iter().map(verdict).collect())
}
