//! The decision at one position: which successor to search and within what bounds, or to leave.

use crownhead_core::{Color, Position, Value};
use crownhead_proof::{Claim, Goal};

use super::assumptions::Level;
use super::survey::{Child, Choice, Survey, UNCONDITIONAL, cheapest, dearest, survey};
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
}

/// A position on the path.
pub(super) struct Frame {
    pub position: Position,
    pub key: Key,
    /// Its successors are `children[first..]`, up to the next frame's.
    pub first: usize,
    /// The position is left when its cost rises above `ceiling`, or all that remains is below `floor`.
    pub ceiling: Cost,
    pub floor: Cost,
    pub level: Level,
    /// The lowest assumption on which the provisional positions above this one rely.
    pub relies_on: Level,
    pub nodes_before: u64,
}

/// What to do at a position on the path.
pub(super) enum Step {
    Enter {
        child: usize,
        floor: Cost,
        ceiling: Cost,
        total: Cost,
    },
    Leave(Outcome),
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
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
    pub fn next_step(&self, children: &[Child], claim: Claim, tuning: &Tuning) -> Step {
        let turn = self.position.turn();
        if children.is_empty() && self.position.value_without_moves() == Value::Draw {
            return Step::Leave(Outcome::Held(Reason::AllMoves, UNCONDITIONAL));
        }
        match survey(children, turn == defender(claim)) {
            Survey::Held(reason, level) => return Step::Leave(Outcome::Held(reason, level)),
            Survey::Lost(reason) => return Step::Leave(Outcome::Lost(reason)),
            Survey::Open => {}
        }
        let is_claimant = turn == claim.side;
        let Choice {
            index,
            total,
            cost,
            runner_up,
        } = if is_claimant {
            cheapest(children)
        } else {
            dearest(children, self.floor)
        };
        let factor = if is_claimant { tuning.move_factor } else { 1.0 };
        let (others, total) = (total - cost, (total * factor).min(MAX_COST));
        if cost < self.floor {
            // The parent must see it as postponed too, though many small replies may add up.
            return Step::Leave(Outcome::Open(
                total.min(self.floor / LEAST_GROWTH).max(cost),
            ));
        }
        if total > self.ceiling {
            return Step::Leave(Outcome::Open(total));
        }
        let (floor, ceiling) = if is_claimant {
            (
                self.floor,
                (self.ceiling / factor).min(runner_up * tuning.patience),
            )
        } else {
            (
                self.floor.max(runner_up.min(cost) / tuning.reply_slack),
                self.ceiling - others,
            )
        };
        Step::Enter {
            child: self.first + index,
            floor,
            ceiling: ceiling.max(cost * LEAST_GROWTH),
            total,
        }
    }
}
