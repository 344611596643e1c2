//! `crownhead stats`.

use crownhead::{Settings, TableStats};
use crownhead_tables::Counts;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::{census, output, units};

/// Prints the counts that each table's header records.
pub fn run(globals: &Globals) -> CommandResult {
    let db = globals.open(Settings::default())?;
    let mut materials = db.stats()?;
    if materials.is_empty() {
        globals.note(globals.advisor().no_tables(&db));
        return Ok(ExitStatus::Done);
    }
    let mut status = ExitStatus::Done;
    for stats in &mut materials {
        globals.advisor().explain_in(&mut stats.error);
        if globals.json {
            output::print_json(stats)?;
        }
        status = stats
            .error
            .as_ref()
            .map_or(status, |error| globals.report(error));
    }
    if !globals.json {
        output::print(table(&materials))?;
    }
    Ok(status)
}

fn table(materials: &[TableStats]) -> String {
    let line = |label: &str, counts, bytes| {
        format!("{} {:>8}", census::row(label, counts), units::bytes(bytes))
    };
    let mut text = format!("{} {:>8}", census::heading(), "Size");
    if materials.iter().any(|stats| stats.distances.is_some()) {
        text += "  Longest win";
    }
    let (mut total, mut total_bytes) = (Counts::default(), 0);
    for stats in materials {
        let Some(census) = stats.census else { continue };
        let label = stats.material.to_string();
        text += &format!("\n{}", line(&label, census.counts, stats.total_bytes));
        if let Some((plies, position)) = stats
            .distances
            .as_ref()
            .and_then(|it| it.census.longest_win)
        {
            text += &format!("  {plies:>3} plies  {position}");
        }
        total += census.counts;
        total_bytes += stats.total_bytes;
    }
    let bounded = materials
        .iter()
        .filter_map(|stats| Some((stats.material, stats.bounds.as_ref()?.census.counts)));
    let mut bounds = census::bound_rows(bounded);
    if !bounds.is_empty() {
        let sizes = materials
            .iter()
            .filter(|stats| stats.bounds.is_some())
            .map(|stats| stats.total_bytes);
        bounds += &format!("The bound tables take {}.\n\n", units::bytes(sizes.sum()));
    }
    format!(
        "{text}\n{}\n\n{bounds}A material is the mover's men and kings, then the opponent's. Values are \
         the mover's.",
        line("Total", total, total_bytes)
    )
}
