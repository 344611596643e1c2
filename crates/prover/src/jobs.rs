//! Parts of a proof, worked on by other processes that share its state directory.
//!
//! The manager lists a [`JobBatch`] of jobs, each one claim in one position. A job builds on the
//! manager's store, checks the lemmas that it finds, and leaves them in files. Beside them it leaves its
//! costs, which only steer, and its graph, from which later jobs at or below that position go on. No
//! result rests on a job's word: the certificate is checked whole.

mod batch;
mod findings;
mod frontier;

use crownhead_certificate::Claim;
use crownhead_core::Position;

pub(crate) use self::batch::{Assignment, JobBatch};
pub(crate) use self::findings::{MAX_COSTS, load_costs};
pub(crate) use self::frontier::frontier;

pub(crate) const FOLDER: &str = "jobs";

/// The claim of a job, and the positions from the root to its own.
pub(crate) type JobLine = (Claim, Vec<Position>);

/// A part of a proof that was handed out, to be done as a job of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProofJob {
    /// Its name, which no other job of the proof has.
    pub id: String,
    /// The position to search.
    pub position: Position,
    /// What to prove or refute there.
    pub claim: Claim,
}
