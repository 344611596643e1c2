//! How the types of the other crates appear in JSON.

use std::fmt::Display;

use crownhead_core::{Material, Move, Position};
use crownhead_tables::BoundLimits;
use serde::{Serialize, Serializer};

/// A material's label, with its pieces spelt out.
#[derive(Clone, Debug, Serialize)]
struct MaterialFields {
    material: String,
    pieces: u32,
    men: u8,
    kings: u8,
    royals: u8,
    opponent_men: u8,
    opponent_kings: u8,
    opponent_royals: u8,
}

pub(crate) fn as_material<S: Serializer>(
    material: &Material,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let Material { mover, opponent } = material;
    let fields = MaterialFields {
        material: material.to_string(),
        pieces: material.pieces(),
        men: mover.men,
        kings: mover.kings,
        royals: mover.royals,
        opponent_men: opponent.men,
        opponent_kings: opponent.kings,
        opponent_royals: opponent.royals,
    };
    fields.serialize(serializer)
}

pub(crate) fn as_text<S: Serializer>(
    value: &impl Display,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

pub(crate) fn as_optional_text<S: Serializer>(
    value: &Option<impl Display>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value
        .as_ref()
        .map(ToString::to_string)
        .serialize(serializer)
}

/// A digest as it is published.
pub(crate) fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}

/// No field at all for an exact table.
pub(crate) fn as_limits<S: Serializer>(
    limits: &Option<BoundLimits>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(limits.iter().flat_map(|limits| limits.fields()))
}

/// The texts of a line of moves.
pub(crate) fn move_texts(start: &Position, line: &[Move]) -> Vec<String> {
    let play = |position: &mut Position, &played: &Move| {
        Some(std::mem::replace(position, position.play(played)).move_text(played))
    };
    line.iter().scan(*start, play).collect()
}

/// A path that is not Unicode is shown as nearly as it can be.
pub(crate) fn as_path<S: Serializer>(
    path: &Option<std::path::PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    as_optional_text(&path.as_deref().map(std::path::Path::display), serializer)
}
