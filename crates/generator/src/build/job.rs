//! Builds the tables of one metric, from wherever an earlier run stopped.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, mpsc};

use crownhead_core::Material;
use crownhead_tables::Metric;
use xxhash_rust::xxh3::xxh3_64;

use super::budget::Budget;
use super::directory::{MANIFEST, SCRATCH_PREFIX, manifest_of};
use super::installer::install_all;
use super::part::Part;
use super::plan::{Plan, shards_of};
use super::publisher::Publisher;
use super::schedule::Run;
use super::scratch::{Saved, Scratch, ShardFile};
use crate::matrix::ShardId;
use crate::options::Observer;
use crate::side::Catalogue;
use crate::{Error, Goal, Options};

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
        let manifest = manifest_of(goal, metric);
        let name = format!("{SCRATCH_PREFIX}{:016x}", xxh3_64(manifest.as_bytes()));
        let scratch = Scratch {
            directory: db.join(goal.variant.name()).join(name),
        };
        let names = scratch.names();
        let is_saved = |item: ShardFile, shard, is_sound: &dyn Fn(&Saved) -> bool| {
            let name = item.name(catalogue, shard);
            names.contains(&name)
                && (!check_saved
                    || scratch
                        .open_checked(&name)
                        .is_some_and(|saved| is_sound(&saved)))
        };
        let shards = missing
            .iter()
            .flat_map(|&material| shards_of(catalogue, material));
        let (saved_parts, wanted): (HashSet<_>, HashSet<_>) = shards.partition(|&shard| {
            is_saved(ShardFile::Part, shard, &|saved| {
                Part::decode(saved.payload()).is_some()
            })
        });
        let has_matrix = |shard| {
            is_saved(ShardFile::Matrix, shard, &|saved| {
                saved.is_matrix(shard.shape(catalogue, metric))
            })
        };
        let plan = Plan::new(
            catalogue,
            goal.materials_with(metric),
            |shard| wanted.contains(&shard),
            has_matrix,
        );
        let budget = Budget::new(catalogue, &plan, metric, options, 0);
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
                .join(ShardFile::Part.name(catalogue, shard))
        });
        paths
            .filter_map(|path| path.metadata().ok())
            .map(|file| file.len())
            .sum()
    }

    /// Returns the bytes of the tables written.
    pub(super) fn run(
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
            .map(|&shard| ShardFile::Part.name(catalogue, shard));
        let useful: HashSet<_> = plan
            .inherited
            .iter()
            .map(|&shard| ShardFile::Matrix.name(catalogue, shard))
            .chain(parts)
            .chain([MANIFEST.to_owned()])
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
        let (metric, budget, (drafts, to_install)) = (*metric, self.budget, mpsc::channel());
        std::thread::scope(|scope| {
            let installer = scope.spawn(|| install_all(to_install, scratch, observer));
            let sink = Publisher {
                db,
                catalogue,
                metric,
                scratch,
                unfinished,
                drafts,
            };
            let run = Run {
                catalogue,
                metric,
                plan,
                budget,
                scratch,
                sink: &sink,
                observer,
            };
            let solved = self
                .saved_parts
                .iter()
                .try_for_each(|&shard| sink.add(shard, None))
                .and_then(|()| run.execute(options));
            drop(sink);
            let bytes = installer
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            solved.map(|()| bytes)
        })
    }
}
