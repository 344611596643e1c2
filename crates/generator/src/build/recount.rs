//! Counts every position again from the stored files.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use crownhead_core::{Material, Variant};
use crownhead_system::lock;
use crownhead_tables::internal::TableFile;
use crownhead_tables::{BoundLimits, Census, Counts, Fault, Metric, Tables};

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
use crate::{Error, Event, Goal, Options};

/// What a table's file really holds.
#[derive(Clone, Debug)]
pub struct Recount {
    /// The table's material.
    pub material: Material,
    /// The counts of what is stored, with the digest of the right values. All is zero if the file
    /// cannot be read.
    pub census: Census,
    /// What is wrong with the file, if anything. It names the file and the cure.
    pub fault: Option<crownhead_tables::Error>,
}

impl Recount {
    fn unreadable(material: Material, damage: crownhead_tables::Error) -> Recount {
        Recount {
            material,
            census: Census::default(),
            fault: Some(damage),
        }
    }
}

struct Auditor<'a> {
    catalogue: &'a Catalogue,
    files: &'a HashMap<Material, Result<TableFile, crownhead_tables::Error>>,
    findings: Mutex<HashMap<Material, (Census, Comparison)>>,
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
        let mut findings = lock(&self.findings);
        let nothing_yet = (Census::default(), Ok(Differences::default()));
        let (census, comparison) = findings
            .entry(solved.id.material(self.catalogue))
            .or_insert(nothing_yet);
        *census += solved.census;
        Differences::merge(comparison, solved.comparison);
        Ok(())
    }
}

/// Counts the stored cells as the file has them, and the holes as they were solved.
fn judge(file: &TableFile, solved: Census, differences: Differences) -> Recount {
    let [losses, draws, wins, unknown] = differences.surplus;
    let as_stored = |counts: Counts| Counts {
        wins: counts.wins.saturating_add_signed(wins),
        draws: counts.draws.saturating_add_signed(draws),
        losses: counts.losses.saturating_add_signed(losses),
        unknown: counts.unknown.saturating_add_signed(unknown),
    };
    let fault = match differences.cells {
        0 if file.header().census == solved => None,
        0 => Some(Fault::WrongSummary),
        cells => Some(Fault::WrongValues(cells)),
    };
    Recount {
        material: file.header().material,
        census: Census {
            counts: as_stored(solved.counts),
            no_capture: as_stored(solved.no_capture),
            ..solved
        },
        fault: fault.map(|fault| file.error(fault)),
    }
}

/// Decodes every stored cell of every table of a metric, and counts all positions again. A bound
/// table is solved within its own limits. The results go by their pieces, fewest first.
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
    let (db, mut found) = (db.as_ref(), Vec::new());
    let tables = Tables::open(db, variant)?;
    let mut listed = Vec::from_iter(tables.materials(metric).into_iter().map(|it| (it, None)));
    if metric == Metric::Wdl {
        for material in tables.bounded_materials() {
            match tables.info(material, metric).map(|info| info?.limits) {
                Ok(limits) => listed.push((material, limits)),
                Err(damage) => found.push(Recount::unreadable(material, damage)),
            }
        }
    }
    // The tables that larger ones rest on are solved with those, and only once.
    let mut groups = BTreeMap::<Option<BoundLimits>, Vec<_>>::new();
    for (material, own) in listed.into_iter().rev() {
        let mut wider = groups.keys().flatten().copied();
        let limits = wider.find(|it| it.covers(material) && it.of(material) == own);
        groups.entry(limits.or(own)).or_default().push(material);
    }
    for (limits, materials) in groups {
        let kind = (variant, metric, limits);
        found.extend(audit(db, kind, &materials, options, observer)?);
    }
    found.sort_by_key(|table| (table.material.pieces(), table.material));
    Ok(found)
}

/// Solves some materials within the same limits, and judges the file of each.
fn audit(
    db: &Path,
    (variant, metric, limits): (Variant, Metric, Option<BoundLimits>),
    materials: &[Material],
    options: &Options,
    observer: Observer<'_>,
) -> Result<Vec<Recount>, Error> {
    let goal = limits
        .into_iter()
        .fold(Goal::materials(variant, materials)?, Goal::with_bounds);
    let catalogue = &goal.catalogue();
    let open = |material| {
        let file = open_table(db, catalogue, material, metric)?;
        if file.header().limits != catalogue.limits_of(material) {
            return Err(file.error(Fault::Misplaced("one with other limits".to_owned())));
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
    let is_wanted = |shard| !matches!(sink.wanted(shard), Wanted::Nothing);
    let plan = &Plan::new(catalogue, goal.all_materials(), is_wanted, |_| false);
    let budget = Budget::new(catalogue, plan, metric, options, 0);
    budget.check()?;
    // Under the lock the name can be fixed, so that the next run clears what a kill leaves. A
    // database that cannot be written is checked with the system's temporary directory.
    let held = lock_directory(db, variant, options, observer);
    options.go_on()?;
    let mut builder = tempfile::Builder::new();
    let directory = if held.is_ok() {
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
    let scratch_bytes = peak_scratch_bytes(catalogue, plan, &budget, metric);
    check_disk(directory.path(), scratch_bytes as u64)?;
    let scratch = &Scratch::at(directory.path());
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
    let mut findings = lock(&sink.findings);
    let mut judged = |material| {
        let file = files[&material].as_ref().map_err(Clone::clone)?;
        let (solved, comparison) =
            (findings.remove(&material)).expect("every open table was compared");
        Ok(judge(file, solved, comparison?))
    };
    let recount =
        |&material| judged(material).unwrap_or_else(|damage| Recount::unreadable(material, damage));
    Ok(materials.iter().map(recount).collect())
}
