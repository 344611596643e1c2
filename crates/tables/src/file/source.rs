//! Where the bytes of a table come from: reads at an offset, or a mapping if the host asked for one.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crownhead_system::{KeptFile, Mapping, open_regular, read_exact_at};

use super::Header;
use super::listed::BAD_INDEX;
use crate::Fault;

/// Maps the tables that this process opens from now on, which speeds up probes that miss the cache.
///
/// By default they are read, and no signal is touched. On Unix, this installs a handler of SIGBUS
/// for good, so that a table that is cut short still gives an error. Any other SIGBUS goes to the
/// handler that was there before, so install your own first. A shared library that has called this
/// must not be unloaded.
pub fn map_tables() {
    crownhead_system::allow_mapping();
}

/// The file of an open table.
#[derive(Debug)]
pub(super) struct Source {
    access: Access,
    size: u64,
}

#[derive(Debug)]
enum Access {
    Mapped(Mapping),
    Kept(KeptFile),
    /// Opened for each use, since enough files are kept. The checksum of its header, at this offset,
    /// tells whether another table has taken its name.
    Reopened(PathBuf, u64, [u8; 4]),
}

/// Copies bytes out of a [`Source`]. They may change at any time, so it is the copy that is checked.
pub(super) enum SourceReader<'a> {
    Mapped(&'a [u8]),
    Kept(&'a File, u64),
    Reopened(File, u64),
}

impl Source {
    /// Opens a file, and gives as much of its header as it has, unchecked.
    pub(super) fn open(path: &Path) -> Result<(Source, Vec<u8>), Fault> {
        let file = open_regular(path)?;
        let size = file.metadata()?.len();
        let first = |bytes: usize| {
            let mut lead = vec![0; size.min(bytes as u64) as usize];
            read(&file, 0, &mut lead).map(|()| lead)
        };
        let head = first(Header::size_in(&first(Header::LEAD_BYTES)?))?;
        let access = if crownhead_system::is_mapping_allowed() {
            Access::Mapped(Mapping::new(&file)?)
        } else if let Some(file) = KeptFile::new(file) {
            Access::Kept(file)
        } else {
            let (covered, &checksum) = head.split_last_chunk().ok_or(Fault::Truncated)?;
            Access::Reopened(std::path::absolute(path)?, covered.len() as u64, checksum)
        };
        Ok((Source { access, size }, head))
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    /// Whether a mapping has lost its file, and reads as zeros.
    pub(super) fn is_torn(&self) -> bool {
        matches!(&self.access, Access::Mapped(mapping) if mapping.is_torn())
    }

    #[inline]
    pub(super) fn reader(&self) -> Result<SourceReader<'_>, Fault> {
        Ok(match &self.access {
            Access::Mapped(mapping) => SourceReader::Mapped(mapping),
            Access::Kept(file) => SourceReader::Kept(file, self.size),
            Access::Reopened(path, offset, checksum) => {
                SourceReader::Reopened(reopen(path, *offset, *checksum)?, self.size)
            }
        })
    }
}

#[cold]
fn reopen(path: &Path, offset: u64, checksum: [u8; 4]) -> Result<File, Fault> {
    let (file, mut found) = (open_regular(path)?, [0; 4]);
    read(&file, offset, &mut found)?;
    (found == checksum).then_some(file).ok_or(Fault::Changed)
}

/// Reads bytes that the file had when it was opened.
#[inline(never)]
fn read(file: &File, offset: u64, buffer: &mut [u8]) -> Result<(), Fault> {
    read_exact_at(file, buffer, offset).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Fault::Changed,
        _ => error.into(),
    })
}

impl SourceReader<'_> {
    /// The size that the file had when it was opened.
    #[inline]
    pub(super) fn size(&self) -> u64 {
        match self {
            SourceReader::Mapped(bytes) => bytes.len() as u64,
            SourceReader::Kept(_, size) | SourceReader::Reopened(_, size) => *size,
        }
    }

    /// Offsets come from an index, so one beyond the file is that index's fault.
    #[inline]
    fn require_within(&self, offset: u64, length: usize) -> Result<(), Fault> {
        match offset.saturating_add(length as u64) <= self.size() {
            true => Ok(()),
            false => Err(BAD_INDEX),
        }
    }

    /// Fills a buffer from an offset.
    #[inline]
    pub(super) fn copy<'b>(&self, offset: u64, buffer: &'b mut [u8]) -> Result<&'b [u8], Fault> {
        self.require_within(offset, buffer.len())?;
        match self {
            SourceReader::Mapped(bytes) => {
                buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
            }
            SourceReader::Kept(file, _) => read(file, offset, buffer)?,
            SourceReader::Reopened(file, _) => read(file, offset, buffer)?,
        }
        Ok(buffer)
    }

    /// So many bytes from an offset. Borrowed ones are good only for taking a checksum.
    pub(super) fn bytes(&self, offset: u64, length: usize) -> Result<Cow<'_, [u8]>, Fault> {
        self.require_within(offset, length)?;
        if let SourceReader::Mapped(bytes) = self {
            return Ok(bytes[offset as usize..][..length].into());
        }
        let mut buffer = vec![0; length];
        self.copy(offset, &mut buffer)?;
        Ok(buffer.into())
    }
}
