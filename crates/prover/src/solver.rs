//! Depth-first proof-number search for one claim.
//!
//! It keeps one number for a position, its proof number or *cost*: the least of its
//! successors' where the claimant moves, their sum elsewhere. A solver stays below a position until
//! that cost passes a ceiling, at which another move looks better. The opposite claim has a search
//! of its own, in place of disproof numbers.
//!
//! The path is an explicit stack, so a solver can pause between any two nodes.

mod assumptions;
mod exploration;
mod frame;
mod habits;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{MoveList, Position};

use self::assumptions::{AssumptionLevel, Assumptions};
use self::frame::{Decision, Exit, Frame, Thresholds, defender};
pub(crate) use self::habits::Habits;
use self::survey::{Child, ChildState, UNCONDITIONAL};
use crate::Error;
use crate::graph::{Graph, GraphEntry, Key, Status};
use crate::leaf::{Context, LeafInitialiser};
use crate::proof_number::ProofNumber;
use crate::tuning::{DEAD_END_FACTOR, EXPLORATION_SHARE, Tuning};

pub(crate) struct ClaimSolver {
    claim: Claim,
    tuning: Tuning,
    habits: Option<Arc<Habits>>,
    memory: usize,
    frames: Vec<Frame>,
    children: Vec<Child>,
    assumptions: Assumptions,
    moves: MoveList,
    nodes: u64,
    /// How often the path was cut short for want of memory.
    dead_ends: u64,
}

impl ClaimSolver {
    /// A solver whose path and assumptions take at most about `memory` bytes.
    pub fn new(claim: Claim, tuning: Tuning, memory: usize) -> ClaimSolver {
        let (frames, children, assumptions, moves) = Default::default();
        ClaimSolver {
            claim,
            tuning,
            habits: None,
            memory,
            frames,
            children,
            assumptions,
            moves,
            nodes: 0,
            dead_ends: 0,
        }
    }

    pub fn with_habits(self, habits: Option<Arc<Habits>>) -> ClaimSolver {
        ClaimSolver { habits, ..self }
    }

    /// Whether the solver spends its time on paths that its memory cannot hold.
    pub fn is_cramped(&self) -> bool {
        self.dead_ends > 1000 + self.nodes / 8
    }

    /// Whether a position is on the path, or held provisionally.
    pub fn assumes(&self, key: Key) -> bool {
        self.assumptions.level_of(key).is_some()
    }

    /// All such positions.
    pub fn assumed(&self) -> impl Iterator<Item = Key> {
        self.assumptions.keys()
    }

    pub fn stop_postponing(&mut self) {
        self.tuning = self.tuning.without_postponing();
    }

    pub fn double_memory(&mut self) {
        (self.memory, self.dead_ends) = (2 * self.memory, 0);
    }

    /// Searches on below `root` for up to `nodes` nodes, and returns how many it searched. That is
    /// fewer only if the root is settled or the graph is crowded.
    pub fn search(
        &mut self,
        context: Context<'_>,
        root: &Position,
        nodes: u64,
    ) -> Result<u64, Error> {
        let (graph, before) = (context.graph, self.nodes);
        let mut initialiser = LeafInitialiser::new(context, self.claim);
        if self
            .frames
            .first()
            .is_some_and(|frame| frame.position != *root)
        {
            self.retreat(graph);
        }
        while self.nodes - before < nodes && !graph.is_crowded() {
            let Some(depth) = self.frames.len().checked_sub(1) else {
                let key = Key::new(root, self.claim);
                let Status::Open(cost) = initialiser.entry(root, key)?.status() else {
                    break;
                };
                let bounds = Thresholds {
                    floor: cost / self.tuning.threshold_step,
                    ceiling: ProofNumber::INFINITY,
                    last_node: u64::MAX,
                };
                self.enter(&mut initialiser, *root, key, bounds)?;
                continue;
            };
            match self.next_step(depth) {
                Decision::Leave(outcome) => self.leave(graph, outcome),
                // Going no deeper and raising the cost sends the search elsewhere.
                Decision::Enter { total, .. } if self.bytes() > self.memory => {
                    self.dead_ends += 1;
                    let ceiling = self.frames[depth].bounds.ceiling;
                    let cost = 2.0 * total.max(ceiling).min(total * DEAD_END_FACTOR);
                    self.leave(graph, Exit::Open(cost));
                }
                Decision::Enter { child, bounds, .. } => {
                    let Child { position, key, .. } = self.children[child];
                    self.enter(&mut initialiser, position, key, bounds)?;
                }
            }
        }
        Ok(self.nodes - before)
    }

