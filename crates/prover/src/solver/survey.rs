//! What a position's successors add up to.

use super::assumptions::AssumptionLevel;
use super::frame::Exit;
use crate::Error;
use crate::facing::searched;
use crate::graph::{GraphEntry, Rank, Status};
use crate::leaf::{Appraiser, Successor};
use crate::proof_number::{MAX_PROOF_NUMBER, ProofNumber, exp2, log2};
use crate::tuning::{CLOSE_RIVAL, FIRST_LOOK_WEIGHT, LEAST_COST_FOR_TWO_LOOKS};

/// A successor, as its parent last saw it.
pub(super) struct Child {
    pub at: Successor,
    pub state: ChildState,
}

impl Child {
    #[inline]
    pub fn unknown(at: Successor) -> Child {
        let state = ChildState::Unknown;
        Child { at, state }
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        matches!(self.state, ChildState::Unknown)
    }

    /// Takes in its entry, if it has one, and the level at which it is assumed, if it is.
    #[inline]
    pub fn learn(&mut self, entry: Option<GraphEntry>, assumed: Option<AssumptionLevel>) {
        self.state = match (entry.map(|entry| (entry, entry.status())), assumed) {
            (Some((_, Status::Held)), _) => ChildState::Held(UNCONDITIONAL),
            (Some((_, Status::Lost(rank))), _) => ChildState::Lost(rank),
            (_, Some(level)) => ChildState::Held(level),
            (Some((entry, Status::Open(cost))), None) => ChildState::Open {
                cost: cost * ProofNumber::from(self.at.factor),
                visitors: entry.visitors(),
                nodes: entry.nodes(),
            },
            (None, None) => return,
        };
    }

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
    /// A sibling has decided the parent.
    Unknown,
    Open {
        cost: ProofNumber,
        visitors: u8,
        /// How many nodes have been searched from it.
        nodes: u64,
    },
    /// The defender holds, if the assumption at this level is true.
    Held(AssumptionLevel),
    /// The attacker wins.
    Lost(Rank),
}

/// The level of a position that holds with no assumption.
pub(super) const UNCONDITIONAL: AssumptionLevel = AssumptionLevel::MAX;

/// How the successors decide a position, if they do.
#[inline]
pub(super) fn survey(children: &[Child], defender_moves: bool) -> Option<Exit> {
    let (mut any_open, mut lowest, mut most_rank) = (false, UNCONDITIONAL, 0);
    // The defender relies on as late an assumption as it can, so that its cycle closes sooner.
    let mut refuge = None;
    for child in children {
        match child.state {
            ChildState::Unknown | ChildState::Open { .. } => any_open = true,
            ChildState::Held(level) if defender_moves => refuge = refuge.max(Some(level)),
            ChildState::Held(level) => lowest = lowest.min(level),
            ChildState::Lost(rank) if defender_moves => most_rank = most_rank.max(rank),
            ChildState::Lost(rank) => return Some(Exit::Lost(rank)),
        }
    }
    match refuge {
        Some(level) => Some(Exit::Held(level)),
        None if any_open => None,
        None if defender_moves => Some(Exit::Lost(most_rank)),
        None => Some(Exit::Held(lowest)),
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
    let (mut index, mut least, mut runner_up) = (0, ProofNumber::INFINITY, ProofNumber::INFINITY);
    for (nth, child) in children.iter().enumerate() {
        if let ChildState::Open { cost, .. } = child.state {
            runner_up = runner_up.min(cost.max(least));
            if cost < least {
                (index, least) = (nth, cost);
            }
        }
    }
    Choice {
        index,
        total: least,
        cost: least,
        runner_up,
    }
}

/// Where the claimant's choice is close and dear, estimates the new rivals again from their successors.
pub(super) fn look_twice(
    appraiser: &mut Appraiser<'_>,
    children: &mut [Child],
) -> Result<(), Error> {
    let cheapest = lowest_proof_number(children);
    let limit = CLOSE_RIVAL * cheapest.cost;
    if cheapest.cost < LEAST_COST_FOR_TWO_LOOKS || cheapest.runner_up >= limit {
        return Ok(());
    }
    for child in children.iter_mut().filter(|child| child.at.is_quiet) {
        let Some((first, 0)) = child.if_open().filter(|&(cost, _)| cost < limit) else {
            continue;
        };
        // After a capture the claimant may be to move again, and then the sum would mean nothing.
        if child.at.position.turn() == searched(appraiser.aim).side {
            continue;
        }
        let second = appraiser.second_look(&child.at.position)?;
        let first = first / ProofNumber::from(child.at.factor);
        let [first, second] = [first, second.unwrap_or(MAX_PROOF_NUMBER).max(1.0)].map(log2);
        let cost = exp2(second + FIRST_LOOK_WEIGHT * (first - second));
        child.learn(Some(Status::Open(cost).into()), None);
    }
    Ok(())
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
