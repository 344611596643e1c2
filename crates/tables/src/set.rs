mod bounded;
mod lookup;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

use crownhead_core::{Force, Material, Position, Value, Variant};
use crownhead_system::lock;

use crate::cache::{AnswerCache, BlockCache, CellCache, SpanCache};
use crate::codec::{has_fixed_codes, stores_threats};
use crate::file::{TableFile, table_path};
use crate::index::SideIndex;
use crate::listing::{ListedTable, is_possible, list_tables};
use crate::{BoundLimits, Error, Fault, MAX_PIECES, Metric, TableInfo};

const DEFAULT_CACHE_BYTES: usize = 256 << 20;
/// Decoded cells take a quarter of the cache, and for small tables only so many times their size.
const MOST_CELL_BYTES_PER_FILE_BYTE: u64 = 64;

/// What a table holds for a position, before any search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// The value for the side to move.
    Value(Value),
    /// The table leaves the position out, because a side could capture. Its successors settle it.
    Hole,
    /// No table has these pieces.
    NoTable,
}

/// The tables of one variant in a database directory.
///
/// It sees the files that were there when it was opened, and opens each on first use, or on a later
/// one if that fails. Share one between threads by reference. A method that gives values or
/// speaks of exact tables does not see the bound tables.
pub struct Tables {
    db: PathBuf,
    variant: Variant,
    entries: Vec<ListedTable>,
    /// For each [`slot_of`] a table, its place in `entries`, or a place beyond them.
    slots: Vec<u16>,
    max_pieces: u32,
    sides: Mutex<HashMap<Force, Arc<SideIndex>>>,
    file_bytes: u64,
    cache_bytes: usize,
    pub(crate) answers: AnswerCache,
    cells: CellCache,
    spans: SpanCache,
    blocks: BlockCache,
}

const SIDE_LIMIT: usize = MAX_PIECES as usize;

/// A number for each table of up to [`MAX_PIECES`] pieces whose sides both have a piece.
#[inline]
fn slot_of(material: Material, metric: Metric) -> Option<usize> {
    let Material { mover, opponent } = material;
    let counts = [mover.men, opponent.men, mover.kings, opponent.kings];
    is_possible(material).then(|| {
        counts.iter().fold(metric as usize, |slot, &count| {
            slot * SIDE_LIMIT + usize::from(count)
        })
    })
}

impl Tables {
    /// Finds a variant's tables in a database directory. A missing directory has none.
    ///
    /// # Errors
    /// If the directory exists but cannot be listed.
    pub fn open(db: impl AsRef<Path>, variant: Variant) -> Result<Tables, Error> {
        let directory = db.as_ref().join(variant.name());
        let found = list_tables(&directory, variant)
            .map_err(|error| Error::new(&directory, None, error.into()))?;
        Ok(Tables::of_listed(db.as_ref(), variant, found))
    }

    /// A set with no table, which settles only what captures and the end of the game do.
    pub fn none(variant: Variant) -> Tables {
        Tables::of_listed(Path::new(""), variant, Vec::new())
    }

    fn of_listed(db: &Path, variant: Variant, found: Vec<ListedTable>) -> Tables {
        let tables = Tables {
            db: db.to_owned(),
            variant,
            file_bytes: found
                .iter()
                .map(|table| table.bytes)
                .fold(0, u64::saturating_add),
            entries: found,
            slots: Vec::new(),
            max_pieces: 0,
            sides: Mutex::default(),
            cache_bytes: DEFAULT_CACHE_BYTES,
            answers: AnswerCache::new(0),
            cells: CellCache::new(0),
            spans: SpanCache::new(0),
            blocks: BlockCache::new(0),
        };
        tables.with_piece_limit(MAX_PIECES)
    }

    /// Keeps at most this many bytes of answers, decoded cells, blocks and shard indexes. The default is 256 MiB.
    #[must_use]
    pub fn with_cache_bytes(self, bytes: usize) -> Tables {
        let useful = self
            .file_bytes
            .saturating_mul(MOST_CELL_BYTES_PER_FILE_BYTE);
        let cell_bytes = useful.min(bytes as u64 / 4) as usize;
        let answer_bytes = cell_bytes / 4;
        let rest = bytes - cell_bytes - answer_bytes;
        let span_bytes = usize::from(has_fixed_codes(self.variant, Metric::Wdl)) * (rest / 2);
        Tables {
            cache_bytes: bytes,
            answers: AnswerCache::new(answer_bytes),
            cells: CellCache::new(cell_bytes),
            spans: SpanCache::new(span_bytes),
            blocks: BlockCache::new(rest - span_bytes),
            ..self
        }
    }

    /// Ignores the tables with more pieces than this.
    #[must_use]
    pub fn with_piece_limit(mut self, pieces: u32) -> Tables {
        self.entries
            .retain(|entry| entry.material.pieces() <= pieces);
        self.max_pieces = self
            .entries
            .iter()
            .rfind(|entry| entry.limits.is_none())
            .map_or(0, |entry| entry.material.pieces());
        self.slots = vec![u16::MAX; Metric::ALL.len() * SIDE_LIMIT.pow(4)];
        for (number, entry) in self.entries.iter().enumerate() {
            if let Some(slot) = slot_of(entry.material, entry.metric) {
                self.slots[slot] = number as u16;
            }
        }
        // Fewer tables may give other answers, so the cache starts afresh.
        let bytes = self.cache_bytes;
        self.with_cache_bytes(bytes)
    }

    /// The game.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The most pieces in any exact table, or 0. Some materials of that size may be missing.
    pub fn max_pieces(&self) -> u32 {
        self.max_pieces
    }

