//! Ctrl-C, in the commands that write a file.

use crownhead::Cancel;

use crate::failure::Failure;
use crate::output;

/// What shells report of a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

/// Makes Ctrl-C cancel a job, if one is given and is not cancelled yet, and otherwise quit with no draft left.
pub fn handle(job: Option<Cancel>) -> Result<(), Failure> {
    let on_signal = move || match job.as_ref().filter(|job| !job.is_cancelled()) {
        Some(job) => {
            job.cancel();
            output::eprint("Stopping, and keeping what is proved. Press Ctrl-C again to quit");
        }
        None => {
            crownhead::discard_drafts();
            std::process::exit(INTERRUPTED);
        }
    };
    ctrlc::set_handler(on_signal).map_err(Failure::fault)
}
