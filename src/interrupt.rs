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
    // A script's background commands ignore Ctrl-C, and those with nothing to keep go on doing so.
    let is_ignored = crownhead_system::is_signal_ignored(SIGINT);
    let on_ctrl_c = move || {
        if !stop(SIGINT, CTRL_C_ECHO) && !is_ignored {
            die_by(SIGINT);
        }
    };
    ctrlc::set_handler(on_ctrl_c).map_err(fault)?;
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGTERM};
        // `nohup` is there to make a program outlive its terminal.
        let hangup = (!crownhead_system::is_signal_ignored(SIGHUP)).then_some(SIGHUP);
        let signals = signal_hook::iterator::Signals::new(hangup.into_iter().chain([SIGTERM]));
        let mut signals = signals.map_err(fault)?;
        let listen = move || {
            if let Some(signal) = signals.forever().find(|&signal| !stop(signal, SIGNAL_ECHO)) {
                die_by(signal);
            }
        };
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

/// Tells whether there was anything to keep or to clear away.
fn stop(signal: i32, echo: Duration) -> bool {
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
        job => {
            if crownhead_database::discard_drafts() || job.is_some() {
                exit_for(signal);
            }
            return false;
        }
    }
    true
}

/// With what shells report of a process that the signal ended.
fn exit_for(signal: i32) -> ! {
    std::process::exit(128 + signal)
}

/// A shell ends its loop only if the signal itself has ended the command.
fn die_by(signal: i32) -> ! {
    // The first process of a container is immune to that.
    #[cfg(unix)]
    if std::process::id() != 1 {
        signal_hook::low_level::emulate_default_handler(signal).ok();
    }
    exit_for(signal)
}
