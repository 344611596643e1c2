use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use crownhead_core::{Material, Variant};
use crownhead_tables::internal::{TableFile, table_path};
use crownhead_tables::{Fault, Metric, position_count};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::budget::Budget;
use super::estimate::forecast;
use super::part::Part;
use super::plan::{Plan, shards_of};
use super::publisher::Publisher;
use super::schedule::Run;
use super::scratch::{Item, Scratch, names_in};
use crate::matrix::ShardId;
use crate::options::Observer;
use crate::side::Catalogue;
use crate::{Error, Event, Goal, Options};

pub(super) const SCRATCH_PREFIX: &str = "scratch-";
/// The scratch file that lists the tables of its build, one file name a line.
const MANIFEST: &str = "tables";

/// What a build did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The files that it finished.
    pub tables_built: usize,
    /// The positions of the materials that got a file.
    pub positions_built: u128,
    /// The size of those files.
    pub bytes_written: u64,
}

/// The part of a goal that has one metric, and what an earlier run left of it.
pub(super) struct Job {
    pub(super) metric: Metric,
    /// The materials with no sound file.
    pub(super) missing: Vec<Material>,
    pub(super) scratch: Scratch,
    manifest: String,
    saved_parts: HashSet<ShardId>,
    pub(super) plan: Plan,
    pub(super) budget: Budget,
}

impl Job {
    /// Plans for the `missing` tables. Only with `check_saved` are scratch files read as well as listed.
    pub(super) fn new(
        db: &Path,
        goal: &Goal,
        catalogue: &Catalogue,
        (metric, missing): (Metric, Vec<Material>),
        options: &Options,
        check_saved: bool,
    ) -> Job {
        // Each goal has its own scratch, so that no other command can spoil an interrupted build.
        let manifest: String = goal
            .all_materials()
            .iter()
            .map(|material| format!("{material}.{metric}\n"))
            .collect();
        let name = format!("{SCRATCH_PREFIX}{:016x}", xxh3_64(manifest.as_bytes()));
        let scratch = Scratch {
            directory: db.join(goal.variant.name()).join(name),
        };
        let names = scratch.names();
        let is_saved = |item: Item, shard, is_sound: &dyn Fn(&[u8]) -> bool| {
            let name = item.name(catalogue, shard);
            names.contains(&name)
                && (!check_saved
                    || scratch
                        .open_checked(&name)
                        .is_some_and(|saved| is_sound(saved.payload())))
        };
        let shards = missing
            .iter()
            .flat_map(|&material| shards_of(catalogue, material));
        let (saved_parts, wanted): (HashSet<_>, HashSet<_>) = shards.partition(|&shard| {
            is_saved(Item::Part, shard, &|record| Part::decode(record).is_some())
        });
        let matrix_bytes =
            |shard: ShardId| shard.plane_words(catalogue) * 8 * crate::score::planes(metric) as u64;
        let has_matrix = |shard| {
            is_saved(Item::Matrix, shard, &|words| {
                words.len() as u64 == matrix_bytes(shard)
            })
        };
        let plan = Plan::new(
            catalogue,
            goal.all_materials(),
            |shard| wanted.contains(&shard),
            has_matrix,
        );
        let budget = Budget::new(catalogue, &plan, metric, options);
        Job {
            metric,
            missing,
            scratch,
            manifest,
            saved_parts,
            plan,
            budget,
        }
    }

    /// The size of the parts that an earlier run left.
    pub(super) fn saved_part_bytes(&self, catalogue: &Catalogue) -> u64 {
        let paths = self.saved_parts.iter().map(|&shard| {
            self.scratch
                .directory
                .join(Item::Part.name(catalogue, shard))
        });
        paths
            .filter_map(|path| path.metadata().ok())
            .map(|file| file.len())
            .sum()
    }

    /// Returns the bytes of the tables written.
    fn run(
        &self,
        db: &Path,
        catalogue: &Catalogue,
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<u64, Error> {
        let Job {
            metric,
            scratch,
            plan,
            ..
        } = self;
        fs::create_dir_all(&scratch.directory).map_err(Error::io("create", &scratch.directory))?;
        let parts = self
            .saved_parts
            .iter()
            .map(|&shard| Item::Part.name(catalogue, shard));
        let useful: HashSet<_> = plan
            .inherited
            .iter()
            .map(|&shard| Item::Matrix.name(catalogue, shard))
            .chain(parts)
            .collect();
        scratch
            .names()
            .difference(&useful)
            .for_each(|name| scratch.remove(name));
        scratch.save(MANIFEST, self.manifest.as_bytes())?;
        let unfinished = Mutex::new(
            self.missing
                .iter()
                .map(|&material| (material, HashMap::new()))
                .collect(),
        );
        let sink = Publisher {
            db,
            catalogue,
            metric: *metric,
            scratch,
            observer,
            unfinished,
            bytes_written: AtomicU64::new(0),
        };
        self.saved_parts
            .iter()
            .try_for_each(|&shard| sink.add(shard, None))?;
        Run {
            catalogue,
            metric: *metric,
            plan,
            budget: self.budget,
            scratch,
            sink: &sink,
            observer,
        }
        .execute(options.vector_level)?;
        Ok(sink.bytes_written.into_inner())
    }
}

pub(super) fn open_table(
    db: &Path,
    catalogue: &Catalogue,
    material: Material,
    metric: Metric,
) -> Result<TableFile, crownhead_tables::Error> {
    let sides =
        [material.mover, material.opponent].map(|force| Arc::clone(&catalogue.side(force).index));
    TableFile::open(
        &table_path(db, catalogue.variant, material, metric),
        catalogue.variant,
        metric,
        sides,
    )
}

/// The materials without a sound file, each with its damage if it has a file at all.
fn unusable(
    db: &Path,
    catalogue: &Catalogue,
    materials: &[Material],
    metric: Metric,
) -> Vec<(Material, Option<crownhead_tables::Error>)> {
    let check = |&material: &Material| {
        let damage = open_table(db, catalogue, material, metric)
            .and_then(|file| file.verify(false))
            .err()?;
        Some((material, damage.path().exists().then_some(damage)))
    };
    materials.par_iter().filter_map(check).collect()
}

/// Takes the variant's directory for one build. The lock ends with the file or with the process.
pub(super) fn lock_directory(
    db: &Path,
    variant: Variant,
    observer: Observer<'_>,
) -> Result<File, Error> {
    let directory = db.join(variant.name());
    fs::create_dir_all(&directory).map_err(Error::io("create", &directory))?;
    let path = directory.join(".lock");
    let file = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .map_err(Error::io("create", &path))?;
    match file.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => {
            observer(Event::WaitingForLock);
            file.lock()
        }
        Err(TryLockError::Error(cause)) => Err(cause),
    }
    .map_err(Error::io("lock", &path))?;
    Ok(file)
}

