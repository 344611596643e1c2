//! Takes in the proofs that a search is given, and makes and checks its own certificate.

use std::time::Instant;

use crownhead_certificate::lemmas::{LemmaIndex, LemmaSet};
use crownhead_certificate::{Aim, Certificate, Checker, Claim, Error as Rejection};
use crownhead_core::Position;

use super::Manager;
use crate::facing::{facing, searched};
use crate::graph::{Key, Status};
use crate::plan::Branch;
use crate::schedule::{CLAIMS, index_of};
use crate::tuning::{JOINING_NODES, SORTER_PART};
use crate::{Error, Event, Outcome, Stop};

/// A collision of hashes is rare, so a proof that keeps failing has another cause.
const MOST_REPAIRS: u32 = 4;
/// A long proof is allowed one more for so many pieces.
const PIECES_A_REPAIR: u32 = 16;

impl Manager<'_> {
    /// Takes in all that the options give. The search's time begins after that.
    pub fn take_what_is_given(&mut self, report: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let has_lost_ground = self.open_plan()?;
        self.adopt_pieces()?;
        match has_lost_ground {
            true => self.start_afresh(report)?,
            false => self.adopt_lemmas()?,
        }
        self.started = Instant::now();
        Ok(())
    }

    /// Adds the lemmas of the proofs that were given to the store.
    pub(super) fn adopt_lemmas(&mut self) -> Result<(), Error> {
        for proof in &self.options.given {
            for set in &proof.sets {
                self.context.store.add(set)?;
                // A side that wins also holds.
                let Claim { side, aim } = set.topic().claim;
                if aim == Aim::Win {
                    let aim = Aim::Hold;
                    let held = self
                        .context
                        .store
                        .collect(Claim { side, aim }, set.iter())?;
                    self.context.store.add(&held)?;
                }
                let held = Key::of_claim(
                    &proof.certificate.root(),
                    Claim {
                        side,
                        aim: Aim::Hold,
                    },
                );
                self.insert(held, |entry| entry.with_status(Status::Held))?;
            }
            for table in &proof.report.tables {
                self.context.store.used_tables.note(table.material);
            }
            self.context.store.consult();
        }
        self.hold_roots_of_pieces()
    }

    /// Gives each open claim a few nodes whatever the limits, in case given lemmas all but prove it.
    pub(super) fn join_lemmas(&mut self) -> Result<(), Error> {
        for claim in CLAIMS {
            if self.standing().is_open(claim) && !self.is_settled() {
                self.nodes += self.nudge(&{ self.root }, claim, JOINING_NODES)?;
            }
        }
        Ok(())
    }

    /// Searches a few nodes on one thread, whatever the limits, and gives their number.
    pub(super) fn nudge(
        &mut self,
        position: &Position,
        claim: Claim,
        nodes: u64,
    ) -> Result<u64, Error> {
        self.make_room()?;
        let (solver, begun) = (&mut self.teams[index_of(claim)].solvers[0], Instant::now());
        let nodes = solver.search(&self.context, &facing(position, claim), nodes)?;
        solver.retreat(&self.context)?;
        self.solver_seconds += begun.elapsed().as_secs_f64();
        self.timed_nodes += nodes;
        Ok(nodes)
    }

    /// Reports a flaw that is to be repaired, unless there have been too many.
    pub(super) fn note_repair(
        &mut self,
        flaw: Rejection,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        if self.repairs >= MOST_REPAIRS + self.pieces.len() as u32 / PIECES_A_REPAIR {
            return Err(Error::Check(flaw));
        }
        self.repairs += 1;
        report(Event::Repairing(flaw.to_string()));
        Ok(())
    }

    /// Gives the outcome the certificate of the strongest conclusion reached. Whatever does not follow
    /// is reported, taken back and searched again.
    pub fn conclude(
        &mut self,
        outcome: &mut Outcome,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        loop {
            match self.certify(outcome, report) {
                Err(Error::Check(flaw @ Rejection::Invalid { .. })) => {
                    self.note_repair(flaw, report)?
                }
                Err(Error::Check(Rejection::Stopped)) => {
                    outcome.stop = Stop::Cancelled;
                    return Ok(());
                }
                other => return other,
            }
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
    }

    fn certify(
        &mut self,
        outcome: &mut Outcome,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        self.retreat()?;
        let Some(conclusion) = self.standing().conclusion() else {
            return Ok(());
        };
        let is_of_holds = conclusion.claims(self.root.turn())[0].aim == Aim::Hold;
        if is_of_holds && (self.context.store.has_premises() || !self.pieces.is_empty()) {
            return self.unite_pieces(conclusion, outcome, report);
        }
        // The graph is gone before the checker starts, so each may use all of the memory.
        self.forget_graph()?;
        let pending = self.context.store.take_pending()?;
        let sets = [self.context.store.sets(), pending.clone()].concat();
        let checking = |done, total| report(Event::Checking(done, total));
        let certified = (self
            .checker()
            .watched(self.options.cancel.renewed(), checking))
        .certify(
            (self.root, conclusion),
            &sets,
            &self.options.given,
            self.context.store.scratch(),
        );
        match certified {
            Ok(proof) => outcome.proof = Some(proof),
            Err(Rejection::Stopped) => {
                // All the lemmas prove the claims too, in more bytes.
                let claims = conclusion.claims(self.root.turn()).into_iter();
                let whole = claims.map(|claim| self.united(claim, &sets));
                let whole =
                    Certificate::in_parts(self.root, conclusion, whole.collect::<Result<_, _>>()?);
                (outcome.stop, outcome.unchecked) = (Stop::Cancelled, Some(whole));
            }
            Err(rejection) => {
                // A repair keeps those lemmas that follow.
                pending
                    .iter()
                    .try_for_each(|set| self.context.store.add(set))?;
                return Err(Error::Check(rejection));
            }
        }
        Ok(())
    }

    fn united(&self, claim: Claim, sets: &[LemmaSet]) -> Result<LemmaSet, Error> {
        let room = (
            self.context.store.scratch(),
            self.options.memory / SORTER_PART,
        );
        let united =
            LemmaIndex::new(self.context.store.topic(claim), sets, 0).unite(|_| true, room);
        united.map_err(self.context.store.scratch_fault())
    }

    /// Takes back every stored lemma that does not follow, whether or not the last proof used it, since
    /// the next one might.
    fn sift_store(&mut self, report: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let holds = self
            .planner
            .iter_mut()
            .flat_map(|planner| &mut planner.plan.holds);
        holds.for_each(Branch::reopen_unfiled);
        // Finished pieces have all that is worth keeping.
        if self.context.store.has_premises() {
            return self.start_afresh(report);
        }
        let cancel = self.options.cancel.renewed();
        for claim in [Aim::Hold, Aim::Win].map(searched) {
            let all = self.united(claim, &self.context.store.sets())?;
            let checking = |done, total| report(Event::Checking(done, total));
            let sound = (self.checker().watched(cancel.clone(), checking))
                .sift(&all, self.context.store.scratch())
                .map_err(Error::Check)?;
            let sound = self.context.store.collect(claim, sound)?;
            self.context.store.keep_only(sound);
        }
        Ok(())
    }

    pub(super) fn checker(&self) -> Checker<'_> {
        Checker::new(self.context.tables, self.options.memory)
    }
}
