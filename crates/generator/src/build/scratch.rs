//! The directory in which an unfinished build keeps its work.
//!
//! Each file is a payload, then a magic, a format version and a CRC-32 of the payload. A file that
//! a kill, a full disk or a power cut left incomplete fails that check and is solved again, so
//! nothing here needs to be synced.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crownhead_system::{Draft, Mapping, open_regular};
use crownhead_tables::Metric;

use super::part::Part;
use crate::Error;
use crate::matrix::{MatrixShape, PackedMatrix, ShardId, repack};
use crate::side::Catalogue;

const MAGIC: &[u8; 8] = b"CROWNSCR";
/// Format 1 had matrices that were not packed, and parts with neither bounds nor fixed codes.
/// A manifest still has it, so that every version can tell whether its scratch is spent.
const PLAIN: u32 = 1;
const PACKED: u32 = 2;
const TRAILER_BYTES: usize = 16;
/// A piece is still in cache when it is written, after its checksum.
const PIECE_BYTES: usize = 1 << 19;

/// What is saved of a shard.
#[derive(Clone, Copy, Debug)]
pub(super) enum ShardFile {
    /// Its exact values, until the last shard that reads them is solved.
    Matrix,
    /// Its share of the table file, until that is written.
    Part,
}

impl ShardFile {
    pub(super) fn name(self, catalogue: &Catalogue, shard: ShardId) -> String {
        let [mover, opponent] = shard.levels(catalogue);
        let material = shard.material(catalogue);
        match self {
            ShardFile::Matrix => format!("{material}_{mover}_{opponent}.matrix"),
            ShardFile::Part => format!("{material}_{mover}_{opponent}.part"),
        }
    }
}

/// The payload of a scratch file. If that is cut short it reads as zeros, so whatever is made from
/// it counts only after [`require_whole`](Self::require_whole).
#[derive(Debug)]
pub(super) struct Saved {
    file: Mapping,
    path: PathBuf,
    /// As it was when the file was mapped.
    trailer: [u8; TRAILER_BYTES],
}

impl Saved {
    /// Maps a file without reading it. One that is cut short is an `UnexpectedEof`.
    pub(super) fn map(path: &Path) -> io::Result<Saved> {
        let file = Mapping::new(&open_regular(path)?)?;
        let trailer = file
            .last_bytes()
            .filter(|end| end.starts_with(MAGIC) && matches!(version_in(end), PLAIN | PACKED));
        Ok(Saved {
            trailer: trailer.ok_or(io::ErrorKind::UnexpectedEof)?,
            path: path.to_owned(),
            file,
        })
    }

    /// The same file, under the name that it is about to get.
    pub(super) fn renamed(self, path: &Path) -> Saved {
        let path = path.to_owned();
        Saved { path, ..self }
    }

    #[inline]
    pub(super) fn payload(&self) -> &[u8] {
        &self.file[..self.file.len() - TRAILER_BYTES]
    }

    /// Fails if the file has been cut short or written anew since it was mapped.
    pub(super) fn require_whole(&self) -> Result<(), Error> {
        match self.file.last_bytes() == Some(self.trailer) {
            true => Ok(()),
            false => Err(Error::ScratchChanged(self.path.clone())),
        }
    }

    fn is_plain(&self) -> bool {
        version_in(&self.trailer) == PLAIN
    }

    /// Whether it is sound, and has the form of this file of a shard of this shape.
    pub(super) fn is_usable_as(&self, item: ShardFile, shape: MatrixShape) -> bool {
        let fits = match item {
            ShardFile::Part => Part::decode(self.payload()).is_some(),
            ShardFile::Matrix if self.is_plain() => {
                self.payload().len() as u64 == shape.plain_bytes()
            }
            ShardFile::Matrix => shape.fits(self.payload()),
        };
        fits && self.is_sound()
    }

    /// A matrix as it is read. One of format 1 is packed into a file that lasts while it is mapped.
    pub(super) fn packed(self, shape: MatrixShape, directory: &Path) -> Result<Saved, Error> {
        if !self.is_plain() {
            return Ok(self);
        }
        let convert = || {
            let draft = Draft::unique(directory, "packed-")?;
            write_sealed(draft.file(), PACKED, |out| {
                repack(shape, bytemuck::cast_slice(self.payload()), out)
            })?;
            Saved::map(&draft.close())
        };
        let packed = convert().map_err(Error::io("create a file in", directory));
        self.require_whole().and(packed)
    }

