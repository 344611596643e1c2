//! Bytes that are in memory or in a mapped file.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::{Deref, Range};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crownhead_system::Zeroed;
use memmap2::Mmap;
use tempfile::{SpooledData, spooled_tempfile_in};

/// A set smaller than this is not worth a file.
const SMALL_BYTES: usize = 1 << 20;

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

/// Where sets are kept that need no name. Their files vanish however the process ends.
#[derive(Clone, Debug)]
pub enum LemmaScratch {
    /// In memory, whatever their size.
    Memory,
    /// Large ones in this directory.
    Directory(PathBuf),
}

impl LemmaScratch {
    pub(crate) fn keep(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<SharedBytes> {
        let mut out = BufWriter::new(match self {
            LemmaScratch::Memory => spooled_tempfile_in(usize::MAX, "."),
            LemmaScratch::Directory(directory) => spooled_tempfile_in(SMALL_BYTES, directory),
        });
        write(&mut out)?;
        match out.into_inner()?.into_inner() {
            SpooledData::InMemory(bytes) => Ok(SharedBytes::new(bytes.into_inner())),
            SpooledData::OnDisk(file) => SharedBytes::map(&file),
        }
    }

    pub(crate) fn zeroed_words(&self, count: usize) -> io::Result<Zeroed<AtomicU64>> {
        match self {
            LemmaScratch::Directory(directory) if count > SMALL_BYTES / size_of::<AtomicU64>() => {
                Zeroed::on_disk(count, directory)
            }
            _ => Zeroed::new(count),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    #[test]
    fn words_begin_as_zeros_and_only_many_need_the_disk() {
        let directory = tempfile::tempdir().unwrap();
        let [present, absent] =
            [".", "absent"].map(|name| LemmaScratch::Directory(directory.path().join(name)));
        for (scratch, count) in [
            (&present, SMALL_BYTES),
            (&absent, 0),
            (&absent, 1000),
            (&LemmaScratch::Memory, SMALL_BYTES),
        ] {
            let words = scratch.zeroed_words(count).unwrap();
            assert!(words.iter().all(|word| word.fetch_add(3, Relaxed) == 0));
            let sum: u64 = words.iter().map(|word| word.load(Relaxed)).sum();
            assert_eq!(sum, 3 * count as u64);
        }
        assert!(absent.zeroed_words(SMALL_BYTES).is_err());
    }
}
