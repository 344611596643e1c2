//! A plan at work: how many nodes each step gets, and which move a split branch takes.

use std::time::Duration;

use crownhead_certificate::Claim;
use crownhead_core::Position;
use crownhead_engine::Request;
use crownhead_system::Cancel;

use super::race::{Race, Rival};
use super::{Branch, BranchPath, Plan, Preferences};
use crate::leaf::Context;
use crate::tuning::{
    BRANCH_NODES, ENGINE_NODES, MOST_ENGINE_NODES, MOST_RACE_BRANCHES, RACE_PART, RIVAL_PART,
    ROOT_NODES, SCOUTING_PART, SLICE_PART, SWITCHING_FACTOR,
};
use crate::{Error, Options};

pub(crate) struct Planner {
    pub plan: Plan,
    preferences: Preferences,
    pub budget: Budget,
    /// The last that was run. It can be taken up again from the graph, and so is not saved.
    race: Option<Race>,
    cancel: Cancel,
}

/// The nodes for each step of a plan.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// The most that a piece should take. None if no piece is to be written.
    pub piece: Option<u64>,
}

impl Budget {
    /// A branch that is forecast to take more is split.
    pub fn branch(self) -> u64 {
        BRANCH_NODES.min(self.piece.unwrap_or(u64::MAX))
    }

    /// What the root gets before it may be split.
    pub fn root(self) -> u64 {
        (self.piece.unwrap_or(u64::MAX) / SCOUTING_PART).clamp(1, ROOT_NODES)
    }

    pub fn scouting(self) -> u64 {
        (self.branch() / SCOUTING_PART).max(1)
    }

    pub fn slice(self) -> u64 {
        (self.branch() / SLICE_PART).max(1)
    }

    /// The shortest search of one move in a race.
    pub fn rival(self) -> u64 {
        (self.scouting() / RIVAL_PART).max(1)
    }

    /// For the race in a position from which so many are forecast.
    pub fn race(self, nodes_left: f64) -> u64 {
        (nodes_left as u64 / RACE_PART).clamp(self.scouting(), MOST_RACE_BRANCHES * self.branch())
    }
}

/// The position of a branch, and the hold that is to be proved there.
pub(crate) type Task = (Position, Claim);

impl Planner {
    pub fn new(mut plan: Plan, root: &Position, options: &Options, budget: Budget) -> Planner {
        let preferences = Preferences::new(root, options);
        let line_end = options.seed.last().map(Position::fen);
        if line_end.is_some() && line_end != plan.line_end {
            plan.line_end = line_end;
            (plan.holds.iter_mut()).for_each(|hold| hold.leave_for_line(root, &preferences));
        }
        Planner {
            plan,
            preferences,
            budget,
            race: None,
            cancel: options.cancel.clone(),
        }
    }

    pub fn agenda(&self, root: &Position) -> Vec<BranchPath> {
        self.plan.agenda(root, &self.preferences)
    }

    /// The race of a branch, brought up to date. `time` is what the whole search has left.
    fn race(
        &mut self,
        context: &Context,
        (branch, task): (&Branch, Task),
        time: Option<Duration>,
    ) -> Result<&Race, Error> {
        let race = match self.race.take().filter(|race| race.position == task.0) {
            Some(mut race) => race.update(context).map(|()| race)?,
            None => {
                let (moves, mut request) = (task.0.moves().len().max(1), Request::default());
                let nodes = self.budget.race(branch.all_nodes_left()) * ENGINE_NODES;
                request.limits.nodes = Some((nodes / moves as u64).clamp(1, MOST_ENGINE_NODES));
                request.limits.time = time.map(|time| time / moves as u32);
                request.cancel = self.cancel.clone();
                Race::new(context, task, &request)?
            }
        };
        Ok(self.race.insert(race))
    }

    /// The moves of a branch that are racing, the most urgent first. There are none if it has no race.
    pub fn queue(
        &mut self,
        context: &Context,
        (branch, task): (&Branch, Task),
        time: Option<Duration>,
    ) -> Result<Vec<Rival>, Error> {
        let least = self.budget.rival();
        Ok(match branch.race_end {
            Some(_) => self.race(context, (branch, task), time)?.queue(least),
            None => Vec::new(),
        })
    }

    /// The move for the side that holds in a branch, or None while its race should go on.
    pub fn winner(
        &mut self,
        context: &Context,
        (branch, task): (&Branch, Task),
        time: Option<Duration>,
    ) -> Result<Option<Rival>, Error> {
        let (budget, preferred) = (self.budget, self.preferences.choice(&task.0));
        let race = self.race(context, (branch, task), time)?;
        let is_over = race.is_walkover()
            || branch
                .race_end
                .is_some_and(|end| branch.effort.nodes >= end);
        let leader = race.leader(budget.rival()).filter(|_| is_over);
        let earlier = (branch.choice.as_deref()).and_then(|it| task.0.parse_move(it).ok());
        let winner = match (race.rival(earlier), leader) {
            (Some(old), Some(new)) if old.cost() < SWITCHING_FACTOR * new.cost() => Some(old),
            _ if earlier.is_some() => leader,
            _ => race.rival(preferred).or(leader),
        };
        if winner.is_some() {
            self.race = None;
        }
        Ok(winner)
    }
}
