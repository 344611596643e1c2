//! The decision at one position: which successor to search and within what bounds, or to leave.

use crownhead_core::{Color, Position, Value};
use crownhead_proof::{Claim, Goal};

use super::assumptions::Level;
use super::exploration::{Visit, next_reply, next_visit};
use super::survey::{
    Child, ChildSummary, Choice, UNCONDITIONAL, highest_proof_number, lowest_proof_number, survey,
};
use crate::graph::{Key, Reason};
use crate::proof_number::{MAX_PROOF_NUMBER, ProofNumber};
use crate::tuning::{LEAST_GROWTH, Tuning};

/// When a position is left, though it is open.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// Once all that remains costs less.
    pub floor: ProofNumber,
    /// Once its cost is greater.
    pub ceiling: ProofNumber,
    /// Once the solver has searched more nodes in all.
    pub last_node: u64,
}

/// A position on the path.
pub(super) struct Frame {
    pub position: Position,
    pub key: Key,
    /// Its successors are `children[first..]`, up to the next frame's.
    pub first: usize,
    pub bounds: Thresholds,
    /// The share of the nodes for moves other than the cheapest, if they get any.
    pub exploring: Option<f64>,
    pub level: Level,
    /// The lowest assumption on which the provisional positions above this one rely.
    pub relies_on: Level,
    /// The solver's nodes up to here are counted in the entry, or are not this position's.
    pub nodes_before: u64,
    /// The solver's nodes when it came here.
    pub entered_at: u64,
}

/// What to do at a position on the path.
pub(super) enum Decision {
    Enter {
        child: usize,
        bounds: Thresholds,
        total: ProofNumber,
    },
    Leave(Exit),
}

#[derive(Clone, Copy)]
pub(super) enum Exit {
    Held(Reason, Level),
    Lost(Reason),
    Open(ProofNumber),
}

/// The side for which endless play is enough.
pub(super) fn defender(claim: Claim) -> Color {
    if claim.goal == Goal::Hold {
        claim.side
    } else {
        !claim.side
    }
}

impl Frame {
    /// `nodes` is how many the solver has searched in all.
    pub fn next_step(
        &self,
        children: &[Child],
        claim: Claim,
        tuning: &Tuning,
        nodes: u64,
    ) -> Decision {
        let turn = self.position.turn();
        if children.is_empty() && self.position.value_without_moves() == Value::Draw {
            return Decision::Leave(Exit::Held(Reason::AllMoves, UNCONDITIONAL));
        }
        match survey(children, turn == defender(claim)) {
            ChildSummary::Held(reason, level) => return Decision::Leave(Exit::Held(reason, level)),
            ChildSummary::Lost(reason) => return Decision::Leave(Exit::Lost(reason)),
            ChildSummary::Open => {}
        }
        let (is_claimant, own) = (turn == claim.side, self.bounds);
        let Choice {
            index,
            total,
            cost,
            runner_up,
        } = if is_claimant {
            lowest_proof_number(children)
        } else {
            highest_proof_number(children, own.floor)
        };
        let factor = if is_claimant { tuning.move_factor } else { 1.0 };
        let (others, total) = (total - cost, (total * factor).min(MAX_PROOF_NUMBER));
        if cost < own.floor {
            // The parent must see it as postponed too, though many small replies may add up.
            return Decision::Leave(Exit::Open(total.min(own.floor / LEAST_GROWTH).max(cost)));
        }
        if total > own.ceiling || nodes > own.last_node {
            return Decision::Leave(Exit::Open(total));
        }
        let (mut child, mut bounds) = (index, own);
        let until = |visit: &Visit| own.last_node.min(nodes.saturating_add(visit.nodes));
        if is_claimant {
            bounds.ceiling = (own.ceiling / factor).min(runner_up * tuning.one_plus_epsilon);
            bounds.ceiling = bounds.ceiling.max(cost * LEAST_GROWTH);
            if let Some(share) = self.exploring.filter(|_| runner_up.is_finite()) {
                let visit = next_visit(children, index, share, own.floor);
                bounds.last_node = until(&visit);
                if visit.index != index {
                    (child, bounds.ceiling) = (visit.index, MAX_PROOF_NUMBER);
                }
            }
        } else {
            let (mut cost, mut others) = (cost, others);
            bounds.floor = own.floor.max(runner_up.min(cost) / tuning.reply_slack);
            // To interrupt the search of a king's move would undo the cycles that it is closing.
            if tuning.explores
                && !children[index].is_reversible
                && let Some((visit, its_cost)) = next_reply(children, index)
            {
                bounds.last_node = until(&visit);
                if visit.index != index {
                    (child, cost, others) = (visit.index, its_cost, total - its_cost);
                    bounds.floor = cost / tuning.reply_slack;
                }
            }
            bounds.ceiling = (own.ceiling - others).max(cost * LEAST_GROWTH);
        }
        Decision::Enter {
            child: self.first + child,
            bounds,
            total,
        }
    }
}
