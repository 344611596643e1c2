//! Runs long jobs without the GIL, passing on their progress and Python's signals.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crownhead_database::advice::Advisor;
use crownhead_database::{Database, Error, Monitor, Progress, Work};
use pyo3::prelude::*;

use crate::exception::{bad_request, exception};

/// How often signals are looked for, and progress is passed on.
const TICK: Duration = Duration::from_millis(100);
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The fields of `crownhead.Progress`.
type ProgressFields = (&'static str, u64, Option<u64>);

/// A database, with how Python uses it.
#[derive(Clone)]
pub struct Session {
    pub db: Database,
    pub advisor: Advisor,
    /// 0 for one a core.
    pub threads: usize,
}

impl Session {
    pub fn raise(&self, error: Error) -> PyErr {
        exception(&error, &self.advisor)
    }

    /// Does a job while this thread calls `progress` and handles signals. An exception from either
    /// cancels the job, and is raised once that has stopped.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        progress: Option<&Py<PyAny>>,
        job: impl FnOnce(&Monitor) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        // With threads of its own, a job never waits behind another, and works in a forked process.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads);
        let pool = pool.stack_size(STACK_BYTES).build().map_err(bad_request)?;
        let latest = Mutex::new(None);
        let mailbox = || latest.lock().unwrap_or_else(PoisonError::into_inner);
        let monitor = Monitor::new(|progress| {
            if let Some(news) = news_of(progress) {
                *mailbox() = Some(news);
            }
        });
        let (mut result, mut interruption) = (None, None);
        let supervise = |scope_ended: mpsc::Receiver<()>| {
            let mut is_running = true;
            while is_running {
                is_running = scope_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout);
                let news = mailbox().take().filter(|_| interruption.is_none());
                match Python::try_attach(|py| attend(py, progress.zip(news))) {
                    Some(Ok(())) => {}
                    Some(Err(raised)) => {
                        monitor.cancel().cancel();
                        interruption.get_or_insert(raised);
                    }
                    // The interpreter is shutting down, so nobody waits for this daemon thread.
                    None => monitor.cancel().cancel(),
                }
            }
        };
        py.detach(|| {
            let (running, ended) = mpsc::channel();
            let mut supervise = supervise;
            pool.in_place_scope(|scope| {
                scope.spawn(|_| {
                    let _dropped_even_by_a_panic = running;
                    result = Some(job(&monitor));
                });
                supervise(ended);
            });
        });
        let result = result.expect("the scope waits for its job");
        interruption.map_or_else(|| result.map_err(|error| self.raise(error)), Err)
    }
}

fn attend(py: Python<'_>, report: Option<(&Py<PyAny>, ProgressFields)>) -> PyResult<()> {
    py.check_signals()?;
    if let Some((callback, news)) = report {
        let types = py.import("crownhead._types")?;
        callback.call1(py, (types.call_method1("Progress", news)?,))?;
    }
    Ok(())
}

fn news_of(progress: Progress) -> Option<ProgressFields> {
    Some(match progress {
        Progress::Working(work, done, total) => {
            let stage = match work {
                Work::Building => "building",
                Work::Selecting => "selecting",
                Work::Probing => "probing",
                Work::Auditing => "analyzing",
                _ => "solving",
            };
            (stage, done, Some(total))
        }
        Progress::WaitingForLock => ("waiting", 0, None),
        Progress::FindingLine(_, searched) => ("searching", searched, None),
        Progress::Searching(best) => ("searching", best.nodes, None),
        Progress::Proving(_, now) => ("proving", now.nodes, None),
        Progress::Checking(done, total) => ("checking", done, total),
        Progress::Auditing(record) => ("analyzing", record, None),
        _ => return None,
    })
}
