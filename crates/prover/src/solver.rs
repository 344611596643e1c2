//! A depth-first proof-number search for one aim.
//!
//! Its path is a stack of its own, so it may be very deep, and can pause between any two nodes.

mod assumptions;
mod closer;
mod exploration;
mod frame;
mod region;
mod survey;
#[cfg(test)]
mod tests;

use crownhead_certificate::Aim;
use crownhead_core::Position;

use self::assumptions::{AssumptionLevel, Assumptions};
use self::closer::RegionCloser;
use self::frame::{Decision, Exit, Frame, Thresholds};
use self::survey::{Child, ChildState, UNCONDITIONAL, look_twice};
use crate::Error;
use crate::facing::{DEFENDER, searched};
use crate::graph::{Graph, GraphEntry, Key, Status};
use crate::leaf::{Appraiser, Context, Successor};
use crate::proof_number::ProofNumber;
use crate::tuning::{DEAD_END_FACTOR, EXPLORATION_SHARE, Tuning};

pub(crate) struct ClaimSolver {
    aim: Aim,
    tuning: Tuning,
    memory: usize,
    frames: Vec<Frame>,
    children: Vec<Child>,
    assumptions: Assumptions,
    /// The quiet positions that it has settled, until they go to the store.
    settled: Vec<(Position, Status)>,
    /// The entries that it has added, until they are counted.
    added: usize,
    closer: RegionCloser,
    nodes: u64,
    /// How often the path was cut short for want of memory.
    dead_ends: u64,
}

impl ClaimSolver {
    /// A solver whose path and assumptions take at most about `memory` bytes.
    pub fn new(aim: Aim, tuning: Tuning, memory: usize) -> ClaimSolver {
        let (frames, children, assumptions, settled) = Default::default();
        ClaimSolver {
            aim,
            tuning,
            memory,
            frames,
            children,
            assumptions,
            settled,
            added: 0,
            closer: RegionCloser::default(),
            nodes: 0,
            dead_ends: 0,
        }
    }

    /// Lets it solve regions of cycles, in about so many more bytes.
    pub fn with_regions(self, memory: usize) -> ClaimSolver {
        let closer = RegionCloser::within(memory);
        ClaimSolver { closer, ..self }
    }

    /// A region rests on the graph, and must not outlive it.
    pub fn forget_region(&mut self) {
        self.closer = RegionCloser::within(self.closer.memory);
    }

    /// Whether the solver spends its time on paths that its memory cannot hold.
    pub fn is_cramped(&self) -> bool {
        self.dead_ends > 1000 + self.nodes / 8
    }

    pub fn postpone_less(&mut self) {
        self.tuning = self.tuning.postponing_less();
    }

