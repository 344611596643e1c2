//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::{NamedTempFile, TempPath};

use crate::lock;

const HIDDEN_PREFIX: &str = ".draft-";
const RANDOM_LETTERS: usize = 12;

/// A file on its way to its real name, on the same file system. Dropping it removes it.
pub struct Draft(NamedTempFile);

impl Draft {
    /// A draft that no other process writes: its name is the prefix and a random ending.
    pub fn unique(directory: &Path, prefix: &str) -> io::Result<Draft> {
        let mut builder = tempfile::Builder::new();
        // Unlike a temporary file, it gets the permissions that other users and machines need.
        let create = |path: &Path| File::create_new(path);
        let builder = builder.prefix(prefix).rand_bytes(RANDOM_LETTERS);
        builder.make_in(directory, create).map(Draft)
    }

    /// A hidden draft among a user's files. It is locked while it lives, so one that a kill has left
    /// behind is told from those in use, and goes when a process first writes in that directory.
    pub fn hidden(directory: &Path) -> io::Result<Draft> {
        static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        let mut swept = lock(&SWEPT);
        if swept.insert(directory.to_owned()) {
            remove_abandoned(directory);
        }
        loop {
            let draft = Draft::unique(directory, HIDDEN_PREFIX)?;
            // Another process may have swept it away before the lock. With no locks, none does.
            if draft.file().lock().is_err() || draft.path().exists() {
                return Ok(draft);
            }
        }
    }

    /// A draft of a fixed name, which under a lock leaves no more litter however often it is killed.
    pub fn named(path: &Path) -> io::Result<Draft> {
        File::create(path)?;
        Draft::written(path)
    }

    /// A draft that has been written and closed.
    pub fn written(path: &Path) -> io::Result<Draft> {
        let file = File::options().write(true).open(path)?;
        let name = TempPath::try_from_path(path)?;
        Ok(Draft(NamedTempFile::from_parts(file, name)))
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    /// Its name for now.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Gives it its real name, in a way that lasts across a power cut.
    pub fn publish(self, destination: &Path) -> io::Result<()> {
        self.file().sync_all()?;
        // It stays open, and so locked, until it has its name.
        let (_open, mut name) = self.0.into_parts();
        replace(&name, destination)?;
        name.disable_cleanup(true);
        // Not every system syncs a directory.
        if let Some(Ok(directory)) = std::path::absolute(destination)?.parent().map(File::open) {
            directory.sync_all().ok();
        }
        Ok(())
    }

    /// Closes it without waiting for the disk, for a file that is checked whenever it is read. On a
    /// network file system, it is closing that sends the bytes.
    pub fn close(self) -> TempPath {
        self.0.into_temp_path()
    }
}

/// Renames a file over another. Windows does not replace one that is open or mapped, but lets it be
/// renamed, so there it steps aside first, under a name that is swept away once it is closed.
fn replace(source: &Path, destination: &Path) -> io::Result<()> {
    match fs::rename(source, destination) {
        Err(_) if cfg!(windows) && destination.is_file() => {
            let directory = std::path::absolute(destination)?.with_file_name("");
            let aside = Draft::hidden(&directory)?.close();
            fs::rename(destination, &aside)?;
            fs::rename(source, destination).inspect_err(|_| drop(fs::rename(&aside, destination)))
        }
        renamed => renamed,
    }
}

fn remove_abandoned(directory: &Path) {
    let is_random = |ending: &str| {
        ending.len() == RANDOM_LETTERS && ending.bytes().all(|it| it.is_ascii_alphanumeric())
    };
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let ending = name.to_str().and_then(|it| it.strip_prefix(HIDDEN_PREFIX));
        if ending.is_some_and(is_random)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}
