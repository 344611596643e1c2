//! `crownhead check`.

use std::path::PathBuf;

use crownhead::Checked;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::Memory;
use crate::screen::Screen;
use crate::{output, proving};

/// The arguments of `check`.
#[derive(clap::Args)]
pub struct CheckArgs {
    /// A certificate, as `prove --out` writes it
    file: PathBuf,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    table_pieces: Option<u32>,
    #[command(flatten)]
    memory: Memory,
}

/// Checks a certificate, and prints what it proves and on which tables that rests.
pub fn run(args: &CheckArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.memory.settings(args.table_pieces))?;
    let mut checked = db.check_file(
        &args.file,
        globals.named_variant,
        &Screen::new(globals, "Checking").monitor(),
    )?;
    globals.explain(&mut checked.error);
    if globals.json {
        output::print_json(&checked)?;
    } else if let Some(text) = describe(&checked) {
        output::print(text)?;
    }
    Ok(checked.error.map_or(ExitStatus::Done, |error| {
        globals.report(&error).max(ExitStatus::Fault)
    }))
}

/// What a valid certificate proves.
fn describe(checked: &Checked) -> Option<String> {
    let root = checked.position?;
    let mut text = format!(
        "Position     {root} ({})\nValue        {}\nCertificate  valid: {}",
        root.variant(),
        proving::sentence(checked.value, root.turn()),
        proving::extent(checked.report.as_ref()?, checked.bytes),
    );
    let materials = Vec::from_iter(checked.tables.iter().map(|table| table.material.as_str()));
    for (line, labels) in materials.chunks(13).enumerate() {
        text += &format!(
            "\n{:13}{}",
            if line == 0 { "Tables" } else { "" },
            labels.join(" ")
        );
    }
    Some(text)
}
