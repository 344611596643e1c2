//! Values and their grounds in words, for the front ends that show them. A guess is always called a score.

use crate::{Bounds, Candidate, MoveSource, ValueSource};

/// A value or a bound, such as "at least a draw".
pub fn value_words(value: Bounds) -> String {
    value.name().replace("-draw", " a draw").replace('-', " ")
}

/// What follows a value that the tables alone do not give.
pub fn source_words(source: Option<ValueSource>) -> &'static str {
    match source {
        Some(ValueSource::Certificate) => ", by a certificate",
        Some(ValueSource::Record) => ", by the record",
        _ => "",
    }
}

/// What follows a best move.
pub fn grounds_words(source: Option<MoveSource>) -> &'static str {
    match source {
        Some(MoveSource::Tables) => "by the tables",
        Some(MoveSource::Proof) => "by the certificate",
        Some(MoveSource::Record) => "by the record",
        Some(MoveSource::Value) => "which keeps the value",
        _ => "by the engine's guess",
    }
}

/// What is proved of a move, and its score if that is not all.
pub fn candidate_words(candidate: &Candidate) -> String {
    let proved = (candidate.value != Bounds::UNKNOWN).then(|| value_words(candidate.value));
    let score = candidate
        .score
        .filter(|_| candidate.value.exact().is_none());
    // The sum turns a negative zero into a plain one.
    let score = score.map(|score| format!("score {:+.2}", (score * 100.0).round() / 100.0 + 0.0));
    Vec::from_iter(proved.into_iter().chain(score)).join(", ")
}
