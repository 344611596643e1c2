//! Exit statuses, and the errors that end a command.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::process::ExitCode;

use crate::output;

/// How a command ended. The greatest status of a batch's items is the status of the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Exit 0.
    Done,
    /// Exit 3: outside the tables, or out of time.
    Unsettled,
    /// Exit 2: bad usage or input.
    Usage,
    /// Exit 1: a failed check, damaged data or an I/O fault.
    Fault,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(match status {
            Status::Done => 0,
            Status::Fault => 1,
            Status::Usage => 2,
            Status::Unsettled => 3,
        })
    }
}

/// What a command returns.
pub type Outcome = Result<Status, Failure>;

/// A message for the user, and the status that goes with it.
#[derive(Clone, Debug)]
pub struct Failure {
    status: Status,
    message: String,
}

impl Failure {
    /// Bad usage or input.
    pub fn usage(message: impl Display) -> Failure {
        Failure {
            status: Status::Usage,
            message: message.to_string(),
        }
    }

    /// A failed check, damaged data or an I/O fault.
    pub fn fault(message: impl Display) -> Failure {
        Failure {
            status: Status::Fault,
            message: message.to_string(),
        }
    }

    /// An I/O fault on a file.
    pub fn io(path: &Path, error: &io::Error) -> Failure {
        Failure::fault(format!("{}: {error}", path.display()))
    }

    /// The same failure, saying where it arose.
    #[must_use]
    pub fn at(self, place: impl Display) -> Failure {
        Failure {
            message: format!("{place}: {}", self.message),
            ..self
        }
    }

    /// Prints the message on standard error, and gives the status.
    pub fn report(&self) -> Status {
        output::eprint(format!("error: {}", output::one_line(&self.message)));
        self.status
    }

    /// Reports one item of a batch. In JSON, an error object also takes the item's place.
    pub fn report_item(&self, json: bool) -> Outcome {
        if json {
            output::print_json(&serde_json::json!({ "error": self.message }))?;
        }
        Ok(self.report())
    }
}

impl From<crownhead_tables::Error> for Failure {
    fn from(error: crownhead_tables::Error) -> Failure {
        Failure::fault(error)
    }
}

impl From<crownhead_retro::Error> for Failure {
    fn from(error: crownhead_retro::Error) -> Failure {
        if error.is_usage() {
            Failure::usage(error)
        } else {
            Failure::fault(error)
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
