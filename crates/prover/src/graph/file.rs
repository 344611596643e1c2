//! Entries of a graph in a file. The first record is the [`GraphHeader`], and each other is a list of
//! keys and entries. Provisional draws are never in the graph, so never in the file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bincode::{Decode, Encode};
use crownhead_certificate::lemmas::LemmaSet;
use crownhead_core::{Material, Position};
use crownhead_tables::{Metric, Tables};
use rayon::prelude::*;

use super::upgrade::upgrade;
use super::{Graph, GraphEntry, Key, Rank, SLOT_BYTES, Slots, Status};
use crate::Error;
use crate::envelope::{Format, RecordReader};
use crate::schedule::root_keys;
use crate::used_tables::UsedTables;

/// The version covers the keys and the layout of entries.
const FORMAT: Format = Format {
    magic: b"CROWNSAV",
    version: 2,
};
const RECORD_ENTRIES: usize = 1 << 14;

/// What a file tells.
pub(crate) enum Saved {
    Entry(Key, GraphEntry),
    /// A quiet position that is settled, and that the store does not know of yet.
    Settled(Position, Status),
}

/// The position that a file is about.
#[derive(Clone, Encode, Decode, PartialEq)]
pub(crate) struct Subject {
    variant: String,
    fen: String,
}

impl Subject {
    pub fn new(root: &Position) -> Subject {
        let (variant, fen) = (root.variant().to_string(), root.fen());
        Subject { variant, fen }
    }

    /// Refuses the file being read unless its subject is this position.
    pub fn require(&self, root: &Position, file: &RecordReader) -> Result<(), Error> {
        if *self == Subject::new(root) {
            return Ok(());
        }
        let (fen, variant) = (self.fen.escape_debug(), self.variant.escape_debug());
        Err(file.foreign(format!(
            "this is the search of {fen} ({variant}); give another directory"
        )))
    }
}

#[derive(Encode, Decode)]
struct GraphHeader {
    subject: Subject,
    /// The tables that its entries may rest on.
    tables: Vec<String>,
    entries: u64,
}

/// The place for the graph of one position, searched with certain tables.
#[derive(Clone)]
pub(crate) struct GraphFile {
    pub path: PathBuf,
    root: Position,
    /// The tables that are here, each with its name in a header.
    tables: Vec<(Material, String)>,
    /// The names that it is saved with: at first, all of those.
    relied_on: Vec<String>,
}

/// Follows the material of a bound table. The exact one will do in its place.
const BOUNDS: &str = " of bounds";

impl GraphFile {
    pub fn new(path: PathBuf, root: &Position, tables: &Tables) -> GraphFile {
        let exact = tables.materials(Metric::Wdl).into_iter();
        let bounded = tables.bounded_materials().into_iter();
        let named = exact.map(|material| (material, material.to_string()));
        let tables = Vec::from_iter(named.chain(bounded.map(|it| (it, format!("{it}{BOUNDS}")))));
        GraphFile {
            path,
            root: *root,
            relied_on: tables.iter().map(|(_, name)| name.clone()).collect(),
            tables,
        }
    }

    /// Makes the next save name only the tables that this run and the earlier ones have used.
    pub fn rely_on(&mut self, earlier: &BTreeSet<String>, used: &UsedTables) {
        let used = self.tables.iter().filter(|table| used.has(table.0));
        let new = used
            .map(|(_, name)| name)
            .filter(|it| !earlier.contains(*it));
        self.relied_on = earlier.iter().chain(new).cloned().collect();
    }

    /// Saves the root's entries, and at most so many others: those with the most work.
    pub fn save(&self, draft: &Path, graph: &Graph, most: usize) -> Result<(), Error> {
        let mut entries = graph.most_worked(most, &root_keys(&self.root));
        // In the order of their slots, they would pile up at one end of a graph that grows as it reads them.
        entries.par_sort_unstable_by_key(|(key, _)| key.0.swap_bytes());
        self.save_entries(draft, &entries)
    }

    pub fn save_entries(&self, draft: &Path, entries: &[(Key, GraphEntry)]) -> Result<(), Error> {
        FORMAT.publish(draft, &self.path, |file| {
            file.record(&GraphHeader {
                subject: Subject::new(&self.root),
                tables: self.relied_on.clone(),
                entries: entries.len() as u64,
            })?;
            entries.chunks(RECORD_ENTRIES).try_for_each(|entries| {
                let words = entries
                    .iter()
                    .map(|(key, entry)| (key.0, entry.at_rest().0));
                file.record(&Vec::from_iter(words))
            })
        })
    }

