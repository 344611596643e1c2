//! Saves the graph now and then, so that a proof survives the death of its process.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crownhead_core::Position;
use crownhead_tables::Tables;

use crate::Error;
use crate::graph::{Graph, GraphFile};
use crate::store::LemmaStore;

/// Saves come after this time, then ever less often: never within a quarter of the time searched
/// so far or ten minutes, whichever is less, nor so often that they take a tenth of the time.
const FIRST_SAVE: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(600);

const GRAPH: &str = "proof.state";
/// Under the lock one draft name will do, and a kill leaves no litter.
const GRAPH_DRAFT: &str = "proof.state.new";
const LOCK: &str = "proof.lock";
/// The folder of a saved search that has its finished pieces.
pub const PIECES: &str = "pieces";
/// The files and folders that a saved search has in its directory.
pub const STATE_NAMES: [&str; 8] = [
    crate::plan::FILE,
    crate::plan::DRAFT,
    GRAPH,
    GRAPH_DRAFT,
    LOCK,
    crate::store::FOLDER,
    crate::jobs::FOLDER,
    PIECES,
];

pub(crate) struct Checkpoints {
    pub directory: PathBuf,
    pub file: GraphFile,
    /// The names of the tables that earlier runs used.
    inherited: BTreeSet<String>,
    opened: Instant,
    due: Instant,
    /// Held until the proof ends; the system releases it if the process dies.
    _lock: File,
}

impl Checkpoints {
    pub fn open(directory: &Path, root: &Position, tables: &Tables) -> Result<Checkpoints, Error> {
        fs::create_dir_all(directory).map_err(|source| Error::io(directory, source))?;
        let (lock, opened) = (lock(directory)?, Instant::now());
        let file = GraphFile::new(directory.join(GRAPH), root, tables);
        Ok(Checkpoints {
            directory: directory.to_owned(),
            // This refuses another search before anything else here is read or changed.
            inherited: file.require_ours()?.into_iter().collect(),
            file,
            opened,
            due: opened + FIRST_SAVE,
            _lock: lock,
        })
    }

    /// Opens a directory only if this call is the one that makes it. A save is due at once.
    pub fn create(
        directory: &Path,
        root: &Position,
        tables: &Tables,
    ) -> Result<Option<Checkpoints>, Error> {
        let parent = directory.parent().unwrap_or(directory);
        fs::create_dir_all(parent).map_err(|source| Error::io(parent, source))?;
        match fs::create_dir(directory) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            created => created.map_err(|source| Error::io(directory, source))?,
        }
        let mut checkpoints = Checkpoints::open(directory, root, tables)?;
        checkpoints.due = checkpoints.opened;
        Ok(Some(checkpoints))
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    /// The graph rests on the store, so it is saved only once the store is.
    pub fn save(
        &mut self,
        graph: &Graph,
        most: usize,
        store: &mut LemmaStore,
    ) -> Result<(), Error> {
        let started = Instant::now();
        self.file.rely_on(&self.inherited, &store.used_tables);
        let draft = self.directory.join(GRAPH_DRAFT);
        let saved = (store.flush().and_then(|()| store.save()))
            .and_then(|()| self.file.save(&draft, graph, most));
        let wait = (self.opened.elapsed() / 4)
            .clamp(FIRST_SAVE, LONGEST_WAIT)
            .max(9 * started.elapsed());
        self.due = Instant::now() + wait;
        saved
    }
}

fn lock(directory: &Path) -> Result<File, Error> {
    let fault = |source| Error::io(directory, source);
    let lock = crownhead_system::lock_file(&directory.join(LOCK)).map_err(fault)?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Error::ForeignState {
            path: directory.to_owned(),
            reason: "another proof is running here".into(),
        },
        TryLockError::Error(error) => fault(error),
    })?;
    Ok(lock)
}

/// Deletes a saved search, and its directory if that holds nothing else.
///
/// # Errors
/// If a proof is running there, or a file cannot be removed.
pub fn discard_state(directory: &Path) -> Result<(), Error> {
    let lock = lock(directory)?;
    // The graph goes before the store: a store without it is sound, and a graph without its store is not.
    for path in STATE_NAMES.map(|name| directory.join(name)) {
        let removed = match path.is_dir() {
            true => fs::remove_dir_all(&path),
            false => fs::remove_file(&path),
        };
        if let Some(source) = removed.err().filter(|it| it.kind() != ErrorKind::NotFound) {
            return Err(Error::io(&path, source));
        }
    }
    drop(lock);
    fs::remove_dir(directory).ok();
    Ok(())
}
