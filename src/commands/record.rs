//! `crownhead record`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use crownhead::Database;

use super::inspect::table;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::Screen;
use crate::{output, units};

/// The arguments of `record`.
#[derive(clap::Args)]
pub struct RecordArgs {
    /// Saved searches, whose finished pieces are checked and added [default: list the record]
    #[arg(value_name = "STATE", requires = "out")]
    states: Vec<PathBuf>,
    /// The directory of the record that they are added to
    #[arg(long, value_name = "DIR", requires = "states")]
    out: Option<PathBuf>,
    /// Keep one lemma for so many of each piece
    #[arg(long, value_name = "N", requires = "out", default_value_t = Database::DEFAULT_LEMMAS_FOR_ONE)]
    lemmas_for_one: NonZeroU64,
    #[command(flatten)]
    memory: MemoryArgs,
}

/// Prints the pieces of the record, or those that it has added to one.
pub fn run(args: &RecordArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.memory.settings(None))?;
    let screen = Screen::new(globals, "Checking");
    let pieces = match &args.out {
        Some(out) => db.extend_record(&args.states, out, args.lemmas_for_one, &screen.monitor())?,
        None => db.ledger()?,
    };
    drop(screen);
    if globals.json {
        pieces.iter().try_for_each(output::print_json)?;
    } else if !pieces.is_empty() {
        output::print(table(pieces.iter().map(|recorded| &recorded.piece)))?;
    }
    let count = units::count(pieces.len() as u64, "piece");
    globals.note(match &args.out {
        Some(out) => format!("Added {count} to {}", out.display()),
        None => format!("The record of {} has {count}", globals.variant()),
    });
    Ok(ExitStatus::Done)
}
