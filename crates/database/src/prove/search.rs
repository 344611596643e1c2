//! Runs the prover on one position. Unless it is told otherwise, a long search keeps itself and then its
//! certificate in the database directory, where the next search of that position finds them.

use std::io;
use std::path::{Path, PathBuf};

use crownhead_certificate::{CheckedPiece, Claim, Proof};
use crownhead_core::{Bounds, Position};
use crownhead_prover::{Error as Fault, Event, Options, Outcome, PIECES, PlannedPiece};
use crownhead_tables::Tables;

use super::filing::{Filed, stem_of};
use super::{Given, ProveOptions};
use crate::receipts::Receipt;
use crate::{Database, Error, ErrorKind, Monitor, OutFile, Progress, Remedy};

/// The folder of the database directory in which searches keep themselves.
pub(crate) const FOLDER: &str = "proofs";
/// Searches of one position need a directory each if they run at once, or have other tables.
const STATES_A_POSITION: u32 = 8;

/// How the search of one position ended.
pub(crate) struct Searched {
    pub outcome: Outcome,
    /// Its certificate in the database directory.
    pub(super) kept: Option<Filed>,
    /// What could not be written.
    pub faults: Vec<Error>,
}

impl Searched {
    pub fn value(&self) -> Bounds {
        (self.outcome.conclusion()).map_or(Bounds::UNKNOWN, Bounds::from)
    }
}

impl Database {
    pub(crate) fn search(
        &self,
        root: &Position,
        tables: &Tables,
        wanted: &ProveOptions,
        Given {
            proofs: mut given,
            pieces,
        }: Given,
        monitor: &Monitor,
    ) -> Result<Searched, Error> {
        let keeps_itself = wanted.state.is_none()
            && !wanted.no_state
            && !wanted.in_memory
            && !wanted.trusts_record
            && pieces.is_empty();
        let stem = self.folder_of_proofs(keeps_itself).join(stem_of(root));
        let (file, mut kept) = (stem.with_extension("cert"), None);
        if keeps_itself && let Some(proof) = self.kept_proof(&file, monitor) {
            given.push(proof);
            kept = Some(Filed {
                path: file.clone(),
                proves_more: None,
            });
        }
        if keeps_itself {
            let turned = file.with_file_name(stem_of(&root.mirrored()));
            given.extend(self.kept_proof(&turned.with_extension("cert"), monitor));
        }
        let answers = |proof: &Proof| {
            let value = Bounds::from(proof.certificate.conclusion());
            let answers = |claim: Claim| claim.truth(value, root.turn()).is_some();
            wanted.claim.map_or(value.exact().is_some(), answers)
        };
        let joined = match self.join(root, &given, monitor) {
            Err(error) if error.kind() == ErrorKind::Cancelled => None,
            joined => joined?.filter(answers),
        };
        let mut options = self.search_options(wanted, monitor);
        options.given = given;
        self.add_pieces(root, wanted, pieces, &mut options, monitor)?;
        options.seed = (wanted.line.as_deref()).map_or(Ok(Vec::new()), |it| along(root, it))?;
        let mut outcome = match joined {
            Some(proof) => Outcome {
                proof: Some(proof),
                ..Outcome::default()
            },
            None if keeps_itself => search_in_a_state_of(&stem, root, tables, options, monitor)?,
            None => search_with(root, tables, &options, monitor)?,
        };
        if let Some(proof) = &outcome.proof {
            self.note_checked(&proof.certificate, &proof.report);
        }
        let of_scratch = match outcome.state {
            Some(_) => Remedy::RoomForState,
            None => Remedy::RoomForScratch,
        };
        let faults = [
            (outcome.unsaved.take(), Remedy::RoomForState),
            (outcome.scratch_fault.take(), of_scratch),
        ];
        let faults = (faults.into_iter())
            .filter_map(|(fault, remedy)| Some(Error::from(fault?).with([remedy])));
        let mut searched = Searched {
            faults: faults.collect(),
            outcome,
            kept,
        };
        if keeps_itself && searched.outcome.state.is_some() {
            let kept = self.keep(&file, root, &mut searched, monitor);
            searched.faults.extend(kept.err());
        }
        Ok(searched)
    }

