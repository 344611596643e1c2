//! The work of a job.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crownhead_core::Position;
use crownhead_proof::{Certificate, Error, Guide};
use crownhead_search::{Event, Options, Proof, Stop};
use crownhead_tables::Tables;

use super::job::{Checked, Ending, Job, Reason};
use crate::Config;
use crate::app::App;
use crate::error::{Code, Result};

/// What a job is to do.
pub enum Task {
    Prove { root: Position, time: Duration },
    Check(Certificate),
}

impl Task {
    pub(super) fn job(&self) -> Job {
        match self {
            Task::Prove { root, time } => Job::new(*root, Some(*time)),
            Task::Check(certificate) => Job::new(certificate.root(), None),
        }
    }

    pub(super) fn run(self, app: &App, job: &Job) -> Result<Ending> {
        let tables = app.database.tables(job.root.variant())?;
        match self {
            Task::Prove { time, .. } => prove(&app.config, &tables, job, time),
            Task::Check(certificate) => check(&app.config, &tables, job, &certificate),
        }
    }
}

fn prove(config: &Config, tables: &Tables, job: &Job, time: Duration) -> Result<Ending> {
    let mut options = Options::default();
    options.time = Some(time);
    options.memory = config.proof_memory;
    options.cancel = Some(Arc::clone(&job.stop));
    let mut report = |event| match event {
        Event::Searching(snapshot) => job.report(snapshot),
        Event::Checking(_) => job.begin_check(),
        _ => {}
    };
    let outcome = crownhead_search::prove(&job.root, tables, &options, &mut report)?;
    let reason = match outcome.stop {
        Stop::Settled => Reason::Finished,
        Stop::Memory => Reason::Memory,
        Stop::Cancelled => Reason::Cancelled,
        _ => Reason::Time,
    };
    let Some(Proof {
        certificate,
        report,
        ..
    }) = outcome.proof
    else {
        return Ok(Ending {
            reason,
            checked: None,
        });
    };
    // A cancelled search may have proved a bound, which is still worth walking.
    job.stop.store(false, Relaxed);
    let guide = match Guide::new(&certificate, tables, config.proof_memory, &job.stop) {
        Ok(guide) => Some(guide),
        Err(Error::Memory(_) | Error::Stopped) => None,
        Err(error) => return Err(Code::Internal.because(error)),
    };
    let checked = Some(keep(&certificate, report.positions, guide));
    Ok(Ending { reason, checked })
}

fn check(config: &Config, tables: &Tables, job: &Job, certificate: &Certificate) -> Result<Ending> {
    let index = || Guide::new(certificate, tables, config.proof_memory, &job.stop);
    let (guide, is_late) = cancel_after(config.proof_time, job, index);
    let command = |arguments: &str| config.command(tables.variant(), arguments);
    let error = match guide {
        Ok(guide) => {
            let checked = Some(keep(certificate, guide.report().positions, Some(guide)));
            return Ok(Ending {
                reason: Reason::Finished,
                checked,
            });
        }
        Err(Error::Stopped) => {
            let reason = if is_late {
                Reason::Time
            } else {
                Reason::Cancelled
            };
            return Ok(Ending {
                reason,
                checked: None,
            });
        }
        Err(error) => error,
    };
    Err(match error {
        Error::Tables(error) => error.into(),
        Error::Memory(_) => Code::MemoryLimit
            .because(error)
            .with_command(command("check FILE")),
        Error::MissingTable { material, .. } => Code::MissingTable
            .because(error)
            .with_command(command(&format!("generate --material {material}"))),
        _ => Code::BadCertificate.because(error),
    })
}

/// Does some work, and cancels the job if that takes too long. Tells whether it did.
fn cancel_after<T>(limit: Duration, job: &Job, work: impl FnOnce() -> T) -> (T, bool) {
    std::thread::scope(|scope| {
        let (working, finished) = mpsc::channel::<()>();
        let watch = scope.spawn(move || {
            let is_late = finished.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout);
            job.stop.fetch_or(is_late, Relaxed);
            is_late
        });
        let result = work();
        drop(working);
        (result, watch.join().unwrap_or(false))
    })
}

fn keep(certificate: &Certificate, positions: u64, guide: Option<Guide>) -> Checked {
    Checked {
        conclusion: certificate.conclusion(),
        file: certificate.to_bytes().into(),
        positions,
        guide: guide.map(Arc::new),
    }
}
