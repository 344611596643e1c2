//! A search: what it is asked, what it finds, and its threads.
//!
//! The threads all search the same tree and share only the hash table (lazy SMP). The first one's
//! result counts, and the others fill the table ahead of it.

mod node;
mod ordering;
mod probe;
mod root;
mod scope;
mod tuning;
mod worker;

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use crownhead_core::{Bounds, Move};
use crownhead_system::Cancel;
use crownhead_tables::{Error, Tables};

use self::worker::{Shared, ThreadMemory, Worker};
use crate::network::Network;
use crate::{Game, HashTable, Limits, Score};

/// What a search is asked. By default it goes on until the game is decided.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// When it ends.
    pub limits: Limits,
    /// It ends soon after this is cancelled.
    pub cancel: Cancel,
    /// How many of the best moves get a score and a line. By default one.
    pub multipv: Option<NonZeroUsize>,
    /// The legal moves, with what is known of them. If it is empty, nothing is.
    pub moves: Vec<RootMove>,
    /// It ends at once if there is nothing to choose, as in a game. Otherwise it refines the score.
    pub stop_when_certain: bool,
}

/// A move of the position that is searched.
#[derive(Clone, Debug)]
pub struct RootMove {
    /// The move.
    pub played: Move,
    /// Whatever their scores, moves of a lower tier come first.
    pub tier: u32,
    /// What it is proved to be worth.
    pub proved: Bounds,
    /// Its score, once a search has found it the best of those left.
    pub score: Option<Score>,
    /// The play that is expected, from the move itself on.
    pub line: Vec<Move>,
}

impl RootMove {
    /// A move of the first tier, of which nothing is known.
    pub fn new(played: Move) -> RootMove {
        RootMove {
            played,
            tier: 0,
            proved: Bounds::UNKNOWN,
            score: None,
            line: vec![played],
        }
    }
}

/// What a search has found so far.
#[derive(Clone, Debug)]
pub struct Findings {
    /// As many moves as were asked for, best first. There is none only if the game is over.
    pub moves: Vec<RootMove>,
    /// The last iteration that was completed.
    pub depth: u32,
    /// The positions visited, by all threads.
    pub nodes: u64,
}

/// Searches the positions of one game.
pub struct Searcher<'a> {
    tables: &'a Tables,
    table: &'a HashTable,
    network: &'a Network,
    threads: NonZeroUsize,
    /// One for each thread.
    memories: Vec<ThreadMemory<'a>>,
}

impl<'a> Searcher<'a> {
    /// A searcher on one thread, for the game of these tables, which may be an empty set.
    pub fn new(tables: &'a Tables, table: &'a HashTable) -> Searcher<'a> {
        Searcher {
            tables,
            table,
            network: Network::shipped(tables.variant()),
            threads: NonZeroUsize::MIN,
            memories: Vec::new(),
        }
    }

    /// Uses so many threads, the caller's included. Only one gives the same result every time.
    #[must_use]
    pub fn with_threads(self, threads: NonZeroUsize) -> Searcher<'a> {
        Searcher { threads, ..self }
    }

    /// Uses other weights, which must be for this game's board.
    #[must_use]
    pub fn with_network(mut self, network: &'a Network) -> Searcher<'a> {
        self.memories.clear();
        Searcher { network, ..self }
    }

    /// Searches the current position of a game, and tells `report` of each completed iteration.
    ///
    /// # Errors
    /// If a table is damaged.
    pub fn search(
        &mut self,
        game: &Game,
        request: &Request,
        report: &mut dyn FnMut(&Findings),
    ) -> Result<Findings, Error> {
        let (variant, network) = (self.tables.variant(), self.network);
        let memory = || ThreadMemory::new(variant, network);
        self.memories.resize_with(self.threads.get(), memory);
        self.table.begin_search();
        let shared = &Shared {
            tables: self.tables,
            table: self.table,
            game,
            request,
            started: Instant::now(),
            stop: Cancel::default(),
            nodes: AtomicU64::new(0),
            fault: OnceLock::new(),
        };
        let (first, others) = self.memories.split_at_mut(1);
        let mut findings = thread::scope(|scope| {
            let start = |(number, memory)| {
                let help = move || Worker::new(shared, memory).help(number);
                thread::Builder::new().spawn_scoped(scope, help)
            };
            // If the system refuses a thread, the search is only slower.
            let helpers = Vec::from_iter((1..).zip(others).flat_map(start));
            // Dropped even by a panic of `report`, so that the helpers end.
            let stop = shared.stop.on_drop();
            let findings = Worker::new(shared, &mut first[0]).lead(report);
            drop(stop);
            // The scope waits only for their work, and a host may unload the library at once.
            for helper in helpers {
                helper.join().unwrap_or_else(|panic| resume_unwind(panic));
            }
            findings
        });
        findings.nodes = shared.nodes.load(Relaxed);
        shared.fault.get().cloned().map_or(Ok(findings), Err)
    }
}