    /// The materials that have an exact table, fewest pieces first.
    pub fn materials(&self, metric: Metric) -> Vec<Material> {
        self.entries
            .iter()
            .filter(|entry| entry.metric == metric && entry.limits.is_none())
            .map(|entry| entry.material)
            .collect()
    }

    /// Whether a material has an exact table.
    #[inline]
    pub fn has(&self, material: Material, metric: Metric) -> bool {
        self.number(material, metric).is_some()
    }

    #[inline]
    fn number(&self, material: Material, metric: Metric) -> Option<usize> {
        self.number_of_any(material, metric)
            .filter(|&number| !self.holds_bounds(number))
    }

    #[inline]
    pub(crate) fn holds_bounds(&self, number: usize) -> bool {
        self.entries[number].limits.is_some()
    }

    /// The number of a material's table, exact or not.
    #[inline]
    fn number_of_any(&self, material: Material, metric: Metric) -> Option<usize> {
        let number = usize::from(self.slots[slot_of(material, metric)?]);
        (number < self.entries.len() && material == material.in_variant(self.variant))
            .then_some(number)
    }

    #[inline]
    pub(crate) fn file(&self, number: usize) -> Result<&TableFile, Error> {
        let opened = self.entries[number].file.get();
        opened.map_or_else(|| self.open_file(number), Ok)
    }

    #[cold]
    fn open_file(&self, number: usize) -> Result<&TableFile, Error> {
        let entry = &self.entries[number];
        let (material, metric) = (entry.material, entry.metric);
        let sides = [material.mover, material.opponent].map(|force| {
            let new = || Arc::new(SideIndex::new(self.variant, force));
            Arc::clone(lock(&self.sides).entry(force).or_insert_with(new))
        });
        let path = table_path(&self.db, self.variant, material, metric);
        let opened = TableFile::open(&path, self.variant, metric, sides)
            .map_err(|error| error.within(self.likely_limits(number)))?;
        if entry.limits.is_none() && opened.header().limits.is_some() {
            return Err(opened.error(Fault::Misplaced("one of bounds".to_owned())));
        }
        Ok(entry.file.get_or_init(|| opened))
    }

    /// The limits that a table had before its header was lost. Its own count if another table of its size
    /// shares them, since an exact table in the place of one of bounds may be far too large to build.
    #[cold]
    fn likely_limits(&self, number: usize) -> Option<BoundLimits> {
        let own = &self.entries[number];
        let is_peer = |other: &&ListedTable| {
            (other.material.pieces(), other.metric) == (own.material.pieces(), own.metric)
                && other.material != own.material
                && other
                    .limits
                    .is_none_or(|limits| limits.covers(own.material))
        };
        let peers = Vec::from_iter(self.entries.iter().filter(is_peer).map(|peer| peer.limits));
        let support = |&limits: &Option<BoundLimits>| {
            let count = peers.iter().filter(|&&peer| peer == limits).count();
            (limits == own.limits, count)
        };
        let likeliest = peers.iter().copied().max_by_key(support);
        likeliest.unwrap_or(own.limits)
    }

    /// What the header of a table says, exact or of bounds, if the table is there.
    ///
    /// # Errors
    /// If the file cannot be read or its header is damaged.
    pub fn info(&self, material: Material, metric: Metric) -> Result<Option<TableInfo>, Error> {
        let info = |number| self.file(number).map(TableFile::info);
        self.number_of_any(material, metric).map(info).transpose()
    }

    /// Checks every checksum of a table, exact or of bounds, and decodes every block.
    ///
    /// # Errors
    /// If the table is missing or damaged.
    pub fn verify(&self, material: Material, metric: Metric) -> Result<(), Error> {
        let Some(number) = self.number_of_any(material, metric) else {
            let path = table_path(&self.db, self.variant, material, metric);
            let table = Some((self.variant, material, metric));
            let missing = io::Error::from(io::ErrorKind::NotFound);
            return Err(Error::new(&path, table, missing.into()));
        };
        self.file(number)?.verify(true)
    }

    /// What the win/draw/loss tables store for a position, with no search. A position of another
    /// variant has no table here.
    ///
    /// # Errors
    /// If the part of the file that it reads is damaged.
    pub fn probe_raw(&self, position: &Position) -> Result<Stored, Error> {
        let Some(number) = self.table_of(position, Metric::Wdl) else {
            return Ok(Stored::NoTable);
        };
        if position.can_capture(position.turn()) || self.is_left_out_as_threat(position) {
            return Ok(Stored::Hole);
        }
        self.stored_cell(number, position)
            .map(|cell| Stored::Value(lookup::value_of(cell)))
    }

    #[inline]
    pub(crate) fn is_left_out_as_threat(&self, position: &Position) -> bool {
        !stores_threats(self.variant, Metric::Wdl) && position.can_capture(!position.turn())
    }

    /// The number of the exact table that has a position's material.
    #[inline]
    pub(crate) fn table_of(&self, position: &Position, metric: Metric) -> Option<usize> {
        self.number(position.material(), metric)
            .filter(|_| position.variant() == self.variant)
    }

    /// The number of the table of values or of bounds that has a position's material.
    #[inline]
    pub(crate) fn any_table_of(&self, position: &Position) -> Option<usize> {
        self.number_of_any(position.material(), Metric::Wdl)
            .filter(|_| position.variant() == self.variant)
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Tables");
        summary
            .field("db", &self.db)
            .field("variant", &self.variant)
            .field("tables", &self.entries.len());
        summary.finish_non_exhaustive()
    }
}
