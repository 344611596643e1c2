//! `crownhead prove`.

mod jobs;
mod list;
mod text;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use crownhead::{
    Cancel, Claim, Database, Error, Position, ProofEstimate, ProveOptions, Proved, Stop,
};
use serde::Serialize;

use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::Screen;
use crate::{interrupt, output, units};

const STOPPING: &str = "Stopping, with what is proved so far";

/// The arguments of `prove`.
#[derive(clap::Args)]
pub struct ProveArgs {
    /// A FEN, "start", or a line of moves from the start
    #[arg(required_unless_present = "file")]
    position: Option<String>,
    /// Prove each position of a list in turn, or of standard input for "-". --out is then a directory
    #[arg(long, conflicts_with_all = ["position", "line", "hand_out", "job"])]
    file: Option<PathBuf>,
    /// The encoding of a --file with no byte-order mark, such as windows-1251 [default: guessed]
    #[arg(long, value_name = "LABEL", requires = "file")]
    encoding: Option<String>,
    /// Prove or refute only this: black-holds, white-holds, black-wins or white-wins
    #[arg(long, value_parser = parse_claim)]
    claim: Option<Claim>,
    /// Build on a certificate, a saved search or a directory of certificates. It may be given several
    /// times
    #[arg(long = "use", value_name = "PATH")]
    lemmas: Vec<PathBuf>,
    /// Take the lemmas of the record on trust. A result that needs them is said to rest on it
    #[arg(long, conflicts_with_all = ["job", "each_move"])]
    trust_record: bool,
    /// Prove every move, each within --time and --nodes
    #[arg(long, conflicts_with_all = ["hand_out", "job"])]
    each_move: bool,
    /// Forecast the nodes, time and size of the proof, by searching for --time or else a minute
    #[arg(long, conflicts_with_all = ["each_move", "hand_out", "job"])]
    estimate: bool,
    /// Stop searching after this long, and report the bound that is proved [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    time: Option<Duration>,
    /// Stop searching after this many nodes; with --threads 1, --no-state and the same --memory,
    /// every run is then the same
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    table_pieces: Option<u32>,
    /// Write the certificate of the value or bound
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Save the search here as it goes, and resume from here [default: after a minute, in the
    /// database directory]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// With --state, cut a large hold into pieces of about this many nodes at most
    #[arg(long, value_name = "N", requires = "state", default_value_t = ProveOptions::DEFAULT_PIECE_NODES)]
    piece_nodes: NonZeroU64,
    /// Neither save nor resume in the database directory
    #[arg(long, conflicts_with = "state")]
    no_state: bool,
    /// How long a search must last to be saved in the database directory [default: 60]
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["state", "no_state"], value_parser = units::parse_seconds)]
    save_after: Option<Duration>,
    #[command(flatten)]
    memory: MemoryArgs,
    /// Search first along these moves from the position
    #[arg(long, value_name = "MOVES", help_heading = "Method")]
    line: Option<String>,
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
    let db = globals.open(args.memory.settings(args.table_pieces))?;
    let cancel = Cancel::default();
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
    note_missing_tables(args, globals, &db)?;
    let _cancelling = interrupt::cancelling(&cancel, STOPPING);
    let screen = Screen::new(globals, "Proving");
    let found = search(args, &db, &root, &options, screen, &cancel)?;
    match &args.state {
        Some(state) if found.0.stop == Stop::HandedOut => {
            jobs::list(args, globals, &root, state, &*db.tables()?, &found.0.jobs)
        }
        _ => report(args, globals, found, None),
    }
}

fn search(
    args: &ProveArgs,
    db: &Database,
    root: &Position,
    options: &ProveOptions,
    screen: Screen,
    cancel: &Cancel,
) -> Result<(Proved, Option<ProofEstimate>), Error> {
    let monitor = screen.monitor().with_cancel(cancel.clone());
    if !args.estimate {
        return Ok((db.prove(root, options, &monitor)?, None));
    }
    let estimate = db.estimate(root, options, &monitor)?;
    Ok((estimate.proved.clone(), Some(estimate)))
}

