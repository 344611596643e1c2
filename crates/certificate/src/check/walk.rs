//! Replays one strategy, depth first.
//!
//! A position counts as dealt with from the moment that its node is read. For a claim to hold that
//! is sound even while the node is unfinished: once the walk is over, the positions seen form a
//! closed set that the claimant need never leave, and in which it never loses. A win may refer only
//! to finished nodes, which rules out cycles.

use std::collections::{BTreeSet, HashSet};

use crownhead_core::Material;
use crownhead_reference::{Move, Position};
use crownhead_tables::Tables;

use super::leaf::{LeafTruth, Leaves};
use super::parts::Passed;
use super::referee::Referee;
use super::seen::Seen;
use crate::strategy::{READER_BYTES, StrategyMove, StrategyNode, StrategyReader};
use crate::{Aim, Claim, Error, Flaw, FlawSite};

/// An unfinished [`StrategyNode::Moves`].
struct OpenNode {
    position: Position,
    /// The legal moves that the strategy has not played yet.
    unplayed: Vec<Move>,
    steps_left: u32,
}

pub(super) struct Walk<'a> {
    referee: &'a Referee<'a>,
    claim: Claim,
    leaves: Leaves<'a>,
    seen: Seen,
    frames: Vec<OpenNode>,
    /// The positions of the frames, if the claim is a win.
    path: HashSet<Position>,
    /// The capacity of all the frames' lists of moves.
    moves_held: usize,
    memory: u64,
    positions: u64,
    table_leaves: u64,
    materials: BTreeSet<Material>,
    /// The tables that leaves need and lack. The walk goes on past those, so that all can be named.
    pub missing: BTreeSet<Material>,
}

impl<'a> Walk<'a> {
    pub fn new(referee: &'a Referee, tables: &'a Tables, claim: Claim, memory: u64) -> Walk<'a> {
        Walk {
            referee,
            claim,
            leaves: Leaves::new(referee, tables, claim, false),
            seen: Seen::new(),
            frames: Vec::new(),
            path: HashSet::new(),
            moves_held: 0,
            memory,
            positions: 0,
            table_leaves: 0,
            materials: BTreeSet::new(),
            missing: BTreeSet::new(),
        }
    }

    pub fn run(
        &mut self,
        root: Position,
        strategy: &[u8],
        mut watch: impl FnMut(&Position, StrategyNode) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut reader =
            StrategyReader::new(strategy).map_err(|error| self.unreadable(&root, &error))?;
        let mut next = Some(root);
        while let Some(position) = next {
            if self.bytes() > self.memory {
                return Err(Error::Memory(self.memory));
            }
            let node = reader
                .node()
                .map_err(|error| self.unreadable(&position, &error))?;
            self.visit(&position, node)?;
            watch(&position, node)?;
            next = self.advance(&mut reader)?;
        }
        reader
            .finish()
            .map_err(|error| self.unreadable(&root, &error))
    }

    pub fn into_tally(self) -> Passed {
        Passed {
            positions: self.positions,
            table_leaves: self.table_leaves,
            materials: self.materials,
        }
    }

    fn visit(&mut self, position: &Position, node: StrategyNode) -> Result<(), Error> {
        if self.path.contains(position) {
            return Err(self.invalid(position, Flaw::Cycle));
        }
        self.referee.start_afresh();
        let require = |is_true: bool, flaw| is_true.then_some(()).ok_or(flaw);
        let verdict = match node {
            StrategyNode::Seen => require(self.seen.contains(position), Flaw::NotSeen),
            StrategyNode::End => {
                let is_over = self.referee.moves(position)?.is_empty();
                require(
                    is_over && self.referee.ends_as_claimed(position, self.claim),
                    Flaw::FalseEnd,
                )
            }
            StrategyNode::Table => {
                self.leaves.missing.clear();
                let answer = self.leaves.answer(position)?;
                self.materials.extend(self.leaves.materials.drain(..));
                if answer == LeafTruth::Unknown {
                    self.missing.append(&mut self.leaves.missing);
                }
                require(answer != LeafTruth::False, Flaw::FalseLeaf)
            }
            StrategyNode::Moves(count) => self.open(position, self.referee.moves(position)?, count),
        };
        verdict.map_err(|flaw| self.invalid(position, flaw))?;
        if node != StrategyNode::Seen && self.seen.insert(position) {
            self.positions += 1;
            self.table_leaves += u64::from(node == StrategyNode::Table);
        }
        Ok(())
    }

    fn open(
        &mut self,
        position: &Position,
        unplayed: Vec<Move>,
        steps_left: u32,
    ) -> Result<(), Flaw> {
        if Referee::turn(position) == self.claim.side && steps_left != 1 {
            return Err(Flaw::NotOneChoice(steps_left));
        }
        // Having answered all of no moves says nothing about how the game ended.
        if unplayed.is_empty() && !self.referee.ends_as_claimed(position, self.claim) {
            return Err(Flaw::FalseEnd);
        }
        if self.claim.aim == Aim::Win {
            self.path.insert(*position);
        }
        self.moves_held += unplayed.capacity();
        self.frames.push(OpenNode {
            position: *position,
            unplayed,
            steps_left,
        });
        Ok(())
    }

    /// Closes the finished frames and plays the next step, if there is one.
    fn advance(&mut self, reader: &mut StrategyReader<'_>) -> Result<Option<Position>, Error> {
        while let Some(mut frame) = self.frames.pop() {
            let position = frame.position;
            if frame.steps_left > 0 {
                let step = reader
                    .step()
                    .map_err(|error| self.unreadable(&position, &error))?;
                let illegal =
                    || self.invalid(&position, Flaw::IllegalMove(self.referee.text(step)));
                let next = frame.play(step).ok_or_else(illegal)?;
                self.frames.push(frame);
                return Ok(Some(next));
            }
            if let Some(reply) = frame
                .unplayed
                .first()
                .filter(|_| Referee::turn(&position) != self.claim.side)
            {
                let reply = self.referee.text(Referee::step(&position, reply));
                return Err(self.invalid(&position, Flaw::MissingReply(reply)));
            }
            self.path.remove(&position);
            self.moves_held -= frame.unplayed.capacity();
        }
        Ok(None)
    }

    /// An upper bound on the memory in use, with room for any one collection to double.
    fn bytes(&self) -> u64 {
        let frames = 3 * self.frames.capacity() * size_of::<OpenNode>();
        let path = 4 * self.path.capacity() * size_of::<Position>();
        READER_BYTES
            + self.seen.bytes()
            + (frames + path + self.moves_held * size_of::<Move>()) as u64
    }

    fn place(&self, position: &Position) -> Box<FlawSite> {
        Box::new(FlawSite {
            claim: self.claim,
            fen: self.referee.export(position).fen(),
            plies: self.frames.len(),
            part: None,
        })
    }

    fn invalid(&self, position: &Position, flaw: Flaw) -> Error {
        Error::Invalid {
            place: self.place(position),
            flaw,
        }
    }

    fn unreadable(&self, position: &Position, error: &std::io::Error) -> Error {
        self.invalid(position, Flaw::Unreadable(error.to_string()))
    }
}

impl OpenNode {
    /// Plays a step, if it is legal and new. It stands for every order of taking its victims.
    fn play(&mut self, step: StrategyMove) -> Option<Position> {
        let is_step = |legal: &Move| Referee::step(&self.position, legal) == step;
        let next = self.unplayed.iter().find(|legal| is_step(legal))?.result;
        self.unplayed.retain(|legal| !is_step(legal));
        self.steps_left -= 1;
        Some(next)
    }
}
