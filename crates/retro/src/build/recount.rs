//! Counts every position again from the stored files.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crownhead_core::{Material, Variant};
use crownhead_tables::internal::TableFile;
use crownhead_tables::{Counts, Metric, Tables};

use super::budget::Budget;
use super::directory::{RECOUNT_SCRATCH, lock_directory, open_table};
use super::estimate::{check_disk, peak_scratch_bytes};
use super::plan::Plan;
use super::schedule::{Run, Sink};
use super::scratch::Scratch;
use crate::matrix::ShardId;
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

struct Auditor<'a> {
    catalogue: &'a Catalogue,
    files: &'a HashMap<Material, Result<TableFile, crownhead_tables::Error>>,
    findings: Mutex<HashMap<Material, (Summary, Comparison)>>,
}

impl Sink for Auditor<'_> {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        match self.files.get(&shard.material(self.catalogue)) {
            Some(Ok(file)) => Wanted::ComparedWith(file),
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
fn judge(file: &TableFile, solved: Summary, differences: Differences) -> Recount {
    let [losses, draws, wins] = differences.surplus;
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
        longest_win: header.longest_win,
    };
    let fault = match differences.cells {
        0 if claimed == solved => None,
        0 => Some(crownhead_tables::Fault::WrongSummary),
        cells => Some(crownhead_tables::Fault::WrongValues(cells)),
    };
    Recount {
        material: header.material,
        counts: as_stored(solved.counts),
        no_capture: as_stored(solved.no_capture),
        digest: solved.digest,
        fault: fault.map(|fault| file.error(fault)),
    }
}

/// Decodes every stored cell of every table of a metric, and counts all positions again.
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
    if materials.is_empty() {
        return Ok(Vec::new());
    }
    let goal = Goal::materials(variant, &materials)?;
    let catalogue = &Catalogue::new(variant, &goal.forces());
    let files = materials
        .iter()
        .map(|&material| (material, open_table(db, catalogue, material, metric)))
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
    let lock = lock_directory(db, variant, observer);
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
    let recount = |material: Material| {
        let judged = files[&material]
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|file| {
                let (solved, comparison) = findings
                    .remove(&material)
                    .expect("every open table was compared");
                Ok(judge(file, solved, comparison?))
            });
        let (counts, no_capture) = Default::default();
        judged.unwrap_or_else(|damage| Recount {
            material,
            counts,
            no_capture,
            digest: 0,
            fault: Some(damage),
        })
    };
    Ok(materials.into_iter().map(recount).collect())
}