    fn is_sound(&self) -> bool {
        let checksum = crc32fast::hash(self.payload());
        self.trailer.ends_with(&checksum.to_le_bytes())
    }
}

fn version_in(trailer: &[u8; TRAILER_BYTES]) -> u32 {
    u32::from_le_bytes([trailer[8], trailer[9], trailer[10], trailer[11]])
}

/// What a scratch file is to hold.
#[derive(Clone, Copy)]
pub(super) enum Payload<'a> {
    Text(&'a [u8]),
    Part(&'a [u8]),
    Matrix(&'a PackedMatrix<'a>),
}

impl Payload<'_> {
    /// Writes it and its trailer.
    pub(super) fn write(self, file: &File) -> io::Result<()> {
        match self {
            Payload::Text(bytes) => write_sealed(file, PLAIN, |out| out.write_all(bytes)),
            Payload::Part(record) => write_sealed(file, PACKED, |out| out.write_all(record)),
            Payload::Matrix(matrix) => write_sealed(file, PACKED, |out| {
                matrix
                    .pieces()
                    .into_iter()
                    .try_for_each(|piece| out.write_all(piece))
            }),
        }
    }
}

/// Takes the checksum of all that passes through it.
struct Checksummed<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(&bytes[..bytes.len().min(PIECE_BYTES)])?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn write_sealed(
    file: &File,
    version: u32,
    payload: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = Checksummed(
        BufWriter::with_capacity(PIECE_BYTES, file),
        crc32fast::Hasher::new(),
    );
    payload(&mut out)?;
    let Checksummed(mut out, checksum) = out;
    out.write_all(MAGIC)?;
    out.write_all(&version.to_le_bytes())?;
    out.write_all(&checksum.finalize().to_le_bytes())?;
    out.flush()
}

pub(super) struct Scratch {
    pub(super) directory: PathBuf,
}

impl Scratch {
    pub(super) fn at(directory: impl Into<PathBuf>) -> Scratch {
        let directory = directory.into();
        Scratch { directory }
    }

    /// Where one of a shard's files lies.
    pub(super) fn path(&self, catalogue: &Catalogue, item: ShardFile, shard: ShardId) -> PathBuf {
        self.directory.join(item.name(catalogue, shard))
    }

    /// Saves a file in the place of any of that name.
    pub(super) fn save(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.write(name, Payload::Text(bytes))
    }

    pub(super) fn write(&self, name: &str, payload: Payload<'_>) -> Result<(), Error> {
        let path = self.directory.join(name);
        File::create(&path)
            .and_then(|file| payload.write(&file))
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

/// Keeps the matrices that do not stay in memory.
pub(super) trait Store: Sync {
    /// A matrix that the plan inherits.
    fn load(&self, catalogue: &Catalogue, shard: ShardId, metric: Metric) -> Result<Saved, Error>;

    fn keep(
        &self,
        catalogue: &Catalogue,
        shard: ShardId,
        matrix: &PackedMatrix<'_>,
    ) -> Result<Saved, Error>;

    /// The plan has no more use for a matrix.
    fn release(&self, catalogue: &Catalogue, shard: ShardId);
}

impl Store for Scratch {
    fn load(&self, catalogue: &Catalogue, shard: ShardId, metric: Metric) -> Result<Saved, Error> {
        self.open(&ShardFile::Matrix.name(catalogue, shard))?
            .packed(shard.shape(catalogue, metric), &self.directory)
    }

    fn keep(
        &self,
        catalogue: &Catalogue,
        shard: ShardId,
        matrix: &PackedMatrix<'_>,
    ) -> Result<Saved, Error> {
        let name = ShardFile::Matrix.name(catalogue, shard);
        self.write(&name, Payload::Matrix(matrix))?;
        self.open(&name)
    }

    fn release(&self, catalogue: &Catalogue, shard: ShardId) {
        self.remove(&ShardFile::Matrix.name(catalogue, shard));
    }
}

pub(super) fn names_in(directory: &Path) -> HashSet<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}
