//! What a proof reports, while it runs and at its end.

use std::path::PathBuf;
use std::time::Duration;

use crownhead_certificate::{Certificate, CheckedPiece, Claim, Conclusion, Proof};

use crate::{Error, ProofForecast, ProofJob};

/// How a proof ended.
#[derive(Debug, Default)]
pub struct Outcome {
    /// What was proved, if anything.
    pub proof: Option<Proof>,
    /// In its place, a certificate whose check was cancelled.
    pub unchecked: Option<Certificate>,
    /// In its place, what follows if the record is right. It has not been checked here.
    pub on_record: Option<Conclusion>,
    /// Why the search, or else the check, stopped.
    pub stop: Stop,
    /// The nodes searched in this run. A position counts each time that a solver enters it.
    pub nodes: u64,
    /// How often the graph was full, and what was least worth keeping was dropped.
    pub prunings: u32,
    /// The most bytes that the store of settled positions had.
    pub store_bytes: u64,
    /// The time taken, without writing and checking the certificate.
    pub search_time: Duration,
    /// The time of all its solvers together.
    pub cpu_seconds: f64,
    /// What the whole proof may cost, if this run has searched and not finished it.
    pub forecast: Option<ProofForecast>,
    /// The jobs to be done, if the stop is [`Stop::HandedOut`].
    pub jobs: Vec<ProofJob>,
    /// How often a part of the proof did not follow, and was searched again.
    pub repairs: u32,
    /// The directory in which the search is saved.
    pub state: Option<PathBuf>,
    /// Why the last save there failed.
    pub unsaved: Option<Error>,
    /// Why lemmas that were meant for the disk had to stay in memory.
    pub scratch_fault: Option<Error>,
}

impl Outcome {
    /// The certificate, checked or not.
    pub fn certificate(&self) -> Option<&Certificate> {
        let checked = self.proof.as_ref().map(|proof| &proof.certificate);
        checked.or(self.unchecked.as_ref())
    }

    /// The value or bound that was proved; `None` for unknown.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.proof
            .as_ref()
            .map(|proof| proof.certificate.conclusion())
    }
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The value is proved, or the one claim that was asked about is proved or refuted.
    #[default]
    Settled,
    /// The time or the nodes allowed are used up.
    Limit,
    /// What has been proved fills the memory allowed and has no disk to go to, or a path does not fit.
    Memory,
    /// The proof was cancelled.
    Cancelled,
    /// The proof waits for its jobs. No bound is reported meanwhile.
    HandedOut,
}

/// News of a running proof.
#[derive(Clone, Debug)]
pub enum Event {
    /// A saved search was found, with this many positions.
    Resumed(u64),
    /// The search has lasted long enough to be saved, in this directory.
    Saving(PathBuf),
    /// The search cannot be saved for this reason, and goes on.
    Unsaved(String),
    /// The state of the search, several times a second.
    Searching(Snapshot),
    /// So many lemmas have passed the check, of so many if that is known.
    Checking(u64, Option<u64>),
    /// A part of the proof did not follow for this reason, and is searched again. It takes a collision
    /// of hashes, a lost file or a bug.
    Repairing(String),
    /// This piece has passed its check, and is kept in the state directory.
    Finished(Box<CheckedPiece>),
    /// What this job returned was set aside, for the reason given.
    Rejected(ProofJob, String),
}

/// The state of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// The nodes searched in this run.
    pub nodes: u64,
    /// The time since this run began.
    pub elapsed: Duration,
    /// The bound found so far, not yet checked.
    pub bound: Option<Conclusion>,
    /// The claim being worked on.
    pub claim: Claim,
    /// Its proof number, which falls to 1 as the proof nears its end.
    pub proof_number: f64,
    /// The lemmas that have gone to the store.
    pub stored_lemmas: u64,
    /// Their size.
    pub store_bytes: u64,
    /// What the whole proof may cost. It is renewed as the search grows.
    pub forecast: Option<ProofForecast>,
}
