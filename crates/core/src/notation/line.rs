//! A position given by the moves that lead to it, and the choice between that and a FEN.

use super::{FenError, MoveError, split_square, split_while};
use crate::{Move, Position, Variant};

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
    /// The text resembles no way to give a position.
    #[error(
        "{0:?} is not a position: give a FEN such as W:WK19,K23:B12,K28, or \"start\", or moves \
         from the start"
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

/// The moves of a line, without move numbers, commas, comments in braces, or a final result.
fn move_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let (plain, comment) = split_while(rest, |c| c != '{');
        let separated = plain.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
        words.extend(separated.map(without_move_number));
        rest = comment.split_once('}').map_or_else(
            || {
                // An unclosed comment is reported, because it may hide moves.
                words.push(comment);
                ""
            },
            |(_, after)| after,
        );
    }
    words.retain(|word| !word.is_empty());
    let results = ["*", "1-0", "0-1", "1/2-1/2", "2-0", "0-2", "1-1", "0-0"];
    words.pop_if(|last| results.contains(last));
    words
}

fn without_move_number(word: &str) -> &str {
    let (_, rest) = split_while(word, |c| c.is_ascii_digit());
    let unnumbered = if rest.starts_with('.') { rest } else { word };
    unnumbered.trim_matches('.')
}

/// Whether text begins with a move or a move number. Captures such as `c3:e5` have colons too.
fn is_line(text: &str) -> bool {
    let lists_white = |field: &str| field.trim_start().starts_with(['W', 'w']);
    let plain = split_while(text, |c| c != '{').0;
    split_square(text).is_some() && !plain.split(':').any(lists_white)
}

impl Position {
    /// Reads a position given as a FEN, as `start`, or as a line of moves from the start.
    ///
    /// ```
    /// use crownhead_core::{Position, Variant};
    ///
    /// let position = Position::parse(Variant::English, "1. 11-15 22-18 2. 15x22")?;
    /// assert_eq!(position.occupied().len(), 23);
    /// # Ok::<(), crownhead_core::ParsePositionError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is none of these, or no position of this variant.
    pub fn parse(variant: Variant, text: &str) -> Result<Position, ParsePositionError> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"'".contains(c));
        let (first_word, rest) = split_while(text, |c| !c.is_whitespace());
        if first_word.eq_ignore_ascii_case("start") {
            Ok(Position::start(variant).play_line(rest)?)
        } else if is_line(text) {
            Ok(Position::start(variant).play_line(text)?)
        } else if text.contains(':') {
            Ok(Position::from_fen(variant, text)?)
        } else {
            Err(ParsePositionError::Unrecognised(super::excerpt(text)))
        }
    }

    /// The position after a line of moves. Move numbers, commas, comments in braces and a final
    /// result are skipped.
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
