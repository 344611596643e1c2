//! Takes in the proofs that a search is given, and makes and checks its own certificate.

use std::time::Instant;

use crownhead_certificate::lemmas::{LemmaKey, LemmaSet};
use crownhead_certificate::{Aim, Certificate, Checker, Claim, Conclusion, Error as Rejection};

use super::Manager;
use crate::leaf::Context;
use crate::schedule::CLAIMS;
use crate::strategy;
use crate::tuning::JOINING_NODES;
use crate::{Error, Event, Outcome, Stop};

/// A collision of hashes is rare, so a proof that keeps failing has another cause.
const MOST_REPAIRS: u32 = 4;

impl Manager<'_> {
    /// Adds the lemmas of the proofs that were given to the store.
    pub fn adopt_lemmas(&mut self) -> Result<(), Error> {
        for proof in &self.options.given {
            for set in &proof.sets {
                self.store.add(set)?;
                // A side that wins also holds.
                let Claim { side, aim } = set.topic().claim;
                if aim == Aim::Win {
                    let aim = Aim::Hold;
                    let held = self.store.collect(Claim { side, aim }, set.iter())?;
                    self.store.add(&held)?;
                }
            }
            for table in &proof.report.tables {
                self.store.used_tables.note(table.material);
            }
            self.store.is_ahead_of_graph = true;
        }
        self.started = Instant::now();
        Ok(())
    }

    /// Gives each open claim a few nodes whatever the limits, in case given lemmas all but prove it.
    pub(super) fn join_lemmas(&mut self) -> Result<(), Error> {
        for (index, claim) in CLAIMS.into_iter().enumerate() {
            if self.make_room()? && self.standing().is_open(claim) && !self.is_settled() {
                let context = Context {
                    graph: &self.graph,
                    tables: self.tables,
                    store: &self.store,
                    evaluator: &self.evaluator,
                };
                let (solver, begun) = (&mut self.teams[index].solvers[0], Instant::now());
                self.nodes += solver.search(context, &self.root, JOINING_NODES)?;
                solver.retreat(&self.graph);
                self.solver_seconds += begun.elapsed().as_secs_f64();
            }
        }
        Ok(())
    }

    /// Gives the outcome the certificate of the strongest conclusion reached. Whatever does not follow
    /// is reported, taken back and searched again.
    pub fn conclude(
        &mut self,
        outcome: &mut Outcome,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        for _ in 0..MOST_REPAIRS {
            match self.certify(outcome, report) {
                Err(Error::Gap(fen)) => self.note_repair(format!("it has a gap at {fen}"), report),
                Err(Error::Check(flaw @ Rejection::Invalid { .. })) => {
                    self.note_repair(flaw.to_string(), report);
                }
                other => return other,
            }
            self.forget_graph()?;
            match self.sift_store(report) {
                Err(Error::Check(Rejection::Stopped)) => {
                    outcome.stop = Stop::Cancelled;
                    return Ok(());
                }
                other => other?,
            }
            let resumed = Instant::now();
            outcome.stop = self.run(report)?;
            outcome.search_time += resumed.elapsed();
        }
        self.certify(outcome, report)
    }

    pub(super) fn note_repair(&mut self, reason: String, report: &mut dyn FnMut(Event)) {
        self.repairs += 1;
        report(Event::Repairing(reason));
    }

    fn certify(
        &mut self,
        outcome: &mut Outcome,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let Some((conclusion, mut sets)) = self.extract()? else {
            return Ok(());
        };
        // The graph is gone before the checker starts, so each may use all of the memory.
        self.forget_graph()?;
        let cancel = self.options.cancel.renewed();
        let rests_on_store = !self.store.is_empty();
        if rests_on_store {
            for set in &mut sets {
                self.store.add(set)?;
                let gathering = |lemmas, _| report(Event::Gathering(lemmas));
                let checker = self.checker().watched(cancel.clone(), gathering);
                *set = self.gather(checker, set.topic().claim)?;
            }
        }
        let certificate = Certificate::in_parts(self.root, conclusion, sets);
        let checking = |done, total| report(Event::Checking(done, total));
        let checked = (self.checker().watched(cancel, checking)).accept_new(&certificate);
        match checked {
            Ok(proof) => outcome.proof = Some(proof),
            Err(Rejection::Stopped) => {
                (outcome.stop, outcome.unchecked) = (Stop::Cancelled, Some(certificate));
            }
            Err(rejection) => {
                // A repair keeps those of its lemmas that follow.
                let mut unstored = certificate.sets().iter().filter(|_| !rests_on_store);
                unstored.try_for_each(|set| self.store.add(set))?;
                return Err(Error::Check(rejection));
            }
        }
        Ok(())
    }

    /// The strongest conclusion reached, and the lemmas of each of its claims that are in the graph.
    fn extract(&mut self) -> Result<Option<(Conclusion, Vec<LemmaSet>)>, Error> {
        self.retreat();
        let standing = self.standing();
        let Some(conclusion) = standing.conclusion() else {
            return Ok(None);
        };
        let (fault, mut rank) = (self.store.scratch_fault(), self.store.most_rank());
        let mut sets = Vec::new();
        for claim in conclusion.claims(self.root.turn()) {
            let source = standing.source(claim);
            let source = source.ok_or_else(|| Error::Gap(self.root.fen()))?;
            let mut sorter = self.store.sorter(claim, self.sorter_memory());
            strategy::mark_proof(&self.graph, source, &self.root, |lemma| {
                rank += 1;
                sorter.add(&LemmaKey::of(lemma), rank).map_err(&fault)
            })?;
            sets.push(sorter.finish().map_err(&fault)?);
        }
        Ok(Some((conclusion, sets)))
    }

    /// The stored lemmas that the root needs.
    fn gather(&self, mut checker: Checker, claim: Claim) -> Result<LemmaSet, Error> {
        let (sets, scratch) = (self.store.sets(claim), self.store.scratch());
        match checker.gather(&self.root, claim, sets, scratch) {
            Ok(needed) => self.store.collect(claim, needed.lemmas()),
            // All of them prove the claim too, in more bytes.
            Err(Rejection::Stopped) => self.store.united(claim),
            Err(rejection) => Err(Error::Check(rejection)),
        }
    }

    /// Takes back every stored lemma that does not follow, whether or not the last proof used it, since
    /// the next one might.
    fn sift_store(&mut self, report: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let cancel = self.options.cancel.renewed();
        for claim in CLAIMS {
            let all = self.store.united(claim)?;
            let checking = |done, total| report(Event::Checking(done, total));
            let sound = (self.checker().watched(cancel.clone(), checking))
                .sift(&all, self.store.scratch())
                .map_err(Error::Check)?;
            if !all.is_empty() {
                self.store.keep_only(claim, sound)?;
            }
        }
        Ok(())
    }

    fn checker(&self) -> Checker<'_> {
        Checker::new(self.tables, self.options.memory)
    }
}
