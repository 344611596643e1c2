//! Finds a line of moves between the number and the name that a list of openings gives it.

use crownhead::{Opening, Position, Variant};
use crownhead_core::scan::{is_result, leading_move};

pub fn starts_with_word(text: &str) -> bool {
    text.chars().take(3).filter(|c| c.is_alphabetic()).count() == 3
}

/// Where each word starts, outside braces. A move number is a word of its own.
fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let (mut in_comment, mut after_gap) = (false, true);
    text.char_indices().filter_map(move |(index, character)| {
        let is_gap = character.is_whitespace() || ",.)}".contains(character);
        in_comment = character == '{' || in_comment && character != '}';
        let starts = std::mem::replace(&mut after_gap, is_gap) && !is_gap && !in_comment;
        starts.then_some(index)
    })
}

/// Where each move starts, and its plain spelling.
fn moves(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut end = 0;
    word_starts(text).filter_map(move |start| {
        let (plain, rest) = leading_move(&text[start..]).filter(|_| start >= end)?;
        end = text.len() - rest.len();
        let is_whole = !rest.starts_with(|c: char| c.is_numeric() || c == '-');
        (is_whole && !is_result(&plain)).then_some((start, plain))
    })
}

pub fn has_move(text: &str) -> bool {
    moves(text).next().is_some()
}

/// Whether text begins with a move, or with its number.
pub fn starts_with_move(text: &str) -> bool {
    let first = moves(text).next();
    first.is_some_and(|(start, _)| !text[..start].contains(char::is_alphabetic))
}

/// Whether text gives moves, however faulty, and is no title such as `Problems 1-20`.
pub fn is_line_like(text: &str, variant: Variant) -> bool {
    let has_moves = moves(text).next().is_some_and(|(start, first)| {
        let has_name = text[..start].contains(char::is_alphabetic);
        let opens = Position::start(variant).read_moves(&first).is_ok();
        !has_name || opens && !ends_with_word(&text[..start]) || has_second_move(text, start)
    });
    has_moves || is_start(text)
}

/// A lone move behind a word may be a range or a score, as in `Problem 12-16`.
fn ends_with_word(text: &str) -> bool {
    let last = text.trim_end().chars().rev().take(3);
    last.filter(|c| c.is_alphabetic()).count() == 3
}

/// Whether another move follows the first, which is at `start`, with no word between them.
fn has_second_move(text: &str, start: usize) -> bool {
    moves(text).nth(1).is_some_and(|(next, _)| {
        !word_starts(&text[start..next]).any(|at| starts_with_word(&text[start + at..]))
    })
}

/// Whether text is the name of an opening. A bare number is more likely that of a row.
pub fn is_opening(text: &str, variant: Variant) -> bool {
    variant == Variant::English && starts_with_word(text) && Opening::named(text).is_ok()
}

pub fn is_start(text: &str) -> bool {
    let first = text.split_whitespace().next();
    first.is_some_and(|word| word.eq_ignore_ascii_case("start"))
}

/// The moves of some text. What stands before them is dropped, unless it may be a mistyped move.
pub fn line_within(text: &str) -> Option<&str> {
    let (start, _) = moves(text).next()?;
    if ends_with_word(&text[..start]) && !has_second_move(text, start) {
        return None;
    }
    let is_slip = |word: &str| word.contains(char::is_numeric) && word.contains(['-', 'x']);
    let keeps_label = text[..start].split_whitespace().any(is_slip);
    Some(without_name(&text[if keeps_label { 0 } else { start }..]))
}

/// Text without the words behind its last move.
pub fn without_name(text: &str) -> &str {
    let last = moves(text).last().map_or(0, |(start, _)| start);
    let is_name = |&at: &usize| {
        // Columns print a reply in brackets.
        let remark = text[at..].strip_prefix(['(', '#']);
        at > last
            && (starts_with_word(&text[at..]) || remark.is_some_and(|it| !starts_with_move(it)))
    };
    word_starts(text)
        .find(is_name)
        .map_or(text, |at| &text[..at])
}
