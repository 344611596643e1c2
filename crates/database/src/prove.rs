//! Proves a position beyond the tables.

mod each_move;
mod estimate;
mod filing;
mod given;
mod options;
mod proved;
mod row_files;
mod search;

use std::path::Path;
use std::time::{Duration, Instant};

use crownhead_core::Position;
use crownhead_engine::{HashTable, Request, Score, Searcher};
use crownhead_prover::Stop;
use crownhead_tables::Tables;

pub use self::estimate::ProofEstimate;
pub(crate) use self::filing::Occupant;
pub use self::given::Given;
pub(crate) use self::given::{is_piece, proof_files, proof_files_in};
pub use self::options::{Method, ProveOptions};
pub use self::proved::{CertificateSize, ClaimResult, Proved};
pub use self::row_files::RowFiles;
pub(crate) use self::search::FOLDER as KEPT_FOLDER;
use crate::json::move_texts;
use crate::{Certificate, Database, Error, Monitor, OutFile, QueryOptions};

/// Whatever the moves have taken of a shared time, the position itself gets one part in so many.
const LAST_SHARE: u32 = 20;
/// The engine's search for the score of an unsettled position.
const GUESS_DEPTH: u32 = 6;
const GUESS_HASH_BYTES: u64 = 1 << 19;
/// Only a board crowded with flying kings keeps a search of that depth going for so long.
const GUESS_PATIENCE: Duration = Duration::from_secs(2);

impl Database {
    /// Searches until a position is settled or a limit is reached, and checks what it has proved.
    /// Once cancelled, it still saves its state, and checks and writes its bound. A file that cannot be
    /// written then is among the result's [`faults`](Proved::faults).
    ///
    /// # Errors
    /// At once, if the position is [not admitted](Self::admit) or the options cannot be met. Later,
    /// if a table is damaged.
    pub fn prove(
        &self,
        position: &Position,
        options: &ProveOptions,
        monitor: &Monitor,
    ) -> Result<Proved, Error> {
        let started = Instant::now();
        self.admit(position)?;
        if options.each_move && options.trusts_record {
            let cause =
                "the value of each move is proved here, so the record cannot be trusted for it";
            return Err(crate::ErrorKind::BadRequest.because(cause));
        }
        // The draft of the new certificate may come to lie among these.
        let given = self.read_given(&options.lemmas, monitor)?;
        if let Some(state) = &options.state {
            std::fs::create_dir_all(state).map_err(|error| Error::io(state, &error))?;
        }
        let out = options.out.as_deref().map(OutFile::for_certificate);
        let out = out.transpose()?;
        if let Some(out) = &out {
            filing::refuse_conflicts(out, position, &given.certificates, options.state.as_deref())?;
        }
        let tables = self.tables_of(position.variant())?;
        let mut given = self.accept_given(&given, Some(position.variant()), monitor)?;
        given.extend(&options.given, position.variant());
        let (answer, of_moves) = match options.each_move {
            true => self.prove_moves(position, &tables, options, &given, started, monitor)?,
            false => (None, Vec::new()),
        };
        (given.proofs).extend(of_moves.iter().filter_map(|it| it.1.outcome.proof.clone()));
        let mut rest = options.since(started);
        if options.each_move && options.shares_time {
            let left = |time: Duration| {
                time.saturating_sub(started.elapsed())
                    .max(time / LAST_SHARE)
            };
            rest.time = options.time.map(left);
        }
        let mut searched = self.search(position, &tables, &rest, given, monitor)?;
        let mut move_certificates = Vec::new();
        for (played, of_move) in of_moves {
            if let Some(proof) = &of_move.outcome.proof {
                // A later search of a move was given what the earlier ones proved.
                move_certificates.retain(|&(earlier, _)| earlier != played);
                move_certificates.push((played, Certificate(proof.certificate.clone())));
            }
            searched.outcome.nodes += of_move.outcome.nodes;
            searched.outcome.search_time += of_move.outcome.search_time;
            searched.outcome.repairs += of_move.outcome.repairs;
            searched.faults.extend(of_move.faults);
        }
        let filed = out.map(|out| self.file_certificate(out, position, &searched.outcome, monitor));
        // The result stands, even if a table that only its line reads is damaged.
        let line = searched.outcome.proof.as_ref().and_then(|proof| {
            let follow = |checker: &mut crownhead_certificate::Checker| checker.main_line(proof);
            (self.with_checker(position.variant(), &Monitor::default(), follow)).ok()
        });
        let line = move_texts(position, &line.unwrap_or_default());
        let mut proved = Proved::new(position, options.claim, searched, filed, line);
        (proved.moves, proved.move_certificates) = (answer, move_certificates);
        if proved.best.is_none() && proved.has_a_move() {
            // The tables settle the position itself, so its certificate has no move.
            let answer = self.query(position, &QueryOptions::TABLES_ONLY, &Monitor::default());
            let best = answer.ok().and_then(|answer| answer.moves.first().copied());
            let best = best.filter(|best| best.worth.bounds.least >= proved.value.least);
            proved.best = best.map(|best| position.move_text(best.played));
            proved.line.extend(proved.best.clone());
        }
        proved.narrow_moves()?;
        proved.seconds = started.elapsed().as_secs_f64();
        if !matches!(proved.stop, Stop::Settled | Stop::HandedOut) {
            proved.score = guess(position, &tables);
        }
        Ok(proved)
    }

    /// Does a job that the proof saved in `state` has handed out, and gives the nodes searched, or
    /// `None` if it was done already.
    ///
    /// # Errors
    /// If the proof has no such job, and otherwise as [`prove`](Self::prove).
    pub fn prove_job(
        &self,
        root: &Position,
        state: &Path,
        id: &str,
        options: &ProveOptions,
        monitor: &Monitor,
    ) -> Result<Option<u64>, Error> {
        let tables = self.tables_of(root.variant())?;
        let options = self.search_options(options, monitor);
        let mut report = search::relay(root, &tables, &options, monitor);
        let searched = crownhead_prover::run_job(root, state, id, &tables, &options, &mut report);
        Ok(searched?)
    }
}

/// The engine's score, from -1 to 1. A guess is not worth failing for.
fn guess(position: &Position, tables: &Tables) -> Option<f32> {
    let (table, mut request) = (HashTable::new(GUESS_HASH_BYTES).ok()?, Request::default());
    (request.limits.depth, request.limits.time) = (Some(GUESS_DEPTH), Some(GUESS_PATIENCE));
    let mut searcher = Searcher::new(tables, &table);
    let found = searcher.search(&(*position).into(), &request, &mut |_| {});
    let best = found.ok()?.moves.into_iter().next()?;
    Some(best.score.map_or(0.0, Score::expected_result))
}
