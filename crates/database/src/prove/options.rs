//! What a proof is asked for.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crownhead_certificate::Claim;
use crownhead_core::Position;

use super::Given;
use super::filing::stem_of;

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
    /// The `state` has a directory for each position, so that it can serve many.
    pub state_by_position: bool,
    /// With a `state`, a large hold is cut into pieces of about this many nodes at most. By default
    /// that is [`DEFAULT_PIECE_NODES`](Self::DEFAULT_PIECE_NODES).
    pub piece_nodes: Option<NonZeroU64>,
    /// The lemmas of the record are taken on trust. A result that needs them is only a
    /// [`value_on_record`](crate::Proved::value_on_record).
    pub trusts_record: bool,
    /// With no `state`, neither save nor resume in the database directory.
    pub no_state: bool,
    /// How long a search must last to be saved there, if not a minute.
    pub save_after: Option<Duration>,
    /// With no `state`, a proof that fills its memory stops, and writes nothing but `out`.
    pub in_memory: bool,
    /// Only this claim is proved or refuted, and not the value.
    pub claim: Option<Claim>,
    /// Certificates, saved searches, or directories of certificates, whose results are checked and taken
    /// over. The new certificate holds all that it needs of them.
    pub lemmas: Vec<PathBuf>,
    /// The same, checked already. Those of another game are not used.
    pub given: Given,
    /// Every move is proved first, each within the limits, and in a directory of its own in the `state`.
    pub each_move: bool,
    /// With `each_move`, the `time` is for all the searches together. What one leaves passes on to the others.
    pub shares_time: bool,
    /// With a `state`, hand out up to so many [jobs](crate::Database::prove_job) once the limit is reached.
    pub hand_out: Option<NonZeroUsize>,
    /// Moves from the position, along which it is searched first.
    pub line: Option<String>,
    /// How to search.
    pub method: Method,
}

impl ProveOptions {
    /// Such a piece takes some ten minutes of one core.
    pub const DEFAULT_PIECE_NODES: NonZeroU64 = NonZeroU64::new(100_000_000).unwrap();

    /// The directory in which the search of a position is saved, if one was named.
    pub(super) fn state_of(&self, position: &Position) -> Option<PathBuf> {
        let state = self.state.as_ref()?;
        Some(match self.state_by_position {
            true => state.join(stem_of(position)),
            false => state.clone(),
        })
    }

    /// The options for one search of a job that began earlier, since the minute counts for the whole job.
    pub(super) fn since(&self, started: Instant) -> ProveOptions {
        let wait = self.save_after.unwrap_or(SAVE_AFTER);
        ProveOptions {
            save_after: Some(wait.saturating_sub(started.elapsed())),
            ..self.clone()
        }
    }
}
