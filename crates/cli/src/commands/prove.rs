//! `crownhead prove`.

mod jobs;
mod list;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use crownhead::search::Stop;
use crownhead::tables::Tables;
use crownhead::{Cancel, Claim, Database, Position, ProofEstimate, ProveOptions, Proved, SeedLine};

use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::globals::Globals;
use crate::resources::Memory;
use crate::screen::Screen;
use crate::{interrupt, output, units};

/// The arguments of `prove`.
#[derive(clap::Args)]
pub struct ProveArgs {
    /// A FEN, "start", or a line of moves from the start
    #[arg(required_unless_present = "file")]
    position: Option<String>,
    /// Prove each position of a list in turn, or of standard input for "-". --out is then a directory
    #[arg(long, conflicts_with_all = ["position", "state", "line", "hand_out", "job"])]
    file: Option<PathBuf>,
    /// The encoding of a --file with no byte-order mark, such as windows-1251 [default: utf-8]
    #[arg(long, value_name = "LABEL", requires = "file")]
    encoding: Option<String>,
    /// Prove or refute only this: black-holds, white-holds, black-wins or white-wins
    #[arg(long, value_parser = parse_claim)]
    claim: Option<Claim>,
    /// Build on a certificate, or on a directory of them. It may be given several times
    #[arg(long = "use", value_name = "PATH")]
    lemmas: Vec<PathBuf>,
    /// Prove every move, each within --time and --nodes
    #[arg(long, conflicts_with_all = ["state", "hand_out", "job"])]
    each_move: bool,
    /// Forecast the nodes, time and size of the proof, by searching for --time or else a minute
    #[arg(long, conflicts_with_all = ["each_move", "hand_out", "job"])]
    estimate: bool,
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
    /// Follow the costs alone, and give no share to moves and replies that they neglect
    #[arg(long, help_heading = "Method")]
    no_exploration: bool,
    /// Estimate proof numbers by counting pieces, not by the learned evaluation
    #[arg(long, help_heading = "Method")]
    unlearned: bool,
    #[command(flatten)]
    cluster: jobs::ProofJobArgs,
}

fn parse_claim(text: &str) -> Result<Claim, String> {
    Claim::named(text)
        .ok_or_else(|| "give black-holds, white-holds, black-wins or white-wins".to_owned())
}

/// Proves a position or a list of them, and prints each value or the bound reached.
pub fn run(args: &ProveArgs, globals: &Globals) -> CommandResult {
    let (db, cancel) = (
        globals.open(args.memory.settings(args.table_pieces))?,
        Cancel::default(),
    );
    if let Some(file) = &args.file {
        return list::run(args, file, &db, globals);
    }
    let root = globals.parse_position(args.position.as_deref().unwrap_or_default())?;
    let options = options(args, &root)?;
    if let Some((id, state)) = args.cluster.job.as_ref().zip(args.state.as_ref()) {
        let searched = db.prove_job(
            &root,
            state,
            id,
            &options,
            &Screen::new(globals, "Proving").monitor(),
        )?;
        return jobs::report(globals, id, searched);
    }
    begin(args, globals, &db, &cancel)?;
    let screen = Screen::new(globals, "Proving");
    let (proved, estimate) = search(args, &db, &root, &options, screen, &cancel)?;
    match args
        .state
        .as_ref()
        .filter(|_| proved.outcome.stop == Stop::HandedOut)
    {
        Some(state) => jobs::list(
            args,
            globals,
            &root,
            state,
            &*db.tables()?,
            &proved.outcome.jobs,
        ),
        None => report(args, globals, &proved, estimate),
    }
}

fn begin(
    args: &ProveArgs,
    globals: &Globals,
    db: &Database,
    cancel: &Cancel,
) -> Result<(), Failure> {
    note_missing_tables(args, globals, &*db.tables()?);
    interrupt::handle(Some(cancel.clone()))
}

fn search(
    args: &ProveArgs,
    db: &Database,
    root: &Position,
    options: &ProveOptions,
    screen: Screen,
    cancel: &Cancel,
) -> Result<(Proved, Option<ProofEstimate>), Failure> {
    let monitor = screen.monitor().with_cancel(cancel.clone());
    if !args.estimate {
        return Ok((db.prove(root, options, &monitor)?, None));
    }
    let estimate = db.estimate(root, options, &monitor)?;
    Ok((estimate.proved.clone(), Some(estimate)))
}

fn report(
    args: &ProveArgs,
    globals: &Globals,
    proved: &Proved,
    estimate: Option<ProofEstimate>,
) -> CommandResult {
    match (globals.json, estimate) {
        (true, Some(estimate)) => output::print_json(&estimate)?,
        (true, None) => output::print_json(proved)?,
        (false, _) => output::print(text::describe(proved))?,
    }
    if let Some(note) = parting_note(args, proved) {
        globals.note(note);
    }
    Ok(match &proved.unsaved {
        Some(error) => globals.report(error),
        None if proved.is_settled() || args.estimate => ExitStatus::Done,
        None => ExitStatus::Unsettled,
    })
}

fn options(args: &ProveArgs, root: &Position) -> Result<ProveOptions, Failure> {
    let mut options = ProveOptions::default();
    options.time = args.time;
    options.nodes = args.nodes;
    options.claim = args.claim;
    options.lemmas = args.lemmas.clone();
    options.each_move = args.each_move;
    options.out = args.out.clone();
    options.state = args.state.clone();
    options.method.engine_depth = args.engine_depth;
    options.method.no_thresholds = args.no_thresholds;
    options.method.no_habits = args.no_habits;
    options.method.no_exploration = args.no_exploration;
    options.method.unlearned = args.unlearned;
    options.line = match args.line.as_deref() {
        None => None,
        Some("engine") => Some(SeedLine::Engine),
        Some(moves) => {
            root.play_line(moves)
                .map_err(|error| Failure::usage(error).at("--line"))?;
            Some(SeedLine::Moves(moves.to_owned()))
        }
    };
    args.cluster.apply(&mut options);
    Ok(options)
}

fn parting_note(args: &ProveArgs, proved: &Proved) -> Option<String> {
    let notes = [
        (
            proved.size.is_none() && args.out.is_some(),
            "Nothing is proved, so no certificate was written, and any older file of that name stays",
        ),
        (
            proved.claimed.is_some(),
            "The certificate is unchecked, so no value is given; `crownhead check` checks the file of --out",
        ),
        (
            proved.outcome.stop == Stop::Memory,
            "The search does not fit its memory; raise --memory",
        ),
    ];
    let true_ones = Vec::from_iter(notes.iter().filter(|note| note.0).map(|note| note.1));
    (!true_ones.is_empty()).then(|| true_ones.join("\n"))
}

fn note_missing_tables(args: &ProveArgs, globals: &Globals, tables: &Tables) {
    let (found, asked) = (tables.max_bounded_pieces(), args.table_pieces);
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
