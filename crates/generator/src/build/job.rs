//! Builds the tables of one metric, from wherever an earlier run stopped.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, mpsc};

use crownhead_core::Material;
use crownhead_tables::Metric;

use super::budget::Budget;
use super::directory::{MANIFEST, manifest_of, scratch_of};
use super::installer::install_all;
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
        let scratch = scratch_of(db, goal, metric, 0);
        let names = scratch.names();
        let is_saved = |item: ShardFile, shard: ShardId| {
            let (name, shape) = (item.name(catalogue, shard), shard.shape(catalogue, metric));
            let is_usable = |saved: Saved| saved.is_usable_as(item, shape);
            names.contains(&name) && (!check_saved || scratch.open(&name).is_ok_and(is_usable))
        };
        let shards = missing.iter().flat_map(|&it| shards_of(catalogue, it));
        let (saved_parts, wanted): (HashSet<_>, HashSet<_>) =
            shards.partition(|&shard| is_saved(ShardFile::Part, shard));
        let plan = Plan::new(
            catalogue,
            goal.materials_with(metric),
            |shard| wanted.contains(&shard),
            |shard| is_saved(ShardFile::Matrix, shard),
        );
        let budget = Budget::new(catalogue, &plan, metric, options, 0);
        Job {
            metric,
            missing,
            scratch,
            manifest: manifest_of(goal, metric),
            saved_parts,
            plan,
            budget,
        }
    }

    /// The size of the parts that an earlier run left.
    pub(super) fn saved_part_bytes(&self, catalogue: &Catalogue) -> u64 {
        let path = |&shard| self.scratch.path(catalogue, ShardFile::Part, shard);
        let files = self.saved_parts.iter().map(path).flat_map(fs::metadata);
        files.map(|file| file.len()).sum()
    }

    /// Returns the bytes of the tables written.
    pub(super) fn run(
        &self,
        db: &Path,
        catalogue: &Catalogue,
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<u64, Error> {
        let (metric, scratch, plan) = (self.metric, &self.scratch, &self.plan);
        fs::create_dir_all(&scratch.directory).map_err(Error::io("create", &scratch.directory))?;
        let mut useless = scratch.names();
        useless.remove(MANIFEST);
        for &shard in &self.saved_parts {
            useless.remove(&ShardFile::Part.name(catalogue, shard));
        }
        for &shard in &plan.inherited {
            useless.remove(&ShardFile::Matrix.name(catalogue, shard));
        }
        useless.iter().for_each(|name| scratch.remove(name));
        scratch.save(MANIFEST, self.manifest.as_bytes())?;
        let unfinished = self.missing.iter().map(|&it| (it, HashMap::new()));
        let unfinished = Mutex::new(unfinished.collect());
        let (drafts, to_install) = mpsc::channel();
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
                budget: self.budget,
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
