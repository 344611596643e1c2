//! `crownhead inspect`.

mod search;

use std::path::PathBuf;

use crownhead::Inspected;

pub use self::search::table;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::Screen;
use crate::{output, proving, units};

/// The arguments of `inspect`.
#[derive(clap::Args)]
pub struct InspectArgs {
    /// A certificate as `prove --out` writes it, or the directory of `prove --state`
    #[arg(value_name = "PATH")]
    file: PathBuf,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    table_pieces: Option<u32>,
    #[command(flatten)]
    memory: MemoryArgs,
}

/// Prints what a certificate claims, needs and holds, or how far a saved search is.
pub fn run(args: &InspectArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.memory.settings(args.table_pieces))?;
    if args.file.is_dir() {
        let plan = db.inspect_search(&args.file)?;
        match globals.json {
            true => output::print_json(&plan)?,
            false => output::print(search::describe(&plan))?,
        }
        return Ok(ExitStatus::Done);
    }
    let mut inspected = db.inspect(&args.file, &Screen::new(globals, "Inspecting").monitor())?;
    globals.advisor().explain_in(&mut inspected.checked.error);
    match globals.json {
        true => output::print_json(&inspected)?,
        false => output::print(describe(&inspected))?,
    }
    proving::warn_of_other_digests(&inspected.checked.tables);
    let error = inspected.checked.error;
    Ok(error.map_or(ExitStatus::Done, |error| {
        globals.report(&error).max(ExitStatus::Fault)
    }))
}

fn describe(inspected: &Inspected) -> String {
    let mut text = proving::describe(&inspected.checked).unwrap_or_default();
    text += &proving::rows("Main line", &inspected.line);
    let by_pieces = inspected
        .lemmas_by_pieces
        .iter()
        .rev()
        .map(|(&pieces, &count)| (pieces, count));
    let by_depth = (0..).zip(inspected.lemmas_by_depth.iter().copied());
    for (heading, counts) in [
        ("Pieces", Vec::from_iter(by_pieces)),
        ("Depth", Vec::from_iter(by_depth)),
    ] {
        if !counts.is_empty() {
            text += &format!("\n\n{heading:>6} {:>15}", "Lemmas");
        }
        for (label, count) in counts {
            text += &format!("\n{label:>6} {:>15}", units::exact(count));
        }
    }
    if !inspected.lemmas_by_depth.is_empty() {
        text += "\n\nA lemma is a quiet position of a proof with the claimant's opponent to move.\n\
                 Its depth is the least number of quiet moves that the opponent makes before it.";
    }
    text
}
