//! How the census of a table appears in JSON. A bound table's has other keys than an exact table's,
//! so that a bound is never counted as a value.

use crownhead_tables::{BoundLimits, Census, Counts, TableInfo};
use serde::{Serialize, Serializer};

use crate::json::{as_limits, hex};

#[derive(Serialize)]
struct ExactFields {
    positions: u64,
    #[serde(flatten, serialize_with = "as_values")]
    counts: Counts,
    #[serde(serialize_with = "as_values")]
    no_capture: Counts,
    digest: String,
}

#[derive(Serialize)]
struct BoundFields {
    positions: u64,
    #[serde(flatten, serialize_with = "as_limits")]
    limits: Option<BoundLimits>,
    #[serde(serialize_with = "as_bounds")]
    bounds: Counts,
    #[serde(serialize_with = "as_bounds")]
    no_capture_bounds: Counts,
    digest: String,
}

#[derive(Serialize)]
struct DistanceFields {
    dtw: Option<DistanceFile>,
    longest_win: Option<LongestWin>,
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

fn as_values<S: Serializer>(counts: &Counts, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([
        ("wins", counts.wins),
        ("draws", counts.draws),
        ("losses", counts.losses),
    ])
}

fn as_bounds<S: Serializer>(counts: &Counts, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([
        ("at_least_draws", counts.wins),
        ("draws", counts.draws),
        ("at_most_draws", counts.losses),
        ("unknown", counts.unknown),
    ])
}

fn bound_fields(census: Census, limits: Option<BoundLimits>) -> BoundFields {
    BoundFields {
        positions: census.counts.total(),
        limits,
        bounds: census.counts,
        no_capture_bounds: census.no_capture,
        digest: hex(census.digest),
    }
}

pub(crate) fn as_exact<S: Serializer>(census: &Option<Census>, to: S) -> Result<S::Ok, S::Error> {
    let fields = |census: Census| ExactFields {
        positions: census.counts.total(),
        counts: census.counts,
        no_capture: census.no_capture,
        digest: hex(census.digest),
    };
    census.map(fields).serialize(to)
}

pub(crate) fn as_bounded<S: Serializer>(census: &Option<Census>, to: S) -> Result<S::Ok, S::Error> {
    census.map(|it| bound_fields(it, None)).serialize(to)
}

pub(crate) fn as_bound_table<S: Serializer>(
    table: &Option<TableInfo>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let fields = table.as_ref().map(|it| bound_fields(it.census, it.limits));
    fields.serialize(to)
}

pub(crate) fn as_distance_table<S: Serializer>(
    table: &Option<TableInfo>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let longest = table.as_ref().and_then(|it| it.census.longest_win);
    let fields = DistanceFields {
        dtw: table.as_ref().map(|it| DistanceFile {
            bytes: it.bytes,
            digest: hex(it.census.digest),
        }),
        longest_win: longest.map(|(plies, position)| LongestWin {
            plies,
            fen: position.fen(),
        }),
    };
    fields.serialize(to)
}
