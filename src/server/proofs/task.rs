//! The work of a job.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use crownhead::{
    Cancel, Certificate, CertificateSize, Claim, Database, Error, ErrorKind, Guide, Monitor,
    Position, Progress, ProveOptions, Stop,
};

use super::job::{EndReason, JobEnd, Kept, ServedProof};
use crate::server::App;
use crate::server::error::{Code, Result};

/// What a proof is asked.
#[derive(Clone, Copy)]
pub struct ProofOrder {
    /// For all of its searches.
    pub time: Duration,
    pub claim: Option<Claim>,
    pub each_move: bool,
}

/// What a job is to do.
pub enum ProofTask {
    Prove(Position, ProofOrder),
    Check(Certificate),
}

impl ProofTask {
    pub(super) fn job(&self) -> ServedProof {
        match self {
            ProofTask::Prove(root, order) => ServedProof::new(*root, Some(*order)),
            ProofTask::Check(certificate) => ServedProof::new(certificate.root(), None),
        }
    }

    pub(super) fn run(self, app: &App, job: &ServedProof) -> Result<JobEnd> {
        let ending = match self {
            ProofTask::Prove(_, order) => prove(&app.database, job, order),
            ProofTask::Check(certificate) => {
                check(&app.database, job, &certificate, app.args.proof_time)
            }
        };
        ending.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory if job.is_upload() => Code::MemoryLimit.because(format!(
                "{error}; raise `serve --memory`, or give the file to `crownhead check`"
            )),
            _ => app.advised(error),
        })
    }
}

fn prove(database: &Database, job: &ServedProof, order: ProofOrder) -> Result<JobEnd, Error> {
    let mut options = ProveOptions::default();
    (options.time, options.shares_time, options.in_memory) = (Some(order.time), true, true);
    (options.claim, options.each_move) = (order.claim, order.each_move);
    let monitor = Monitor::new(|progress| match progress {
        Progress::Proving(_, snapshot) => job.report(snapshot.clone()),
        Progress::Checking(..) => job.begin_check(),
        _ => {}
    });
    let monitor = monitor.with_cancel(job.canceller().clone());
    let proved = database.prove(&job.root, &options, &monitor)?;
    let reason = match proved.stop {
        Stop::Settled if proved.is_settled() => EndReason::Finished,
        _ if monitor.cancel().is_cancelled() => EndReason::Cancelled,
        Stop::Memory => EndReason::Memory,
        Stop::Cancelled => EndReason::Cancelled,
        _ => EndReason::Time,
    };
    let kept = proved.certificate().zip(proved.size);
    let kept = kept.map(|(certificate, size)| index(database, job, certificate, size));
    let (kept, mut of_moves) = (kept.transpose()?, Vec::new());
    for (played, certificate) in &proved.move_certificates {
        let guide = database.guide(certificate, &Monitor::default())?;
        let kept = keep(certificate, guide.positions(), Some(guide));
        let proof = ServedProof::of_move(certificate.root(), kept);
        of_moves.push((job.root.move_text(*played), proof.into()));
    }
    Ok(JobEnd {
        reason,
        kept,
        moves: proved.moves,
        of_moves,
    })
}

/// Keeps the certificate of a search, with a guide if it has passed its check.
fn index(
    database: &Database,
    job: &ServedProof,
    certificate: &Certificate,
    size: CertificateSize,
) -> Result<Kept, Error> {
    // A cancelled search may have proved a bound, which is still worth walking.
    *job.canceller() = Cancel::default();
    let monitor = Monitor::default().with_cancel(job.canceller().clone());
    let guide = match size
        .checked
        .then(|| database.guide(certificate, &monitor))
        .transpose()
    {
        Err(error) if error.kind() == ErrorKind::Cancelled => None,
        guide => guide?,
    };
    Ok(Kept {
        is_checked: size.checked,
        ..keep(certificate, size.positions, guide)
    })
}

fn check(
    database: &Database,
    job: &ServedProof,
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
    let kept = guide.map(|guide| keep(certificate, guide.positions(), Some(guide)));
    Ok(JobEnd {
        reason,
        kept,
        moves: None,
        of_moves: Vec::new(),
    })
}

/// Does some work, and cancels the job if that takes too long. Tells whether it did.
fn cancel_after<T>(limit: Duration, job: &ServedProof, work: impl FnOnce() -> T) -> (T, bool) {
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
        parts: certificate.parts(),
        is_checked: true,
        guide: guide.map(Arc::new),
    }
}
