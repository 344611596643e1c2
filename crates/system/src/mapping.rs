//! Mapped files that survive being cut short.
#![allow(unsafe_code)]

// Windows lets nobody cut a mapped file.
#[cfg(unix)]
mod guard;

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use memmap2::Mmap;

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);

/// The owner of the process lets the handler of SIGBUS stay for good, so files that could as well be
/// read may be mapped.
pub fn allow_mapping() {
    if !IS_ALLOWED.swap(true, Relaxed) {
        #[cfg(unix)]
        std::mem::forget(guard::Guard::new(&[]));
    }
}

/// Whether [`allow_mapping`] was called.
pub fn is_mapping_allowed() -> bool {
    IS_ALLOWED.load(Relaxed)
}

/// A whole file, mapped for reading from a page boundary. SIGBUS is handled while any exists.
///
/// What is cut from the file reads as zeros, where a plain mapping ends the process. So its bytes
/// may change at any time: check a copy before using it, or check the file's end after using it.
#[derive(Debug)]
pub struct Mapping {
    /// Dropped first, since the addresses may be given out again.
    #[cfg(unix)]
    guard: guard::Guard,
    bytes: Mmap,
}

impl Mapping {
    /// Maps a file, which may then be closed.
    pub fn new(file: &File) -> io::Result<Mapping> {
        // SAFETY: we never change a file that is mapped. If a user does, the guard keeps the bytes
        // readable, and nothing relies on their values for safety.
        let bytes = unsafe { Mmap::map(file) }?;
        Ok(Mapping {
            #[cfg(unix)]
            guard: guard::Guard::new(&bytes),
            bytes,
        })
    }

    /// Whether a read has met a page that the file no longer has. All is zeros from then on.
    pub fn is_torn(&self) -> bool {
        #[cfg(unix)]
        return self.guard.is_torn();
        #[cfg(not(unix))]
        return false;
    }

    /// Its last bytes as they are now. Any cut makes zeros of them, even one that tears no page.
    pub fn last_bytes<const N: usize>(&self) -> Option<[u8; N]> {
        // SAFETY: the pointer comes from a reference.
        self.last_chunk()
            .map(|end| unsafe { std::ptr::read_volatile(end) })
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
