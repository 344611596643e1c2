//! The one proof that may run, and those that are kept.

mod job;
mod task;

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crownhead_advice::Advisor;
use crownhead_database::Database;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use self::job::ProofJob;
pub use self::task::ProofTask;
use crate::error::{Code, Result, quoted};
use crate::limits;

/// The proofs of a server. They live in memory alone.
pub struct Proofs {
    /// Newest first. Only the newest can be running.
    jobs: Mutex<VecDeque<Arc<ProofJob>>>,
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

    /// Begins a task on the proofs' own threads. The check of a certificate gets `check_time`.
    pub fn start(
        &self,
        task: ProofTask,
        database: &Database,
        advisor: &Advisor,
        check_time: Duration,
    ) -> Result<Arc<ProofJob>> {
        let job = Arc::new(task.job());
        self.admit(Arc::clone(&job))?;
        let (database, advisor, running) = (database.clone(), advisor.clone(), Arc::clone(&job));
        self.pool.spawn(move || {
            let run = || task.run(&database, &advisor, check_time, &running);
            // A job that never ended would keep every later one out.
            let fault = |_| Err(Code::Internal.because("the prover failed; please report this"));
            running.end(catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(fault));
        });
        Ok(job)
    }

    /// Newest first.
    pub fn all(&self) -> Vec<Arc<ProofJob>> {
        self.jobs().iter().cloned().collect()
    }

    pub fn find(&self, id: &str) -> Result<Arc<ProofJob>> {
        let job = self.jobs().iter().find(|job| job.id == id).cloned();
        job.ok_or_else(|| {
            Code::UnknownProof.because(format!(
                "there is no proof {}; the server keeps only its latest, and none after a restart",
                quoted(id)
            ))
        })
    }

    fn jobs(&self) -> MutexGuard<'_, VecDeque<Arc<ProofJob>>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a new job in, if none is running, and forgets the oldest that no longer fit.
    fn admit(&self, job: Arc<ProofJob>) -> Result<()> {
        let mut jobs = self.jobs();
        if let Some(running) = jobs.front().filter(|newest| newest.is_running()) {
            return Err(Code::Busy.because(format!(
                "one proof runs at a time, and proof {} has not ended",
                running.id
            )));
        }
        jobs.push_front(job);
        let kept = how_many_fit(jobs.iter().map(|job| job.bytes()));
        jobs.truncate(kept);
        Ok(())
    }
}

/// How many proofs of these sizes are kept, counting from the first.
fn how_many_fit(sizes: impl Iterator<Item = u64>) -> usize {
    let mut total = 0;
    let fits = |bytes: &u64| {
        total += bytes;
        total <= limits::STORED_PROOF_BYTES
    };
    sizes.take(limits::STORED_PROOFS).take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_proofs_go_once_the_bytes_pass_the_limit() {
        let half = limits::STORED_PROOF_BYTES / 2;
        assert_eq!(how_many_fit([0, half, half].into_iter()), 3);
        assert_eq!(how_many_fit([0, half, half, 1, 0].into_iter()), 3);
        assert_eq!(how_many_fit([0, 2 * half + 1, 1].into_iter()), 1);
    }
}
