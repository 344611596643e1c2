//! `crownhead prove`.

mod jobs;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crownhead_core::Position;
use crownhead_search::{Engine, Options, Stop};
use crownhead_tables::Tables;
use serde::Serialize;

use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::out_file::OutFile;
use crate::proving::{self, Memory};
use crate::{output, units};

/// The engine's depth for an unsettled position's score, and for `--line engine`.
const ENGINE_DEPTH: u32 = 6;
const ENGINE_LINE_PLIES: usize = 30;

/// The arguments of `prove`.
#[derive(clap::Args)]
pub struct Args {
    /// A FEN, "start", or a line of moves from the start
    position: String,
    /// Stop searching after this long, and report the bound that is proved [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    time: Option<Duration>,
    /// Stop searching after this many nodes; with --threads 1, every run is then the same
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    table_pieces: Option<u32>,
    /// Write the certificate of the value or bound
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Save the search here as it goes, and resume from here
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    #[command(flatten)]
    memory: Memory,
    /// Search first along these moves from the position, or along the engine's if given "engine"
    #[arg(long, value_name = "MOVES", help_heading = "Method")]
    line: Option<String>,
    /// Favour the moves that an alpha-beta search of this depth chooses
    #[arg(long, value_name = "PLIES", help_heading = "Method", value_parser = clap::value_parser!(u32).range(1..=8))]
    engine_depth: Option<u32>,
    /// Work in one pass, not in passes that take positions below a falling threshold as proved
    #[arg(long, help_heading = "Method")]
    no_thresholds: bool,
    /// Do not keep a defender to the formations that it has used before
    #[arg(long, help_heading = "Method")]
    no_habits: bool,
    /// In the search for a win, try only the moves that look cheapest
    #[arg(long, help_heading = "Method")]
    no_exploration: bool,
    /// Estimate proof numbers by counting pieces, not by the learned evaluation
    #[arg(long, help_heading = "Method")]
    unlearned: bool,
    #[command(flatten)]
    cluster: jobs::Args,
}

#[derive(Serialize)]
struct Proved {
    fen: String,
    value: String,
    nodes: u64,
    seconds: f64,
    search_seconds: f64,
    certificate: Option<Size>,
    /// The engine's guess, given only where the value is not proved.
    score: Option<f32>,
}

#[derive(Serialize)]
struct Size {
    positions: u64,
    bytes: usize,
}

/// Proves a position, and prints its value or the bound reached.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let started = Instant::now();
    let root = globals.parse_position(&args.position)?;
    let tables = args
        .memory
        .open_tables(globals, root.variant(), args.table_pieces)?;
    let options = options(args, &root, &tables)?;
    if let Some((id, state)) = args.cluster.job.as_ref().zip(args.state.as_ref()) {
        return jobs::run(globals, &root, state, id, &tables, &options);
    }
    let out = args
        .out
        .as_deref()
        .map(|path| OutFile::create(path, None))
        .transpose()?;
    note_missing_tables(args, globals, &tables);

    let outcome = proving::prove(globals, "Proving", &root, &tables, &options)?;
    if let Some(state) = args
        .state
        .as_ref()
        .filter(|_| outcome.stop == Stop::HandedOut)
    {
        return jobs::list(args, globals, &root, state, &tables, &outcome.jobs);
    }
    let bytes = outcome
        .proof
        .as_ref()
        .map(|proof| proof.certificate.to_bytes());
    let is_settled = outcome.stop == Stop::Settled;
    let proved = Proved {
        fen: root.fen(),
        value: outcome
            .conclusion()
            .map_or("unknown".to_owned(), |conclusion| conclusion.to_string()),
        nodes: outcome.nodes,
        seconds: started.elapsed().as_secs_f64(),
        search_seconds: outcome.search_time.as_secs_f64(),
        certificate: outcome
            .proof
            .as_ref()
            .zip(bytes.as_ref())
            .map(|(proof, bytes)| Size {
                positions: proof.report.positions,
                bytes: bytes.len(),
            }),
        score: (!is_settled)
            .then(|| Engine::new(&tables).search(&root, ENGINE_DEPTH))
            .transpose()?
            .map(|opinion| opinion.score),
    };
    if globals.json {
        output::print_json(&proved)?;
    } else {
        output::print(describe(&proved, &outcome, &root))?;
    }
    match (out, bytes) {
        (Some(mut out), Some(bytes)) => out.write_bytes(&bytes).and_then(|()| out.finish())?,
        (Some(_), None) => globals.note("Nothing is proved, so no certificate was written"),
        (None, _) => {}
    }
    if outcome.stop == Stop::Memory {
        globals.note("The search stopped because the proof fills its memory; raise --memory");
    }
    Ok(if is_settled {
        Status::Done
    } else {
        Status::Unsettled
    })
}

