//! How the types of the other crates appear in JSON.

use std::fmt::Display;

use crownhead_core::{Material, Move, Position};
use crownhead_tables::{BoundCounts, BoundLimits, Counts, TableInfo};
use serde::ser::SerializeMap;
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

#[derive(Clone, Debug, Serialize)]
struct CountFields {
    wins: u64,
    draws: u64,
    losses: u64,
}

impl From<Counts> for CountFields {
    fn from(counts: Counts) -> CountFields {
        CountFields {
            wins: counts.wins,
            draws: counts.draws,
            losses: counts.losses,
        }
    }
}

#[derive(Serialize)]
struct DistanceFile {
    bytes: u64,
    digest: String,
}

#[derive(Serialize)]
struct LongestWin {
    plies: u32,
    fen: String,
}

pub(crate) fn as_distances<S: Serializer>(
    header: &Option<TableInfo>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let file = |header: &TableInfo| DistanceFile {
        bytes: header.bytes,
        digest: hex(header.digest),
    };
    let longest = |(plies, position): (u32, Position)| LongestWin {
        plies,
        fen: position.fen(),
    };
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("dtw", &header.as_ref().map(file))?;
    map.serialize_entry(
        "longest_win",
        &header.as_ref().and_then(|it| it.longest_win).map(longest),
    )?;
    map.end()
}

pub(crate) fn as_counts<S: Serializer>(counts: &Counts, serializer: S) -> Result<S::Ok, S::Error> {
    CountFields::from(*counts).serialize(serializer)
}

pub(crate) fn as_material<S: Serializer>(
    material: &Material,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    MaterialFields::from(*material).serialize(serializer)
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

pub(crate) fn as_hex<S: Serializer>(digest: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&hex(*digest))
}

/// A digest as it is published.
pub(crate) fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}

pub(crate) fn as_bound_counts<S: Serializer>(
    counts: &BoundCounts,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map([
        ("at_least_draws", counts.at_least_draws),
        ("draws", counts.draws),
        ("at_most_draws", counts.at_most_draws),
        ("unknown", counts.unknown),
    ])
}

/// No field at all for an exact table.
pub(crate) fn as_limits<S: Serializer>(
    limits: &Option<BoundLimits>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let fields = |limits: &BoundLimits| {
        [
            ("max_kings", limits.max_kings),
            ("exact_pieces", limits.exact_pieces),
        ]
    };
    serializer.collect_map(limits.iter().flat_map(fields))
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
