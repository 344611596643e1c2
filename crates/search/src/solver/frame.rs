//! The decision at one position: which successor to search and within what bounds, or to leave.

use crownhead_core::{Color, Position, Value};
use crownhead_proof::{Claim, Goal};

use super::assumptions::Level;
use super::exploration::next_visit;
use super::survey::{Child, ChildSummary, Choice, UNCONDITIONAL, cheapest, dearest, survey};
use crate::graph::{Cost, Key, MAX_COST, Reason};

/// A bound is at least this factor away from a cost, so that rounding cannot make a solver enter and
/// leave a position for ever with nothing changed.
const LEAST_GROWTH: Cost = 1.01;

/// How a solver divides its attention. None of it bears on what is true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The claimant keeps to a move until it costs this many times the next best.
    pub patience: Cost,
    /// A reply is left for later once it costs this many times less than another.
    pub reply_slack: Cost,
    /// Each pass postpones the positions that cost this many times less than the root.
    pub threshold_step: Cost,
    /// The depth at which the engine advises the claimant; 0 for no advice.
    pub engine_depth: u32,
    /// Each move of the claimant multiplies the cost by this. Without it a line that makes no
    /// progress looks no dearer than one that does, and kings wander.
    pub move_factor: Cost,
    /// Whether a side that is to win also tries moves that look too dear.
    pub explores: bool,
}

/// When a position is left, though it is open.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// Once all that remains costs less.
    pub floor: Cost,
    /// Once its cost is greater.
    pub ceiling: Cost,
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
}

/// What to do at a position on the path.
pub(super) enum Decision {
    Enter {
        child: usize,
        bounds: Thresholds,
        total: Cost,
    },
    Leave(Exit),
}

#[derive(Clone, Copy)]
pub(super) enum Exit {
    Held(Reason, Level),
    Lost(Reason),
    Open(Cost),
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
            cheapest(children)
        } else {
            dearest(children, own.floor)
        };
        let factor = if is_claimant { tuning.move_factor } else { 1.0 };
        let (others, total) = (total - cost, (total * factor).min(MAX_COST));
        if cost < own.floor {
            // The parent must see it as postponed too, though many small replies may add up.
            return Decision::Leave(Exit::Open(total.min(own.floor / LEAST_GROWTH).max(cost)));
        }
        if total > own.ceiling || nodes > own.last_node {
            return Decision::Leave(Exit::Open(total));
        }
        let (mut child, mut bounds) = (index, own);
        if is_claimant {
            bounds.ceiling = (own.ceiling / factor).min(runner_up * tuning.patience);
        } else {
            bounds.floor = own.floor.max(runner_up.min(cost) / tuning.reply_slack);
            bounds.ceiling -= others;
        }
        bounds.ceiling = bounds.ceiling.max(cost * LEAST_GROWTH);
        if let Some(share) = self.exploring.filter(|_| runner_up.is_finite()) {
            let visit = next_visit(children, index, share, own.floor);
            bounds.last_node = own.last_node.min(nodes.saturating_add(visit.nodes));
            if visit.index != index {
                (child, bounds.ceiling) = (visit.index, MAX_COST);
            }
        }
        Decision::Enter {
            child: self.first + child,
            bounds,
            total,
        }
    }
}
