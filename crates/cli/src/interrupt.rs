//! Ctrl-C, in the commands that write a file or have a result to keep.

use crownhead::Cancel;

use crate::failure::Failure;
use crate::output;

/// What shells report of a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

/// Makes Ctrl-C cancel a job, if one is given and is not cancelled yet, and otherwise quit with no draft left.
pub fn handle(job: Option<Cancel>) -> Result<(), Failure> {
    handle_saying(job, "Stopping, and keeping what is proved")
}

/// The same, with other words for the cancellation.
pub fn handle_saying(job: Option<Cancel>, notice: &'static str) -> Result<(), Failure> {
    let on_signal = move || match job.as_ref().filter(|job| !job.is_cancelled()) {
        Some(job) => {
            job.cancel();
            output::eprint(format_args!("{notice}. Press Ctrl-C again to quit"));
        }
        None => {
            crownhead::discard_drafts();
            std::process::exit(INTERRUPTED);
        }
    };
    ctrlc::set_handler(on_signal).map_err(Failure::fault)
}
