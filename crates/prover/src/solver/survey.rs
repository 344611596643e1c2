//! What a position's successors add up to.

use crownhead_core::Position;

use super::assumptions::AssumptionLevel;
use crate::graph::{Key, Reason};
use crate::proof_number::ProofNumber;

/// A successor, as its parent last saw it.
pub(super) struct Child {
    pub position: Position,
    pub key: Key,
    /// Only a move that can be undone can lead to an assumed position.
    pub is_reversible: bool,
    /// A factor on the cost, by which habit or advice makes a move look better.
    pub bias: f32,
    pub state: ChildState,
}

impl Child {
    /// Its proof number and its nodes so far, unless it is settled.
    #[inline]
    pub fn if_open(&self) -> Option<(ProofNumber, u64)> {
        match self.state {
            ChildState::Open { cost, nodes, .. } => Some((cost, nodes)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum ChildState {
    Open {
        cost: ProofNumber,
        visitors: u8,
        /// How many nodes have been searched from it.
        nodes: u64,
    },
    /// The defender holds, if the assumption at this level is true.
    Held(AssumptionLevel),
    /// The attacker wins.
    Lost,
}

/// The level of a position that holds with no assumption.
pub(super) const UNCONDITIONAL: AssumptionLevel = AssumptionLevel::MAX;

pub(super) enum ChildSummary {
    Held(Reason, AssumptionLevel),
    Lost(Reason),
    Open,
}

/// Whether the successors decide a position.
pub(super) fn survey(children: &[Child], defender_moves: bool) -> ChildSummary {
    let (mut any_open, mut lowest) = (false, UNCONDITIONAL);
    // The defender relies on as late an assumption as it can, so that its cycle closes sooner.
    let mut refuge: Option<(AssumptionLevel, u16)> = None;
    for (child, index) in children.iter().zip(0..) {
        match child.state {
            ChildState::Open { .. } => any_open = true,
            ChildState::Held(level) if defender_moves => refuge = refuge.max(Some((level, index))),
            ChildState::Held(level) => lowest = lowest.min(level),
            ChildState::Lost if defender_moves => {}
            ChildState::Lost => return ChildSummary::Lost(Reason::Move(index)),
        }
    }
    match refuge {
        Some((level, index)) => ChildSummary::Held(Reason::Move(index), level),
        None if any_open => ChildSummary::Open,
        None if defender_moves => ChildSummary::Lost(Reason::AllMoves),
        None => ChildSummary::Held(Reason::AllMoves, lowest),
    }
}

/// The successor to search next in an open position.
pub(super) struct Choice {
    pub index: usize,
    /// The cost of the position itself.
    pub total: ProofNumber,
    /// The cost of the successor.
    pub cost: ProofNumber,
    /// The cost of the successor that would be next in line.
    pub runner_up: ProofNumber,
}

/// The claimant needs one move, and tries the cheapest.
pub(super) fn lowest_proof_number(children: &[Child]) -> Choice {
    let (mut best, mut second) = ((ProofNumber::INFINITY, 0, 0.0), ProofNumber::INFINITY);
    for (index, child) in children.iter().enumerate() {
        if let ChildState::Open { cost, .. } = child.state {
            let biased = cost * ProofNumber::from(child.bias);
            second = second.min(biased.max(best.0));
            if biased < best.0 {
                best = (biased, index, cost);
            }
        }
    }
    let (_, index, cost) = best;
    Choice {
        index,
        total: cost,
        cost,
        runner_up: second / ProofNumber::from(children[index].bias),
    }
}

/// Every reply must be met. The dearest is the likeliest to refute the move before it, so it comes
/// first, unless another solver is at work there and a reply that is not postponed is free.
pub(super) fn highest_proof_number(children: &[Child], floor: ProofNumber) -> Choice {
    let rank = |cost: ProofNumber, visitors: u8| (cost >= floor, std::cmp::Reverse(visitors), cost);
    let mut choice = Choice {
        index: 0,
        total: 0.0,
        cost: 0.0,
        runner_up: 0.0,
    };
    let mut best = rank(-1.0, u8::MAX);
    for (index, child) in children.iter().enumerate() {
        if let ChildState::Open { cost, visitors, .. } = child.state {
            choice.total += cost;
            choice.runner_up = choice.runner_up.max(cost.min(choice.cost));
            if rank(cost, visitors) > best {
                (best, choice.index, choice.cost) = (rank(cost, visitors), index, cost);
            }
        }
    }
    choice
}