    /// Gives a search its own finished pieces, those that it is to build on, and the record.
    fn add_pieces(
        &self,
        root: &Position,
        wanted: &ProveOptions,
        pieces: Vec<CheckedPiece>,
        options: &mut Options,
        monitor: &Monitor,
    ) -> Result<(), Error> {
        (options.state, options.trusts_record) = (wanted.state_of(root), wanted.trusts_record);
        let own = options.state.as_ref().map(|state| state.join(PIECES));
        let mut all = Given::default();
        if let Some(own) = own.as_deref().filter(|own| own.is_dir()) {
            all.pieces = self.own_pieces(own, root.variant(), monitor)?;
        }
        let (own_count, proofs) = (all.pieces.len(), Vec::new());
        all.extend(&Given { proofs, pieces }, root.variant());
        let (grounds, mut unused) = (self.grounds(&all.pieces)?, Vec::new());
        for (nth, (piece, ground)) in all.pieces.into_iter().zip(grounds).enumerate() {
            match ground.require(wanted.trusts_record) {
                Ok(_) => options.pieces.push(piece),
                // Its file stays, and serves again once what it rests on is there.
                Err(cause) if nth < own_count => unused.push(cause),
                Err(cause) => return Err(cause),
            }
        }
        if let Some(cause) = unused.first() {
            let place = format!("the search goes on without {} of its pieces", unused.len());
            monitor.report(Progress::Warning(&cause.clone().at(place)));
        }
        if wanted.state.is_some() {
            options.piece_nodes = wanted
                .piece_nodes
                .or(Some(ProveOptions::DEFAULT_PIECE_NODES));
        }
        if wanted.state.is_some() || wanted.trusts_record {
            options.record = self.record_of(root.variant())?.to_vec();
        }
        Ok(())
    }

    /// Shared tables are often read-only, and then a user's proofs go to that user's own data directory.
    fn folder_of_proofs(&self, must_write: bool) -> PathBuf {
        let folder = self.directory().join(FOLDER);
        let refuses = |existing| {
            tempfile::tempfile_in(existing).is_err_and(|it| it.kind() != io::ErrorKind::StorageFull)
        };
        let is_closed = must_write
            && folder
                .ancestors()
                .find(|it| it.exists())
                .is_some_and(refuses);
        let own = is_closed.then(dirs::data_dir).flatten();
        own.map_or(folder, |data| data.join("crownhead").join(FOLDER))
    }

    /// One that cannot be used is passed over, since nobody asked for it.
    fn kept_proof(&self, file: &Path, monitor: &Monitor) -> Option<Proof> {
        file.exists()
            .then(|| monitor.report(Progress::UsingKept(file)))?;
        let pass_over = |error: &Error| monitor.report(Progress::PassedOver(error));
        self.accept_file(file, monitor).inspect_err(pass_over).ok()
    }

    /// Once the value is in the file, the saved search has nothing more to give.
    fn keep(
        &self,
        file: &Path,
        root: &Position,
        searched: &mut Searched,
        monitor: &Monitor,
    ) -> Result<(), Error> {
        let out = OutFile::for_certificate(file)?;
        searched.kept = self.file_certificate(out, root, &searched.outcome, monitor)?;
        let more = searched.kept.as_ref().and_then(|kept| kept.proves_more);
        if more.unwrap_or(searched.value()).exact().is_some()
            && let Some(state) = searched.outcome.state.take()
        {
            // What stays behind is sound, and costs only room.
            crownhead_prover::discard_state(&state).ok();
        }
        Ok(())
    }