/// A result, with the place and the label of its row if it is of a list.
#[derive(Serialize)]
struct RowResult<'a, T> {
    row: u64,
    label: Option<&'a str>,
    #[serde(flatten)]
    result: T,
}

fn print_json(result: impl Serialize, row: Option<(u64, Option<&str>)>) -> Result<(), Error> {
    match row {
        Some((row, label)) => output::print_json(&RowResult { row, label, result }),
        None => output::print_json(&result),
    }
}

fn report(
    args: &ProveArgs,
    globals: &Globals,
    (proved, estimate): (Proved, Option<ProofEstimate>),
    row: Option<(u64, Option<&str>)>,
) -> CommandResult {
    match (globals.json, estimate) {
        (true, Some(estimate)) => print_json(&estimate, row)?,
        (true, None) => print_json(&proved, row)?,
        (false, _) => output::print(text::describe(&proved, row))?,
    }
    if let Some(note) = parting_note(args, &proved) {
        globals.note(note);
    }
    let status = match proved.is_settled() || args.estimate {
        true => ExitStatus::Done,
        false => ExitStatus::Unsettled,
    };
    let faults = proved.faults.iter().map(|fault| globals.report(fault));
    Ok(faults.fold(status, ExitStatus::max))
}

fn options(args: &ProveArgs, root: &Position) -> Result<ProveOptions, Error> {
    let mut options = ProveOptions::default();
    options.time = args.time;
    options.nodes = args.nodes;
    options.claim = args.claim;
    options.lemmas = args.lemmas.clone();
    options.each_move = args.each_move;
    options.out = args.out.clone();
    (options.state, options.state_by_position) = (args.state.clone(), args.file.is_some());
    (options.piece_nodes, options.trusts_record) = (Some(args.piece_nodes), args.trust_record);
    (options.no_state, options.save_after) = (args.no_state, args.save_after);
    options.method.no_exploration = args.no_exploration;
    options.method.unlearned = args.unlearned;
    if let Some(moves) = &args.line {
        (root.play_line(moves)).map_err(|error| bad_usage(error).at("--line"))?;
    }
    options.line = args.line.clone();
    args.cluster.apply(&mut options);
    Ok(options)
}

fn parting_note(args: &ProveArgs, proved: &Proved) -> Option<String> {
    let file = proved.file.as_deref().unwrap_or("".as_ref()).display();
    let notes = [
        (proved.size.is_none() && args.out.is_some()).then(|| {
            let reason = match proved.value_on_record {
                Some(_) => "The result rests on the record",
                None => "Nothing is proved",
            };
            format!("{reason}, so no certificate was written; any older file stays")
        }),
        (proved.file_value).map(|value| {
            format!("{file} keeps what it proved, and has the stronger certificate: {value}")
        }),
        proved.claimed.map(|_| match proved.file {
            Some(_) => format!("The certificate is unchecked, so no value is given; check {file}"),
            None => "The certificate is unchecked, so no value is given".to_owned(),
        }),
        (proved.stop == Stop::Memory && proved.faults.is_empty())
            .then(|| "The search does not fit its memory; raise --memory".to_owned()),
        (proved.state.as_deref())
            .filter(|_| !proved.is_settled() && proved.faults.is_empty())
            .map(|state| {
                let state = state.display();
                format!("The search is saved in {state}\nRun the same command to go on")
            }),
    ];
    let notes = Vec::from_iter(notes.into_iter().flatten());
    (!notes.is_empty()).then(|| notes.join("\n"))
}

fn note_missing_tables(args: &ProveArgs, globals: &Globals, db: &Database) -> Result<(), Error> {
    let tables = db.tables()?;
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
    Ok(())
}
