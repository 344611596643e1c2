//! A position given by the moves that lead to it, and the choice between that and a FEN.

use std::borrow::Cow;

use super::fen::bare;
use super::scan::{is_result, leading_fen, leading_move};
use super::{FenError, MoveError, split_square, split_while};
use crate::{History, Move, Opening, Position, UnknownOpening, Variant};

/// A move of a line that cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the {} move: {cause}", ordinal(*ply))]
#[non_exhaustive]
pub struct LineError {
    /// The place of the move in the line, from 1.
    pub ply: usize,
    /// What is wrong with it.
    pub cause: MoveError,
}

/// Text that gives no position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParsePositionError {
    /// The text is taken for a FEN.
    #[error(transparent)]
    Fen(#[from] FenError),
    /// The text is taken for a line of moves.
    #[error(transparent)]
    Line(#[from] LineError),
    /// The text is taken for the name of an opening.
    #[error(transparent)]
    Opening(#[from] UnknownOpening),
    /// The text resembles no way to give a position.
    #[error(
        "{0:?} is not a position: give a FEN such as W:WK19,K23:B12,K28, or \"start\", or moves \
         from the start, or the name of an opening"
    )]
    Unrecognised(String),
}

fn ordinal(number: usize) -> String {
    if let 1..=3 = number {
        return ["first", "second", "third"][number - 1].to_owned();
    }
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || ",;.…".contains(character)
}

/// The moves of a line, without its number, move numbers, comments in braces, or a final result.
fn move_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = without_label(line.trim_start_matches(is_gap));
    while !rest.is_empty() {
        let (digits, after_digits) = split_while(rest, |c| c.is_ascii_digit());
        let after = if let Some(comment) = rest.strip_prefix('{') {
            // An unclosed comment is reported, because it may hide moves.
            let closed = comment.split_once('}');
            words.extend(closed.is_none().then_some(rest));
            closed.map_or("", |(_, after)| after)
        } else if !digits.is_empty() && after_digits.starts_with(['.', '…']) {
            after_digits
        } else {
            let tail = leading_move(rest).map_or(rest, |(_, tail)| tail);
            let (_, after) = split_while(tail, |c| !is_gap(c) && c != '{');
            words.push(&rest[..rest.len() - after.len()]);
            after
        };
        rest = after.trim_start_matches(is_gap);
    }
    words.pop_if(|last| is_result(last));
    words
}

/// A line without the number that a list of openings gives it, such as `001` or `12)`.
fn without_label(line: &str) -> &str {
    let (digits, rest) = split_while(line, |c| c.is_ascii_digit());
    let moves = rest.strip_prefix([')', ':']).unwrap_or(rest);
    let is_apart = moves.starts_with(char::is_whitespace);
    let moves = moves.trim_start();
    match !digits.is_empty() && is_apart && starts_like_a_line(moves) {
        true => moves,
        false => line,
    }
}

fn starts_like_a_line(text: &str) -> bool {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = unnumbered.strip_prefix(['.', '…']);
    leading_move(numbered.map_or(text, |rest| rest.trim_start_matches(is_gap))).is_some()
}

/// Whether text begins with a move or a move number. Captures such as `c3:e5` have colons too.
fn is_line(text: &str) -> bool {
    let lists_white = |field: &str| field.trim_start().starts_with(['W', 'w']);
    let plain = split_while(text, |c| c != '{').0;
    let begins = split_square(text).is_some() || leading_move(text).is_some();
    begins && !plain.split(':').any(lists_white)
}

/// Parts a FEN from the moves, or the mere result, behind it.
fn fen_and_moves(text: &str) -> Option<(&str, &str)> {
    let (fen, rest) = leading_fen(bare(text))?;
    let line = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"”]".contains(c));
    (starts_like_a_line(line) || is_result(line)).then_some((fen, line))
}

