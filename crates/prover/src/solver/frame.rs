//! The decision at one position: which successor to search and within what bounds, or to leave.

use crownhead_certificate::Aim;
use crownhead_core::{Position, Value};

use super::assumptions::AssumptionLevel;
use super::exploration::{Visit, next_reply, next_visit};
use super::survey::{
    Child, Choice, UNCONDITIONAL, highest_proof_number, lowest_proof_number, survey,
};
use crate::facing::{DEFENDER, searched};
use crate::graph::{Key, Rank};
use crate::proof_number::{MAX_PROOF_NUMBER, ProofNumber};
use crate::tuning::{LEAST_GROWTH, MOVE_FACTOR, Tuning};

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

impl Thresholds {
    pub const NONE: Thresholds = Thresholds {
        floor: 0.0,
        ceiling: ProofNumber::INFINITY,
        last_node: u64::MAX,
    };

    #[inline]
    pub fn divided_by(self, factor: ProofNumber) -> Thresholds {
        Thresholds {
            floor: self.floor / factor,
            ceiling: self.ceiling / factor,
            ..self
        }
    }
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
    /// Whether it is quiet, and has a move.
    pub may_be_lemma: bool,
    /// Only such a position is assumed.
    pub may_repeat: bool,
    /// The assumptions from here up were made since it was entered.
    pub level: AssumptionLevel,
    /// The lowest assumption on which the provisional positions above this one rely.
    pub relies_on: AssumptionLevel,
    /// The solver's nodes up to here are counted in the entry, or are not this position's.
    pub nodes_before: u64,
    /// The solver's nodes when it came here.
    pub entered_at: u64,
    /// How many of those were laps, or went to regions.
    pub lapped_before: u64,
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
    Held(AssumptionLevel),
    /// With the greatest rank that its successors need.
    Lost(Rank),
    Open(ProofNumber),
}

impl Frame {
    /// `nodes` is how many the solver has searched in all.
    pub fn next_step(&self, children: &[Child], aim: Aim, tuning: &Tuning, nodes: u64) -> Decision {
        let turn = self.position.turn();
        if children.is_empty() && self.position.value_without_moves() == Value::Draw {
            return Decision::Leave(Exit::Held(UNCONDITIONAL));
        }
        if let Some(exit) = survey(children, turn == DEFENDER) {
            return Decision::Leave(exit);
        }
        let (is_claimant, own) = (turn == searched(aim).side, self.bounds);
        let choice = match is_claimant {
            true => lowest_proof_number(children),
            false => highest_proof_number(children, own.floor),
        };
        let factor = match is_claimant {
            true if children[choice.index].at.is_reversible => tuning.waiting_factor,
            true => MOVE_FACTOR,
            false => 1.0,
        };
        let total = (choice.total * factor).min(MAX_PROOF_NUMBER);
        if choice.cost < own.floor {
            // The parent must see it as postponed too, though many small replies may add up.
            let postponed = total.min(own.floor / LEAST_GROWTH).max(choice.cost);
            return Decision::Leave(Exit::Open(postponed));
        }
        if total > own.ceiling || nodes > own.last_node {
            return Decision::Leave(Exit::Open(total));
        }
        let (visit, floor, ceiling) = match is_claimant {
            true => self.visit_move(children, &choice, factor, tuning),
            false => self.visit_reply(children, &choice, tuning),
        };
        let last_node = own.last_node.min(nodes.saturating_add(visit.nodes));
        Decision::Enter {
            child: self.first + visit.index,
            bounds: Thresholds {
                floor,
                ceiling,
                last_node,
            },
            total,
        }
    }

    /// The claimant's move to search, with its floor and its ceiling.
    #[inline]
    fn visit_move(
        &self,
        children: &[Child],
        cheapest: &Choice,
        factor: ProofNumber,
        tuning: &Tuning,
    ) -> (Visit, ProofNumber, ProofNumber) {
        let Thresholds { floor, ceiling, .. } = self.bounds;
        let visit = match self.exploring.filter(|_| cheapest.runner_up.is_finite()) {
            Some(share) => next_visit(children, cheapest.index, share, floor),
            None => Visit::unlimited(cheapest.index),
        };
        if visit.index != cheapest.index {
            return (visit, floor, MAX_PROOF_NUMBER);
        }
        let ceiling = (ceiling / factor).min(cheapest.runner_up * tuning.one_plus_epsilon);
        (visit, floor, ceiling.max(cheapest.cost * LEAST_GROWTH))
    }

    /// The opponent's reply to search, with its floor and its ceiling.
    #[inline]
    fn visit_reply(
        &self,
        children: &[Child],
        dearest: &Choice,
        tuning: &Tuning,
    ) -> (Visit, ProofNumber, ProofNumber) {
        let is_reversible = children[dearest.index].at.is_reversible;
        // To interrupt the search of a king's move would undo the cycles that it is closing.
        let explored = (tuning.explores && !is_reversible)
            .then(|| next_reply(children, dearest.index))
            .flatten();
        let visit = explored.unwrap_or(Visit::unlimited(dearest.index));
        let (cost, _) = children[visit.index]
            .if_open()
            .expect("only an open reply is visited");
        let slack = match is_reversible {
            true => tuning.reversible_reply_slack,
            false => tuning.reply_slack,
        };
        let floor = match visit.index == dearest.index {
            true => self.bounds.floor.max(dearest.runner_up.min(cost) / slack),
            false => cost / slack,
        };
        let ceiling = self.bounds.ceiling - (dearest.total - cost);
        (visit, floor, ceiling.max(cost * LEAST_GROWTH))
    }
}
