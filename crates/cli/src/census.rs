//! The counts of one material, as `stats` and `verify --full` print them.

use crownhead::Variant;
use crownhead::tables::Counts;

use crate::failure::Failure;
use crate::globals::Globals;
use crate::units::exact;

/// The headings over [`row`].
pub fn heading() -> String {
    columns(
        "Material",
        ["Positions", "Wins", "Draws", "Losses"].map(String::from),
    )
}

/// Some counts for people.
pub fn row(label: &str, counts: Counts) -> String {
    let figures = [counts.total(), counts.wins, counts.draws, counts.losses];
    columns(label, figures.map(exact))
}

fn columns(label: &str, [positions, wins, draws, losses]: [String; 4]) -> String {
    format!("{label:<8} {positions:>15} {wins:>15} {draws:>15} {losses:>15}")
}

/// Says that a directory has no tables of the chosen game, and what to do about it.
pub fn no_tables(globals: &Globals) -> Result<String, Failure> {
    let (db, variant) = (globals.db_dir()?, globals.variant());
    let is_present = |other: &&Variant| **other != variant && db.join(other.name()).is_dir();
    let advice = match Variant::ALL.iter().find(is_present) {
        Some(other) => format!("for those of another game, give --variant {other}"),
        None => format!("try `{}`", globals.command_line("generate --pieces 4")),
    };
    Ok(format!(
        "{} has no {variant} tables; {advice}",
        db.display()
    ))
}
