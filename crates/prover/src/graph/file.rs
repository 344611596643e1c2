//! Entries of a graph in a file. The first record is the [`GraphHeader`], and each other is a list of
//! keys and entries. Provisional draws are never in the graph, so never in the file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bincode::{Decode, Encode};
use crownhead_core::{Material, Position};
use crownhead_tables::{Metric, Tables};

use super::{Graph, GraphEntry, Key, SLOT_BYTES, Slots, empty_slots};
use crate::Error;
use crate::envelope::{Format, RecordReader};
use crate::used_tables::UsedTables;

/// The version covers the keys, the layout of entries, and the order in which moves are generated.
const FORMAT: Format = Format {
    magic: b"CROWNSAV",
    version: 1,
};
const RECORD_ENTRIES: usize = 1 << 14;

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

    /// Saves a graph. An entry that was never searched is left out, being quick to make again.
    pub fn save(&self, draft: &Path, graph: &Graph) -> Result<(), Error> {
        let is_worth_saving = |(_, entry): &(Key, GraphEntry)| !entry.at_rest().is_estimate();
        self.save_entries(draft, || graph.iter().filter(is_worth_saving))
    }

    pub fn save_entries<I: Iterator<Item = (Key, GraphEntry)>>(
        &self,
        draft: &Path,
        entries: impl Fn() -> I,
    ) -> Result<(), Error> {
        FORMAT.publish(draft, &self.path, |file| {
            file.record(&GraphHeader {
                subject: Subject::new(&self.root),
                tables: self.relied_on.clone(),
                entries: entries().count() as u64,
            })?;
            let words = entries().map(|(key, entry)| (key.0, entry.at_rest().0));
            let mut words = words.peekable();
            while words.peek().is_some() {
                file.record(&words.by_ref().take(RECORD_ENTRIES).collect::<Vec<_>>())?;
            }
            Ok(())
        })
    }

    /// Whether the file is there, and can be read to its end.
    pub fn is_whole(&self) -> bool {
        let read = |(mut file, entries, _)| read_entries(&mut file, entries, |_, _| {});
        self.open()
            .is_ok_and(|file| file.is_some_and(|file| read(file).is_ok()))
    }

    /// The tables that the file relies on. It fails if one is not here, or the file is of another search.
    pub fn require_ours(&self) -> Result<Vec<String>, Error> {
        Ok(self.open()?.map(|(.., tables)| tables).unwrap_or_default())
    }

    /// The saved graph, if there is one. `slots_for` gives the size allowed for a number of entries.
    pub fn load(&self, slots_for: impl Fn(usize) -> usize) -> Result<Option<Graph>, Error> {
        self.load_into(|entries| match slots_for(entries) {
            slots if entries <= slots / 8 * 7 => empty_slots(slots),
            _ => Err(Error::TooLittleMemory("the saved search does not fit")),
        })
    }

    /// The same in a mapped file beside this one, whatever its size.
    pub fn load_on_disk(&self) -> Result<Option<Graph>, Error> {
        let directory = self.path.parent().unwrap_or(&self.path);
        let fault = |source| Error::io(directory, source);
        // A header cannot make it take much more room than the file does.
        let most = fs::metadata(&self.path).map_err(fault)?.len() as usize / SLOT_BYTES;
        self.load_into(|entries| {
            Slots::on_disk(entries.min(most) / 2 * 3 + 2, directory).map_err(fault)
        })
    }

    fn load_into(
        &self,
        slots_for: impl Fn(usize) -> Result<Slots, Error>,
    ) -> Result<Option<Graph>, Error> {
        let Some((mut file, entries, _)) = self.open()? else {
            return Ok(None);
        };
        let (slots, len) = (slots_for(entries)?, entries.into());
        let graph = Graph { slots, len };
        read_entries(&mut file, entries, |key, entry| {
            graph.insert(key, entry);
        })?;
        Ok(Some(graph))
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
    mut each: impl FnMut(Key, GraphEntry),
) -> Result<(), Error> {
    while left > 0 {
        let record: Vec<(u64, u64)> = file.record()?;
        let is_sound = |&(key, entry): &(u64, u64)| key != 0 && GraphEntry(entry).is_well_formed();
        if record.len() > left || !record.iter().all(is_sound) {
            return Err(file.damaged("its entries are not what was saved"));
        }
        left -= record.len();
        for (key, entry) in record {
            each(Key(key), GraphEntry(entry));
        }
    }
    Ok(())
}
