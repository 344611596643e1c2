//! `crownhead check`.

use std::path::PathBuf;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::Screen;
use crate::{output, proving};

/// The arguments of `check` and `inspect`.
#[derive(clap::Args)]
pub struct CheckArgs {
    /// A certificate, as `prove --out` writes it
    pub file: PathBuf,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    pub table_pieces: Option<u32>,
    #[command(flatten)]
    pub memory: MemoryArgs,
}

/// Checks a certificate, and prints what it proves and on which tables that rests.
pub fn run(args: &CheckArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.memory.settings(args.table_pieces))?;
    let mut checked = db.check_file(
        &args.file,
        globals.named_variant,
        &Screen::new(globals, "Checking").monitor(),
    )?;
    globals.advisor().explain_in(&mut checked.error);
    if globals.json {
        output::print_json(&checked)?;
    } else if let Some(text) = proving::describe(&checked).filter(|_| checked.valid) {
        output::print(text)?;
    }
    proving::warn_of_other_digests(&checked.tables);
    Ok(checked.error.map_or(ExitStatus::Done, |error| {
        globals.report(&error).max(ExitStatus::Fault)
    }))
}
