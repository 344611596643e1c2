//! Large working memory, mapped directly so that it is aligned and goes back to the system when dropped.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;

use crate::Error;
use crownhead_system::lock;

/// Words that are used again and again, since fresh pages cost more than the work done in them.
#[derive(Debug, Default)]
pub(crate) struct Arena(Option<MmapMut>);

impl Arena {
    pub(crate) fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, |map| map.len() as u64)
    }

    /// That many words, holding whatever was left in them.
    pub(crate) fn words(&mut self, words: usize) -> Result<&mut [u64], Error> {
        let bytes = 8 * words;
        let map = match self.0.take().and_then(|map| grown(map, bytes)) {
            Some(map) => map,
            None => {
                let map = MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory(bytes as u64))?;
                // Only a hint: without huge pages the work is slower, but the same.
                #[cfg(target_os = "linux")]
                map.advise(memmap2::Advice::HugePage).ok();
                map
            }
        };
        Ok(bytemuck::cast_slice_mut(&mut self.0.insert(map)[..bytes]))
    }
}

/// A mapping of at least so many bytes that keeps the pages of this one, if the system can do that.
#[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
fn grown(mut map: MmapMut, bytes: usize) -> Option<MmapMut> {
    #[cfg(target_os = "linux")]
    if map.len() < bytes {
        // SAFETY: the mapping is anonymous, so no file limits its size, and nothing borrows it.
        unsafe { map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) }.ok()?;
    }
    (map.len() >= bytes).then_some(map)
}

/// Lets threads write to interleaved parts of the same words. Each word has one writer between
/// joins, so relaxed loads and stores do, and those are plain moves.
pub(crate) fn shared(words: &mut [u64]) -> &[AtomicU64] {
    assert!(words.as_ptr().cast::<AtomicU64>().is_aligned());
    // SAFETY: `AtomicU64` has the size and validity of `u64`, the alignment was checked, and the
    // exclusive borrow rules out any other access for as long as the result lives.
    unsafe { std::slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }
}

/// Buffers that threads take and put back.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Pool<T> {
        Pool(Mutex::default())
    }
}

impl<T> Pool<T> {
    /// Lends a buffer to `work`, making a `new` one if none is free.
    pub(crate) fn with<R>(
        &self,
        new: impl FnOnce() -> Result<T, Error>,
        work: impl FnOnce(&mut T) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let taken = lock(&self.0).pop();
        let mut buffer = taken.map_or_else(new, Ok)?;
        let result = work(&mut buffer);
        lock(&self.0).push(buffer);
        result
    }
}
