//! What a proof reports, while it runs and at its end.

use std::time::Duration;

use crownhead_core::Move;
use crownhead_proof::{Certificate, Claim, Conclusion, Report};

use crate::{Job, ProofForecast};

/// How a proof ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What was proved, if anything.
    pub proof: Option<Proof>,
    /// In its place, a certificate whose check was cancelled.
    pub unchecked: Option<Unchecked>,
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
    pub jobs: Vec<Job>,
}

impl Outcome {
    /// The value or bound that was proved; `None` for unknown.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.proof
            .as_ref()
            .map(|proof| proof.certificate.conclusion())
    }
}

/// A certificate that the checker has accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proof {
    /// The certificate.
    pub certificate: Certificate,
    /// What the checker found in it.
    pub report: Report,
    /// Its [main line](crownhead_proof::Study::main_line).
    pub line: Vec<Move>,
}

/// A certificate that proves nothing until it passes a check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unchecked {
    /// The certificate.
    pub certificate: Certificate,
    /// The positions that the prover wrote into it.
    pub positions: u64,
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The value is proved, or the one claim that was asked about is proved or refuted.
    Settled,
    /// The time or the nodes allowed are used up.
    Limit,
    /// What has been proved fills the memory allowed and has no disk to go to, or a path does not fit.
    Memory,
    /// [`Options::cancel`](crate::Options::cancel) was set.
    Cancelled,
    /// The proof waits for its jobs. No bound is reported meanwhile.
    HandedOut,
}

/// News of a running proof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A saved search was found, with this many positions.
    Resumed(u64),
    /// The state of the search, several times a second.
    Searching(Snapshot),
    /// A certificate is being checked: one of the lemmas, or once the search is over its own.
    Checking(Conclusion),
    /// The check has read so many nodes.
    Checked(u64),
    /// So many of the stored lemmas have been found to be needed for the certificate.
    Gathered(u64),
    /// A part of the proof did not follow, as after a collision of hashes, and is searched again.
    Repairing,
    /// What this job returned was set aside, for the reason given.
    Rejected(Job, String),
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