    /// Publishes the costs along the path, and takes in what other solvers have found. If that
    /// settles a position on the path, the work below it stops.
    pub fn synchronise(&mut self, graph: &Graph) {
        let mut needless = None;
        for depth in (0..self.frames.len()).rev() {
            self.refresh(graph, depth);
            let (Decision::Enter { total, .. } | Decision::Leave(Exit::Open(total))) =
                self.next_step(depth)
            else {
                needless = Some(depth + 1);
                continue;
            };
            let frame = &mut self.frames[depth];
            let span = std::mem::replace(&mut frame.nodes_before, self.nodes)..self.nodes;
            graph.update(frame.key, |entry| {
                entry
                    .with_status(Status::Open(total))
                    .with_work_during(span.clone())
            });
            if total > frame.bounds.ceiling {
                needless = Some(depth + 1);
            }
        }
        self.retreat_to(graph, needless.unwrap_or(self.frames.len()));
    }

    /// Gives up the path, and whatever is provisional.
    pub fn retreat(&mut self, graph: &Graph) {
        self.retreat_to(graph, 0);
    }

    fn retreat_to(&mut self, graph: &Graph, depth: usize) {
        while self.frames.len() > depth {
            let outcome = match self.next_step(self.frames.len() - 1) {
                Decision::Leave(outcome) => outcome,
                Decision::Enter { total, .. } => Exit::Open(total),
            };
            self.leave(graph, outcome);
        }
    }

    fn bytes(&self) -> usize {
        let path = size_of_val(&self.frames[..]) + size_of_val(&self.children[..]);
        // A vector may have room for twice its length, and keeps its old block while it grows.
        3 * path + self.assumptions.len() * Assumptions::BYTES_EACH
    }

    fn children_of(&self, depth: usize) -> std::ops::Range<usize> {
        self.frames[depth].first
            ..self
                .frames
                .get(depth + 1)
                .map_or(self.children.len(), |next| next.first)
    }

    fn next_step(&self, depth: usize) -> Decision {
        self.frames[depth].next_step(
            &self.children[self.children_of(depth)],
            self.claim,
            &self.tuning,
            self.nodes,
        )
    }

    fn enter(
        &mut self,
        initialiser: &mut LeafInitialiser<'_>,
        position: Position,
        key: Key,
        bounds: Thresholds,
    ) -> Result<(), Error> {
        let graph = initialiser.context.graph;
        let first = self.children.len();
        let level = self.assumptions.assume(key);
        self.frames.push(Frame {
            position,
            key,
            first,
            bounds,
            exploring: self.exploring(initialiser, &position),
            level,
            relies_on: UNCONDITIONAL,
            nodes_before: self.nodes,
            entered_at: self.nodes,
        });
        self.nodes += 1;
        // The estimate may have been forgotten since the parent saw it.
        initialiser.entry(&position, key)?;
        graph.update(key, |entry| entry.with_visitors_changed(1));

        let is_claimant = position.turn() == self.claim.side;
        if let Some(habits) = self.habits.as_ref().filter(|_| !is_claimant) {
            habits.note(&position, key);
        }

        position.fill_moves(&mut self.moves);
        for chosen in &self.moves {
            let (next, is_reversible) = (position.play(chosen), !position.is_conversion(chosen));
            let key = Key::new(&next, self.claim);
            let state = ChildState::Open {
                cost: 1.0,
                visitors: 0,
                nodes: 0,
            };
            graph.touch(key);
            self.children.push(Child {
                position: next,
                key,
                is_reversible,
                bias: 1.0,
                state,
            });
        }
        // A successor known already may decide the position, and spare the others' initialisation.
        let defender_moves = position.turn() == defender(self.claim);
        let is_decisive = |state| {
            matches!(
                (state, defender_moves),
                (ChildState::Held(UNCONDITIONAL), true) | (ChildState::Lost, false)
            )
        };
        self.refresh(graph, self.frames.len() - 1);
        if self.children[first..]
            .iter()
            .any(|child| is_decisive(child.state))
        {
            return Ok(());
        }
        for index in first..self.children.len() {
            let child = &self.children[index];
            if let ChildState::Open { .. } = child.state {
                let state = self.state_of(initialiser.entry(&child.position, child.key)?);
                self.children[index].state = state;
                if is_decisive(state) {
                    return Ok(());
                }
            }
        }
        if let Some(habits) = self.habits.as_ref().filter(|_| is_claimant) {
            for child in &mut self.children[first..] {
                child.bias = habits.bias(&child.position);
            }
        }
        Ok(())
    }

