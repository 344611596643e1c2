#![allow(unsafe_code)]

#[cfg(unix)]
mod guard;

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::AtomicU64;

use memmap2::{Mmap, MmapMut, MmapRaw};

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
        // changes the bytes of a mapping that is already open. For what users do, see `Guarded`.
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

/// A mapping that reads as zeros once its file is cut short, where a plain one ends the process.
/// Its bytes may so change at any time: they are copied, and the copy is checked before it is used.
#[derive(Debug)]
pub(super) struct Guarded {
    /// Dropped first, since the addresses may be given out again. Windows lets nobody cut a mapped file.
    #[cfg(unix)]
    guard: guard::Guard,
    mapping: Mapping,
}

impl Guarded {
    pub(super) fn open(path: &Path) -> io::Result<Guarded> {
        let mapping = Mapping::open(path)?;
        Ok(Guarded {
            #[cfg(unix)]
            guard: guard::Guard::new(&mapping),
            mapping,
        })
    }

    /// Whether a read has found the file cut short.
    pub(super) fn is_torn(&self) -> bool {
        #[cfg(unix)]
        return self.guard.is_torn();
        #[cfg(not(unix))]
        return false;
    }
}

impl Deref for Guarded {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.mapping
    }
}

/// Words that all threads read and write. They start as zeros, and take memory only once used.
#[derive(Debug)]
pub(crate) struct SharedWords(MmapRaw);

impl SharedWords {
    /// The first `few_bytes` are all that a short job uses.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub(crate) fn new(words: usize, few_bytes: usize) -> io::Result<SharedWords> {
        let map = MmapMut::map_anon(8 * words)?;
        // Only a hint. With small pages, most random reads would miss the address cache as well.
        // But one huge page takes longer to clear than a query takes.
        #[cfg(target_os = "linux")]
        if let Some(rest) = map.len().checked_sub(few_bytes) {
            map.advise_range(memmap2::Advice::HugePage, few_bytes, rest)
                .ok();
        }
        Ok(SharedWords(map.into()))
    }
}

impl Deref for SharedWords {
    type Target = [AtomicU64];

    #[inline]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is aligned, initialised and writable, and is reached only as these atomics.
        unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), self.0.len() / 8) }
    }
}
