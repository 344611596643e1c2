//! The state of one thread's search, what the threads share, and the rules that draw a game.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crownhead_core::{Move, MoveCounts, Position, Variant};
use crownhead_system::Cancel;
use crownhead_tables::{Error, Tables};

use super::Request;
use super::ordering::{History, MoveCode};
use super::scope::ProbeScope;
use super::tuning::{POLL_NODES, faded};
use crate::evaluation::Evaluator;
use crate::hash_table::key_of;
use crate::network::Network;
use crate::score::MAX_PLY;
use crate::{Game, HashTable};

pub(super) struct Shared<'a> {
    pub tables: &'a Tables,
    pub table: &'a HashTable,
    pub game: &'a Game,
    pub request: &'a Request,
    pub started: Instant,
    pub stop: Cancel,
    pub nodes: AtomicU64,
    pub fault: OnceLock<Error>,
}

/// What a thread keeps from one search to the next.
pub(super) struct ThreadMemory<'a> {
    evaluator: Evaluator<'a>,
    pub history: History,
    /// For each ply, the best line from the position that is being searched there.
    pub lines: Vec<Vec<Move>>,
}

impl<'a> ThreadMemory<'a> {
    pub fn new(variant: Variant, network: &'a Network) -> ThreadMemory<'a> {
        ThreadMemory {
            evaluator: Evaluator::new(variant, network),
            history: History::new(),
            lines: vec![Vec::new(); MAX_PLY + 1],
        }
    }
}

/// A position in the tree.
pub(super) struct Node {
    pub position: Position,
    pub key: u64,
    pub ply: usize,
    /// They count the plies of the game and of the tree.
    pub counts: MoveCounts,
    pub plies_to_draw: u32,
    /// The move that led here.
    pub previous: MoveCode,
}

pub(super) struct Worker<'a, 'n> {
    pub shared: &'a Shared<'a>,
    pub memory: &'a mut ThreadMemory<'n>,
    pub scope: ProbeScope,
    /// The keys of the game's positions that could stand again, and from `root` on of the path.
    keys: Vec<u64>,
    root: usize,
    /// The nodes that `shared` has not been told of.
    nodes: u64,
    pub poll_at: u64,
    /// Once this is set, scores mean nothing, and none may be kept.
    pub is_stopped: bool,
}

impl<'a, 'n> Worker<'a, 'n> {
    pub fn new(shared: &'a Shared<'a>, memory: &'a mut ThreadMemory<'n>) -> Worker<'a, 'n> {
        let game = shared.game;
        let scope = ProbeScope::new(shared.tables, &game.position());
        let mut keys = Vec::from_iter(game.repeatable().iter().map(|it| key_of(it) ^ scope.salt));
        let root = keys.len() - 1;
        keys.resize(root + MAX_PLY + 1, 0);
        Worker {
            shared,
            memory,
            scope,
            keys,
            root,
            nodes: 0,
            poll_at: POLL_NODES.min(shared.request.limits.nodes.unwrap_or(u64::MAX)),
            is_stopped: false,
        }
    }

    pub fn root_node(&self) -> Node {
        let (position, counts) = (self.shared.game.position(), self.shared.game.counts());
        Node {
            position,
            key: self.keys[self.root],
            ply: 0,
            counts,
            plies_to_draw: counts.plies_to_draw(&position),
            previous: MoveCode::NONE,
        }
    }

    #[inline]
    pub fn child(&self, node: &Node, played: Move) -> Node {
        let position = node.position.play(played);
        let counts = node.counts.after(&node.position, played);
        Node {
            position,
            key: key_of(&position) ^ self.scope.salt,
            ply: node.ply + 1,
            counts,
            plies_to_draw: counts.plies_to_draw(&position),
            previous: MoveCode::new(&node.position, played),
        }
    }

    /// Counts a node and puts it on the path. It gives a score if the node needs no search.
    #[inline]
    pub fn enter(&mut self, node: &Node) -> Option<i32> {
        self.nodes += u64::from(!self.is_stopped);
        if self.nodes >= self.poll_at {
            self.poll();
        }
        let here = self.root + node.ply;
        self.keys[here] = node.key;
        if self.is_stopped || self.is_drawn(node, here) {
            return Some(0);
        }
        (node.ply >= MAX_PLY).then(|| self.evaluate(node))
    }

    /// One repetition counts as a draw, since whoever chose it can choose it again.
    #[inline]
    fn is_drawn(&self, node: &Node, here: usize) -> bool {
        let quiet_plies = node.counts.quiet_plies() as usize;
        let repeats = || {
            let earlier = &self.keys[here - quiet_plies..here - 3];
            earlier.iter().rev().step_by(2).any(|&key| key == node.key)
        };
        quiet_plies >= 4 && repeats() || node.plies_to_draw == 0 && !node.position.is_over()
    }

    /// An advantage fades while moves are counted, so the stronger side looks for progress.
    #[inline]
    pub fn evaluate(&mut self, node: &Node) -> i32 {
        faded(
            self.memory.evaluator.evaluate(&node.position),
            node.counts.longest(),
        )
    }

    /// The nodes of all threads so far.
    pub fn share_nodes(&mut self) -> u64 {
        let own = std::mem::take(&mut self.nodes);
        self.poll_at = self.poll_at.saturating_sub(own);
        self.shared.nodes.fetch_add(own, Relaxed) + own
    }

    #[cold]
    fn poll(&mut self) {
        let (shared, nodes) = (self.shared, self.share_nodes());
        let Request { limits, cancel, .. } = shared.request;
        let nodes_left = limits.nodes.unwrap_or(u64::MAX).saturating_sub(nodes);
        self.poll_at = POLL_NODES.min(nodes_left);
        self.is_stopped |= nodes_left == 0
            || shared.stop.is_cancelled()
            || cancel.is_cancelled()
            || limits
                .time
                .is_some_and(|time| shared.started.elapsed() >= time);
    }

    /// Ends the search of all threads.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.shared.fault.get_or_init(|| error);
        self.shared.stop.cancel();
        self.is_stopped = true;
    }
}
