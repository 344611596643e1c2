//! What a proof is asked for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crownhead_proof::Claim;

/// A line from the position, which is searched first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SeedLine {
    /// These moves.
    Moves(String),
    /// The engine's.
    Engine,
}

/// The parts of the search that can be switched off, to see what each buys. None changes a result.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Method {
    /// Favour the moves that an alpha-beta search of this depth chooses.
    pub engine_depth: Option<u32>,
    /// Work in one pass, not in passes that take positions below a falling threshold as proved.
    pub no_thresholds: bool,
    /// Do not keep a defender to the formations that it has used before.
    pub no_habits: bool,
    /// Follow the costs alone, and give no share to moves and replies that they neglect.
    pub no_exploration: bool,
    /// Estimate proof numbers by counting pieces, not by the learned evaluation.
    pub unlearned: bool,
}

/// The limits and files of a proof. By default it goes on until it is done, and what does not
/// fit in memory goes to the `state`, or else to the system's temporary directory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProveOptions {
    /// How long to search. Checking comes on top.
    pub time: Option<Duration>,
    /// How many nodes to search. On one thread, this gives the same result every time.
    pub nodes: Option<u64>,
    /// The file for the certificate. An older one stays until the new one is whole.
    pub out: Option<PathBuf>,
    /// A directory in which the search is saved as it goes, and from which it resumes.
    pub state: Option<PathBuf>,
    /// With no `state`, a proof that fills its memory stops, and writes no scratch.
    pub in_memory: bool,
    /// Only this claim is proved or refuted, and not the value.
    pub claim: Option<Claim>,
    /// Certificates, or directories of them, whose results are checked and taken over. The new
    /// certificate holds all that it needs of them.
    pub lemmas: Vec<PathBuf>,
    /// Every move is proved first, each within the limits and with no `state`.
    pub each_move: bool,
    /// With a `state`, hand out up to so many [jobs](crate::Database::prove_job) once the limit is reached.
    pub hand_out: Option<NonZeroUsize>,
    /// A line to search first.
    pub line: Option<SeedLine>,
    /// How to search.
    pub method: Method,
}
