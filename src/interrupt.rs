//! Ctrl-C, and the signals by which Slurm, Docker or a closed terminal ask a program to end.
//!
//! The first one cancels the job in hand, if that has a result to keep. Any other quits at once, and
//! leaves no draft behind.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crownhead::{Cancel, Error};

use crate::failure::fault;
use crate::output;

const SIGINT: i32 = 2;
/// `timeout` sends its signal twice, and so may a terminal that closes. A repetition within these times
/// is the same request. The notice waits out the first, so a Ctrl-C that answers it always counts.
const CTRL_C_ECHO: Duration = Duration::from_millis(100);
#[cfg(unix)]
const SIGNAL_ECHO: Duration = Duration::from_secs(2);

struct Stoppable {
    cancel: Cancel,
    notice: &'static str,
    cancelled_at: Option<Instant>,
}

static JOB: Mutex<Option<Stoppable>> = Mutex::new(None);

fn job() -> MutexGuard<'static, Option<Stoppable>> {
    JOB.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes over the signals, for the rest of the run.
pub fn install() -> Result<(), Error> {
    ctrlc::set_handler(|| stop(SIGINT, CTRL_C_ECHO)).map_err(fault)?;
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGTERM};
        // `nohup` is there to make a program outlive its terminal.
        let hangup = (!crownhead_system::is_signal_ignored(SIGHUP)).then_some(SIGHUP);
        let signals = signal_hook::iterator::Signals::new(hangup.into_iter().chain([SIGTERM]));
        let mut signals = signals.map_err(fault)?;
        let listen = move || (signals.forever()).for_each(|signal| stop(signal, SIGNAL_ECHO));
        (std::thread::Builder::new().spawn(listen)).map_err(fault)?;
    }
    Ok(())
}

/// While this lives, a signal cancels a job.
#[must_use]
pub struct Cancelling(());

/// Makes the next signal cancel a job, and print the notice.
pub fn cancelling(cancel: &Cancel, notice: &'static str) -> Cancelling {
    *job() = Some(Stoppable {
        cancel: cancel.clone(),
        notice,
        cancelled_at: None,
    });
    Cancelling(())
}

impl Drop for Cancelling {
    /// A job that was cancelled stays, so that an echo of its signal does not cut its report short.
    fn drop(&mut self) {
        job().take_if(|job| job.cancelled_at.is_none());
    }
}

fn stop(signal: i32, echo: Duration) {
    match &mut *job() {
        Some(job) if job.cancelled_at.is_none() => {
            job.cancelled_at = Some(Instant::now());
            let (cancel, notice) = (job.cancel.clone(), job.notice);
            std::thread::spawn(move || {
                std::thread::sleep(CTRL_C_ECHO);
                output::eprint(format_args!("{notice}. Press Ctrl-C again to quit"));
                cancel.cancel();
            });
        }
        Some(job) if job.cancelled_at.is_some_and(|at| at.elapsed() < echo) => {}
        _ => {
            crownhead::discard_drafts();
            // This is what shells report of a process that the signal ended.
            std::process::exit(128 + signal);
        }
    }
}
