//! Files that appear whole or not at all.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

/// A file on its way to its real name, on the same file system. Dropping it removes it.
pub struct Draft(NamedTempFile);

impl Draft {
    /// A draft that no other process writes: its name is the prefix and a random ending.
    pub fn unique(directory: &Path, prefix: &str) -> io::Result<Draft> {
        let mut builder = tempfile::Builder::new();
        // Unlike a temporary file, it gets the permissions that other users and machines need.
        let create = |path: &Path| File::create_new(path);
        let builder = builder.prefix(prefix).rand_bytes(12);
        builder.make_in(directory, create).map(Draft)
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
        self.close().persist(destination)?;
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
