//! The counts of one material, as `stats` and `verify --full` print them.

use crownhead::Material;
use crownhead_tables::Counts;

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

/// The counts of some bound tables under their headings, with a total. Nothing if there are none.
pub fn bound_rows(tables: impl Iterator<Item = (Material, Counts)>) -> String {
    let line = |label: &str, cells: [String; 5]| {
        let cells = cells.map(|cell| format!(" {cell:>17}")).concat();
        format!("{label:<8}{cells}\n")
    };
    let figures = |it: Counts| [it.total(), it.wins, it.draws, it.losses, it.unknown].map(exact);
    let (mut rows, mut total) = (String::new(), Counts::default());
    for (material, counts) in tables {
        rows += &line(&material.to_string(), figures(counts));
        total += counts;
    }
    if rows.is_empty() {
        return rows;
    }
    let headings = [
        "Positions",
        "At least a draw",
        "Draws",
        "At most a draw",
        "Unknown",
    ];
    line("Bounds", headings.map(String::from)) + &rows + &line("Total", figures(total))
}
