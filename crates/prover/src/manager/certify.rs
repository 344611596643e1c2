//! Takes in the proofs that a search is given, and makes and checks its own certificate.

use std::time::Instant;

use crownhead_certificate::lemmas::{LemmaIndex, LemmaSet};
use crownhead_certificate::{Aim, Certificate, Checker, Claim, Error as Rejection};

use super::Manager;
use crate::facing::{facing, searched};
use crate::graph::{Key, Status};
use crate::schedule::CLAIMS;
use crate::tuning::{JOINING_NODES, SORTER_PART};
use crate::{Error, Event, Outcome, Stop};

/// A collision of hashes is rare, so a proof that keeps failing has another cause.
const MOST_REPAIRS: u32 = 4;

impl Manager<'_> {
    /// Adds the lemmas of the proofs that were given to the store.
    pub fn adopt_lemmas(&mut self) -> Result<(), Error> {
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
        self.started = Instant::now();
        Ok(())
    }

    /// Gives each open claim a few nodes whatever the limits, in case given lemmas all but prove it.
    pub(super) fn join_lemmas(&mut self) -> Result<(), Error> {
        for (index, claim) in CLAIMS.into_iter().enumerate() {
            self.make_room()?;
            if self.standing().is_open(claim) && !self.is_settled() {
                let (solver, begun) = (&mut self.teams[index].solvers[0], Instant::now());
                let root = facing(&self.root, claim);
                self.nodes += solver.search(&self.context, &root, JOINING_NODES)?;
                solver.retreat(&self.context)?;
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
                Err(Error::Check(flaw @ Rejection::Invalid { .. })) => {
                    self.repairs += 1;
                    report(Event::Repairing(flaw.to_string()));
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
        self.certify(outcome, report)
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

    fn checker(&self) -> Checker<'_> {
        Checker::new(self.context.tables, self.options.memory)
    }
}