    /// Whether the file is there, and can be read to its end.
    pub fn is_whole(&self) -> bool {
        let read = |(mut file, entries, _)| read_entries(&mut file, entries, |_, _| Ok(()));
        self.open()
            .is_ok_and(|file| file.is_some_and(|file| read(file).is_ok()))
    }

    /// The tables that the file relies on. It fails if one is not here, or the file is of another search.
    pub fn require_ours(&self) -> Result<Vec<String>, Error> {
        Ok(self.open()?.map(|(.., tables)| tables).unwrap_or_default())
    }

    /// Tells `each` all that the file has, and counts its entries if it is there. `stored` are the lemmas
    /// that it rests on.
    pub fn read(
        &self,
        stored: &[LemmaSet],
        each: &mut dyn FnMut(Saved) -> Result<(), Error>,
    ) -> Result<Option<u64>, Error> {
        let Some((mut file, entries, _)) = self.open()? else {
            return Ok(None);
        };
        if file.version > 1 {
            read_entries(&mut file, entries, |key, it| each(Saved::Entry(key, it)))?;
            return Ok(Some(entries as u64));
        }
        // The old graph may be larger than the memory. Its header cannot make it much larger than its file.
        let directory = self.path.parent().unwrap_or(&self.path);
        let fault = |source| Error::io(directory, source);
        let most = fs::metadata(&self.path).map_err(fault)?.len() as usize / SLOT_BYTES;
        let slots = Slots::on_disk(entries.min(most) / 2 * 3 + 2, directory).map_err(fault)?;
        let old = Graph {
            slots,
            len: entries.into(),
        };
        read_entries(&mut file, entries, |key, entry| {
            old.put(key, entry);
            Ok(())
        })?;
        let ranks = stored.iter().flat_map(LemmaSet::iter).map(|it| it.rank);
        let rank = Rank::try_from(ranks.max().unwrap_or(0)).unwrap_or(Rank::MAX);
        upgrade(&old, &self.root, rank, each).map(|()| Some(entries as u64))
    }

    /// The file after its header, its number of entries and its tables.
    fn open(&self) -> Result<Option<(RecordReader, usize, Vec<String>)>, Error> {
        let Some(mut file) = FORMAT.open(&self.path)? else {
            return Ok(None);
        };
        let saved: GraphHeader = file.record()?;
        saved.subject.require(&self.root, &file)?;
        let mut tables = saved.tables.iter();
        let is_here = |name: &str| self.tables.iter().any(|own| own.1 == name);
        if let Some(table) =
            tables.find(|name| !is_here(name) && !is_here(name.trim_end_matches(BOUNDS)))
        {
            return Err(file.foreign(format!(
                "the saved search relies on the table {}, which is missing or ignored here; use the same tables",
                table.escape_debug()
            )));
        }
        let entries = usize::try_from(saved.entries).unwrap_or(usize::MAX);
        Ok(Some((file, entries, saved.tables)))
    }
}

fn read_entries(
    file: &mut RecordReader,
    mut left: usize,
    mut each: impl FnMut(Key, GraphEntry) -> Result<(), Error>,
) -> Result<(), Error> {
    while left > 0 {
        let record: Vec<(u64, u64)> = file.record()?;
        let is_sound = |&(key, entry): &(u64, u64)| key != 0 && GraphEntry(entry).is_well_formed();
        if record.len() > left || !record.iter().all(is_sound) {
            return Err(file.damaged("its entries are not what was saved"));
        }
        left -= record.len();
        for (key, entry) in record {
            each(Key(key), GraphEntry(entry))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crownhead_core::Variant;

    use super::*;
    use crate::graph::mix;

    #[test]
    fn the_first_entries_of_a_file_are_spread_over_the_whole_graph() {
        let (folder, variant) = (tempfile::tempdir().unwrap(), Variant::English);
        let tables = Tables::open("none", variant).unwrap();
        let [path, draft] = ["graph", "draft"].map(|name| folder.path().join(name));
        let file = GraphFile::new(path, &Position::start(variant), &tables);
        let graph = Graph::with_capacity(1 << 16).unwrap();
        for number in 1..=1 << 15 {
            graph.upsert(Key(mix(number)), |_| Status::Held.into());
        }
        file.save(&draft, &graph, usize::MAX).unwrap();
        let mut places = Vec::new();
        let read = file.read(&[], &mut |saved| {
            if let Saved::Entry(key, _) = saved {
                places.push(key.place_among(16));
            }
            Ok(())
        });
        assert_eq!(read.unwrap(), Some(1 << 15));
        assert_eq!(BTreeSet::from_iter(&places[..256]).len(), 16);
    }
}
