//! Why a job failed, and what would put it right.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use crownhead_core::{
    FenError, LineError, Material, MoveError, ParseMaterialError, ParsePositionError,
    ParseVariantError, Position, SetupError, Variant,
};
use crownhead_generator::ParseVectorLevelError;
use crownhead_pdn::{ReadError, RecordFault, TreeError, UnknownEncoding};
use crownhead_tables::{BoundLimits, Metric};
use serde::{Serialize, Serializer};

/// The kinds of failure that a caller may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A position, a move or a record cannot be read, or is not legal.
    BadPosition,
    /// The request makes no sense, or cannot be met here.
    BadRequest,
    /// A position has more forced captures than [`Settings`](crate::Settings) allow.
    TooComplex,
    /// The memory ceiling is below the least that the job needs.
    CeilingTooLow,
    /// The job filled its memory, or the system refused some.
    OutOfMemory,
    /// A table that the job needs is not there.
    MissingTable,
    /// A table is damaged or wrong.
    BadTable,
    /// A certificate is damaged or false.
    BadCertificate,
    /// Another file cannot be read or written.
    Io,
    /// The job was cancelled.
    Cancelled,
    /// A bug.
    Internal,
}

/// What would put a failure right, or settle an open question. Each front end words it its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Build the tables of these materials.
    BuildMaterials(Variant, Vec<Material>, Metric),
    /// Build the tables of these materials, within these limits.
    BuildBounds(Variant, Vec<Material>, BoundLimits),
    /// Build the tables that this position needs.
    BuildFor(Position),
    /// Build all tables of up to so many pieces.
    BuildPieces(Variant, u32, Metric),
    /// Run the prover on this position.
    Prove(Position),
    /// Run the prover on each move of this position.
    ProveMoves(Position),
    /// Solve the tables again, to find the one that is wrong.
    Recount(Variant),
    /// Read the input by the rules of this game.
    UseVariant(Variant),
    /// Raise the memory ceiling.
    MoreMemory,
    /// Raise [`Settings::table_pieces`](crate::Settings::table_pieces).
    MoreTablePieces,
    /// Make room where the search is saved, or save it elsewhere.
    RoomForState,
    /// Make room in the temporary directory, or name another.
    RoomForScratch,
    /// Make room for the output file, or write it elsewhere.
    RoomForOutput,
    /// Allow the job to take the record on trust.
    TrustRecord,
    /// List the jobs of the build again.
    ListJobs,
    /// Run this earlier job of the build first.
    RunJob(String),
    /// Name the encoding of the input.
    NameEncoding,
}

/// A failure. It displays and serialises as its cause; the remedies are apart.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    remedies: Vec<Remedy>,
}

impl ErrorKind {
    /// A failure of this kind.
    pub fn because(self, cause: impl Display) -> Error {
        Error {
            kind: self,
            message: cause.to_string(),
            remedies: Vec::new(),
        }
    }
}

impl Error {
    /// A fault of the system with a file.
    pub fn io(path: &Path, cause: &io::Error) -> Error {
        ErrorKind::Io.because(cause).at(path.display())
    }

    /// A failure to read a user's text, which may be in another encoding.
    pub fn of_reading(cause: &io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::InvalidData => {
                (ErrorKind::BadRequest.because(cause)).with([Remedy::NameEncoding])
            }
            _ => ErrorKind::Io.because(cause),
        }
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What would put it right, in the order to try.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// The same failure, saying where it arose.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Error {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// The same failure, with further remedies.
    #[must_use]
    pub fn with(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Error {
        self.remedies.extend(remedies);
        self
    }

    /// The tables give a position a value that its moves, or a proof, do not bear out.
    #[cold]
    pub(crate) fn contradiction(position: &Position) -> Error {
        let cause = format!("the tables contradict themselves at {position}");
        ErrorKind::BadTable
            .because(cause)
            .with([Remedy::Recount(position.variant())])
    }

    /// Best play reaches a position that the tables do not settle.
    #[cold]
    pub(crate) fn line_lacks_table(position: &Position) -> Error {
        let material = position.material();
        let cause = format!(
            "best play leads through material {material}, and a table that it leads to is missing"
        );
        let build = Remedy::BuildMaterials(position.variant(), vec![material], Metric::Wdl);
        ErrorKind::MissingTable.because(cause).with([build])
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.message)
    }
}

