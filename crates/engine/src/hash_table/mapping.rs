//! Zeroed memory for the hash table, on huge pages where the system has them.
#![allow(unsafe_code)]

use std::io;
use std::ops::Deref;
use std::sync::atomic::AtomicU64;

use memmap2::{MmapMut, MmapRaw};

/// The entries among which a position may stand: half a cache line.
pub(super) type Bucket = [AtomicU64; 4];

#[derive(Debug)]
pub(super) struct Buckets(MmapRaw);

impl Buckets {
    pub fn zeroed(bytes: usize) -> io::Result<Buckets> {
        let memory = MmapMut::map_anon(bytes.max(size_of::<Bucket>()))?;
        // The advice only affects speed, so a refusal is no fault.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Buckets(memory.into()))
    }
}

impl Deref for Buckets {
    type Target = [Bucket];

    #[inline]
    fn deref(&self) -> &[Bucket] {
        let count = self.0.len() / size_of::<Bucket>();
        // SAFETY: the mapping is private, writable, aligned to a page and lives as long as `self`.
        // It is reached only through these atomics, for which any bytes are valid.
        unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), count) }
    }
}
