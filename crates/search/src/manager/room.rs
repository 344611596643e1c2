//! Keeps the graph within its memory: it forgets estimates, then grows, and last of all prunes.

use crownhead_proof::Claim;

use super::Manager;
use crate::schedule::CLAIMS;
use crate::solver::ClaimSolver;
use crate::{Error, strategy};

/// The graph grows by this factor, from no fewer slots than that.
pub(super) const GROWTH: usize = 2;
const FIRST_SLOTS: usize = 1 << 14;
/// From this size on, new memory costs more than estimating some positions a second time.
const THRIFTY_SLOTS: usize = 1 << 20;

impl Manager<'_> {
    /// Whether there is memory to go on.
    pub(super) fn make_room(&mut self) -> Result<bool, Error> {
        if !self.graph.is_crowded() {
            return Ok(self.widen_paths());
        }
        let mut room = 0;
        if self.graph.capacity() >= THRIFTY_SLOTS.min(self.max_slots) {
            self.graph.forget_leaves();
            // So much room keeps the next pass over the graph far enough away.
            room = self.graph.capacity() / 8 * 3;
        }
        self.grow_for(room)?;
        Ok(self.graph.has_room_for(self.graph.capacity() / 8) || self.prune_for(0)?)
    }

    /// Halves a team whose paths do not fit, and tells whether every team can go on.
    fn widen_paths(&mut self) -> bool {
        for team in &mut self.teams {
            let solvers = &mut team.solvers;
            if solvers.iter().any(ClaimSolver::is_cramped) {
                if solvers.len() == 1 {
                    return false;
                }
                solvers
                    .iter_mut()
                    .for_each(|solver| solver.retreat(&self.graph));
                solvers.truncate(solvers.len() / 2);
                solvers.iter_mut().for_each(ClaimSolver::double_memory);
            }
        }
        true
    }

    pub(super) fn retreat(&mut self) {
        let solvers = self.teams.iter_mut().flat_map(|team| &mut team.solvers);
        solvers.for_each(|solver| solver.retreat(&self.graph));
    }

    /// Grows or prunes the graph until it has room for so many more entries, if it can.
    pub(super) fn make_room_for(&mut self, more: usize) -> Result<bool, Error> {
        self.grow_for(more)?;
        Ok(self.graph.has_room_for(more) || self.prune_for(more)?)
    }

    fn grow_for(&mut self, more: usize) -> Result<(), Error> {
        if !self.graph.has_room_for(more) && self.graph.capacity() < self.max_slots {
            // The new size may be three quarters full, not only half.
            let half = (self.graph.len() + more).div_ceil(3) * 2;
            self.graph.grow(slots_for(half, self.max_slots))?;
        }
        Ok(())
    }

    fn prune_for(&mut self, more: usize) -> Result<bool, Error> {
        self.retreat();
        self.prunings += 1;
        let standing = self.standing();
        let is_useful = |&claim: &Claim| {
            standing.is_open(claim)
                || standing.source(claim).or(standing.source(claim.opposite())) == Some(claim)
        };
        let claims: Vec<Claim> = CLAIMS.into_iter().filter(is_useful).collect();
        for open_limit in [self.max_slots / 32, self.max_slots / 512] {
            strategy::prune(&mut self.graph, &claims, &self.root, open_limit)?;
            if self.graph.len() + more < self.max_slots / 8 * 5 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The least size on the way up to `max_slots` that holds this many entries with room to spare.
pub(super) fn slots_for(entries: usize, max_slots: usize) -> usize {
    let sizes = std::iter::successors(Some(max_slots), |slots| Some(slots / GROWTH));
    sizes
        .take_while(|&slots| slots >= FIRST_SLOTS.max(entries.saturating_mul(2)))
        .last()
        .unwrap_or(max_slots)
}
