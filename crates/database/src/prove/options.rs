//! What a proof is asked for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crownhead_certificate::Claim;

use super::Given;

const SAVE_AFTER: Duration = Duration::from_secs(60);

/// The parts of the search that can be switched off, to see what each buys. None changes a result.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Method {
    /// Follow the costs alone, and give no share to moves and replies that they neglect.
    pub no_exploration: bool,
    /// Estimate proof numbers by counting pieces, not by the learned evaluation.
    pub unlearned: bool,
}

/// The limits and files of a proof. By default it goes on until it is done. After a minute it
/// saves itself in the database directory, and it leaves its certificate there.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProveOptions {
    /// How long to search. Checking comes on top.
    pub time: Option<Duration>,
    /// How many nodes to search. On one thread, this gives the same result every time.
    pub nodes: Option<u64>,
    /// The file for the certificate. A proof that is there is kept, joined or set aside, and never lost.
    pub out: Option<PathBuf>,
    /// A directory in which the search is saved as it goes, and from which it resumes.
    pub state: Option<PathBuf>,
    /// With no `state`, neither save nor resume in the database directory.
    pub no_state: bool,
    /// How long a search must last to be saved there, if not a minute.
    pub save_after: Option<Duration>,
    /// With no `state`, a proof that fills its memory stops, and writes nothing but `out`.
    pub in_memory: bool,
    /// Only this claim is proved or refuted, and not the value.
    pub claim: Option<Claim>,
    /// Certificates, or directories of them, whose results are checked and taken over. The new
    /// certificate holds all that it needs of them.
    pub lemmas: Vec<PathBuf>,
    /// The same, checked already. Those of another game are not used.
    pub given: Given,
    /// Every move is proved first, each within the limits and with no `state`.
    pub each_move: bool,
    /// With a `state`, hand out up to so many [jobs](crate::Database::prove_job) once the limit is reached.
    pub hand_out: Option<NonZeroUsize>,
    /// Moves from the position, along which it is searched first.
    pub line: Option<String>,
    /// How to search.
    pub method: Method,
}

impl ProveOptions {
    /// The options for one search of a job that began earlier, since the minute counts for the whole job.
    pub(super) fn since(&self, started: Instant) -> ProveOptions {
        let wait = self.save_after.unwrap_or(SAVE_AFTER);
        ProveOptions {
            save_after: Some(wait.saturating_sub(started.elapsed())),
            ..self.clone()
        }
    }
}
