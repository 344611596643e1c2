//! `analyze`: audits the games and problems of a PDN file.

mod input;

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use crownhead::{AnalysisSummary, AnalyzeOptions, Analyzed, Cancel, Error, ErrorKind};

use self::input::StoppableInput;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::{MemoryArgs, UseArgs};
use crate::screen::Screen;
use crate::units::count;
use crate::{interrupt, output, units};

/// Larger tables are no advice to give in passing.
const PRACTICAL_PIECES: u32 = 7;

/// The arguments of `analyze`.
#[derive(clap::Args)]
pub struct AnalyzeArgs {
    /// A PDN file, or - for standard input
    file: PathBuf,
    /// Try this long to prove each position beyond the tables [default: not at all]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    time: Option<Duration>,
    /// Search each unsettled position of a main line for this long, and mark the likely mistakes
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    engine: Option<Duration>,
    /// Audit only the records with these numbers, from 1
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    game: Vec<u64>,
    /// Audit only the games of a player, by any part of the name
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Print only the records in which something is found. The summary still counts all
    #[arg(long)]
    findings: bool,
    /// Write the records with their annotations to this PDN file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The encoding of a file with no byte-order mark, such as windows-1251 [default: guessed]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    #[command(flatten)]
    memory: MemoryArgs,
    #[command(flatten)]
    proofs: UseArgs,
}

/// Audits each record in turn, and sums up.
pub fn run(args: &AnalyzeArgs, globals: &Globals) -> CommandResult {
    let input: Box<dyn Read + Send> = match args.file.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(&args.file).map_err(|error| Error::io(&args.file, &error))?),
    };
    let mut options = AnalyzeOptions::default();
    options.variant = globals.named_variant;
    options.time = args.time;
    options.engine = args.engine;
    (options.records, options.player) = (args.game.clone(), args.player.clone());
    options.encoding = args.encoding.clone();
    options.out = args.out.clone();
    options.source = Some(args.file.clone());
    let cancel = Cancel::default();
    let input = match args.file.is_file() {
        true => input,
        false => Box::new(StoppableInput::new(input, cancel.clone())),
    };
    let _cancelling = (args.out.is_some())
        .then(|| interrupt::cancelling(&cancel, "Stopping, and writing what is audited"));
    let db = args.proofs.open(args.memory.settings(None), globals)?;
    let screen = Screen::new(globals, "Analysing");
    let monitor = screen.monitor_of_audit().with_cancel(cancel.clone());
    let mut analysis = db.analyze(input, &options, &monitor)?;
    // A reader that has gone must not cost the user the file.
    let mut unprinted = Ok(());
    let mut stop = None;
    for analyzed in &mut analysis {
        let analyzed = match analyzed {
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                stop = Some(error);
                break;
            }
            analyzed => analyzed?,
        };
        if !args.findings || analyzed.has_findings() {
            unprinted = unprinted.and_then(|()| screen.suspend(|| print(analyzed, globals)));
        }
        if args.out.is_none() && (output::is_closed() || unprinted.is_err()) {
            break;
        }
    }
    unprinted?;
    if cancel.is_cancelled() && !args.file.is_file() {
        stop.get_or_insert(
            ErrorKind::Cancelled.because("stopped after the input that had arrived"),
        );
    }
    let summary = analysis.summary();
    let text = sum_up(summary, globals, args.time.is_some());
    match globals.json {
        true => screen.suspend(|| globals.note(text)),
        false => screen.suspend(|| output::print(format!("\n{text}")))?,
    }
    if let Some(stop) = &stop {
        screen.suspend(|| output::eprint(output::one_line(&format!("The audit {stop}"))));
    }
    // A refuted result is a finding, not a failure.
    Ok(
        match (
            summary.invalid,
            summary.unsettled + u64::from(stop.is_some()),
        ) {
            (1.., _) => ExitStatus::Usage,
            (_, 1..) => ExitStatus::Unsettled,
            _ => ExitStatus::Done,
        },
    )
}

fn print(mut analyzed: Analyzed, globals: &Globals) -> Result<(), Error> {
    globals.advisor().explain_in(&mut analyzed.error);
    match globals.json {
        true => output::print_json(&analyzed)?,
        false => output::print(text(&analyzed))?,
    }
    if let Some(error) = &analyzed.error {
        globals.report(error);
    }
    Ok(())
}

/// One line for the verdict, and one below it for each finding.
fn text(analyzed: &Analyzed) -> String {
    let event = analyzed
        .event
        .as_deref()
        .filter(|event| !matches!(*event, "" | "?"));
    let number = analyzed.record;
    let event = output::one_line(event.unwrap_or("(no event)"));
    let opening = analyzed
        .opening
        .map(|name| format!(", {name}"))
        .unwrap_or_default();
    let title = format!("{number:>4}  {event}{opening}: {}", analyzed.verdict);
    match analyzed.sentences.is_empty() {
        true => title,
        false => format!("{title}. {}", analyzed.sentences.join("\n        ")),
    }
}

fn sum_up(summary: &AnalysisSummary, globals: &Globals, has_time: bool) -> String {
    let AnalysisSummary {
        confirmed,
        refuted,
        unknown,
        invalid,
        unsettled,
        ..
    } = summary;
    let mut text = format!(
        "{}: {confirmed} confirmed, {refuted} refuted, {unknown} unknown, {invalid} invalid.\n\
         {} in {}; {} with more than one solution.",
        count(summary.records(), "record"),
        count(summary.mistakes, "mistake"),
        count(summary.with_mistakes, "record"),
        count(summary.with_second_solutions, "problem"),
    );
    for (number, noun, rest) in [
        (
            summary.with_unsettled_moves,
            "problem",
            "with unsettled first moves",
        ),
        (
            summary.likely_mistakes,
            "likely mistake",
            "by the engine's guess",
        ),
        (summary.without_moves, "record", "with no moves"),
        (summary.variation_mistakes, "mistake", "in variations"),
        (
            summary.invalid_variations,
            "variation",
            "that cannot be played",
        ),
    ] {
        if number > 0 {
            text += &format!("\n{} {rest}.", count(number, noun));
        }
    }
    if summary.inferred > 0 {
        let games: Vec<_> = summary
            .inferred_variants
            .iter()
            .map(|game| game.name())
            .collect();
        let (records, games) = (count(summary.inferred, "record"), games.join(" or "));
        text += &format!(
            "\nNo tag names the game of {records}: the file fits {games}. Name it with --variant NAME."
        );
    }
    if let Some(nearest) = summary.nearest {
        let pieces = nearest.occupied().len();
        let time = if has_time {
            "a longer --time"
        } else {
            "--time SECONDS"
        };
        text += &format!("\nNot settled: {unsettled}, with {pieces} pieces or more. Try {time}");
        if pieces <= PRACTICAL_PIECES {
            let generate = format!("generate --pieces {pieces}");
            text += &format!(
                ", or `{}`",
                globals.advisor().command_line(nearest.variant(), generate)
            );
        }
        text.push('.');
    }
    text
}
