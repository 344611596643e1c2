//! The state of one proof, or of the check of one certificate.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use crownhead::{Answer, Bounds, Cancel, Conclusion, Guide, Position, Snapshot};
use serde::Serialize;
use serde_json::{Value, json};

use super::ProofOrder;
use crate::server::error::{Code, Result};

/// The certificate of a job.
#[derive(Clone)]
pub struct Kept {
    pub conclusion: Conclusion,
    pub file: Bytes,
    pub positions: u64,
    pub parts: u64,
    /// If not, it proves nothing, and is kept only to be downloaded.
    pub is_checked: bool,
    /// None if its check was cancelled.
    pub guide: Option<Arc<Guide>>,
}

/// Why a job ended.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    Finished,
    Time,
    Memory,
    Cancelled,
}

/// What a job that did not fail leaves.
pub struct JobEnd {
    pub reason: EndReason,
    pub kept: Option<Kept>,
    /// What is proved of each move, if that was asked for.
    pub moves: Option<Answer>,
    /// The proof of each move that has one, by its text. It is kept as long as this job.
    pub of_moves: Vec<(String, Arc<ServedProof>)>,
}

/// What a job's result is worth, and the memory that it holds.
pub(super) struct Holding {
    pub is_proved: bool,
    pub bytes: u64,
}

struct JobState {
    is_searching: bool,
    nodes: u64,
    snapshot: Option<Snapshot>,
    ended: Option<(Duration, Result<JobEnd>)>,
}

/// A proof or a check, running or ended.
pub struct ServedProof {
    pub id: String,
    pub root: Position,
    /// Ends the search or the check, whichever is running.
    cancel: Mutex<Cancel>,
    /// What the search is asked. A check has none.
    order: Option<ProofOrder>,
    started: Instant,
    progress: Mutex<JobState>,
}

impl ServedProof {
    pub(super) fn new(root: Position, order: Option<ProofOrder>) -> ServedProof {
        ServedProof {
            // A link from before a restart must not lead to another proof.
            id: format!("{:016x}", fastrand::u64(..)),
            root,
            cancel: Mutex::default(),
            order,
            started: Instant::now(),
            progress: Mutex::new(JobState {
                is_searching: order.is_some(),
                nodes: 0,
                snapshot: None,
                ended: None,
            }),
        }
    }

    /// The finished proof of the position after a move.
    pub(super) fn of_move(root: Position, kept: Kept) -> ServedProof {
        let proof = ServedProof::new(root, None);
        proof.end(Ok(JobEnd {
            reason: EndReason::Finished,
            kept: Some(kept),
            moves: None,
            of_moves: Vec::new(),
        }));
        proof
    }

    pub(super) fn proofs_of_moves(&self) -> Vec<(String, Arc<ServedProof>)> {
        match &self.progress().ended {
            Some((_, Ok(ending))) => ending.of_moves.clone(),
            _ => Vec::new(),
        }
    }

    pub fn canceller(&self) -> MutexGuard<'_, Cancel> {
        self.cancel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_upload(&self) -> bool {
        self.order.is_none()
    }

    /// The file of its certificate.
    pub fn certificate(&self) -> Result<Bytes> {
        Ok(self.kept()?.file)
    }

    /// The guide to a certificate that has passed its check.
    pub fn guide(&self) -> Result<Arc<Guide>> {
        self.kept()?.guide.ok_or_else(|| {
            Code::BadRequest
                .because("the certificate's check was cancelled, so it cannot be walked")
        })
    }

    /// The proof object of the API.
    pub fn to_json(&self) -> Value {
        let describe = |(text, proof): &(String, Arc<ServedProof>)| json!({ "move": text, "id": proof.id, "fen": proof.root.fen() });
        let progress = self.progress();
        let (state, elapsed) = match &progress.ended {
            Some((elapsed, Ok(_))) => ("done", *elapsed),
            Some((elapsed, Err(_))) => ("failed", *elapsed),
            None if progress.is_searching => ("searching", self.started.elapsed()),
            None => ("checking", self.started.elapsed()),
        };
        let result = progress.ended.as_ref().map(|(_, result)| result);
        let kept = progress.kept();
        let snapshot = progress.snapshot.as_ref().filter(|_| state == "searching");
        let ending = result.and_then(|result| result.as_ref().ok());
        let checked = kept.filter(|kept| kept.is_checked);
        let value = checked.map_or(Bounds::UNKNOWN, |kept| kept.conclusion.into());
        let is_finished = ending.is_some_and(|ending| ending.reason == EndReason::Finished);
        let claim = self.order.and_then(|order| order.claim);
        json!({
            "id": self.id,
            "variant": self.root.variant().name(),
            "fen": self.root.fen(),
            "state": state,
            "value": value,
            "claim": claim.map(|claim| claim.label()),
            "claim_is_true": claim.and_then(|claim| claim.truth(value, self.root.turn())),
            "moves": ending.and_then(|ending| ending.moves.as_ref()).map(Answer::moves_to_json),
            "each_move": self.order.is_some_and(|order| order.each_move),
            "move_proofs": Vec::from_iter(ending.iter().flat_map(|it| &it.of_moves).map(describe)),
            "nodes": progress.nodes,
            "seconds": elapsed.as_secs_f64(),
            "seconds_allowed": self.order.map(|order| order.time.as_secs_f64()),
            "trying": snapshot.map(|now| now.claim.to_string()),
            "forecast": progress.snapshot.as_ref().and_then(|now| now.forecast).filter(|_| !is_finished),
            "stop": ending.map(|ending| ending.reason),
            "certificate": kept.map(|kept| json!({
                "positions": kept.positions,
                "bytes": kept.file.len(),
                "parts": kept.parts,
                "checked": kept.is_checked,
                "walkable": kept.guide.is_some(),
            })),
            "failure": result.and_then(|result| result.as_ref().err()),
        })
    }

    pub(super) fn is_running(&self) -> bool {
        self.progress().ended.is_none()
    }

    pub(super) fn holding(&self) -> Holding {
        let of_moves = self.proofs_of_moves();
        let progress = self.progress();
        let bytes = |kept: &Kept| {
            kept.file.len() as u64 + kept.guide.as_ref().map_or(0, |guide| guide.bytes())
        };
        Holding {
            is_proved: progress.kept().is_some_and(|kept| kept.is_checked) || !of_moves.is_empty(),
            bytes: progress.kept().map_or(0, bytes)
                + of_moves.iter().map(|it| it.1.holding().bytes).sum::<u64>(),
        }
    }

    pub(super) fn report(&self, snapshot: Snapshot) {
        let mut progress = self.progress();
        // With each move, one search follows the check of another.
        (progress.nodes, progress.is_searching) = (snapshot.nodes, true);
        progress.snapshot = Some(snapshot);
    }

    pub(super) fn begin_check(&self) {
        self.progress().is_searching = false;
    }

    pub(super) fn end(&self, result: Result<JobEnd>) {
        self.progress().ended = Some((self.started.elapsed(), result));
    }

    fn kept(&self) -> Result<Kept> {
        self.progress().kept().cloned().ok_or_else(|| {
            Code::NotProved.because(format!("proof {} has no checked certificate", self.id))
        })
    }

    fn progress(&self) -> MutexGuard<'_, JobState> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl JobState {
    fn kept(&self) -> Option<&Kept> {
        let (_, result) = self.ended.as_ref()?;
        result.as_ref().ok()?.kept.as_ref()
    }
}
