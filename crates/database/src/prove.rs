//! Proves a position beyond the tables.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crownhead_core::Position;
use crownhead_play::Bounds;
use crownhead_proof::Certificate;
use crownhead_search::{Engine, Event, Options, Outcome, Stop};
use crownhead_tables::Tables;
use serde::Serialize;

use crate::choose::ENGINE_PATIENCE;
use crate::{Database, Error, ErrorKind, Monitor, OutFile, Progress};

/// The engine's depth for an unsettled position's score, and for [`SeedLine::Engine`].
const ENGINE_DEPTH: u32 = 6;
const ENGINE_LINE_PLIES: usize = 30;

/// A line from the position, which is searched first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SeedLine {
    /// These moves.
    Moves(String),
    /// The engine's.
    Engine,
}

/// The parts of the search that can be switched off, to see what each buys. None changes a result.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Method {
    /// Favour the moves that an alpha-beta search of this depth chooses.
    pub engine_depth: Option<u32>,
    /// Work in one pass, not in passes that take positions below a falling threshold as proved.
    pub no_thresholds: bool,
    /// Do not keep a defender to the formations that it has used before.
    pub no_habits: bool,
    /// In the search for a win, try only the moves that look cheapest.
    pub no_exploration: bool,
    /// Estimate proof numbers by counting pieces, not by the learned evaluation.
    pub unlearned: bool,
}

/// The limits and files of a proof. By default it goes on until it is done or fills its memory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProveOptions {
    /// How long to search. Checking comes on top.
    pub time: Option<Duration>,
    /// How many nodes to search. On one thread, this gives the same result every time.
    pub nodes: Option<u64>,
    /// The file for the certificate. An older one stays until the new one is whole.
    pub out: Option<PathBuf>,
    /// A directory in which the search is saved as it goes, and from which it resumes.
    pub state: Option<PathBuf>,
    /// With a `state`, hand out up to so many [jobs](Database::prove_job) once the limit is reached.
    pub hand_out: Option<NonZeroUsize>,
    /// A line to search first.
    pub line: Option<SeedLine>,
    /// How to search.
    pub method: Method,
}

/// The extent of a certificate.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CertificateSize {
    /// Its positions.
    pub positions: u64,
    /// The size of its file.
    pub bytes: usize,
    /// Whether it has passed the checker. Until then it proves nothing.
    pub checked: bool,
}

/// How a proof ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proved {
    /// The position.
    #[serde(rename = "fen", serialize_with = "crate::json::as_text")]
    pub position: Position,
    /// What a checked certificate shows, for the side to move.
    pub value: Bounds,
    /// What an unchecked certificate says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed: Option<Bounds>,
    /// The nodes of this run.
    pub nodes: u64,
    /// The time taken.
    pub seconds: f64,
    /// The same without the check.
    pub search_seconds: f64,
    /// The extent of the [certificate](Self::certificate).
    #[serde(rename = "certificate")]
    pub size: Option<CertificateSize>,
    /// The engine's guess from -1 to 1, given only where the value is not proved.
    pub score: Option<f32>,
    /// Why [`ProveOptions::out`] could not be written. The result stands.
    #[serde(skip)]
    pub unsaved: Option<Error>,
    /// The prover's own account: why it stopped, the tables relied on, and any jobs.
    #[serde(skip)]
    pub outcome: Outcome,
}

impl Proved {
    /// The certificate, checked or not.
    pub fn certificate(&self) -> Option<&Certificate> {
        let Outcome {
            proof, unchecked, ..
        } = &self.outcome;
        let checked = proof.as_ref().map(|proof| &proof.certificate);
        checked.or(unchecked.as_ref().map(|unchecked| &unchecked.certificate))
    }

    fn save(&mut self, out: Option<OutFile>) {
        let Some(bytes) = self.certificate().map(Certificate::to_bytes) else {
            return;
        };
        let Outcome {
            proof, unchecked, ..
        } = &self.outcome;
        let positions = proof.as_ref().map(|proof| proof.report.positions);
        self.size = Some(CertificateSize {
            positions: positions
                .or(unchecked.as_ref().map(|it| it.positions))
                .unwrap_or(0),
            bytes: bytes.len(),
            checked: proof.is_some(),
        });
        self.unsaved = out.and_then(|mut out| out.write(&bytes).and_then(|()| out.finish()).err());
    }
}

