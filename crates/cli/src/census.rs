//! The counts of one material, as `stats` and `verify --full` print them.

use crownhead_core::{Material, Variant};
use crownhead_tables::Counts;
use serde::Serialize;

use crate::failure::Failure;
use crate::globals::Globals;
use crate::units::exact;

/// A material's label, with its pieces spelt out.
#[derive(Serialize)]
pub struct MaterialFields {
    material: String,
    pieces: u32,
    men: u8,
    kings: u8,
    royals: u8,
    opponent_men: u8,
    opponent_kings: u8,
    opponent_royals: u8,
}

impl From<Material> for MaterialFields {
    fn from(material: Material) -> MaterialFields {
        let Material { mover, opponent } = material;
        MaterialFields {
            material: material.to_string(),
            pieces: material.pieces(),
            men: mover.men,
            kings: mover.kings,
            royals: mover.royals,
            opponent_men: opponent.men,
            opponent_kings: opponent.kings,
            opponent_royals: opponent.royals,
        }
    }
}

#[derive(Serialize)]
struct Values {
    wins: u64,
    draws: u64,
    losses: u64,
}

impl From<Counts> for Values {
    fn from(counts: Counts) -> Values {
        Values {
            wins: counts.wins,
            draws: counts.draws,
            losses: counts.losses,
        }
    }
}

/// The values of all positions of a table.
#[derive(Serialize)]
pub struct Census {
    positions: u64,
    #[serde(flatten)]
    values: Values,
    no_capture: Values,
    digest: String,
}

impl Census {
    /// Gathers the figures of one table.
    pub fn new(counts: Counts, no_capture: Counts, digest: u64) -> Census {
        Census {
            positions: counts.total(),
            values: counts.into(),
            no_capture: no_capture.into(),
            digest: hex(digest),
        }
    }
}

/// A digest as it is published.
pub fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}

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
