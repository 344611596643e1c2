//! Bytes that are in memory or in a mapped file.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use tempfile::{SpooledData, spooled_tempfile_in};

/// A set smaller than this is not worth a file.
pub(super) const SMALL_BYTES: usize = 1 << 20;

/// A stretch of bytes that is cheap to clone.
#[derive(Clone)]
pub(crate) struct SharedBytes {
    whole: Arc<dyn AsRef<[u8]> + Send + Sync + std::panic::RefUnwindSafe>,
    range: Range<usize>,
}

impl SharedBytes {
    pub fn new(
        whole: impl AsRef<[u8]> + Send + Sync + std::panic::RefUnwindSafe + 'static,
    ) -> SharedBytes {
        let range = 0..whole.as_ref().len();
        SharedBytes {
            whole: Arc::new(whole),
            range,
        }
    }

    pub fn map(file: &File) -> io::Result<SharedBytes> {
        // SAFETY: our files appear by rename or have no name, and are never changed in place.
        unsafe { Mmap::map(file) }.map(SharedBytes::new)
    }

    /// A copy that nobody else can change. A large one is in a file of this directory, with no name.
    pub fn copy_of(input: &mut dyn Read, directory: &Path) -> io::Result<SharedBytes> {
        let mut copy = spooled_tempfile_in(SMALL_BYTES, directory);
        io::copy(input, &mut copy)?;
        match copy.into_inner() {
            SpooledData::InMemory(bytes) => Ok(SharedBytes::new(bytes.into_inner())),
            SpooledData::OnDisk(file) => SharedBytes::map(&file),
        }
    }

    pub fn slice(&self, within: Range<usize>) -> SharedBytes {
        let range = self.range.start + within.start..self.range.start + within.end;
        SharedBytes {
            whole: Arc::clone(&self.whole),
            range,
        }
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &(*self.whole).as_ref()[self.range.clone()]
    }
}
