//! The tables of each game, reopened when their files change.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use crownhead_core::Variant;
use crownhead_tables::{Error, Tables};

/// File systems keep times this coarsely, so a directory that changed less long before it was
/// listed may change again and keep its time.
const TIME_GRAIN: Duration = Duration::from_secs(2);
/// A file that is written in place leaves its directory's time alone, so listings also expire.
const LISTING_LIFE: Duration = Duration::from_secs(5);

/// The name, size, time and permissions of each file.
type Listing = Vec<(OsString, u64, Option<SystemTime>, fs::Permissions)>;

struct Opened {
    tables: Arc<Tables>,
    listing: Listing,
    listed_at: SystemTime,
    directory_time: Option<SystemTime>,
}

/// A directory of tables that others may be adding to.
pub(crate) struct Shelf {
    directory: PathBuf,
    cache_bytes: usize,
    piece_limit: u32,
    games: HashMap<Variant, Mutex<Option<Opened>>>,
}

impl Shelf {
    pub fn new(directory: PathBuf, cache_bytes: u64, piece_limit: Option<u32>) -> Shelf {
        let games = Variant::ALL.iter().map(|&game| (game, Mutex::default()));
        Shelf {
            directory,
            cache_bytes: usize::try_from(cache_bytes).unwrap_or(usize::MAX),
            piece_limit: piece_limit.unwrap_or(u32::MAX),
            games: games.collect(),
        }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The tables that a game has now. They keep their cache for as long as no file changes.
    pub fn tables(&self, variant: Variant) -> Result<Arc<Tables>, Error> {
        let directory = self.directory.join(variant.name());
        let directory_time = fs::metadata(&directory)
            .and_then(|data| data.modified())
            .ok();
        let game = &self.games[&variant];
        let mut opened = game.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(current) = opened.as_ref().filter(|it| it.is_current(directory_time)) {
            return Ok(Arc::clone(&current.tables));
        }
        let (listed_at, listing) = (SystemTime::now(), list(&directory));
        let tables = match opened.take().filter(|old| old.listing == listing) {
            Some(old) => old.tables,
            None => {
                let tables =
                    Tables::open(&self.directory, variant)?.with_piece_limit(self.piece_limit);
                Arc::new(tables.with_cache_bytes(self.cache_bytes))
            }
        };
        *opened = Some(Opened {
            tables: Arc::clone(&tables),
            listing,
            listed_at,
            directory_time,
        });
        Ok(tables)
    }
}

impl Opened {
    fn is_current(&self, directory_time: Option<SystemTime>) -> bool {
        let had_settled = |time| {
            let age = self.listed_at.duration_since(time);
            age.is_ok_and(|age| age > TIME_GRAIN)
        };
        self.directory_time == directory_time
            && directory_time.is_none_or(had_settled)
            && self.listed_at.elapsed().is_ok_and(|age| age < LISTING_LIFE)
    }
}

/// A directory that cannot be read lists nothing here: opening its tables reports the fault.
fn list(directory: &Path) -> Listing {
    let describe = |entry: fs::DirEntry| {
        let data = fs::metadata(entry.path())
            .ok()
            .filter(fs::Metadata::is_file)?;
        Some((
            entry.file_name(),
            data.len(),
            data.modified().ok(),
            data.permissions(),
        ))
    };
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut listing: Listing = entries.filter_map(describe).collect();
    listing.sort_by(|one, other| one.0.cmp(&other.0));
    listing
}
