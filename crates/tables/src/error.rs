use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crownhead_core::{Material, Variant};

use crate::{BoundLimits, Metric};

/// What is wrong with a table file.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system could not read it.
    #[error("cannot be read: {0}")]
    Io(Arc<io::Error>),
    /// It does not start as a table does.
    #[error("is not a crownhead table")]
    Foreign,
    /// It has this format version, which is later than any that this program reads.
    #[error("has format version {0}, which is newer than this program reads")]
    NewerFormat(u32),
    /// It is a sound table, but not the one that its name says. The text describes it.
    #[error("holds another table, {0}")]
    Misplaced(String),
    /// It is shorter than its header says.
    #[error("is truncated")]
    Truncated,
    /// It was cut short or overwritten after it was opened, or the disk failed to give its bytes.
    #[error("was cut short, overwritten or unreadable while it was in use")]
    Changed,
    /// The part named fails its checksum, or makes no sense.
    #[error("is damaged in {0}")]
    Damaged(&'static str),
    /// Its checksums hold, but solving again gave other values for this many positions.
    #[error("holds wrong values for {0} positions")]
    WrongValues(u64),
    /// Its checksums hold, but its counts, digest or longest win are not those of its values.
    #[error("has a header that disagrees with its values")]
    WrongSummary,
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        Fault::Io(Arc::new(error))
    }
}

/// A file that cannot be used. The message names the file, the fault and the cure.
#[derive(Clone, Debug)]
pub struct Error(Arc<Details>);

#[derive(Clone, Debug)]
struct Details {
    path: PathBuf,
    fault: Fault,
    table: Option<(Variant, Material, Metric)>,
    limits: Option<BoundLimits>,
}

impl Error {
    pub(crate) fn new(
        path: &Path,
        table: Option<(Variant, Material, Metric)>,
        fault: Fault,
    ) -> Error {
        Error(Arc::new(Details {
            path: path.to_owned(),
            fault,
            table,
            limits: None,
        }))
    }

    /// The same fault, in a bound table if there are limits.
    pub(crate) fn within(mut self, limits: Option<BoundLimits>) -> Error {
        Arc::make_mut(&mut self.0).limits = limits;
        self
    }

    /// The limits to build the table with again, if it held bounds.
    pub fn bound_limits(&self) -> Option<BoundLimits> {
        self.0.limits
    }

    /// The file or directory at fault.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What is wrong with it.
    pub fn fault(&self) -> &Fault {
        &self.0.fault
    }

    /// The table to build again, unless the fault is a directory's.
    pub fn table(&self) -> Option<(Variant, Material, Metric)> {
        self.0.table
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path().display(), self.fault())?;
        if self.table().is_none() {
            return Ok(());
        }
        // A build trusts a file whose checksums hold, and does not replace one that it cannot read.
        f.write_str(match self.fault() {
            Fault::NewerFormat(_) => "; upgrade crownhead, or",
            Fault::Io(cause) if cause.kind() != io::ErrorKind::NotFound => {
                "; put that right, or delete it and"
            }
            Fault::WrongValues(_) | Fault::WrongSummary => "; delete it and",
            Fault::Changed => "; try again, and if need be",
            _ => ";",
        })?;
        f.write_str(" rebuild it")
    }
}

impl std::error::Error for Error {}
