//! Reads files at an offset, from any number of threads.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Kept files take one part in this many of those that the process may have open.
const KEPT_PART: usize = 4;

static KEPT: AtomicUsize = AtomicUsize::new(0);

/// Opens a file for reading, unless it is a directory, a device or a pipe.
pub fn open_regular(path: &Path) -> io::Result<File> {
    // Opening a named pipe would wait for ever.
    match path.metadata()?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("not a regular file")),
    }
}

/// Fills a buffer from an offset. A file that ends too soon is an `UnexpectedEof`.
#[cfg(unix)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

/// Fills a buffer from an offset. A file that ends too soon is an `UnexpectedEof`.
#[cfg(windows)]
pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => (buffer, offset) = (&mut buffer[read..], offset + read as u64),
        }
    }
    Ok(())
}

/// A file that stays open for long. A set has more tables than many systems let a process open, and
/// the host needs descriptors too.
#[derive(Debug)]
pub struct KeptFile(File);

impl KeptFile {
    /// Keeps a file, or closes it if enough are kept.
    pub fn new(file: File) -> Option<KeptFile> {
        let (kept, others) = (KeptFile(file), KEPT.fetch_add(1, Relaxed));
        (others < open_file_limit() / KEPT_PART).then_some(kept)
    }
}

impl Deref for KeptFile {
    type Target = File;

    fn deref(&self) -> &File {
        &self.0
    }
}

impl Drop for KeptFile {
    fn drop(&mut self) {
        KEPT.fetch_sub(1, Relaxed);
    }
}

#[cfg(unix)]
fn open_file_limit() -> usize {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the pointer is to a limit, which a failure leaves at zero.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
    limit.rlim_cur.try_into().unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn open_file_limit() -> usize {
    usize::MAX
}
