//! Saves the graph, so that a proof survives the death of its process.
//!
//! The file is a magic, a version, and then records: a length, that many bytes of bincode, and
//! their CRC-32. The first record is the [`Header`], and each other is a list of keys and entries.
//! It appears by atomic rename. Provisional draws are never in the graph, so never in the file.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bincode::config::{Config, standard};
use bincode::{Decode, Encode};
use crownhead_core::Position;
use crownhead_tables::{Metric, Tables};

use crate::Error;
use crate::graph::{Entry, Graph, Key};

const MAGIC: &[u8; 8] = b"CROWNSAV";
/// It covers the keys, the layout of entries, and the order in which moves are generated.
const VERSION: u16 = 1;
const RECORD_ENTRIES: usize = 1 << 14;
const MAX_RECORD_BYTES: usize = 1 << 20;

/// Saves come after this time, then ever less often: never within a quarter of the time searched
/// so far or ten minutes, whichever is less, nor so often that they take a tenth of the time.
const FIRST_SAVE: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(600);

#[derive(Encode, Decode)]
struct Header {
    variant: String,
    fen: String,
    /// The materials whose tables were in use.
    tables: Vec<String>,
    entries: u64,
}

pub(crate) struct Checkpoints {
    path: PathBuf,
    header: Header,
    opened: Instant,
    due: Instant,
    /// Held until the proof ends; the system releases it if the process dies.
    _lock: File,
}

fn config() -> impl Config {
    standard()
        .with_fixed_int_encoding()
        .with_limit::<MAX_RECORD_BYTES>()
}

