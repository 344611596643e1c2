//! Gathers the shards of each table, and writes its file when it has them all.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use crownhead_core::Material;
use crownhead_tables::Metric;
use crownhead_tables::internal::{Header, table_path, write_table};

use super::part::Part;
use super::plan::shards_of;
use super::schedule::Sink;
use super::scratch::{Item, Saved, Scratch};
use crate::matrix::ShardId;
use crate::options::Observer;
use crate::side::Catalogue;
use crate::summary::Summary;
use crate::unit::{Solved, Wanted};
use crate::{Error, Event};

/// The records of a table's finished shards, or `None` for those in scratch files.
type Parts = HashMap<ShardId, Option<Vec<u8>>>;

pub(super) struct Publisher<'a> {
    pub(super) db: &'a Path,
    pub(super) catalogue: &'a Catalogue,
    pub(super) metric: Metric,
    pub(super) scratch: &'a Scratch,
    pub(super) observer: Observer<'a>,
    /// The tables still to be written.
    pub(super) unfinished: Mutex<HashMap<Material, Parts>>,
    pub(super) bytes_written: AtomicU64,
}

impl Sink for Publisher<'_> {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        let unfinished = self
            .unfinished
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        match unfinished.get(&shard.material(self.catalogue)) {
            Some(parts) if !parts.contains_key(&shard) => Wanted::Encoded,
            _ => Wanted::Nothing,
        }
    }

    fn accept(&self, solved: Solved<'_>, is_resident: bool) -> Result<(), Error> {
        let record = Part::encode(&solved.summary, &solved.bytes);
        drop(solved.bytes);
        if !is_resident {
            self.scratch
                .save(&Item::Part.name(self.catalogue, solved.id), &record)?;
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
        let mut unfinished = self
            .unfinished
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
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
        let name = |shard| Item::Part.name(self.catalogue, shard);
        let saved = parts
            .iter()
            .filter(|(_, record)| record.is_none())
            .map(|(&shard, _)| Ok((shard, self.scratch.open(&name(shard))?)));
        let saved: HashMap<ShardId, Saved> = saved.collect::<Result<_, Error>>()?;
        let (mut summary, mut shards) = (Summary::default(), Vec::new());
        for shard in shards_of(self.catalogue, material) {
            let record = parts[&shard]
                .as_deref()
                .unwrap_or_else(|| saved[&shard].payload());
            let unreadable = || {
                Error::io("read", &self.scratch.directory.join(name(shard)))(
                    io::ErrorKind::InvalidData.into(),
                )
            };
            let part = Part::decode(record).ok_or_else(unreadable)?;
            summary.add(&part.summary(variant));
            shards.push((part.index, part.data));
        }
        let Summary {
            digest,
            counts,
            no_capture,
            longest_win,
        } = summary;
        let header = Header {
            variant,
            material,
            metric,
            digest,
            counts,
            no_capture,
            longest_win,
        };
        let (draft, path) = (
            format!("{material}.draft"),
            table_path(self.db, variant, material, metric),
        );
        let written = write_whole(&self.scratch.directory.join(&draft), &path, |out| {
            write_table(out, &header, &shards)
        });
        let bytes = written
            .inspect_err(|_| self.scratch.remove(&draft))
            .map_err(Error::io("write", &path))?;
        saved
            .into_keys()
            .for_each(|shard| self.scratch.remove(&name(shard)));
        self.bytes_written.fetch_add(bytes, Ordering::Relaxed);
        (self.observer)(Event::TableFinished(material, metric));
        Ok(())
    }
}

/// Makes a file appear at `path` complete or not at all, even across a power cut.
fn write_whole(
    draft: &Path,
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<u64>,
) -> io::Result<u64> {
    let mut out = BufWriter::with_capacity(1 << 18, File::create(draft)?);
    let bytes = write(&mut out)?;
    out.into_inner()?.sync_all()?;
    fs::rename(draft, path)?;
    Ok(bytes)
}