/// Converts errors that need only a kind.
macro_rules! convert {
    ($kind:ident: $($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Error {
                ErrorKind::$kind.because(error)
            }
        }
    )+};
}

convert!(BadPosition: LineError, MoveError, SetupError, TreeError);
convert!(BadRequest: ParseMaterialError, ParseVariantError, ParseVectorLevelError, UnknownEncoding);

impl From<FenError> for Error {
    fn from(error: FenError) -> Error {
        let other = error.suggested_variant().map(Remedy::UseVariant);
        ErrorKind::BadPosition.because(error).with(other)
    }
}

impl From<ParsePositionError> for Error {
    fn from(error: ParsePositionError) -> Error {
        match error {
            ParsePositionError::Fen(error) => error.into(),
            _ => ErrorKind::BadPosition.because(error),
        }
    }
}

impl From<RecordFault> for Error {
    fn from(fault: RecordFault) -> Error {
        let others = fault.replays_as.iter().copied().map(Remedy::UseVariant);
        ErrorKind::BadPosition.because(&fault).with(others)
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Error {
        match error {
            ReadError::Io(error) => Error::of_reading(&error),
            ReadError::Damaged { fault, .. } => fault.into(),
        }
    }
}

#[doc(hidden)]
impl From<crownhead_tables::Error> for Error {
    fn from(error: crownhead_tables::Error) -> Error {
        let rebuild = |(variant, material, metric)| match error.bound_limits() {
            Some(limits) => Remedy::BuildBounds(variant, vec![material], limits),
            None => Remedy::BuildMaterials(variant, vec![material], metric),
        };
        ErrorKind::BadTable
            .because(&error)
            .with(error.table().map(rebuild))
    }
}

#[doc(hidden)]
impl From<crownhead_generator::Error> for Error {
    fn from(error: crownhead_generator::Error) -> Error {
        use crownhead_generator::Error::*;
        let (kind, remedy) = match error {
            Tables(error) => return error.into(),
            NotEnoughMemory { .. } => (ErrorKind::CeilingTooLow, Some(Remedy::MoreMemory)),
            UnknownJob(_) => (ErrorKind::BadRequest, Some(Remedy::ListJobs)),
            MissingNeed { ref need, .. } => (ErrorKind::Io, Some(Remedy::RunJob(need.clone()))),
            OutOfMemory(_) => (ErrorKind::OutOfMemory, None),
            Cancelled => (ErrorKind::Cancelled, None),
            _ if error.is_usage() => (ErrorKind::BadRequest, None),
            _ => (ErrorKind::Io, None),
        };
        kind.because(error).with(remedy)
    }
}

#[doc(hidden)]
impl From<crownhead_prover::Error> for Error {
    fn from(error: crownhead_prover::Error) -> Error {
        use crownhead_prover::Error::*;
        let (kind, remedy) = match error {
            Tables(error) | Check(crownhead_certificate::Error::Tables(error)) => {
                return error.into();
            }
            TooLittleMemory(_) => (ErrorKind::CeilingTooLow, Some(Remedy::MoreMemory)),
            RestsOnRecord(_) => (ErrorKind::BadRequest, Some(Remedy::TrustRecord)),
            ForeignState { .. } | WrongVariant { .. } => (ErrorKind::BadRequest, None),
            Check(crownhead_certificate::Error::TooManyCaptures(_)) => {
                (ErrorKind::TooComplex, None)
            }
            Allocation(_) => (ErrorKind::OutOfMemory, None),
            Io { .. } | DamagedState { .. } => (ErrorKind::Io, None),
            _ => (ErrorKind::Internal, None),
        };
        kind.because(error).with(remedy)
    }
}
