//! What the engine keeps from one call to the next.

use std::sync::{Arc, Mutex};

use crownhead_boundary::{directory_of_all_games, stay_loaded};
use crownhead_database::advice::Advisor;
use crownhead_database::{Database, Error, HashTable, RecordSource, Settings};
use crownhead_system::lock;

use crate::options::Options;

/// It is never locked during a search.
static SESSION: Mutex<Option<Session>> = Mutex::new(None);

pub struct Session {
    pub options: Options,
    /// Why some of the kept options could not be read.
    pub fault: Option<Error>,
    /// The last `set gamehist`, until a search has used it.
    pub history: Option<String>,
    db: Option<Database>,
    table: Option<Arc<HashTable>>,
}

pub fn with_session<T>(work: impl FnOnce(&mut Session) -> T) -> T {
    work(lock(&SESSION).get_or_insert_with(|| {
        // A host that loads the engine again finds this session, and does not begin a second.
        stay_loaded();
        let (options, fault) = Options::load();
        Session {
            options,
            fault,
            history: None,
            db: None,
            table: None,
        }
    }))
}

/// An error with its remedy.
pub fn explain(error: &Error) -> String {
    with_session(|session| session.advisor()).explain(error)
}

impl Session {
    pub fn advisor(&self) -> Advisor {
        Advisor::new(Some(&directory_of_all_games(&self.options.directory).0))
    }

    /// Changes and keeps an option. If it cannot be met, nothing changes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let mut options = self.options.clone();
        options.set(name, value)?;
        if options != self.options && !matches!(name, "allscores" | "searchthreads") {
            // What the hash table has may rest on other tables, or on another game.
            let db = open(&options)?;
            (self.table, self.db) = (Some(hash_table(&db, &options)?), Some(db));
        }
        self.options = options;
        // The option holds for now even if it cannot be kept.
        self.fault = Options::keep(name, value).err();
        Ok(())
    }

    pub fn db(&mut self) -> Result<Database, Error> {
        let db = self.db.clone().map_or_else(|| open(&self.options), Ok)?;
        Ok(self.db.insert(db).clone())
    }

    pub fn table(&mut self) -> Result<Arc<HashTable>, Error> {
        let table = match self.table.clone() {
            Some(table) => table,
            None => hash_table(&self.db()?, &self.options)?,
        };
        Ok(self.table.insert(table).clone())
    }
}

pub fn open(options: &Options) -> Result<Database, Error> {
    let mut settings = Settings::default();
    settings.cache = Some(u64::from(options.cache_mib.max(1)) << 20);
    settings.table_pieces = Some(if options.uses_tables {
        options.table_pieces
    } else {
        0
    });
    if options.book == 0 {
        settings.record = RecordSource::Ignored;
    }
    Database::open_with(
        directory_of_all_games(&options.directory).0,
        options.game,
        settings,
    )
}

fn hash_table(db: &Database, options: &Options) -> Result<Arc<HashTable>, Error> {
    Ok(db
        .hash_table(Some(u64::from(options.hash_mib) << 20))?
        .into())
}
