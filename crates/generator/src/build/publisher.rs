//! Gathers the shards of each table, and writes its file when it has them all.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::Sender;

use crownhead_core::Material;
use crownhead_system::lock;
use crownhead_tables::Metric;
use crownhead_tables::internal::table_path;

use super::installer::WrittenTable;
use super::part::{Part, join_parts};
use super::plan::shards_of;
use super::schedule::Sink;
use super::scratch::{Payload, Saved, Scratch, ShardFile};
use crate::matrix::ShardId;

use crate::Error;
use crate::side::Catalogue;
use crate::solver::{Solved, Wanted};

/// The records of a table's finished shards, or `None` for those in scratch files.
type Parts = HashMap<ShardId, Option<Vec<u8>>>;

pub(super) struct Publisher<'a> {
    pub(super) db: &'a Path,
    pub(super) catalogue: &'a Catalogue,
    pub(super) metric: Metric,
    pub(super) scratch: &'a Scratch,

    /// The tables still to be written.
    pub(super) unfinished: Mutex<HashMap<Material, Parts>>,
    pub(super) drafts: Sender<WrittenTable>,
}

impl Sink for Publisher<'_> {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        let unfinished = lock(&self.unfinished);
        match unfinished.get(&shard.material(self.catalogue)) {
            Some(parts) if !parts.contains_key(&shard) => Wanted::Encoded,
            _ => Wanted::Nothing,
        }
    }

    fn accept(&self, solved: Solved<'_>, is_resident: bool) -> Result<(), Error> {
        let record = Part::encode(&solved.census, solved.bytes);
        if !is_resident {
            self.scratch.write(
                &ShardFile::Part.name(self.catalogue, solved.id),
                Payload::Part(&record),
            )?;
        }
        self.add(solved.id, is_resident.then_some(record))
    }
}

impl Publisher<'_> {
    /// Adds a shard's record, or with `None` its scratch file, and writes its table if that completes it.
    pub(super) fn add(&self, shard: ShardId, record: Option<Vec<u8>>) -> Result<(), Error> {
        let material = shard.material(self.catalogue);
        let shards = [material.mover, material.opponent]
            .map(|force| self.catalogue.side(force).ids().count());
        let mut unfinished = lock(&self.unfinished);
        let parts = unfinished.entry(material).or_default();
        parts.insert(shard, record);
        if parts.len() < shards[0] * shards[1] {
            return Ok(());
        }
        let parts = unfinished.remove(&material).unwrap_or_default();
        drop(unfinished);
        self.publish(material, &parts)
    }

    fn publish(&self, material: Material, parts: &Parts) -> Result<(), Error> {
        let (variant, metric) = (self.catalogue.variant, self.metric);
        let name = |shard| ShardFile::Part.name(self.catalogue, shard);
        let saved = parts
            .iter()
            .filter(|(_, record)| record.is_none())
            .map(|(&shard, _)| Ok((shard, self.scratch.open(&name(shard))?)));
        let saved: HashMap<ShardId, Saved> = saved.collect::<Result<_, Error>>()?;
        let decode = |shard| {
            let record = parts[&shard]
                .as_deref()
                .unwrap_or_else(|| saved[&shard].payload());
            Part::decode(record).ok_or_else(|| {
                Error::io("read", &self.scratch.directory.join(name(shard)))(
                    io::ErrorKind::InvalidData.into(),
                )
            })
        };
        let decoded = shards_of(self.catalogue, material).map(decode);
        let decoded: Vec<_> = decoded.collect::<Result<_, _>>()?;
        let draft = format!("{material}.draft");
        let destination = table_path(self.db, variant, material, metric);
        let joined = File::create(self.scratch.directory.join(&draft))
            .and_then(|file| join_parts(&file, (self.catalogue, material, metric), &decoded))
            .map_err(Error::io("write", &destination));
        let bytes = (saved.values().try_for_each(Saved::require_whole))
            .and(joined)
            .inspect_err(|_| self.scratch.remove(&draft))?;
        let draft = WrittenTable {
            table: (material, metric),
            name: draft,
            bytes,
            destination,
            parts: saved.into_keys().map(name).collect(),
        };
        // The installer hangs up only when it fails, and then it is its error that gets reported.
        self.drafts.send(draft).map_err(|unsent| {
            Error::io("write", &unsent.0.destination)(io::ErrorKind::BrokenPipe.into())
        })
    }
}
