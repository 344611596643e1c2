//! `crownhead check`.

use std::path::{Path, PathBuf};

use crownhead::{CheckOptions, Checked};
use serde::Serialize;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::MemoryArgs;
use crate::screen::Screen;
use crate::{output, proving, units};

/// The arguments of `check`.
#[derive(clap::Args)]
pub struct CheckArgs {
    /// A certificate as `prove --out` writes it, a directory of them, or a saved search with pieces
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Let pieces rest on the record. Their values are then said to rest on it
    #[arg(long)]
    trust_record: bool,
    /// Ignore the tables of more than N pieces
    #[arg(long, value_name = "N")]
    table_pieces: Option<u32>,
    #[command(flatten)]
    memory: MemoryArgs,
}

#[derive(Serialize)]
struct FileResult<'a> {
    /// Only where there may be several.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(flatten)]
    checked: &'a Checked,
}

/// Checks each file, and prints what it proves and on which tables that rests.
pub fn run(args: &CheckArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.memory.settings(args.table_pieces))?;
    let mut options = CheckOptions::default();
    (options.variant, options.trusts_record) = (globals.named_variant, args.trust_record);
    let results = db.check_files(
        &args.paths,
        options,
        &Screen::new(globals, "Checking").monitor(),
    )?;
    let (mut status, mut reported) = (ExitStatus::Done, None);
    for (path, mut checked) in results {
        globals.advisor().explain_in(&mut checked.error);
        let file = (args.paths != [path.clone()]).then_some(&*path);
        if globals.json {
            let (file, checked) = (file.map(|it| it.to_string_lossy().into_owned()), &checked);
            output::print_json(&FileResult { file, checked })?;
        } else if let Some(text) = describe(&checked, file).filter(|_| checked.valid) {
            output::print(text)?;
        }
        proving::warn_of_other_digests(&checked.tables);
        // Pieces that lack another all fail for the same reason.
        if let Some(error) = checked.error.filter(|it| reported != Some(it.to_string())) {
            status = status.max(globals.report(&error)).max(ExitStatus::Fault);
            reported = Some(error.to_string());
        }
    }
    Ok(status)
}

fn describe(checked: &Checked, file: Option<&Path>) -> Option<String> {
    let Some(moves) = &checked.moves else {
        let text = proving::describe(checked)?;
        let name = file.map(|file| output::one_line(&file.to_string_lossy()).to_string());
        return Some(name.map_or(text.clone(), |name| {
            format!("File         {name}\n{text}\n")
        }));
    };
    let conclusion = crownhead::Conclusion::of(checked.claimed?)?;
    let claim = conclusion.claims(checked.position?.turn())[0];
    let ground = match checked.value_on_record {
        Some(_) => "if the record is right",
        None => "checked",
    };
    let (place, lemmas) = (
        proving::place_of(moves),
        units::count(checked.positions?, "lemma"),
    );
    Some(format!("{claim} {place}, {ground}: {lemmas}"))
}
