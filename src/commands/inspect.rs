//! `crownhead inspect`.

use crownhead::Inspected;

use super::check::CheckArgs;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::screen::Screen;
use crate::{output, proving, units};

/// Prints what a certificate claims, needs and holds.
pub fn run(args: &CheckArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(args.memory.settings(args.table_pieces))?;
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
