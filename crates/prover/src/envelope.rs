//! The envelope of the prover's own files: a magic, a version, and then records, each a length,
//! that many bytes of bincode, and their CRC-32.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bincode::config::{Config, standard};
use bincode::{Decode, Encode};
use crownhead_system::Draft;

use crate::Error;

const MAX_RECORD_BYTES: usize = 1 << 20;

/// A kind of file.
pub(crate) struct Format {
    pub magic: &'static [u8; 8],
    /// The one that is written. All from 1 up to it are read.
    pub version: u16,
}

fn config() -> impl Config {
    standard()
        .with_fixed_int_encoding()
        .with_limit::<MAX_RECORD_BYTES>()
}

pub(crate) struct RecordWriter(BufWriter<File>);

impl RecordWriter {
    pub fn record(&mut self, record: &impl Encode) -> io::Result<()> {
        let bytes = bincode::encode_to_vec(record, config()).map_err(io::Error::other)?;
        self.0.write_all(&(bytes.len() as u32).to_le_bytes())?;
        self.0.write_all(&bytes)?;
        self.0.write_all(&crc32fast::hash(&bytes).to_le_bytes())
    }
}

impl Format {
    /// Writes a file under the name `draft`, and renames it once it is whole and on the disk.
    pub fn publish(
        &self,
        draft: &Path,
        path: &Path,
        write: impl FnOnce(&mut RecordWriter) -> io::Result<()>,
    ) -> Result<(), Error> {
        let published = Draft::named(draft).and_then(|draft| {
            let mut writer = RecordWriter(BufWriter::new(draft.file().try_clone()?));
            writer.0.write_all(self.magic)?;
            writer.0.write_all(&self.version.to_le_bytes())?;
            write(&mut writer)?;
            drop(writer.0.into_inner()?);
            draft.publish(path)
        });
        published.map_err(|source| Error::io(path, source))
    }

    /// Opens a file at its first record, if it exists.
    pub fn open(&self, path: &Path) -> Result<Option<RecordReader>, Error> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => BufReader::new(opened.map_err(|error| Error::io(path, error))?),
        };
        let path = path.to_owned();
        let mut reader = RecordReader {
            path,
            file,
            version: 0,
        };
        if reader.array()? != *self.magic {
            return Err(reader.damaged("it does not begin as a saved search does"));
        }
        let version = u16::from_le_bytes(reader.array()?);
        reader.version = version;
        if !(1..=self.version).contains(&version) {
            return Err(reader.foreign(format!(
                "this release cannot read a search saved in format version {version}"
            )));
        }
        Ok(Some(reader))
    }
}

pub(crate) struct RecordReader {
    path: PathBuf,
    file: BufReader<File>,
    pub version: u16,
}

impl RecordReader {
    pub fn record<T: Decode<()>>(&mut self) -> Result<T, Error> {
        let length = u32::from_le_bytes(self.array()?) as usize;
        if length > MAX_RECORD_BYTES {
            return Err(self.damaged("a record is too long"));
        }
        let mut bytes = vec![0; length];
        self.fill(&mut bytes)?;
        if u32::from_le_bytes(self.array()?) != crc32fast::hash(&bytes) {
            return Err(self.damaged("a checksum does not match"));
        }
        let decoded = bincode::decode_from_slice(&bytes, config());
        Ok(decoded.map_err(|error| self.damaged(error.to_string()))?.0)
    }

    pub fn damaged(&self, reason: impl Into<String>) -> Error {
        let (path, reason) = (self.path.clone(), reason.into());
        Error::DamagedState { path, reason }
    }

    pub fn foreign(&self, reason: String) -> Error {
        let path = self.path.clone();
        Error::ForeignState { path, reason }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        let filled = self.file.read_exact(bytes);
        filled.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.damaged("it is truncated"),
            _ => Error::io(&self.path, error),
        })
    }
}
