//! `crownhead best`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crownhead::{Best, BestOptions, Cancel, Candidate, Error, ErrorKind, Network, Variant};
use crownhead_database::wording::{candidate_words, grounds_words, source_words, value_words};

use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::Screen;
use crate::{diagram, interrupt, output, units};

/// The plies of a line that people are shown. JSON has them all.
const SHOWN_PLIES: usize = 12;

/// The arguments of `best`.
#[derive(clap::Args)]
pub struct BestArgs {
    /// A FEN, "start", or either with the moves played since, which count for repetitions
    position: String,
    /// Search for this long [default: 1, unless --nodes or --depth is given]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    time: Option<Duration>,
    /// Stop after this many nodes; with --threads 1, every run is then the same
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Stop after searching this deep
    #[arg(long, value_name = "PLIES")]
    depth: Option<u32>,
    /// Give this many of the best moves, each with its score and line [default: 1]
    #[arg(long, value_name = "N")]
    multipv: Option<NonZeroUsize>,
    #[command(flatten)]
    means: Means,
}

/// What the engine may use.
#[derive(clap::Args)]
pub struct Means {
    /// Follow a certificate, or a directory of them. It may be given several times
    #[arg(long = "use", value_name = "PATH")]
    pub certificates: Vec<PathBuf>,
    /// The size of the hash table [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    pub hash: Option<u64>,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    pub table_pieces: Option<u32>,
    /// Evaluate with this file of weights, such as one that you have trained for --variant
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    #[command(flatten)]
    pub memory: MemoryArgs,
}

impl Means {
    /// The weights of `--network`.
    pub fn network(&self, variant: Variant) -> Result<Option<Network>, Error> {
        let read = |path: &PathBuf| {
            let bytes = std::fs::read(path).map_err(|error| Error::io(path, &error))?;
            let unfit =
                || bad_usage(format!("this is no network for {variant}")).at(path.display());
            Network::from_bytes(variant, &bytes).ok_or_else(unfit)
        };
        self.network.as_ref().map(read).transpose()
    }
}

/// Searches a position, and prints its best moves. A guess is what was asked for, so it exits 0.
pub fn run(args: &BestArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.means.memory.settings(args.means.table_pieces))?;
    let (game, cancel) = (db.game(&args.position)?, Cancel::default());
    globals.note_lack_of_tables(&db);
    let _cancelling = interrupt::cancelling(&cancel, "Stopping, with the best move so far");
    let screen = Screen::new(globals, "Searching");
    let monitor = screen.monitor_of_search(progress).with_cancel(cancel);
    let guides = db.guides(&args.means.certificates, &monitor)?;
    if let Some(other) = guides.iter().find(|guide| guide.variant() != db.variant()) {
        let (other, own) = (other.variant(), db.variant());
        let cause = format!("the variant of a certificate is {other}, not {own}");
        return Err(ErrorKind::BadRequest.because(cause));
    }
    let (mut options, network) = (BestOptions::default(), args.means.network(db.variant())?);
    options.network = network.as_ref();
    (options.time, options.nodes, options.depth) = (args.time, args.nodes, args.depth);
    (options.multipv, options.hash) = (args.multipv, args.means.hash);
    options.guides = guides.iter().collect();
    let best = db.best(&game, &options, &monitor)?;
    screen.suspend(|| match globals.json {
        true => output::print_json(&best),
        false => output::print(page(&best)),
    })?;
    Ok(ExitStatus::Done)
}

/// A line of live output.
fn progress(best: &Best) -> String {
    let first = best.moves.first().map(row).unwrap_or_default();
    format!("depth {:>2} {:>6.1} s  {first}", best.depth, best.seconds)
}

fn page(best: &Best) -> String {
    let (position, turn) = (best.position, best.position.turn());
    let mut page = format!("{position}\n\n{}\n\n", diagram::draw(&position));
    let (value, source) = (value_words(best.value), source_words(best.value_source));
    page += &format!("{turn} to move: {value}{source}\n");
    if let Some(end) = best.end {
        page += &format!("The game is {end}.\n");
    } else if best.exceeds_move_limit {
        page += "The win takes longer than a move-count rule allows.\n";
    }
    let Some(played) = &best.best else {
        return page;
    };
    page += &format!("Best move: {played}, {}\n", grounds_words(best.source));
    for candidate in &best.moves {
        page += &format!("  {}\n", row(candidate));
    }
    if best.nodes > 0 {
        let nodes = units::rough(best.nodes as f64);
        let time = units::duration(best.seconds);
        let noun = if best.nodes == 1 { "node" } else { "nodes" };
        page += &format!("\nDepth {}, {nodes} {noun} in {time}.", best.depth);
        page += " A score is a guess, from -1 for a loss to +1 for a win.\n";
    }
    page
}

fn row(candidate: &Candidate) -> String {
    let worth = candidate_words(candidate);
    let (shown, hidden) = candidate
        .line
        .split_at(candidate.line.len().min(SHOWN_PLIES));
    let more = if hidden.is_empty() { "" } else { " ..." };
    format!("{worth:<11}  {}{more}", shown.join(" "))
}
