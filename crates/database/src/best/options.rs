//! What a search for the best move is asked.

use std::num::NonZeroUsize;
use std::time::Duration;

use crownhead_certificate::Guide;
use crownhead_engine::{Clock, HashTable, Limits, Network};

use crate::{Error, ErrorKind};

const DEFAULT_TIME: Duration = Duration::from_secs(1);
const MOST_THREADS: usize = 1024;

/// The limits and means of a search. It ends at the first limit that it reaches, and if it is given
/// none, after a second.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BestOptions<'a> {
    /// How long to search.
    pub time: Option<Duration>,
    /// A game's clock, of which the move takes its share.
    pub clock: Option<Clock>,
    /// How many nodes to search. On one thread, this gives the same result every time.
    pub nodes: Option<u64>,
    /// How many plies deep to search, at least 1.
    pub depth: Option<u32>,
    /// With no limit given, it goes on until it is cancelled or sees the game decided.
    pub until_cancelled: bool,
    /// Only the move is wanted, so one that is certain comes at once, with little of a line or a
    /// score. A clock implies this.
    pub stop_when_certain: bool,
    /// How many of the best moves to give. By default one.
    pub multipv: Option<NonZeroUsize>,
    /// By default as many as the current rayon pool has.
    pub threads: Option<NonZeroUsize>,
    /// The size of the hash table, as for [`Database::hash_table`](crate::Database::hash_table).
    pub hash: Option<u64>,
    /// A hash table to use in place of a new one.
    pub table: Option<&'a HashTable>,
    /// Certificates whose values count as proved, and whose strategies are followed.
    pub guides: Vec<&'a Guide>,
    /// Weights to use in place of those that come with the program.
    pub network: Option<&'a Network>,
}

impl BestOptions<'_> {
    pub(crate) fn limits(&self) -> Result<Limits, Error> {
        if self.depth == Some(0) {
            return Err(ErrorKind::BadRequest.because("the depth must be at least 1"));
        } else if self.threads.is_some_and(|it| it.get() > MOST_THREADS) {
            let cause = format!("a search has at most {MOST_THREADS} threads");
            return Err(ErrorKind::BadRequest.because(cause));
        }
        let mut limits = Limits::default();
        (limits.time, limits.nodes, limits.depth) = (self.time, self.nodes, self.depth);
        if let Some(clock) = self.clock {
            limits = limits.within(clock);
        } else if self.nodes.is_none() && self.depth.is_none() && !self.until_cancelled {
            limits.time.get_or_insert(DEFAULT_TIME);
        }
        Ok(limits)
    }

    pub(super) fn is_in_a_hurry(&self) -> bool {
        self.stop_when_certain || self.clock.is_some()
    }
}
