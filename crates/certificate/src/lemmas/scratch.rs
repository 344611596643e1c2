//! Room for sets and marks that need no name.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use crownhead_system::Zeroed;

use super::bytes::SharedBytes;

/// Anything smaller than this is not worth a file.
const SMALL_BYTES: usize = 1 << 20;

/// Keeps what is large in files that vanish however the process ends. What its directory cannot take
/// stays in memory, so that a full disk costs no result. The default keeps everything in memory.
#[derive(Clone, Debug, Default)]
pub struct LemmaScratch {
    directory: Option<PathBuf>,
    fault: Arc<OnceLock<io::Error>>,
}

impl LemmaScratch {
    /// The scratch in a directory.
    pub fn at(directory: impl Into<PathBuf>) -> LemmaScratch {
        LemmaScratch {
            directory: Some(directory.into()),
            fault: Arc::default(),
        }
    }

    /// Its directory, if it has one.
    pub fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    /// The first reason why something had to stay in memory.
    pub fn fault(&self) -> Option<&io::Error> {
        self.fault.get()
    }

    pub(crate) fn keep(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<SharedBytes> {
        let mut spool = Spool {
            scratch: self,
            directory: self.directory(),
            file: None,
            filed: 0,
            pending: Vec::new(),
        };
        write(&mut spool)?;
        if spool.file.is_some() {
            spool.flush()?;
        }
        match spool.file {
            Some(file) => SharedBytes::map(&file),
            None => Ok(SharedBytes::new(spool.pending)),
        }
    }

    /// A copy that nobody else can change. It fails if more than `memory` bytes find no room on the disk.
    pub(crate) fn copy(&self, input: &mut dyn Read, memory: u64) -> io::Result<SharedBytes> {
        self.keep(|out| {
            let mut copied = 0;
            while let more @ 1.. = io::copy(&mut input.take(SMALL_BYTES as u64), out)? {
                copied += more;
                if let Some(fault) = self.fault().filter(|_| copied > memory) {
                    return Err(io::Error::other(fault.to_string()));
                }
            }
            Ok(())
        })
    }

    pub(crate) fn zeroed_words(&self, count: usize) -> io::Result<Zeroed<AtomicU64>> {
        let is_large = count * size_of::<AtomicU64>() > SMALL_BYTES;
        if let Some(directory) = self.directory().filter(|_| is_large) {
            match Zeroed::on_disk(count, directory) {
                Ok(words) => return Ok(words),
                Err(error) => _ = self.fault.set(error),
            }
        }
        Zeroed::new(count)
    }
}

/// Bytes on their way to a file, which come back into memory if the file fails.
struct Spool<'a> {
    scratch: &'a LemmaScratch,
    /// None once it has failed.
    directory: Option<&'a Path>,
    file: Option<File>,
    filed: u64,
    pending: Vec<u8>,
}

impl Spool<'_> {
    fn file_pending(&mut self, directory: &Path) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile_in(directory)?),
        };
        file.write_all(&self.pending)?;
        self.filed += self.pending.len() as u64;
        self.pending.clear();
        Ok(())
    }
}

impl Write for Spool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend(bytes);
        if self.pending.len() > SMALL_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some(Err(error)) = self.directory.map(|directory| self.file_pending(directory)) else {
            return Ok(());
        };
        (self.directory, _) = (None, self.scratch.fault.set(error));
        if let Some(mut file) = self.file.take() {
            let mut filed = Vec::new();
            file.rewind()?;
            file.take(self.filed).read_to_end(&mut filed)?;
            self.pending.splice(..0, filed);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    #[test]
    fn what_a_directory_cannot_take_stays_in_memory_and_the_fault_is_kept() {
        let directory = tempfile::tempdir().unwrap();
        for (name, count, fails) in [
            (".", 3 * SMALL_BYTES, false),
            ("absent", 0, false),
            ("absent", 1000, false),
            ("absent", 3 * SMALL_BYTES, true),
        ] {
            let [for_words, for_bytes] =
                [name; 2].map(|it| LemmaScratch::at(directory.path().join(it)));
            let words = for_words.zeroed_words(count).unwrap();
            assert!(words.iter().all(|word| word.fetch_add(3, Relaxed) == 0));
            let sum: u64 = words.iter().map(|word| word.load(Relaxed)).sum();
            assert_eq!(sum, 3 * count as u64);

            let bytes = Vec::from_iter((0..count).map(|at| (at % 251) as u8));
            let write =
                |out: &mut dyn Write| bytes.chunks(999).try_for_each(|it| out.write_all(it));
            assert!(*for_bytes.keep(write).unwrap() == bytes);
            let copy = |memory| {
                for_bytes
                    .copy(&mut &bytes[..], memory)
                    .map(|it| *it == bytes)
            };
            assert_eq!((copy(1 << 30).unwrap(), copy(2000).is_err()), (true, fails));
            assert_eq!(
                [for_words, for_bytes].map(|it| it.fault().is_some()),
                [fails; 2]
            );
        }
    }
}
