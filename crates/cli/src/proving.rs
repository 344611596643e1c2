//! Proofs in words, for `prove` and `check`.

use crownhead::proof::Report;
use crownhead::{Bounds, Color, Conclusion};

use crate::units;

/// A conclusion in words.
pub fn sentence(value: Bounds, turn: Color) -> String {
    let Some(conclusion) = value.conclusion() else {
        return value.to_string();
    };
    let meaning = match conclusion {
        Conclusion::Draw => "neither side can force a win".to_owned(),
        _ => conclusion.claims(turn)[0].to_string(),
    };
    format!("{conclusion} ({turn} to move; {meaning})")
}

/// The size of a checked certificate in words.
pub fn extent(report: &Report, bytes: usize) -> String {
    let (positions, bytes) = (
        units::count(report.positions, "position"),
        units::bytes(bytes as u64),
    );
    let tables = match report
        .tables
        .iter()
        .map(|table| table.material.pieces())
        .max()
    {
        Some(pieces) => format!(
            "{} of up to {pieces} pieces",
            units::count(report.tables.len() as u64, "table")
        ),
        None => "no table".to_owned(),
    };
    format!("{positions} in {bytes}, relying on {tables}")
}
