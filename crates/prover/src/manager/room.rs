//! Keeps the graph within its memory. It grows while it can, and then *spills*: the entries with the
//! least work go, and the solvers look in the store for what those had proved.

use super::Manager;
use crate::Error;
use crate::graph::{Graph, GraphEntry, GraphFile, Key, Saved};
use crate::schedule::root_keys;
use crate::solver::ClaimSolver;
use crate::tuning::{FIRST_SLOTS, GROWTH, KEPT_PART, SORTER_PART};

impl Manager<'_> {
    /// Takes in a saved graph, spilling if it was saved with more memory, and counts its entries.
    pub(super) fn load(&mut self, file: &GraphFile) -> Result<Option<u64>, Error> {
        let sets = self.context.store.sets();
        file.read(&sets, &mut |saved| match saved {
            // A proof that was given may have settled what was open when the graph was saved.
            Saved::Entry(key, entry) => {
                self.insert(key, |own| if own.is_settled() { own } else { entry })
            }
            Saved::Settled(position, status) => self.context.store.record([(position, status)]),
        })
    }

    /// Changes an entry, or makes one, while no solver runs.
    pub(super) fn insert(
        &mut self,
        key: Key,
        change: impl Fn(GraphEntry) -> GraphEntry,
    ) -> Result<(), Error> {
        self.make_room()?;
        let is_new = self.context.graph.upsert(key, change);
        self.context.graph.count_insertions(is_new.into());
        Ok(())
    }

    pub(super) fn make_room(&mut self) -> Result<(), Error> {
        let (graph, store) = (&mut self.context.graph, &mut self.context.store);
        if store.pending_bytes() as u64 > self.options.memory / SORTER_PART {
            store.flush()?;
        }
        if !graph.is_crowded() {
            return Ok(());
        }
        let mut sizes = sizes(self.max_slots);
        if let Some(larger) = sizes.rfind(|&slots| slots > graph.capacity()) {
            return graph.resize(larger);
        }
        store.flush()?;
        store.consult();
        let kept = [self.root, self.focus.0].map(|position| root_keys(&position));
        graph.shed(graph.capacity() / KEPT_PART, kept.as_flattened());
        self.prunings += 1;
        let solvers = self.teams.iter_mut().flat_map(|team| &mut team.solvers);
        solvers.for_each(ClaimSolver::postpone_less);
        Ok(())
    }

    /// Halves a team whose paths do not fit, and tells whether every team can go on.
    pub(super) fn widen_paths(&mut self) -> Result<bool, Error> {
        for team in &mut self.teams {
            let solvers = &mut team.solvers;
            if solvers.iter().any(ClaimSolver::is_cramped) {
                if solvers.len() == 1 {
                    return Ok(false);
                }
                (solvers.iter_mut()).try_for_each(|solver| solver.retreat(&self.context))?;
                solvers.truncate(solvers.len() / 2);
                solvers.iter_mut().for_each(ClaimSolver::double_memory);
            }
        }
        Ok(true)
    }

    pub(super) fn retreat(&mut self) -> Result<(), Error> {
        let mut solvers = self.teams.iter_mut().flat_map(|team| &mut team.solvers);
        solvers.try_for_each(|solver| solver.retreat(&self.context))
    }

    pub(super) fn forget_graph(&mut self) -> Result<(), Error> {
        self.retreat()?;
        let solvers = self.teams.iter_mut().flat_map(|team| &mut team.solvers);
        solvers.for_each(ClaimSolver::forget_region);
        self.context.graph = first_graph(self.max_slots)?;
        Ok(())
    }
}

/// The sizes through which the graph grows, the largest first.
fn sizes(max_slots: usize) -> std::vec::IntoIter<usize> {
    let sizes = std::iter::successors(Some(max_slots), |slots| Some(slots / GROWTH));
    Vec::from_iter(sizes.take_while(|&slots| slots >= FIRST_SLOTS)).into_iter()
}

pub(super) fn first_graph(max_slots: usize) -> Result<Graph, Error> {
    Graph::with_capacity(sizes(max_slots).next_back().unwrap_or(max_slots))
}
