//! Tells a move that prose leads up to from one that it may only mention.

use crate::text::words;

/// A sentence with one of these speaks of what was not played.
const HEDGES: [&str; 14] = [
    "not",
    "never",
    "if",
    "unless",
    "instead",
    "or",
    "than",
    "avoid",
    "avoiding",
    "threatening",
    "threatens",
    "threat",
    "better",
    "try",
];
/// No sentence ends with one of these.
const PREPOSITIONS: [&str; 3] = ["by", "of", "with"];
/// What may stand right before a move that was played.
const LEADS: [&str; 12] = [
    "then", "now", "next", "white", "black", "red", "solution", "key", "move", "moves", "plays",
    "played",
];
/// What follows a move that is the subject of a sentence.
const PREDICATES: [&str; 8] = [
    "would", "loses", "fails", "also", "instead", "only", "is", "was",
];

/// Whether prose breaks off so that the next move belongs to it, even with a number or on a new line.
pub(super) fn breaks_off(prose: &str) -> bool {
    let last = prose.rsplit(' ').next().unwrap_or_default();
    is_among(last, &HEDGES) && !is_among(last, &["better", "try", "threat"])
        || is_among(last, &PREPOSITIONS)
}

/// Whether the last sentence of some prose speaks of what was not played.
pub(super) fn is_hedged(prose: &str) -> bool {
    let sentence = prose.rsplit(['.', '!', '?']).next().unwrap_or_default();
    words(sentence).any(|word| is_among(word, &HEDGES))
}

/// Whether a move between two pieces of text on one line is part of a sentence. A label, a mark or a
/// letter for a note makes none.
pub(super) fn surrounds_move(before: &str, after: &str) -> bool {
    let last = before
        .rsplit(' ')
        .next()
        .unwrap_or_default()
        .trim_end_matches([',', ';']);
    let is_word = last.chars().count() > 1 && last.chars().all(|c| c.is_alphabetic() || c == '\'');
    let next = after
        .trim_start_matches(' ')
        .split(|c: char| !c.is_alphabetic())
        .next();
    is_word && !is_among(last, &LEADS) || next.is_some_and(|word| is_among(word, &PREDICATES))
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
