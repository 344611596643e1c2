//! Keeps the graph within its memory: it forgets estimates, then grows, and last of all moves
//! what is settled to the store, or with no disk prunes.

use crownhead_certificate::Claim;
use crownhead_certificate::lemmas::{LemmaKey, LemmaSorter};

use super::Manager;
use crate::checkpoint::Checkpoints;
use crate::graph::{Graph, GraphEntry};
use crate::schedule::{CLAIMS, index_of};
use crate::solver::ClaimSolver;
use crate::strategy;
use crate::tuning::{FIRST_SLOTS, GROWTH, OPEN_PARTS, SORTER_PART, THRIFTY_SLOTS};
use crate::{Error, Event};

impl Manager<'_> {
    /// Takes up the saved search, if there is one. One that was saved with more memory is opened on the
    /// disk, and spills until it fits.
    pub(super) fn resume(&mut self, report: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let Some(Checkpoints { file, .. }) = &self.checkpoints else {
            return Ok(());
        };
        let saved = match file.load(|entries| slots_for(entries, self.max_slots)) {
            Err(Error::TooLittleMemory(_)) => file.load_on_disk(),
            other => other,
        };
        let Some(graph) = saved? else {
            return Ok(());
        };
        report(Event::Resumed(graph.len() as u64));
        self.graph = graph;
        if self.graph.capacity() <= self.max_slots {
            return Ok(());
        }
        match self.prune_for(0)? {
            true => self.graph.resize(self.max_slots),
            false => Err(Error::TooLittleMemory("the saved search does not fit")),
        }
    }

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
            self.graph.resize(slots_for(half, self.max_slots))?;
        }
        Ok(())
    }

    fn prune_for(&mut self, more: usize) -> Result<bool, Error> {
        self.prunings += 1;
        // A saved search may have work on claims that this run does not ask about.
        let standing = self.standing().asking(None);
        let is_useful = |&claim: &Claim| {
            standing.is_open(claim)
                || standing.source(claim).or(standing.source(claim.opposite())) == Some(claim)
        };
        let claims: Vec<Claim> = CLAIMS.into_iter().filter(is_useful).collect();
        if self.store.is_on_disk() {
            let solvers = self.teams.iter_mut().flat_map(|team| &mut team.solvers);
            solvers.for_each(ClaimSolver::stop_postponing);
        }
        for part in OPEN_PARTS {
            // A cycle closes only if its solver keeps its path, so that is given up last.
            if OPEN_PARTS.ends_with(&[part]) || !self.store.is_on_disk() {
                self.retreat();
            }
            let pruned = match self.store.is_on_disk() {
                true => self.spill(&claims, self.max_slots / part),
                false => {
                    strategy::prune(&mut self.graph, &claims, &self.root, self.max_slots / part)
                }
            };
            match pruned {
                // Two positions have shared a hash. Only what is in the store is beyond doubt.
                Err(Error::Gap(fen)) => {
                    self.gap = Some(fen);
                    self.forget_graph()?;
                }
                other => other?,
            }
            if self.graph.len() + more < self.max_slots / 8 * 5 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Keeps the solvers' paths and at most `open_limit` other open positions, and moves the proofs of
    /// their settled successors to the store.
    pub(super) fn spill(&mut self, claims: &[Claim], open_limit: usize) -> Result<(), Error> {
        let least_work = strategy::least_open_work(&self.graph, open_limit);
        // The walk is repeated only if a solver has had to give up its path.
        let sorters = loop {
            let sorters = self.sort_out_proofs(claims, least_work)?;
            if !self.recall_strays() {
                break sorters;
            }
        };
        for sorter in sorters {
            let set = sorter.finish().map_err(self.store.scratch_fault())?;
            self.store.add(&set)?;
        }
        self.graph.sweep_stored();
        Ok(())
    }

    /// Marks what stays in the graph, and gives each claim's lemmas below it to a sorter.
    fn sort_out_proofs(
        &self,
        claims: &[Claim],
        least_work: u32,
    ) -> Result<[LemmaSorter; CLAIMS.len()], Error> {
        let (graph, fault) = (&self.graph, self.store.scratch_fault());
        let mut rank = self.store.most_rank();
        let mut sorters = CLAIMS.map(|proved| self.store.sorter(proved, self.sorter_memory()));
        for &claim in claims {
            let own = self.teams.iter().filter(|team| team.claim == claim);
            let solvers = Vec::from_iter(own.flat_map(|team| &team.solvers));
            let is_worth_keeping = |key, entry: GraphEntry| {
                entry.work() >= least_work || solvers.iter().any(|solver| solver.assumes(key))
            };
            strategy::keep_open(graph, claim, &self.root, is_worth_keeping, |settled| {
                let Some(proved) = strategy::proved_claim(graph, claim, settled) else {
                    return Ok(());
                };
                let sorter = &mut sorters[index_of(proved)];
                strategy::mark_proof(graph, claim, settled, |lemma| {
                    rank += 1;
                    sorter.add(&LemmaKey::of(lemma), rank).map_err(&fault)
                })
            })?;
        }
        Ok(sorters)
    }

    /// A solver that assumes an open position which would be dropped could later settle it on grounds
    /// that are gone, so it gives up its path. That changes what is to be kept, so if any does, the marks
    /// are cleared and the answer is true.
    fn recall_strays(&mut self) -> bool {
        let is_safe = |key| {
            self.graph
                .get(key)
                .is_some_and(|entry| entry.is_kept() || entry.is_settled())
        };
        let solvers = self.teams.iter_mut().flat_map(|team| &mut team.solvers);
        let strays = Vec::from_iter(solvers.filter(|solver| !solver.assumed().all(is_safe)));
        if strays.is_empty() {
            return false;
        }
        self.graph.unmark();
        strays
            .into_iter()
            .for_each(|solver| solver.retreat(&self.graph));
        true
    }

    pub(super) fn sorter_memory(&self) -> usize {
        usize::try_from(self.options.memory).unwrap_or(usize::MAX) / SORTER_PART
    }

    pub(super) fn forget_graph(&mut self) -> Result<(), Error> {
        self.retreat();
        self.graph = Graph::with_capacity(slots_for(0, self.max_slots))?;
        Ok(())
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
