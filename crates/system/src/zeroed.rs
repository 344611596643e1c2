//! Large arrays of atomics, which all threads read and write.
#![allow(unsafe_code)]

use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::Path;

use bytemuck::Zeroable;
use memmap2::{MmapMut, MmapRaw};

/// An array that starts as zeros and on a page boundary. Its items are never dropped.
#[derive(Debug)]
pub struct Zeroed<T> {
    memory: MmapRaw,
    items: PhantomData<T>,
}

impl<T: Zeroable> Zeroed<T> {
    /// In memory, which the system provides as it is first used.
    pub fn new(count: usize) -> io::Result<Zeroed<T>> {
        Ok(Zeroed::of(MmapMut::map_anon(Self::bytes(count)?)?.into()))
    }

    /// In a file with no name, which nobody else can cut short.
    pub fn on_disk(count: usize, directory: &Path) -> io::Result<Zeroed<T>> {
        let mut file = tempfile::tempfile_in(directory)?;
        // With holes in the file, a full disk would be a signal later, and not an error here.
        let mut zeros = io::repeat(0).take(Self::bytes(count)? as u64);
        io::copy(&mut zeros, &mut file)?;
        MmapRaw::map_raw(&file).map(Zeroed::of)
    }

    /// Asks for huge pages from this byte on, which is a multiple of the size of a page.
    ///
    /// With small pages, most of the time of a random read goes to translating its address. But one
    /// huge page takes longer to clear than a short job takes.
    #[must_use]
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn with_huge_pages_from(self, start: usize) -> Zeroed<T> {
        #[cfg(target_os = "linux")]
        if let Some(rest) = self.memory.len().checked_sub(start) {
            // The advice only affects speed, so a refusal is no fault.
            let _ = (self.memory).advise_range(memmap2::Advice::HugePage, start, rest);
        }
        self
    }

    fn bytes(count: usize) -> io::Result<usize> {
        let bytes = count.checked_mul(size_of::<T>());
        bytes.ok_or(io::ErrorKind::OutOfMemory.into())
    }

    fn of(memory: MmapRaw) -> Zeroed<T> {
        const { assert!(align_of::<T>() <= 4096) };
        Zeroed {
            memory,
            items: PhantomData,
        }
    }
}

impl<T> Deref for Zeroed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let count = self.memory.len() / size_of::<T>();
        // SAFETY: the mapping is writable, aligned to a page, and reached only as these items, for
        // which zeros are valid.
        unsafe { std::slice::from_raw_parts(self.memory.as_mut_ptr().cast(), count) }
    }
}