    pub(super) fn search_options(&self, wanted: &ProveOptions, monitor: &Monitor) -> Options {
        let (mut options, method) = (Options::default(), wanted.method);
        options.time = wanted.time;
        options.nodes = wanted.nodes;
        options.memory = self.settings.work_memory();
        options.state = wanted.state.clone();
        options.save_after = wanted.save_after.unwrap_or_default();
        options.scratch = (!wanted.in_memory && wanted.state.is_none()).then(std::env::temp_dir);
        options.claim = wanted.claim;
        options.hand_out = wanted.hand_out;
        options.cancel = monitor.cancel().clone();
        options.exploration = !method.no_exploration;
        options.learned = !method.unlearned;
        options
    }
}

/// Resumes the first of a position's saved searches that can be used, or else begins another.
fn search_in_a_state_of(
    stem: &Path,
    root: &Position,
    tables: &Tables,
    mut options: Options,
    monitor: &Monitor,
) -> Result<Outcome, Error> {
    let others = (2..=STATES_A_POSITION).map(|nth| stem.with_extension(nth.to_string()));
    let states: Vec<PathBuf> = [stem.to_owned()].into_iter().chain(others).collect();
    for state in states.iter().filter(|state| state.is_dir()) {
        options.state = Some(state.clone());
        match search_with(root, tables, &options, monitor) {
            Err(
                fault
                @ (Fault::ForeignState { .. } | Fault::DamagedState { .. } | Fault::Io { .. }),
            ) => monitor.report(Progress::PassedOver(&fault.into())),
            outcome => return Ok(outcome?),
        }
    }
    (options.state, options.spare_states) = (None, states);
    Ok(search_with(root, tables, &options, monitor)?)
}

fn search_with(
    root: &Position,
    tables: &Tables,
    options: &Options,
    monitor: &Monitor,
) -> Result<Outcome, Fault> {
    let mut report = relay(root, tables, options, monitor);
    crownhead_prover::prove(root, tables, options, &mut report)
}

/// Passes the prover's news on.
pub(super) fn relay(
    root: &Position,
    tables: &Tables,
    options: &Options,
    monitor: &Monitor,
) -> impl FnMut(Event) {
    let warn = |error: Error| monitor.report(Progress::Warning(&error));
    move |event| match event {
        Event::Resumed(positions) => {
            let state = options.state.as_deref().unwrap_or(Path::new(""));
            monitor.report(Progress::Resuming(state, positions));
        }
        Event::Saving(state) => monitor.report(Progress::Saving(&state)),
        Event::Searching(now) => monitor.report(Progress::Proving(root, &now)),
        Event::Checking(done, total) => monitor.report(Progress::Checking(done, total)),
        Event::Finished(piece) => {
            Receipt::of_piece(&piece, tables).inspect(|receipt| receipt.write(piece.tables()));
            let row = PlannedPiece::of_finished(&piece, root, options.rests_on_record());
            monitor.report(Progress::FinishedPiece(&row));
        }
        Event::Unsaved(reason) => warn(
            ErrorKind::Io
                .because(format!("the search goes on unsaved: {reason}"))
                .with([Remedy::RoomForState]),
        ),
        Event::Repairing(reason) => warn(ErrorKind::Internal.because(format!(
            "a part of the proof does not follow, and is searched again: {reason}"
        ))),
        Event::Rejected(job, reason) => warn(ErrorKind::Io.because(format!(
            "the findings of job {} were set aside: {reason}",
            job.id
        ))),
    }
}

fn along(root: &Position, line: &str) -> Result<Vec<Position>, Error> {
    let last = root.play_line(line).map_err(|error| {
        ErrorKind::BadPosition
            .because(error)
            .at("the line to search first")
    })?;
    // A beginning that stops inside a comment is no line, and adds no position.
    let beginnings = line
        .match_indices([' ', ',', '\t', '\n'])
        .map(|(end, _)| &line[..end]);
    let mut positions: Vec<Position> = beginnings
        .filter_map(|moves| root.play_line(moves).ok())
        .chain([last])
        .collect();
    positions.dedup();
    Ok(positions)
}
