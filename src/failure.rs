//! Exit statuses, and the errors that end a command.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::process::ExitCode;

use crownhead::{Error, ErrorKind};

/// How a command ended. The greatest status of a batch's items is the status of the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    /// Exit 0.
    Done,
    /// Exit 3: outside the tables, or out of time.
    Unsettled,
    /// Exit 2: bad usage or input.
    Usage,
    /// Exit 1: a failed check, damaged data or an I/O fault.
    Fault,
}

impl From<ExitStatus> for ExitCode {
    fn from(status: ExitStatus) -> ExitCode {
        ExitCode::from(match status {
            ExitStatus::Done => 0,
            ExitStatus::Fault => 1,
            ExitStatus::Usage => 2,
            ExitStatus::Unsettled => 3,
        })
    }
}

/// What a command returns.
pub type CommandResult = Result<ExitStatus, Failure>;

/// An error on its way to the user, who will be told its remedies too.
#[derive(Clone, Debug)]
pub struct Failure(pub Error);

impl Failure {
    /// Bad usage or input.
    pub fn usage(message: impl Display) -> Failure {
        Failure(ErrorKind::BadRequest.because(message))
    }

    /// A failed check, damaged data or an I/O fault.
    pub fn fault(message: impl Display) -> Failure {
        Failure(ErrorKind::Io.because(message))
    }

    /// An I/O fault on a file.
    pub fn io(path: &Path, error: &io::Error) -> Failure {
        Failure(Error::io(path, error))
    }

    /// The same failure, saying where it arose.
    #[must_use]
    pub fn at(self, place: impl Display) -> Failure {
        Failure(self.0.at(place))
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure(error.into())
    }
}

impl From<&Error> for ExitStatus {
    fn from(error: &Error) -> ExitStatus {
        use ErrorKind::{BadPosition, BadRequest, Cancelled, CeilingTooLow, TooComplex};
        match error.kind() {
            BadPosition | BadRequest | CeilingTooLow | TooComplex => ExitStatus::Usage,
            Cancelled => ExitStatus::Unsettled,
            _ => ExitStatus::Fault,
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