    /// What was postponed for one position says nothing of the next.
    pub fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
    }

    pub fn double_memory(&mut self) {
        (self.memory, self.dead_ends) = (2 * self.memory, 0);
    }

    /// Searches on below `root` for up to `nodes` nodes, and returns how many it searched. That is
    /// fewer only if the root is settled or the graph is crowded.
    pub fn search(&mut self, context: &Context, root: &Position, nodes: u64) -> Result<u64, Error> {
        let (graph, before) = (&context.graph, self.nodes);
        let mut appraiser = Appraiser::new(context, self.aim);
        if (self.frames.first()).is_some_and(|frame| frame.position != *root) {
            self.retreat_to(graph, 0);
        }
        let nodes = if graph.is_crowded() { 0 } else { nodes };
        while self.nodes - before < nodes {
            if self.closer.is_due() {
                let step = self
                    .closer
                    .step(&mut appraiser, (&self.frames, self.nodes))?;
                (self.nodes, self.added) = (self.nodes + step.nodes, self.added + step.added);
                if step.has_news {
                    self.synchronise(context)?;
                }
                continue;
            }
            let Some(depth) = self.frames.len().checked_sub(1) else {
                let root = Successor::at(root, self.aim);
                let status = appraiser.entry(&root)?.status();
                let Status::Open(cost) = status else {
                    self.added += usize::from(graph.upsert(root.key, |it| it.with_status(status)));
                    break;
                };
                self.enter(&mut appraiser, &root, cost, Thresholds::NONE)?;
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
                    let child = &self.children[child];
                    let (next, factor) = (child.at, ProofNumber::from(child.at.factor));
                    let cost = child.if_open().map_or(1.0, |(cost, _)| cost / factor);
                    self.enter(&mut appraiser, &next, cost, bounds.divided_by(factor))?;
                }
            }
        }
        self.hand_in(context)?;
        Ok(self.nodes - before)
    }

    fn hand_in(&mut self, context: &Context) -> Result<(), Error> {
        (context.graph).count_insertions(std::mem::take(&mut self.added));
        context.store.record(self.settled.drain(..))
    }

    /// Publishes the costs along the path, and takes in what other solvers have found. If that
    /// settles a position on the path, the work below it stops.
    pub fn synchronise(&mut self, context: &Context) -> Result<(), Error> {
        let (graph, mut needless) = (&context.graph, None);
        for depth in (0..self.frames.len()).rev() {
            self.refresh(graph, depth, |_| true);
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
        self.hand_in(context)
    }

    /// Gives up the path, and whatever is provisional.
    pub fn retreat(&mut self, context: &Context) -> Result<(), Error> {
        self.retreat_to(&context.graph, 0);
        self.hand_in(context)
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
        let next = self.frames.get(depth + 1);
        self.frames[depth].first..next.map_or(self.children.len(), |next| next.first)
    }

    fn next_step(&self, depth: usize) -> Decision {
        let children = &self.children[self.children_of(depth)];
        self.frames[depth].next_step(children, self.aim, &self.tuning, self.nodes)
    }

    fn enter(
        &mut self,
        appraiser: &mut Appraiser<'_>,
        at: &Successor,
        cost: ProofNumber,
        bounds: Thresholds,
    ) -> Result<(), Error> {
        let (position, first) = (at.position, self.children.len());
        appraiser.for_each_successor(&position, |at| self.children.push(Child::unknown(at)));
        let may_be_lemma = at.is_quiet && self.children.len() > first;
        let may_repeat = may_repeat(&position);
        self.frames.push(Frame {
            position,
            key: at.key,
            first,
            bounds,
            exploring: self.exploring(appraiser, &position),
            may_be_lemma,
            may_repeat,
            level: self.assumptions.len(),
            relies_on: UNCONDITIONAL,
            nodes_before: self.nodes,
            entered_at: self.nodes,
            lapped_before: self.closer.laps + self.closer.nodes,
        });
        if may_repeat {
            self.assumptions.assume(at.key);
        }
        self.nodes += 1;
        let is_new =
            appraiser
                .context
                .graph
                .upsert(at.key, |entry| match entry == GraphEntry::VACANT {
                    true => GraphEntry::from(Status::Open(cost)).with_visitors_changed(1),
                    false => entry.with_visitors_changed(1),
                });
        self.added += usize::from(is_new);
        self.closer.laps += u64::from(may_repeat && !is_new);

        // The cheaper ways to know a successor come first, since one may decide the position.
        let (children, assumptions) = (&mut self.children[first..], &self.assumptions);
        let is_decisive = |state| match state {
            ChildState::Held(UNCONDITIONAL) => position.turn() == DEFENDER,
            ChildState::Lost(_) => position.turn() != DEFENDER,
            _ => false,
        };
        for child in children.iter_mut() {
            let assumed = (may_repeat && child.at.is_reversible)
                .then(|| assumptions.level_of(child.at.key))
                .flatten();
            child.learn(appraiser.recall(&child.at), assumed);
            if is_decisive(child.state) {
                return Ok(());
            }
        }
        for child in children.iter_mut().filter(|child| child.is_unknown()) {
            child.learn(appraiser.resolve(&child.at)?.map(Into::into), None);
            if is_decisive(child.state) {
                return Ok(());
            }
        }
        for child in children.iter_mut().filter(|child| child.is_unknown()) {
            child.learn(Some(appraiser.estimate(&child.at).into()), None);
        }
        if self.tuning.looks_twice && position.turn() == searched(self.aim).side {
            look_twice(appraiser, children)?;
        }
        Ok(())
    }

    /// A side that is to hold keeps to its cheapest move: trying the others costs more than it finds.
    fn exploring(&self, appraiser: &mut Appraiser<'_>, position: &Position) -> Option<f64> {
        let is_attacker = self.aim == Aim::Win && position.turn() != DEFENDER;
        (self.tuning.explores && is_attacker).then(|| {
            if self.frames.is_empty() {
                EXPLORATION_SHARE
            } else {
                exploration::share(appraiser.opposite.log2(position))
            }
        })
    }

    /// Reads some open successors of a position on the path again.
    #[inline]
    fn refresh(&mut self, graph: &Graph, depth: usize, is_wanted: impl Fn(Key) -> bool) {
        // The successor being searched is assumed, but not by the position that is waiting for it.
        let next = self.frames.get(depth + 1);
        let waiting_for = next.map_or(AssumptionLevel::MAX, |next| next.level);
        let (may_repeat, range) = (self.frames[depth].may_repeat, self.children_of(depth));
        for child in &mut self.children[range] {
            if child.if_open().is_some() && is_wanted(child.at.key) {
                let assumed = (may_repeat && child.at.is_reversible)
                    .then(|| self.assumptions.level_of(child.at.key))
                    .flatten();
                let assumed = assumed.filter(|&level| level < waiting_for);
                child.learn(graph.get(child.at.key), assumed);
            }
        }
    }

    fn leave(&mut self, graph: &Graph, outcome: Exit) {
        let frame = self.frames.pop().expect("there is a position to leave");
        self.children.truncate(frame.first);
        let lemma = frame.may_be_lemma.then_some(frame.position);
        let status = match outcome {
            Exit::Held(level) if frame.may_repeat => {
                self.assumptions.justify(frame.level, lemma);
                self.confirm_or_pass_up(graph, frame.level, level.min(frame.relies_on));
                None
            }
            Exit::Held(_) => Some(Status::Held),
            Exit::Lost(rank) => {
                self.assumptions.release(frame.level, |_, _| {});
                let is_lemma = lemma.is_some_and(|it| it.turn() == DEFENDER);
                Some(Status::Lost(rank.saturating_add(is_lemma.into())))
            }
            Exit::Open(cost) => {
                self.withdraw(graph, frame.level, cost);
                Some(Status::Open(cost))
            }
        };
        let settled = status.filter(|status| !matches!(status, Status::Open(_)));
        self.settled.extend(lemma.zip(settled));
        graph.update(frame.key, |entry| {
            status
                .map_or(entry, |status| entry.with_status(status))
                .with_work_during(frame.nodes_before..self.nodes)
                .with_visitors_changed(-1)
        });
        if let Some(parent) = self.frames.len().checked_sub(1) {
            // Only a search below the position can have changed its siblings.
            let is_alone = self.nodes == frame.entered_at + 1;
            self.refresh(graph, parent, |key| !is_alone || key == frame.key);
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
        self.assumptions.release(level, |key, lemma| {
            graph.update(key, |entry| entry.with_status(Status::Held));
            self.settled.extend(lemma.map(|it| (it, Status::Held)));
        });
    }

    /// Reopens the provisional positions above one that is left open at this cost. They are quick
    /// to hold again once it is back on the path.
    fn withdraw(&mut self, graph: &Graph, level: AssumptionLevel, cost: ProofNumber) {
        let (aim, least) = (self.aim, self.tuning.withdrawn_factor * cost);
        if aim == Aim::Hold || least > 0.0 {
            self.assumptions.release(level + 1, |key, _| {
                graph.update(key, |entry| match (entry.status(), aim) {
                    (Status::Open(old), Aim::Hold) => {
                        entry.with_status(Status::Open(old.min(cost)))
                    }
                    (Status::Open(old), Aim::Win) => {
                        entry.with_status(Status::Open(old.max(least)))
                    }
                    _ => entry,
                });
            });
        }
        self.assumptions.release(level, |_, _| {});
    }
}

/// Whether both sides have a move that can be undone, without which no line comes back here.
#[inline]
pub(crate) fn may_repeat(position: &Position) -> bool {
    let has_a_king = |side| position.pieces(side).intersects(position.kings());
    has_a_king(DEFENDER) && has_a_king(!DEFENDER) || position.variant().board().is_orthogonal()
}