/// Parts the name of an opening from the moves behind it.
fn name_and_moves(text: &str) -> (&str, &str) {
    // No name is longer than this, which keeps the scan short.
    let gaps = text.match_indices(is_gap).take(16);
    let mut gaps = gaps.map(|(at, gap)| (at, text[at + gap.len()..].trim_start_matches(is_gap)));
    let end = gaps.find(|gap| starts_like_a_line(gap.1));
    text.split_at(end.map_or(text.len(), |gap| gap.0))
}

impl Position {
    /// Reads a position given as a FEN, as `start` or as the name of an [`Opening`], each perhaps with
    /// moves behind it, or as a line of moves from the start.
    ///
    /// ```
    /// # use crownhead_core::{Position, Variant};
    /// let position = Position::parse(Variant::English, "1. 11-15 22-18 2. 15x22")?;
    /// assert_eq!(position.occupied().len(), 23);
    /// # Ok::<(), crownhead_core::ParsePositionError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is none of these, or no position of this variant.
    pub fn parse(variant: Variant, text: &str) -> Result<Position, ParsePositionError> {
        let (start, line) = Position::parse_start(variant, text)?;
        Ok(start.play_line(&line)?)
    }

    /// As [`parse`](Self::parse), with what the moves of the text say of the position.
    ///
    /// # Errors
    /// As for that.
    pub fn parse_with_history(
        variant: Variant,
        text: &str,
    ) -> Result<(Position, History), ParsePositionError> {
        let (start, moves) = Position::parse_game(variant, text)?;
        let end = (moves.iter()).fold(start, |before, &played| before.play(played));
        Ok((end, History::of(&start, &moves)))
    }

    /// The first position of some text that [`parse`](Self::parse) takes, and the moves from there. An
    /// opening stands for its moves.
    ///
    /// # Errors
    /// As for that.
    pub fn parse_game(
        variant: Variant,
        text: &str,
    ) -> Result<(Position, Vec<Move>), ParsePositionError> {
        let (start, line) = Position::parse_start(variant, text)?;
        Ok((start, start.parse_line(&line)?))
    }

    fn parse_start(
        variant: Variant,
        text: &str,
    ) -> Result<(Position, Cow<'_, str>), ParsePositionError> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"'".contains(c));
        let (first_word, rest) = split_while(text, |c| !c.is_whitespace());
        if first_word.eq_ignore_ascii_case("start") {
            Ok((Position::start(variant), rest.into()))
        } else if is_line(text) {
            Ok((Position::start(variant), text.into()))
        } else if text.contains([':', '：']) {
            match (Position::from_fen(variant, text), fen_and_moves(text)) {
                (Err(_), Some((fen, line))) => Ok((Position::from_fen(variant, fen)?, line.into())),
                (whole, _) => Ok((whole?, "".into())),
            }
        } else if let (Variant::English, (name, line)) = (variant, name_and_moves(text))
            && let Some(opening) = Opening::meant_by(name)
        {
            Ok((
                Position::start(variant),
                format!("{}{line}", opening?.moves).into(),
            ))
        } else {
            Err(ParsePositionError::Unrecognised(super::excerpt(text)))
        }
    }

    /// The position after a line of moves. A number before the line, move numbers, commas,
    /// comments in braces and a final result are skipped.
    ///
    /// # Errors
    /// At the first move that is unreadable, illegal or ambiguous.
    pub fn play_line(&self, line: &str) -> Result<Position, LineError> {
        let moves = self.parse_line(line)?.into_iter();
        Ok(moves.fold(*self, |position, chosen| position.play(chosen)))
    }

    /// The moves of a line, written as [`play_line`](Self::play_line) accepts.
    ///
    /// # Errors
    /// At the first move that is unreadable, illegal or ambiguous.
    pub fn parse_line(&self, line: &str) -> Result<Vec<Move>, LineError> {
        let (mut position, mut moves) = (*self, Vec::new());
        for (word, ply) in move_words(line).into_iter().zip(1..) {
            let chosen = position.parse_move(word);
            let chosen = chosen.map_err(|cause| LineError { ply, cause })?;
            position = position.play(chosen);
            moves.push(chosen);
        }
        Ok(moves)
    }
}
