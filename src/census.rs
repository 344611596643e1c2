//! The counts of one material, as `stats` and `verify --full` print them.

use crownhead::{BoundCensus, Material};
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
pub fn bound_rows(tables: &[(Material, BoundCensus)]) -> String {
    let line = |label: &str, cells: [String; 5]| {
        format!(
            "{label:<8}{}\n",
            cells.map(|cell| format!(" {cell:>17}")).concat()
        )
    };
    let mut text = line(
        "Bounds",
        [
            "Positions",
            "At least a draw",
            "Draws",
            "At most a draw",
            "Unknown",
        ]
        .map(String::from),
    );
    let mut totals = [0; 5];
    for (material, BoundCensus { counts, .. }) in tables {
        let figures = [
            counts.total(),
            counts.at_least_draws,
            counts.draws,
            counts.at_most_draws,
            counts.unknown,
        ];
        totals
            .iter_mut()
            .zip(figures)
            .for_each(|(total, figure)| *total += figure);
        text += &line(&material.to_string(), figures.map(exact));
    }
    if tables.is_empty() {
        String::new()
    } else {
        text + &line("Total", totals.map(exact))
    }
}
