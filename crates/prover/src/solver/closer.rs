//! Tells when a search for a hold is lapping cycles, and then gives a share of its nodes to a [`Region`].

use super::frame::Frame;
use super::region::Region;
use crate::Error;
use crate::graph::{GraphEntry, Key, Status};
use crate::leaf::{Appraiser, Successor};
use crate::tuning::{LAPPING_PART, LEAST_REGION_NODES, OVERFLOW_PENALTY, REGION_NODES_A_LAP};

#[derive(Default)]
pub(super) struct RegionCloser {
    /// With none, it never works.
    pub memory: usize,
    /// How often the solver has entered a position again that may lie on a cycle.
    pub laps: u64,
    /// The nodes that regions have had.
    pub nodes: u64,
    /// What those count for against the laps.
    debt: u64,
    is_at_work: bool,
    region: Option<Region>,
    /// The members of a closed region that the graph has yet to be told of, the root first.
    held: Vec<Key>,
}

/// What one step has done.
#[derive(Default)]
pub(super) struct Step {
    pub nodes: u64,
    /// The entries that it has added to the graph.
    pub added: usize,
    /// Whether the solver's path may have been settled.
    pub has_news: bool,
}

impl RegionCloser {
    pub fn within(memory: usize) -> RegionCloser {
        RegionCloser {
            memory,
            ..RegionCloser::default()
        }
    }

    /// It works in turns of doubling length, so that it seldom has to choose a root.
    #[inline]
    pub fn is_due(&self) -> bool {
        let is_owed = self.laps * REGION_NODES_A_LAP > 2 * self.debt + LEAST_REGION_NODES;
        self.is_at_work || !self.held.is_empty() || is_owed && self.memory > 0
    }

    /// `nodes` is how many the solver has searched in all.
    pub fn step(
        &mut self,
        appraiser: &mut Appraiser<'_>,
        (path, nodes): (&[Frame], u64),
    ) -> Result<Step, Error> {
        let context = appraiser.context;
        let settle = |key, status| {
            let settled = |entry: GraphEntry| entry.with_status(status).with_more_work(1);
            usize::from(context.graph.upsert(key, settled))
        };
        if let Some(key) = self.held.pop() {
            return Ok(Step {
                nodes: 1,
                added: settle(key, Status::Held),
                has_news: self.held.is_empty(),
            });
        }
        if !self.is_at_work {
            self.choose_root(appraiser, path, nodes);
        }
        let Some(region) = self.region.as_mut().filter(|_| self.is_at_work) else {
            return Ok(Step::default());
        };
        let (nodes, mut added) = (region.advance(appraiser)?, 0);
        for (at, rank) in region.lost.drain(..) {
            let lemma = at.is_quiet.then_some((at.position, Status::Lost(rank)));
            context.store.record(lemma)?;
            added += settle(at.key, Status::Lost(rank));
        }
        (self.nodes, self.debt) = (self.nodes + nodes, self.debt + nodes);
        self.is_at_work = self.debt < self.laps * REGION_NODES_A_LAP;
        if region.bytes() > self.memory {
            self.debt *= OVERFLOW_PENALTY;
        } else if region.is_closed() {
            let lemmas = region.standing().filter(|at| at.is_quiet);
            (context.store).record(lemmas.map(|at| (at.position, Status::Held)))?;
            self.held.extend(region.standing().map(|at| at.key));
        } else if !region.is_refuted() {
            let has_news = !self.is_at_work;
            return Ok(Step {
                nodes,
                added,
                has_news,
            });
        }
        (self.region, self.is_at_work) = (None, false);
        Ok(Step {
            nodes,
            added,
            has_news: true,
        })
    }

    /// The first position on the path below which laps are much of the work. A region that has that
    /// root already goes on from where it was.
    fn choose_root(&mut self, appraiser: &Appraiser<'_>, path: &[Frame], nodes: u64) {
        let is_lapping = |frame: &&Frame| {
            let lapped = self.laps + self.nodes - frame.lapped_before;
            lapped * LAPPING_PART > nodes - frame.entered_at
        };
        let Some(frame) = path.iter().find(is_lapping) else {
            self.debt += LEAST_REGION_NODES;
            return;
        };
        let root = Successor::at(&frame.position, appraiser.aim);
        if (self.region.as_ref()).is_none_or(|region| region.root() != root.key) {
            self.region = Some(Region::around(root));
        }
        self.is_at_work = true;
    }
}
