#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;

/// A whole file, mapped for reading. It starts on a page boundary.
#[derive(Debug)]
pub struct Mapping(Mmap);

impl Mapping {
    /// Maps a file that is never changed in place.
    ///
    /// # Errors
    /// If the file cannot be opened or mapped, or is not a regular file.
    pub fn open(path: &Path) -> io::Result<Mapping> {
        // Opening a named pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        // SAFETY: our files appear by rename and are only ever replaced or removed, and neither
        // changes the bytes of a mapping that is already open.
        unsafe { Mmap::map(&File::open(path)?) }.map(Mapping)
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}