    /// A side that is to hold keeps to its cheapest move: trying the others costs more than it finds.
    fn exploring(&self, initialiser: &mut LeafInitialiser<'_>, position: &Position) -> Option<f64> {
        let is_attacker = self.claim.aim == Aim::Win && position.turn() == self.claim.side;
        (self.tuning.explores && is_attacker).then(|| {
            if self.frames.is_empty() {
                EXPLORATION_SHARE
            } else {
                exploration::share(initialiser.opposite.tree_log2(position))
            }
        })
    }

    /// Reads the open successors of a position on the path again.
    fn refresh(&mut self, graph: &Graph, depth: usize) {
        self.refresh_some(graph, depth, |_| true);
    }

    #[inline]
    fn refresh_some(&mut self, graph: &Graph, depth: usize, is_wanted: impl Fn(Key) -> bool) {
        // The successor being searched is assumed, but not by the position that is waiting for it.
        let waiting_for = self
            .frames
            .get(depth + 1)
            .map_or(AssumptionLevel::MAX, |next| next.level);
        for index in self.children_of(depth) {
            let Child {
                key,
                is_reversible,
                state: ChildState::Open { .. },
                ..
            } = self.children[index]
            else {
                continue;
            };
            let Some(entry) = is_wanted(key).then(|| graph.get(key)).flatten() else {
                continue;
            };
            let assumed = (is_reversible && !entry.is_settled())
                .then(|| self.assumptions.level_of(key))
                .flatten();
            self.children[index].state = match assumed {
                Some(level) if level < waiting_for => ChildState::Held(level),
                _ => self.state_of(entry),
            };
        }
    }

    #[inline]
    fn state_of(&self, entry: GraphEntry) -> ChildState {
        match entry.status() {
            Status::Open(cost) => ChildState::Open {
                cost,
                visitors: entry.visitors(),
                nodes: entry.nodes(),
            },
            Status::Settled { is_true, .. } if is_true == (self.claim.aim == Aim::Hold) => {
                ChildState::Held(UNCONDITIONAL)
            }
            Status::Settled { .. } => ChildState::Lost,
        }
    }

    fn leave(&mut self, graph: &Graph, outcome: Exit) {
        let frame = self.frames.pop().expect("there is a position to leave");
        self.children.truncate(frame.first);
        let to_hold = self.claim.aim == Aim::Hold;
        let status = match outcome {
            Exit::Held(reason, level) => {
                self.assumptions.justify(frame.level, reason);
                self.confirm_or_pass_up(graph, frame.level, level.min(frame.relies_on));
                None
            }
            Exit::Lost(reason) => {
                self.assumptions.release(frame.level, |_, _| {});
                Some(Status::Settled {
                    is_true: !to_hold,
                    reason,
                })
            }
            Exit::Open(cost) => {
                self.withdraw(graph, frame.level, cost);
                Some(Status::Open(cost))
            }
        };
        graph.update(frame.key, |entry| {
            status
                .map_or(entry, |status| entry.with_status(status))
                .with_work_during(frame.nodes_before..self.nodes)
                .with_visitors_changed(-1)
        });
        if let Some(parent) = self.frames.len().checked_sub(1) {
            // Only a search below the position can have changed its siblings.
            let is_alone = self.nodes == frame.entered_at + 1;
            self.refresh_some(graph, parent, |key| !is_alone || key == frame.key);
        }
    }

    fn confirm_or_pass_up(
        &mut self,
        graph: &Graph,
        level: AssumptionLevel,
        relies_on: AssumptionLevel,
    ) {
        if let Some(parent) = self.frames.last_mut().filter(|_| relies_on < level) {
            parent.relies_on = parent.relies_on.min(relies_on);
            return;
        }
        let is_true = self.claim.aim == Aim::Hold;
        self.assumptions.release(level, |key, reason| {
            graph.update(key, |entry| {
                entry.with_status(Status::Settled { is_true, reason })
            });
        });
    }

    /// Reopens the provisional positions above one that is left open at this cost. They are quick
    /// to hold again once it is back on the path.
    fn withdraw(&mut self, graph: &Graph, level: AssumptionLevel, cost: ProofNumber) {
        let (aim, least) = (self.claim.aim, self.tuning.withdrawn_factor * cost);
        if aim == Aim::Hold || least > 0.0 {
            self.assumptions.release(level + 1, |key, _| {
                graph.update(key, |entry| match (entry.status(), aim) {
                    (Status::Open(old), Aim::Hold) => {
                        entry.with_status(Status::Open(old.min(cost)))
                    }
                    (Status::Open(old), Aim::Win) => {
                        entry.with_status(Status::Open(old.max(least)))
                    }
                    (Status::Settled { .. }, _) => entry,
                });
            });
        }
        self.assumptions.release(level, |_, _| {});
    }
}
