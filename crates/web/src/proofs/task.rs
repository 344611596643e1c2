//! The work of a job.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use crownhead_advice::Advisor;
use crownhead_core::Position;
use crownhead_database::{Cancel, Database, Error, ErrorKind, Monitor, Progress, ProveOptions};
use crownhead_proof::{Certificate, Guide};
use crownhead_search::{Event, Stop};

use super::job::{EndReason, JobEnd, Kept, ProofJob};
use crate::error::{Result, advised};

/// What a job is to do.
pub enum ProofTask {
    Prove { root: Position, time: Duration },
    Check(Certificate),
}

impl ProofTask {
    pub(super) fn job(&self) -> ProofJob {
        match self {
            ProofTask::Prove { root, time } => ProofJob::new(*root, Some(*time)),
            ProofTask::Check(certificate) => ProofJob::new(certificate.root(), None),
        }
    }

    pub(super) fn run(
        self,
        database: &Database,
        advisor: &Advisor,
        check_time: Duration,
        job: &ProofJob,
    ) -> Result<JobEnd> {
        let ending = match self {
            ProofTask::Prove { time, .. } => prove(database, job, time),
            ProofTask::Check(certificate) => check(database, job, &certificate, check_time),
        };
        ending.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory if job.is_upload() => advised(advisor, error)
                .with_command(advisor.command_line(job.root.variant(), "check FILE")),
            _ => advised(advisor, error),
        })
    }
}

fn prove(database: &Database, job: &ProofJob, time: Duration) -> Result<JobEnd, Error> {
    let mut options = ProveOptions::default();
    (options.time, options.in_memory) = (Some(time), true);
    let monitor = Monitor::new(|progress| match progress {
        Progress::Proving(_, Event::Searching(snapshot)) => job.report(snapshot.clone()),
        Progress::Proving(_, Event::Checking(_)) => job.begin_check(),
        _ => {}
    });
    let monitor = monitor.with_cancel(job.canceller().clone());
    let proved = database.prove(&job.root, &options, &monitor)?;
    let reason = match proved.outcome.stop {
        Stop::Settled => EndReason::Finished,
        Stop::Memory => EndReason::Memory,
        Stop::Cancelled => EndReason::Cancelled,
        _ => EndReason::Time,
    };
    let Some((certificate, size)) = proved.certificate().zip(proved.size) else {
        return Ok(JobEnd { reason, kept: None });
    };
    // A cancelled search may have proved a bound, which is still worth walking.
    *job.canceller() = Cancel::default();
    let monitor = Monitor::default().with_cancel(job.canceller().clone());
    let guide = match size
        .checked
        .then(|| database.guide(certificate, &monitor))
        .transpose()
    {
        Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Cancelled) => None,
        guide => guide?,
    };
    let kept = Kept {
        is_checked: size.checked,
        ..keep(certificate, size.positions, guide)
    };
    Ok(JobEnd {
        reason,
        kept: Some(kept),
    })
}

fn check(
    database: &Database,
    job: &ProofJob,
    certificate: &Certificate,
    time: Duration,
) -> Result<JobEnd, Error> {
    let monitor = Monitor::default().with_cancel(job.canceller().clone());
    let (reason, guide) = match cancel_after(time, job, || database.guide(certificate, &monitor)) {
        (Ok(guide), _) => (EndReason::Finished, Some(guide)),
        (Err(error), _) if error.kind() != ErrorKind::Cancelled => return Err(error),
        (_, true) => (EndReason::Time, None),
        (_, false) => (EndReason::Cancelled, None),
    };
    let kept = guide.map(|guide| keep(certificate, guide.report().positions, Some(guide)));
    Ok(JobEnd { reason, kept })
}

/// Does some work, and cancels the job if that takes too long. Tells whether it did.
fn cancel_after<T>(limit: Duration, job: &ProofJob, work: impl FnOnce() -> T) -> (T, bool) {
    std::thread::scope(|scope| {
        let (working, finished) = mpsc::channel::<()>();
        let watch = scope.spawn(move || {
            let is_late = finished.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout);
            if is_late {
                job.canceller().cancel();
            }
            is_late
        });
        let result = work();
        drop(working);
        (result, watch.join().unwrap_or(false))
    })
}

fn keep(certificate: &Certificate, positions: u64, guide: Option<Guide>) -> Kept {
    Kept {
        conclusion: certificate.conclusion(),
        file: certificate.to_bytes().into(),
        positions,
        is_checked: true,
        guide: guide.map(Arc::new),
    }
}
