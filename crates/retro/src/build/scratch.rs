//! The directory in which an unfinished build keeps its work.
//!
//! Each file is a payload, then a magic, a format version and a CRC-32 of the payload. A file that
//! a kill, a full disk or a power cut left incomplete fails that check and is solved again, so
//! nothing here needs to be synced.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crownhead_tables::internal::Mapping;

use super::schedule::Store;
use crate::Error;
use crate::matrix::ShardId;
use crate::side::Catalogue;

const MAGIC_AND_VERSION: &[u8; 12] = b"CROWNSCR\x01\0\0\0";
const TRAILER_BYTES: usize = 16;
/// A piece is still in cache when it is written, after its checksum.
const PIECE_BYTES: usize = 1 << 21;

/// What is saved of a shard.
#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    /// Its exact values, until the last shard that reads them is solved.
    Matrix,
    /// Its share of the table file, until that is written.
    Part,
}

impl Item {
    pub(super) fn name(self, catalogue: &Catalogue, shard: ShardId) -> String {
        let [mover, opponent] = shard.levels(catalogue);
        let extension = if matches!(self, Item::Matrix) {
            "matrix"
        } else {
            "part"
        };
        format!(
            "{}_{mover}_{opponent}.{extension}",
            shard.material(catalogue)
        )
    }
}

/// The payload of a scratch file.
#[derive(Debug)]
pub(crate) struct Saved(Mapping);

impl Saved {
    /// Maps a file without reading it. One that is cut short is an `UnexpectedEof`.
    pub(super) fn map(path: &Path) -> io::Result<Saved> {
        let file = Mapping::open(path)?;
        match file.last_chunk::<TRAILER_BYTES>() {
            Some(end) if end.starts_with(MAGIC_AND_VERSION) => Ok(Saved(file)),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    #[inline]
    pub(crate) fn payload(&self) -> &[u8] {
        &self.0[..self.0.len() - TRAILER_BYTES]
    }

    pub(super) fn is_sound(&self) -> bool {
        let checksum = crc32fast::hash(self.payload());
        self.0.ends_with(&checksum.to_le_bytes())
    }
}

/// Writes a payload and its trailer.
pub(super) fn write_sealed(mut file: &File, payload: &[u8]) -> io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    for piece in payload.chunks(PIECE_BYTES) {
        checksum.update(piece);
        file.write_all(piece)?;
    }
    file.write_all(&[&MAGIC_AND_VERSION[..], &checksum.finalize().to_le_bytes()].concat())
}

pub(super) struct Scratch {
    pub(super) directory: PathBuf,
}

impl Scratch {
    /// Saves a file in the place of any of that name.
    pub(super) fn save(&self, name: &str, payload: &[u8]) -> Result<(), Error> {
        let path = self.directory.join(name);
        File::create(&path)
            .and_then(|file| write_sealed(&file, payload))
            .inspect_err(|_| self.remove(name))
            .map_err(Error::io("write", &path))
    }

    /// Maps a file that this run saved or checked.
    pub(super) fn open(&self, name: &str) -> Result<Saved, Error> {
        let path = self.directory.join(name);
        Saved::map(&path).map_err(Error::io("read", &path))
    }

    /// Maps a file, if it is there and sound.
    pub(super) fn open_checked(&self, name: &str) -> Option<Saved> {
        self.open(name).ok().filter(Saved::is_sound)
    }

    /// A file that cannot be removed only wastes space, until the whole directory goes.
    pub(super) fn remove(&self, name: &str) {
        fs::remove_file(self.directory.join(name)).ok();
    }

    /// The names of the files, if the directory is there.
    pub(super) fn names(&self) -> HashSet<String> {
        names_in(&self.directory)
    }
}

impl Store for Scratch {
    fn load(&self, catalogue: &Catalogue, shard: ShardId) -> Result<Saved, Error> {
        self.open(&Item::Matrix.name(catalogue, shard))
    }

    fn keep(&self, catalogue: &Catalogue, shard: ShardId, words: &[u64]) -> Result<Saved, Error> {
        let name = Item::Matrix.name(catalogue, shard);
        self.save(&name, bytemuck::cast_slice(words))?;
        self.open(&name)
    }

    fn release(&self, catalogue: &Catalogue, shard: ShardId) {
        self.remove(&Item::Matrix.name(catalogue, shard));
    }
}

pub(super) fn names_in(directory: &Path) -> HashSet<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}
