//! Why a proof could not be run or finished.

use std::io;
use std::path::{Path, PathBuf};

use crownhead_core::Variant;

/// Why a proof could not be run or finished.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The position and the tables belong to different games.
    #[error("the position is of the variant {position}, and the tables of {tables}")]
    WrongVariant {
        /// The game of the position.
        position: Variant,
        /// The game of the tables.
        tables: Variant,
    },
    /// The memory allowed is too small to begin.
    #[error("too little memory is allowed: {0}")]
    TooLittleMemory(&'static str),
    /// The system refused memory that the options allow.
    #[error("the system refused memory for the search ({0}); allow less")]
    Allocation(#[source] io::Error),
    /// The saved search could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
    /// The saved search is damaged.
    #[error("{}: the saved search is damaged ({reason}); delete it to start again", path.display())]
    DamagedState {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The saved search belongs to another proof, or another process is using it.
    #[error("{}: {reason}", path.display())]
    ForeignState {
        /// The file or directory.
        path: PathBuf,
        /// How it differs.
        reason: String,
    },
    /// The search that is saved here took lemmas from the record, which the options do not trust.
    #[error("{}: this search rests on the record, and can go on only if that is trusted", .0.display())]
    RestsOnRecord(PathBuf),
    /// The checker did not accept the certificate.
    #[error("the certificate did not pass its check, so nothing is claimed: {0}")]
    Check(#[source] crownhead_certificate::Error),
    /// A table could not be read.
    #[error(transparent)]
    Tables(#[from] crownhead_tables::Error),
}

impl Error {
    pub(crate) fn io(path: &Path, source: io::Error) -> Error {
        let path = path.to_owned();
        Error::Io { path, source }
    }
}
