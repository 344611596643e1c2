//! The state of one proof, or of the check of one certificate.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use crownhead_core::Position;
use crownhead_proof::{Conclusion, Guide};
use crownhead_search::Snapshot;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::{Code, Result};

/// A certificate that has passed its check.
#[derive(Clone)]
pub struct Checked {
    pub conclusion: Conclusion,
    pub file: Bytes,
    pub positions: u64,
    /// None if the memory allowed could check the certificate, but not index it.
    pub guide: Option<Arc<Guide>>,
}

/// Why a job ended.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Finished,
    Time,
    Memory,
    Cancelled,
}

/// What a job that did not fail leaves.
pub struct Ending {
    pub reason: Reason,
    pub checked: Option<Checked>,
}

struct Progress {
    is_searching: bool,
    nodes: u64,
    snapshot: Option<Snapshot>,
    ended: Option<(Duration, Result<Ending>)>,
}

/// A proof or a check, running or ended.
pub struct Job {
    pub id: String,
    pub root: Position,
    /// Ends the search or the check, whichever is running.
    pub stop: Arc<AtomicBool>,
    /// The time allowed for the search. A check has none.
    search_time: Option<Duration>,
    started: Instant,
    progress: Mutex<Progress>,
}

impl Job {
    pub(super) fn new(root: Position, search_time: Option<Duration>) -> Job {
        Job {
            // A link from before a restart must not lead to another proof.
            id: format!("{:016x}", fastrand::u64(..)),
            root,
            stop: Arc::default(),
            search_time,
            started: Instant::now(),
            progress: Mutex::new(Progress {
                is_searching: search_time.is_some(),
                nodes: 0,
                snapshot: None,
                ended: None,
            }),
        }
    }

    pub fn cancel(&self) {
        self.stop.store(true, Relaxed);
    }

    /// The file of a certificate that has passed its check.
    pub fn certificate(&self) -> Result<Bytes> {
        Ok(self.checked()?.file)
    }

    /// The index of a certificate that has passed its check.
    pub fn guide(&self) -> Result<Arc<Guide>> {
        self.checked()?.guide.ok_or_else(|| {
            Code::MemoryLimit
                .because("the certificate is too large to walk; raise `serve --memory`")
        })
    }

    /// The proof object of the API.
    pub fn to_json(&self) -> Value {
        let progress = self.progress();
        let (state, elapsed) = match &progress.ended {
            Some((elapsed, Ok(_))) => ("done", *elapsed),
            Some((elapsed, Err(_))) => ("failed", *elapsed),
            None if progress.is_searching => ("searching", self.started.elapsed()),
            None => ("checking", self.started.elapsed()),
        };
        let result = progress.ended.as_ref().map(|(_, result)| result);
        let checked = progress.checked();
        let snapshot = progress.snapshot.as_ref().filter(|_| state == "searching");
        json!({
            "id": self.id,
            "variant": self.root.variant().name(),
            "fen": self.root.fen(),
            "state": state,
            "value": checked.map_or("unknown".to_owned(), |checked| checked.conclusion.to_string()),
            "nodes": progress.nodes,
            "seconds": elapsed.as_secs_f64(),
            "seconds_allowed": self.search_time.map(|time| time.as_secs_f64()),
            "trying": snapshot.map(|now| now.claim.to_string()),
            "stop": result.and_then(|result| result.as_ref().ok()).map(|ending| ending.reason),
            "certificate": checked.map(|checked| json!({
                "positions": checked.positions,
                "bytes": checked.file.len(),
                "walkable": checked.guide.is_some(),
            })),
            "failure": result.and_then(|result| result.as_ref().err()),
        })
    }

    pub(super) fn is_running(&self) -> bool {
        self.progress().ended.is_none()
    }

    /// The memory that its result holds.
    pub(super) fn bytes(&self) -> u64 {
        self.progress().checked().map_or(0, |checked| {
            checked.file.len() as u64 + checked.guide.as_ref().map_or(0, |guide| guide.bytes())
        })
    }

    pub(super) fn report(&self, snapshot: Snapshot) {
        let mut progress = self.progress();
        progress.nodes = snapshot.nodes;
        progress.snapshot = Some(snapshot);
    }

    pub(super) fn begin_check(&self) {
        self.progress().is_searching = false;
    }

    pub(super) fn end(&self, result: Result<Ending>) {
        self.progress().ended = Some((self.started.elapsed(), result));
    }

    fn checked(&self) -> Result<Checked> {
        self.progress().checked().cloned().ok_or_else(|| {
            Code::NotProved.because(format!("proof {} has no checked certificate", self.id))
        })
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress {
    fn checked(&self) -> Option<&Checked> {
        let (_, result) = self.ended.as_ref()?;
        result.as_ref().ok()?.checked.as_ref()
    }
}
