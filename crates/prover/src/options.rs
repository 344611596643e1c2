//! The limits and choices of a proof.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use crownhead_certificate::{CheckedPiece, Claim, Piece, Proof};
use crownhead_core::Position;
use crownhead_system::Cancel;

/// The limits and choices of a proof. None of them can change what is proved, only whether it is found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How long to search. Checking the certificate comes on top.
    pub time: Option<Duration>,
    /// How many nodes to search. On one thread, this limit gives the same result every time.
    pub nodes: Option<u64>,
    /// The bytes that the search, and then the checker, may use. The tables' cache comes on top.
    pub memory: u64,
    /// The most solvers to run at once, if fewer than the rayon pool has threads.
    pub threads: Option<usize>,
    /// A directory in which the search is saved as it goes, and from which it resumes.
    pub state: Option<PathBuf>,
    /// Without a [`state`](Self::state), the first of these that does not exist yet becomes one, once the
    /// search has lasted for [`save_after`](Self::save_after).
    pub spare_states: Vec<PathBuf>,
    /// How long a search must last to be worth one of those.
    pub save_after: Duration,
    /// Without a [`state`](Self::state), a directory for what is settled and does not fit in memory. Its
    /// files have no names. With neither, a proof stops once that takes a sixteenth of its memory.
    pub scratch: Option<PathBuf>,
    /// The most positions to keep in memory, if fewer than [`memory`](Self::memory) allows.
    pub graph_positions: Option<usize>,
    /// Only this claim is proved or refuted, and not the value.
    pub claim: Option<Claim>,
    /// Proofs of any positions of this game, whose lemmas are taken over.
    pub given: Vec<Proof>,
    /// With a [`state`](Self::state), a large hold is cut into pieces of at most about so many nodes, each
    /// of which is checked and kept there when it is finished.
    pub piece_nodes: Option<NonZeroU64>,
    /// Finished pieces of this game, to rest on. Each of their premises must be a lemma of one of them,
    /// or else of a record that is trusted.
    pub pieces: Vec<CheckedPiece>,
    /// The tops of pieces of this game that were proved elsewhere. Their moves guide the plan.
    pub record: Vec<Piece>,
    /// Whether the lemmas of that record are taken on trust too.
    pub trusts_record: bool,
    /// With a [`state`](Self::state), hand out up to so many [jobs](crate::run_job) once the time or
    /// the nodes are used up. The next call merges what they found.
    pub hand_out: Option<NonZeroUsize>,
    /// Ends the search as if its time were up. During the check, it leaves the certificate unchecked.
    pub cancel: Cancel,
    /// The positions of a line of play from the root, which are searched first, from the last back.
    pub seed: Vec<Position>,
    /// Whether a part of the work goes to moves that look too dear for a win, and to replies that look
    /// too cheap to matter.
    pub exploration: bool,
    /// Whether costs are estimated by the learned evaluation, and not by counting pieces.
    pub learned: bool,
}

impl Options {
    /// The least [`memory`](Self::memory) that is accepted.
    pub const MIN_MEMORY: u64 = 16 << 20;

    /// Whether any lemma is taken on trust.
    pub fn rests_on_record(&self) -> bool {
        self.trusts_record && !self.record.is_empty()
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            time: None,
            nodes: None,
            memory: 3 << 30,
            threads: None,
            state: None,
            spare_states: Vec::new(),
            save_after: Duration::ZERO,
            scratch: None,
            graph_positions: None,
            claim: None,
            given: Vec::new(),
            piece_nodes: None,
            pieces: Vec::new(),
            record: Vec::new(),
            trusts_record: false,
            hand_out: None,
            cancel: Cancel::default(),
            seed: Vec::new(),
            exploration: true,
            learned: true,
        }
    }
}
