//! Exit statuses, and the errors that end a command.

use std::fmt::Display;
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
pub type CommandResult = Result<ExitStatus, Error>;

/// Bad usage or input.
pub fn bad_usage(message: impl Display) -> Error {
    ErrorKind::BadRequest.because(message)
}

/// A failed check, damaged data or an I/O fault.
pub fn fault(message: impl Display) -> Error {
    ErrorKind::Io.because(message)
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
