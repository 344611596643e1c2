use std::io;
use std::path::{Path, PathBuf};

use crownhead_core::{Material, Variant};
use crownhead_tables::{BoundLimits, MAX_PIECES};

use crate::VectorLevel;

/// Why a build did not start or did not finish. Whatever it had finished is kept.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No table has so few pieces.
    #[error("no table fits that request: the smallest has a piece on each side")]
    TooFewPieces,
    /// No table has this many pieces.
    #[error("tables hold at most {MAX_PIECES} pieces, not {0}")]
    TooManyPieces(u32),
    /// No game of the variant has this material.
    #[error("{1} has no material {0}: each side needs 1 to {most} pieces", most = .1.pieces_per_side())]
    ImpossibleMaterial(Material, Variant),
    /// No set of tables has been chosen for the proofs of this game.
    #[error(
        "only english has a set of tables for proofs, and {0} has none; ask for tables by their pieces"
    )]
    NoSetForProofs(Variant),
    /// The CPU lacks the level's instructions.
    #[error("this CPU cannot run the {0} level; its best is {best}", best = VectorLevel::best())]
    UnavailableVectorLevel(VectorLevel),
    /// The memory ceiling is below the least that the build needs.
    #[error("this build needs at least {} of memory, but may use only {}", size(*.needed), size(*.allowed))]
    NotEnoughMemory {
        /// The least ceiling that would do, in bytes.
        needed: u64,
        /// The ceiling, in bytes.
        allowed: u64,
    },
    /// The disk has less room than the build is expected to need.
    #[error("this build needs about {} of disk, but {} has only {} free", size(*.needed), .path.display(), size(*.free))]
    NotEnoughDisk {
        /// The expected peak, in bytes.
        needed: u64,
        /// The free space, in bytes.
        free: u64,
        /// The database directory.
        path: PathBuf,
    },
    /// The system refused this many bytes.
    #[error("the system refused {} of memory; set a lower memory ceiling", size(*.0))]
    OutOfMemory(u64),
    /// A win takes more than this many plies, which is more than can be stored.
    #[error("a win takes more than {0} plies, which is more than can be stored")]
    DistanceTooLong(u32),
    /// The system refused to start a thread, for this reason.
    #[error("cannot start threads: {0}")]
    Threads(String),
    /// The compressor failed.
    #[error("compression failed: {0}")]
    Compression(io::Error),
    /// The plan has no job of this name.
    #[error("this build has no job {0:?}")]
    UnknownJob(String),
    /// The directory has bound tables that prove more than the jobs would in one way, and less in
    /// another. Jobs with these limits would improve them.
    #[error(
        "the directory has bound tables that these jobs would weaken; plan them with at least {0}"
    )]
    CrossingLimits(BoundLimits),
    /// A job lacks a file that another job makes.
    #[error("{} is {}: job {need} makes it; run the plan again in order, and its finished jobs will return at once", .path.display(), if *.damaged { "damaged" } else { "missing" })]
    MissingNeed {
        /// The job that makes the file.
        need: String,
        /// The file.
        path: PathBuf,
        /// Whether it was there, but failed its check and was removed.
        damaged: bool,
    },
    /// A file or directory could not be used.
    #[error("cannot {action} {}: {cause}; once that is put right, the same build resumes", .path.display())]
    Io {
        /// What was being done.
        action: &'static str,
        /// To what.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A scratch file lost its bytes while it was being read. Nothing that was made from it is kept.
    #[error("{} was cut short, overwritten or unreadable while it was in use; the same build resumes", .0.display())]
    ScratchChanged(PathBuf),
    /// [`Options::cancel`](crate::Options::cancel) was set.
    #[error("the build was cancelled; the same build resumes")]
    Cancelled,
    /// The tables could not be listed or read.
    #[error(transparent)]
    Tables(#[from] crownhead_tables::Error),
}

impl Error {
    /// Whether the request was at fault, and not the machine or the data.
    pub fn is_usage(&self) -> bool {
        use Error::*;
        matches!(
            self,
            TooFewPieces
                | TooManyPieces(_)
                | ImpossibleMaterial(..)
                | UnknownJob(_)
                | CrossingLimits(_)
                | NoSetForProofs(_)
                | UnavailableVectorLevel(_)
                | NotEnoughMemory { .. }
        )
    }

    pub(crate) fn is_not_found(&self) -> bool {
        use io::ErrorKind::{NotFound, StaleNetworkFileHandle};
        matches!(self, Error::Io { cause, .. } if matches!(cause.kind(), NotFound | StaleNetworkFileHandle))
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io {
            action,
            path: path.to_owned(),
            cause,
        }
    }
}

/// A size in the units that a memory ceiling is given in, rounded up.
fn size(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..0x10_0000 => (1, "bytes"),
        0x10_0000..0x4000_0000 => (1 << 20, "MiB"),
        0x4000_0000..0x100_0000_0000 => (1 << 30, "GiB"),
        _ => (1u64 << 40, "TiB"),
    };
    format!(
        "{} {name}",
        (bytes as f64 / unit as f64 * 10.0).ceil() / 10.0
    )
}
