//! Bytes that are in memory or in a mapped file.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};
use std::sync::Arc;

use memmap2::Mmap;

/// A stretch of bytes that is cheap to clone.
#[derive(Clone)]
pub(crate) struct SharedBytes {
    whole: Arc<dyn AsRef<[u8]> + Send + Sync + std::panic::RefUnwindSafe>,
    range: Range<usize>,
    pub is_mapped: bool,
}

impl SharedBytes {
    pub fn new(
        whole: impl AsRef<[u8]> + Send + Sync + std::panic::RefUnwindSafe + 'static,
    ) -> SharedBytes {
        let range = 0..whole.as_ref().len();
        SharedBytes {
            whole: Arc::new(whole),
            range,
            is_mapped: false,
        }
    }

    pub fn map(file: &File) -> io::Result<SharedBytes> {
        // SAFETY: our files appear by rename or have no name, and are never changed in place.
        let mapping = unsafe { Mmap::map(file) }?;
        Ok(SharedBytes {
            is_mapped: true,
            ..SharedBytes::new(mapping)
        })
    }

    pub fn slice(&self, within: Range<usize>) -> SharedBytes {
        let range = self.range.start + within.start..self.range.start + within.end;
        SharedBytes {
            range,
            ..self.clone()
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
