//! Checks and keeps each piece of a large proof as it is finished. Later pieces rest on its lemmas, and
//! do not check them again.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use crownhead_certificate::{
    CheckedPiece, Claim, Conclusion, Error as Rejection, LedgerEntry, Piece, Support,
};
use crownhead_system::Draft;

use super::Manager;
use crate::checkpoint::PIECES;
use crate::facing::facing;
use crate::graph::{Key, Status};
use crate::plan::{Branch, Effort};
use crate::tuning::SORTER_PART;
use crate::{Error, Event, Outcome};

impl Manager<'_> {
    /// Takes in the pieces that were given, and the record if that is trusted.
    pub(super) fn adopt_pieces(&mut self) -> Result<(), Error> {
        let options = self.options;
        let record = options.record.iter().filter(|_| options.trusts_record);
        let tops = record.flat_map(|top| [top.lemmas(), top.premises()]);
        let sets = Vec::from_iter(options.pieces.iter().map(|it| it.lemmas()).chain(tops));
        self.context.store.add_premises(&sets)?;
        for piece in &options.pieces {
            // A top has the name of its whole piece, and would keep that out.
            let mut state = options
                .state
                .iter()
                .filter(|_| piece.entry().whole.is_none());
            state.try_for_each(|state| keep(piece, state))?;
            self.pieces.push(piece.clone());
        }
        self.pieces.sort_by_key(|piece| piece.entry().finished);
        Ok(())
    }

    /// The search would have to find its own way from the position of a piece to its lemmas.
    pub(super) fn hold_roots_of_pieces(&mut self) -> Result<(), Error> {
        let record = self
            .options
            .record
            .iter()
            .filter(|_| self.options.trusts_record);
        let pieces = self.pieces.iter().map(|piece| &**piece).chain(record);
        for root in Vec::from_iter(pieces.map(Piece::root)) {
            self.insert(Key::of_claim(&root, Piece::CLAIM), |it| {
                it.with_status(Status::Held)
            })?;
        }
        Ok(())
    }

    /// Checks a branch that the search has proved, and tells whether it has passed.
    pub(super) fn finish_piece(
        &mut self,
        claim: Claim,
        branch: &mut Branch,
        report: &mut dyn FnMut(Event),
    ) -> Result<bool, Error> {
        match self.certify_piece(claim, branch, report) {
            Ok(()) => branch.effort = Effort::default(),
            // Its lemmas stay in the store, and are checked with the piece above it.
            Err(Error::Check(Rejection::Stopped)) => {}
            Err(Error::Check(flaw @ Rejection::Invalid { .. })) => {
                self.note_repair(flaw, report)?;
                return Ok(false);
            }
            Err(other) => return Err(other),
        }
        Ok(true)
    }

    fn certify_piece(
        &mut self,
        claim: Claim,
        branch: &Branch,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        self.retreat()?;
        self.context.store.flush()?;
        self.context.store.consult();
        let since = SystemTime::now().duration_since(UNIX_EPOCH);
        let latest = self.pieces.last().map_or(0, |last| last.entry().finished);
        let entry = LedgerEntry {
            side: claim.side,
            start: self.root,
            line: branch.line(&self.root),
            nodes: branch.effort.nodes,
            cpu_seconds: branch.effort.cpu_seconds,
            finished: (since.map_or(0, |since| since.as_millis() as u64))
                .max(latest.saturating_add(1)),
            whole: None,
        };
        let (store, checking) = (&self.context.store, |done, total| {
            report(Event::Checking(done, total))
        });
        let piece = (self
            .checker()
            .watched(self.options.cancel.renewed(), checking))
        .certify_piece(entry, store.holds(), store.scratch())
        .map_err(Error::Check)?;
        if let Some(state) = &self.options.state {
            keep(&piece, state)?;
            report(Event::Finished(Box::new(piece.clone())));
        }
        self.context.store.add_premises(&[piece.lemmas()])?;
        self.pieces.push(piece);
        Ok(())
    }

    /// Forgets all that is in no finished piece.
    pub(super) fn start_afresh(&mut self, report: &mut dyn FnMut(Event)) -> Result<(), Error> {
        self.forget_graph()?;
        // The graph that was saved rests on the lemmas, so it goes first.
        self.save(true, report);
        self.context.store.keep_only_premises()?;
        self.adopt_lemmas()?;
        self.appraise(self.root)
    }

    /// Gives the outcome the proof of some holds of the root, as the union of their pieces. If one of
    /// those rests on the record, there is no proof.
    pub(super) fn unite_pieces(
        &mut self,
        conclusion: Conclusion,
        outcome: &mut Outcome,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let (root, mut tops) = (self.root, Vec::new());
        for claim in conclusion.claims(root.turn()) {
            let is_top = |piece: &CheckedPiece| {
                piece.root() == facing(&root, claim) && piece.entry().claim() == claim
            };
            if !self.pieces.iter().any(is_top) {
                let mut planner = self.planner.take();
                let mut unplanned = Branch::default();
                let hold = planner
                    .as_mut()
                    .map_or(&mut unplanned, |it| it.plan.hold(claim.side));
                let certified = self.certify_piece(claim, hold, report);
                if certified.is_ok() {
                    hold.effort = Effort::default();
                }
                planner
                    .iter()
                    .for_each(|planner| self.save_plan(planner, report));
                self.planner = planner;
                certified?;
            }
            tops.extend(self.pieces.iter().rposition(is_top));
        }
        self.forget_graph()?;
        let (store, pieces) = (&self.context.store, &self.pieces);
        let supports = tops
            .iter()
            .map(|&top| Support::of(&pieces[top], pieces, store.scratch()));
        let supports: Option<Vec<_>> = supports
            .collect::<Result<_, _>>()
            .map_err(store.scratch_fault())?;
        match supports {
            Some(holds) => {
                let room = (store.scratch(), self.options.memory / SORTER_PART);
                let united = Support::unite(&holds, conclusion, room);
                outcome.proof = Some(united.map_err(store.scratch_fault())?);
            }
            None if self.options.trusts_record => outcome.on_record = Some(conclusion),
            None => {
                return Err(Error::RestsOnRecord(
                    self.options.state.clone().unwrap_or_default(),
                ));
            }
        }
        Ok(())
    }
}

/// Writes a piece to a locked state directory, unless it is there.
fn keep(piece: &Piece, state: &Path) -> Result<(), Error> {
    let folder = state.join(PIECES);
    let path = folder.join(piece.file_name());
    let write = || {
        std::fs::create_dir_all(&folder)?;
        let draft = Draft::named(&folder.join("draft"))?;
        let mut out = BufWriter::new(draft.file());
        piece.write_to(&mut out).and_then(|()| out.flush())?;
        drop(out);
        draft.publish(&path)
    };
    match path.exists() {
        true => Ok(()),
        false => write().map_err(|source| Error::io(&path, source)),
    }
}