fn options(args: &Args, root: &Position, tables: &Tables) -> Result<Options, Failure> {
    let mut options = Options::default();
    options.time = args.time;
    options.nodes = args.nodes;
    options.memory = args.memory.for_work();
    options.state = args.state.clone();
    options.engine_depth = args.engine_depth.unwrap_or(0);
    options.thresholds = !args.no_thresholds;
    options.habits = !args.no_habits;
    options.exploration = !args.no_exploration;
    options.learned = !args.unlearned;
    options.seed = match args.line.as_deref() {
        None => Vec::new(),
        Some("engine") => engine_line(root, tables)?,
        Some(moves) => positions_along(root, moves)?,
    };
    args.cluster.apply(&mut options);
    Ok(options)
}

fn positions_along(root: &Position, line: &str) -> Result<Vec<Position>, Failure> {
    let last = root
        .play_line(line)
        .map_err(|error| Failure::usage(error).at("--line"))?;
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

fn engine_line(root: &Position, tables: &Tables) -> Result<Vec<Position>, Failure> {
    let (engine, mut line, mut position) = (Engine::new(tables), Vec::new(), *root);
    while line.len() < ENGINE_LINE_PLIES
        && tables.probe(&position)?.is_none()
        && let Some(best) = engine.search(&position, ENGINE_DEPTH)?.best
    {
        position = position.play(best);
        line.push(position);
    }
    Ok(line)
}

fn note_missing_tables(args: &Args, globals: &Globals, tables: &Tables) {
    let (found, asked) = (tables.max_pieces(), args.table_pieces);
    if asked.map_or(found == 0, |asked| found < asked && asked >= 2) {
        let state = if found == 0 {
            "There are no tables".to_owned()
        } else {
            format!("The tables stop at {found} pieces")
        };
        let small = if tables.variant().board().squares().len() > 32 {
            4
        } else {
            6
        };
        let command = globals.command_line(format!("generate --pieces {}", asked.unwrap_or(small)));
        globals.note(format!(
            "{state}, which makes proofs far longer; build more with: {command}"
        ));
    }
}

fn describe(proved: &Proved, outcome: &crownhead_search::Outcome, root: &Position) -> String {
    let value = outcome
        .conclusion()
        .map_or("unknown".to_owned(), |conclusion| {
            proving::sentence(conclusion, root.turn())
        });
    let (nodes, time) = (
        units::count(proved.nodes, "node"),
        units::duration(proved.search_seconds),
    );
    let mut text = format!(
        "Position     {}\nValue        {value}\nSearch       {nodes} in {time}",
        proved.fen
    );
    if let Some((proof, size)) = outcome.proof.as_ref().zip(proved.certificate.as_ref()) {
        text += &format!(
            "\nCertificate  checked: {}",
            proving::extent(&proof.report, size.bytes)
        );
    }
    if let Some(score) = proved.score {
        text += &format!(
            "\nGuess        {score:+.2} for {}, from -1 to +1; not proved",
            root.turn()
        );
    }
    text
}