/// A sound file that is not this table may be worth much to its owner, so it is renamed, not replaced.
fn set_aside(damage: &crownhead_tables::Error) -> Result<(), Error> {
    if !matches!(
        damage.fault(),
        Fault::Foreign | Fault::NewerFormat(_) | Fault::Misplaced(_) | Fault::Io(_)
    ) {
        return Ok(());
    }
    let names = (1..).map(|number| format!("{}.replaced-{number}", damage.path().display()));
    let unused = names
        .into_iter()
        .find(|name| !Path::new(name).exists())
        .unwrap_or_default();
    fs::rename(damage.path(), unused).map_err(Error::io("move", damage.path()))
}

/// Removes the scratch of every build whose tables are all there, by whatever command.
fn remove_spent_scratch(db: &Path, variant: Variant) {
    let directory = db.join(variant.name());
    let present = names_in(&directory);
    for name in present
        .iter()
        .filter(|name| name.starts_with(SCRATCH_PREFIX))
    {
        let scratch = Scratch {
            directory: directory.join(name),
        };
        let is_done = |list: &[u8]| {
            String::from_utf8_lossy(list)
                .lines()
                .all(|table| present.contains(table))
        };
        if scratch
            .open_checked(MANIFEST)
            .is_some_and(|manifest| is_done(manifest.payload()))
        {
            fs::remove_dir_all(&scratch.directory).ok();
        } else {
            // This fails unless a kill left it empty.
            fs::remove_dir(&scratch.directory).ok();
        }
    }
}

/// Builds the tables of a goal that are missing or damaged in a database directory.
///
/// Each table appears whole as soon as it is finished. If the build is stopped in any way, the same
/// goal resumes it and ends with the same files. Builds in one directory wait for each other.
///
/// # Errors
/// Before it starts, if the build cannot fit the memory ceiling or the disk. Later, if a file
/// cannot be written.
pub fn generate(
    db: impl AsRef<Path>,
    goal: &Goal,
    options: &Options,
    observer: &(dyn Fn(Event<'_>) + Sync),
) -> Result<Report, Error> {
    let (db, variant, catalogue) = (
        db.as_ref(),
        goal.variant,
        Catalogue::new(goal.variant, &goal.forces()),
    );
    if let Some(level) = options.vector_level.filter(|level| !level.is_available()) {
        return Err(Error::UnavailableVectorLevel(level));
    }
    let suspects: Vec<_> = goal
        .metrics()
        .map(|metric| {
            (
                metric,
                unusable(db, &catalogue, goal.all_materials(), metric),
            )
        })
        .collect();
    let has_scratch = names_in(&db.join(variant.name()))
        .iter()
        .any(|name| name.starts_with(SCRATCH_PREFIX));
    if !has_scratch && suspects.iter().all(|(_, tables)| tables.is_empty()) {
        return Ok(Report::default());
    }
    let _lock = lock_directory(db, variant, observer)?;
    let (mut jobs, mut damaged) = (Vec::new(), Vec::new());
    for (metric, suspects) in suspects {
        // Another build may have made some of them while this one waited.
        let suspects: Vec<_> = suspects.into_iter().map(|(material, _)| material).collect();
        let (missing, damage): (Vec<_>, Vec<_>) = unusable(db, &catalogue, &suspects, metric)
            .into_iter()
            .unzip();
        damaged.extend(damage.into_iter().flatten());
        jobs.extend(
            (!missing.is_empty())
                .then(|| Job::new(db, goal, &catalogue, (metric, missing), options, true)),
        );
    }
    forecast(db, goal, &catalogue, &jobs)
        .obstacle
        .map_or(Ok(()), Err)?;
    for damage in &damaged {
        observer(Event::Rebuilding(damage));
        set_aside(damage)?;
    }
    let mut report = Report::default();
    for job in &jobs {
        report.bytes_written += job.run(db, &catalogue, options, observer)?;
        report.tables_built += job.missing.len();
    }
    remove_spent_scratch(db, variant);
    let materials: HashSet<_> = jobs.iter().flat_map(|job| &job.missing).collect();
    report.positions_built = materials
        .into_iter()
        .map(|&material| position_count(variant, material))
        .sum();
    Ok(report)
}
