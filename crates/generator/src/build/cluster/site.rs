//! The files that the jobs of one metric share.
//!
//! A file gets its name only when it is whole, and all writers of a name write the same values. A
//! machine that loses power can still leave a damaged one, so each is checked whenever it is read.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crownhead_core::Material;
use crownhead_system::Draft;
use crownhead_tables::Metric;
use crownhead_tables::internal::table_path;
use rayon::prelude::*;

use super::JobGraph;
use super::id::Task;
use crate::Error;
use crate::build::directory::{MANIFEST, open_table, proves_enough, scratch_of};
use crate::build::scratch::{Payload, Saved, Scratch, ShardFile, Store};
use crate::build::split::Split;
use crate::matrix::{PackedMatrix, ShardId};
use crate::side::Catalogue;
use crate::unit::Unit;

/// Keeps this scratch apart from that of `generate`, which takes its own for private.
const SCRATCH_SEED: u64 = 1;
/// Follows the name of a file that is still being written, and comes before a random ending.
pub(super) const UNFINISHED: &str = ".unfinished-";

/// A file that a job leaves when it finds damage, since there may well be more.
pub(super) const SUSPECT: &str = "suspect";

pub(super) struct Site<'a> {
    pub(super) graph: &'a JobGraph,
    pub(super) catalogue: &'a Catalogue,
    pub(super) db: &'a Path,
    pub(super) metric: Metric,
    pub(super) scratch: Scratch,
}

/// What a shard's file turned out to be.
enum Found {
    Sound(Saved),
    Missing,
    /// It is removed, so that every job sees that it must be made again.
    Damaged,
}

impl<'a> Site<'a> {
    pub(super) fn new(graph: &'a JobGraph, db: &'a Path, metric: Metric) -> Site<'a> {
        Site {
            graph,
            catalogue: &graph.catalogue,
            db,
            metric,
            scratch: scratch_of(db, &graph.goal, metric, SCRATCH_SEED),
        }
    }

    /// The materials that get a table of this metric.
    pub(super) fn materials(&self) -> &'a [Material] {
        self.graph.goal.materials_with(self.metric)
    }

    pub(super) fn path(&self, item: ShardFile, shard: ShardId) -> PathBuf {
        self.scratch.path(self.catalogue, item, shard)
    }

    pub(super) fn table_path(&self, material: Material) -> PathBuf {
        table_path(self.db, self.catalogue.variant, material, self.metric)
    }

    /// Whether a table is there with a sound header, and proves enough.
    pub(super) fn is_published(&self, material: Material) -> bool {
        open_table(self.db, self.catalogue, material, self.metric)
            .is_ok_and(|file| proves_enough(self.catalogue, &file))
    }

    /// A table that is not published. The largest come last, so they are tried first.
    pub(super) fn unpublished(&self) -> Option<Material> {
        let materials = self.materials().iter().rev();
        materials
            .copied()
            .find(|&material| !self.is_published(material))
    }

    pub(super) fn check_started(&self) -> Result<(), Error> {
        let path = self.scratch.directory.join(MANIFEST);
        if path.try_exists().map_err(Error::io("read", &path))? {
            return Ok(());
        }
        Err(self.missing_need(Task::Start, path))
    }

    pub(super) fn missing_need(&self, maker: Task, path: PathBuf) -> Error {
        Error::MissingNeed {
            need: maker.name(self.metric),
            path,
            damaged: false,
        }
    }

    /// The error for a shard's file that is not there.
    pub(super) fn lacking(&self, item: ShardFile, shard: ShardId, damaged: bool) -> Error {
        let split = Split::of(shard.material(self.catalogue));
        let place = self.graph.layout(split).solvers()[&Unit::of(shard)];
        Error::MissingNeed {
            need: Task::Solve(split, place).name(self.metric),
            path: self.path(item, shard),
            damaged,
        }
    }

    fn inspect(&self, item: ShardFile, shard: ShardId) -> Result<Found, Error> {
        let path = self.path(item, shard);
        let shape = shard.shape(self.catalogue, self.metric);
        match Saved::map(&path) {
            Ok(saved) if saved.is_usable_as(item, shape) => Ok(Found::Sound(saved)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Found::Missing),
            Err(cause) if cause.kind() != ErrorKind::UnexpectedEof => {
                Err(Error::io("read", &path)(cause))
            }
            _ => {
                self.scratch.save(SUSPECT, &[])?;
                fs::remove_file(&path).map_err(Error::io("remove the damaged", &path))?;
                Ok(Found::Damaged)
            }
        }
    }

    /// Removes those files of some shards that are damaged, so that they are made again.
    pub(super) fn weed(&self, shards: &[ShardId]) -> Result<(), Error> {
        shards.par_iter().try_for_each(|&shard| {
            self.inspect(ShardFile::Matrix, shard)?;
            self.inspect(ShardFile::Part, shard).map(drop)
        })
    }

    pub(super) fn read(&self, item: ShardFile, shard: ShardId) -> Result<Saved, Error> {
        match self.inspect(item, shard)? {
            Found::Sound(saved) => Ok(saved),
            found => Err(self.lacking(item, shard, matches!(found, Found::Damaged))),
        }
    }

    /// A new file that no other process writes, and that is removed unless it is persisted.
    pub(super) fn draft(&self, name: &str) -> Result<Draft, Error> {
        Draft::unique(&self.scratch.directory, &format!("{name}{UNFINISHED}"))
            .map_err(Error::io("create a file in", &self.scratch.directory))
    }

    pub(super) fn write(
        &self,
        item: ShardFile,
        shard: ShardId,
        payload: Payload<'_>,
    ) -> Result<Saved, Error> {
        let draft = self.draft(&item.name(self.catalogue, shard))?;
        let path = self.path(item, shard);
        let write = || {
            payload.write(draft.file())?;
            let draft = draft.close();
            let saved = Saved::map(&draft)?.renamed(&path);
            // A duplicate's file stays, since replacing it would fail its readers on other machines.
            if !path.exists() {
                draft.persist(&path)?;
            }
            Ok(saved)
        };
        write().map_err(Error::io("write", &path))
    }
}

impl Store for Site<'_> {
    fn load(&self, catalogue: &Catalogue, shard: ShardId, metric: Metric) -> Result<Saved, Error> {
        self.read(ShardFile::Matrix, shard)?
            .packed(shard.shape(catalogue, metric), &self.scratch.directory)
    }

    fn keep(
        &self,
        _: &Catalogue,
        shard: ShardId,
        matrix: &PackedMatrix<'_>,
    ) -> Result<Saved, Error> {
        self.write(ShardFile::Matrix, shard, Payload::Matrix(matrix))
    }

    /// Other jobs may read it: only a [`Survey`](super::survey::Survey) can tell.
    fn release(&self, _: &Catalogue, _: ShardId) {}
}