impl Checkpoints {
    pub fn open(dir: &Path, root: &Position, tables: &Tables) -> Result<Checkpoints, Error> {
        let fault = |source| Error::Io {
            path: dir.to_owned(),
            source,
        };
        fs::create_dir_all(dir).map_err(fault)?;
        let lock = File::options()
            .create(true)
            .append(true)
            .open(dir.join("proof.lock"))
            .map_err(fault)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::ForeignState {
                path: dir.to_owned(),
                reason: "another proof is running here".into(),
            },
            TryLockError::Error(error) => fault(error),
        })?;
        let tables = tables
            .materials(Metric::Wdl)
            .iter()
            .map(ToString::to_string)
            .collect();
        let header = Header {
            variant: root.variant().to_string(),
            fen: root.fen(),
            tables,
            entries: 0,
        };
        let opened = Instant::now();
        Ok(Checkpoints {
            path: dir.join("proof.state"),
            header,
            opened,
            due: opened + FIRST_SAVE,
            _lock: lock,
        })
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn save(&mut self, graph: &Graph) -> Result<(), Error> {
        let (started, draft) = (Instant::now(), self.path.with_extension("state.new"));
        let saved = self
            .write(&draft, graph)
            .and_then(|()| fs::rename(&draft, &self.path));
        saved.map_err(|source| {
            let _ = fs::remove_file(&draft);
            Error::Io {
                path: self.path.clone(),
                source,
            }
        })?;
        let wait = (self.opened.elapsed() / 4)
            .clamp(FIRST_SAVE, LONGEST_WAIT)
            .max(9 * started.elapsed());
        self.due = Instant::now() + wait;
        Ok(())
    }

    fn write(&mut self, path: &Path, graph: &Graph) -> io::Result<()> {
        // An entry that was never searched is only an estimate, which is quick to make again.
        let worth_saving = || {
            graph
                .iter()
                .filter(|(_, entry)| entry.is_settled() || entry.work() > 0)
        };
        self.header.entries = worth_saving().count() as u64;
        let mut file = BufWriter::new(File::create(path)?);
        file.write_all(MAGIC)?;
        file.write_all(&VERSION.to_le_bytes())?;
        write_record(&mut file, &self.header)?;
        let mut entries = worth_saving()
            .map(|(key, entry)| (key.0, entry.at_rest().0))
            .peekable();
        while entries.peek().is_some() {
            write_record(
                &mut file,
                &entries.by_ref().take(RECORD_ENTRIES).collect::<Vec<_>>(),
            )?;
        }
        file.into_inner()?.sync_all()
    }

    /// The saved graph, if there is one. `slots_for` gives the size allowed for a number of entries.
    pub fn load(&self, slots_for: impl Fn(usize) -> usize) -> Result<Option<Graph>, Error> {
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => BufReader::new(opened.map_err(|error| self.unreadable(error))?),
        };
        let entries = usize::try_from(self.read_header(&mut file)?.entries).unwrap_or(usize::MAX);
        let graph = Graph::with_capacity(slots_for(entries))?;
        if entries > graph.capacity() / 8 * 7 {
            return Err(Error::TooLittleMemory("the saved search does not fit"));
        }
        while graph.len() < entries {
            let record: Vec<(u64, u64)> =
                read_record(&mut file).map_err(|error| self.unreadable(error))?;
            let is_sound = |&(key, entry): &(u64, u64)| key != 0 && Entry(entry).is_well_formed();
            if record.len() > entries - graph.len() || !record.iter().all(is_sound) {
                return Err(self.unreadable(damage("its entries are not what was saved")));
            }
            record
                .iter()
                .for_each(|&(key, entry)| _ = graph.insert(Key(key), Entry(entry)));
            graph.count_insertions(record.len());
        }
        Ok(Some(graph))
    }

    fn read_header(&self, file: &mut impl Read) -> Result<Header, Error> {
        let foreign = |reason: String| {
            Err(Error::ForeignState {
                path: self.path.clone(),
                reason,
            })
        };
        if read_array(file).map_err(|error| self.unreadable(error))? != *MAGIC {
            return Err(self.unreadable(damage("it does not begin as a saved search does")));
        }
        let version = u16::from_le_bytes(read_array(file).map_err(|error| self.unreadable(error))?);
        if version != VERSION {
            return foreign(format!(
                "this release cannot read a search saved in format version {version}"
            ));
        }
        let saved: Header = read_record(file).map_err(|error| self.unreadable(error))?;
        if (&saved.variant, &saved.fen) != (&self.header.variant, &self.header.fen) {
            return foreign(format!(
                "this is the search of {} ({}); give another directory",
                saved.fen, saved.variant
            ));
        }
        match saved
            .tables
            .iter()
            .find(|table| !self.header.tables.contains(table))
        {
            Some(table) => foreign(format!(
                "the saved search relies on the table {table}, which is not in use now"
            )),
            None => Ok(saved),
        }
    }

    fn unreadable(&self, error: io::Error) -> Error {
        let path = self.path.clone();
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::DamagedState {
                path,
                reason: "it is truncated".into(),
            },
            io::ErrorKind::InvalidData => Error::DamagedState {
                path,
                reason: error.to_string(),
            },
            _ => Error::Io {
                path,
                source: error,
            },
        }
    }
}

fn write_record(file: &mut impl Write, record: &impl Encode) -> io::Result<()> {
    let bytes = bincode::encode_to_vec(record, config()).map_err(io::Error::other)?;
    file.write_all(&(bytes.len() as u32).to_le_bytes())?;
    file.write_all(&bytes)?;
    file.write_all(&crc32fast::hash(&bytes).to_le_bytes())
}

fn read_record<T: Decode<()>>(file: &mut impl Read) -> io::Result<T> {
    let length = u32::from_le_bytes(read_array(file)?) as usize;
    if length > MAX_RECORD_BYTES {
        return Err(damage("a record is too long"));
    }
    let mut bytes = vec![0; length];
    file.read_exact(&mut bytes)?;
    if u32::from_le_bytes(read_array(file)?) != crc32fast::hash(&bytes) {
        return Err(damage("a checksum does not match"));
    }
    let (record, _) =
        bincode::decode_from_slice(&bytes, config()).map_err(|error| damage(&error.to_string()))?;
    Ok(record)
}

fn read_array<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn damage(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}
