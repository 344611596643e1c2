//! The one proof that may run, and those that are kept.

mod job;
mod task;

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crownhead::{Guide, Variant};
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::job::Holding;
pub use self::job::ServedProof;
pub use self::task::{ProofOrder, ProofTask};
use crate::server::error::{Code, Result, quoted};
use crate::server::{App, limits};

/// The proofs of a server. They live in memory alone.
pub struct Proofs {
    /// Newest first. Only the newest can be running.
    jobs: Mutex<VecDeque<Arc<ServedProof>>>,
    pool: ThreadPool,
}

impl Proofs {
    pub fn new(threads: usize) -> io::Result<Proofs> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Proofs {
            jobs: Mutex::default(),
            pool: pool.map_err(io::Error::other)?,
        })
    }

    /// Begins a task on the proofs' own threads.
    pub fn start(&self, task: ProofTask, app: &'static App) -> Result<Arc<ServedProof>> {
        let job = Arc::new(task.job());
        self.admit(Arc::clone(&job))?;
        let running = Arc::clone(&job);
        self.pool.spawn(move || {
            let run = || task.run(app, &running);
            // A job that never ended would keep every later one out.
            let fault = |_| Err(Code::Internal.because("the prover failed; please report this"));
            running.end(catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(fault));
        });
        Ok(job)
    }

    /// Newest first.
    pub fn all(&self) -> Vec<Arc<ServedProof>> {
        self.jobs().iter().cloned().collect()
    }

    pub fn find(&self, id: &str) -> Result<Arc<ServedProof>> {
        let jobs = self.all();
        let of_moves = jobs
            .iter()
            .flat_map(|job| job.proofs_of_moves())
            .map(|it| it.1);
        let job = jobs
            .iter()
            .cloned()
            .chain(of_moves)
            .find(|job| job.id == id);
        job.ok_or_else(|| {
            Code::UnknownProof.because(format!(
                "there is no proof {}; the server keeps only its latest, and none after a restart",
                quoted(id)
            ))
        })
    }

    /// The guide to a proof's certificate, which must be of this game.
    pub fn guide(&self, id: &str, variant: Variant) -> Result<Arc<Guide>> {
        let job = self.find(id)?;
        match job.root.variant() {
            own if own == variant => job.guide(),
            own => {
                Err(Code::BadRequest
                    .because(format!("the proof's variant is {own}, not {variant}")))
            }
        }
    }

    /// The jobs, without those that no longer fit now that the newest may have ended.
    fn jobs(&self) -> MutexGuard<'_, VecDeque<Arc<ServedProof>>> {
        let mut jobs = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
        let holdings = Vec::from_iter(jobs.iter().map(|job| job.holding()));
        let mut is_kept = which_fit(&holdings).into_iter();
        jobs.retain(|_| is_kept.next() == Some(true));
        jobs
    }

    /// Takes a new job in, if none is running.
    fn admit(&self, job: Arc<ServedProof>) -> Result<()> {
        let mut jobs = self.jobs();
        if let Some(running) = jobs.front().filter(|newest| newest.is_running()) {
            return Err(Code::Busy.because(format!(
                "one proof runs at a time, and proof {} has not ended",
                running.id
            )));
        }
        jobs.push_front(job);
        drop(jobs);
        // The memory of what the new job displaces is freed before it begins.
        drop(self.jobs());
        Ok(())
    }
}

/// Which of these proofs, newest first, are kept. One that proves nothing never displaces one that does.
fn which_fit(holdings: &[Holding]) -> Vec<bool> {
    let (mut is_kept, mut room) = (vec![false; holdings.len()], limits::STORED_PROOF_BYTES);
    for is_proved in [true, false] {
        let alike = (0..holdings.len()).filter(|&place| holdings[place].is_proved == is_proved);
        for place in alike.take(limits::STORED_PROOFS) {
            let bytes = if place == 0 { 0 } else { holdings[place].bytes };
            let Some(left) = room.checked_sub(bytes) else {
                break;
            };
            (is_kept[place], room) = (true, left);
        }
    }
    is_kept
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF: u64 = limits::STORED_PROOF_BYTES / 2;

    fn kept(proofs: &[(bool, u64)]) -> Vec<bool> {
        let holding = |&(is_proved, bytes)| Holding { is_proved, bytes };
        which_fit(&Vec::from_iter(proofs.iter().map(holding)))
    }

    #[test]
    fn the_oldest_proofs_go_once_the_bytes_pass_the_limit() {
        let count = |sizes: &[u64]| {
            let proofs = Vec::from_iter(sizes.iter().map(|&bytes| (true, bytes)));
            kept(&proofs).iter().filter(|&&is_kept| is_kept).count()
        };
        assert_eq!(count(&[0, HALF, HALF]), 3);
        assert_eq!(count(&[0, HALF, HALF, 1, 0]), 3);
        assert_eq!(count(&[0, 2 * HALF + 1, 1]), 1);
    }

    #[test]
    fn an_unchecked_certificate_gives_way_to_an_older_one_that_is_checked() {
        let proofs = [(false, 0), (false, HALF), (true, HALF + 1)];
        assert_eq!(kept(&proofs), [true, false, true]);
    }
}