impl Database {
    /// Searches until a position is settled or a limit is reached, and checks what it has proved.
    /// Once cancelled, it still saves its state, and checks and writes its bound.
    ///
    /// # Errors
    /// At once, if the position is [not admitted](Self::admit) or the options cannot be met. Later,
    /// if a table is damaged or the state cannot be saved.
    pub fn prove(
        &self,
        position: &Position,
        options: &ProveOptions,
        monitor: &Monitor,
    ) -> Result<Proved, Error> {
        let started = Instant::now();
        let out = options
            .out
            .as_deref()
            .map(|path| OutFile::create(path, None))
            .transpose()?;
        self.admit(position)?;
        let tables = self.tables_of(position.variant())?;
        let outcome = self.search(position, &tables, options, monitor)?;
        let unchecked = outcome.unchecked.as_ref();
        let mut proved = Proved {
            position: *position,
            value: outcome.conclusion().map_or(Bounds::UNKNOWN, Bounds::from),
            claimed: unchecked.map(|unchecked| unchecked.certificate.conclusion().into()),
            nodes: outcome.nodes,
            seconds: started.elapsed().as_secs_f64(),
            search_seconds: outcome.search_time.as_secs_f64(),
            size: None,
            score: None,
            unsaved: None,
            outcome,
        };
        proved.save(out);
        if !matches!(proved.outcome.stop, Stop::Settled | Stop::HandedOut) {
            // A guess is not worth failing for.
            let opinion = engine(&tables).search(position, ENGINE_DEPTH).ok();
            proved.score = opinion.map(|opinion| opinion.score);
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
        let (tables, options) = (
            self.tables_of(root.variant())?,
            self.search_options(options, monitor),
        );
        let mut report = |event| monitor.report(Progress::Proving(root, &event));
        Ok(crownhead_search::run_job(
            root,
            state,
            id,
            &tables,
            &options,
            &mut report,
        )?)
    }

    pub(crate) fn search(
        &self,
        root: &Position,
        tables: &Tables,
        wanted: &ProveOptions,
        monitor: &Monitor,
    ) -> Result<Outcome, Error> {
        let (mut options, cancel) = (self.search_options(wanted, monitor), monitor.cancel());
        options.seed = match &wanted.line {
            None => Vec::new(),
            Some(SeedLine::Engine) => engine_line(root, tables)?,
            Some(SeedLine::Moves(moves)) => positions_along(root, moves)?,
        };
        // The check ends only at a cancellation that the search has not used up.
        let (ends_check, mut awaited) = (Arc::new(AtomicBool::new(false)), cancel.flag());
        options.cancel_check = Some(Arc::clone(&ends_check));
        let mut report = |event| {
            if matches!(event, Event::Checking(_)) && cancel.is_cancelled() {
                awaited = cancel.second_flag();
            }
            monitor.report(Progress::Proving(root, &event));
            ends_check.store(awaited.load(Relaxed), Relaxed);
        };
        Ok(crownhead_search::prove(
            root,
            tables,
            &options,
            &mut report,
        )?)
    }

    fn search_options(&self, wanted: &ProveOptions, monitor: &Monitor) -> Options {
        let (mut options, method) = (Options::default(), wanted.method);
        options.time = wanted.time;
        options.nodes = wanted.nodes;
        options.memory = self.settings.work_memory();
        options.state = wanted.state.clone();
        options.hand_out = wanted.hand_out;
        options.cancel = Some(Arc::clone(monitor.cancel().flag()));
        options.engine_depth = method.engine_depth.unwrap_or(0);
        options.thresholds = !method.no_thresholds;
        options.habits = !method.no_habits;
        options.exploration = !method.no_exploration;
        options.learned = !method.unlearned;
        options
    }
}

fn engine(tables: &Tables) -> Engine<'_> {
    Engine::new(tables).with_deadline(Instant::now() + ENGINE_PATIENCE)
}

fn positions_along(root: &Position, line: &str) -> Result<Vec<Position>, Error> {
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

fn engine_line(root: &Position, tables: &Tables) -> Result<Vec<Position>, Error> {
    let (engine, mut line, mut position) = (engine(tables), Vec::new(), *root);
    while line.len() < ENGINE_LINE_PLIES
        && tables.probe(&position)?.is_none()
        && let Some(best) = engine.search(&position, ENGINE_DEPTH)?.best
    {
        position = position.play(best);
        line.push(position);
    }
    Ok(line)
}
