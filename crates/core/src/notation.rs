//! How squares, positions and moves are written.

mod fen;
mod fen_error;
mod line;
mod move_text;
pub mod scan;
mod squares;

pub use fen_error::{FenError, FenFault};
pub use line::{LineError, ParsePositionError};
pub use move_text::MoveError;
pub use squares::SquareName;

/// The start of some input, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// A hyphen, or one of the dashes that word processors put in its place.
fn is_dash(character: char) -> bool {
    matches!(character, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// The ASCII character for one that looks the same on a Cyrillic or an East Asian keyboard.
fn latin(character: char) -> char {
    const CYRILLIC: &str = "аАвВьсСеЕнНкКхХіІ";
    const LATIN: &[u8] = b"aAbBbcCeEhHkKxXiI";
    match character {
        _ if character.is_ascii() => character,
        '！'..='～' => char::from((character as u32 - '！' as u32) as u8 + b'!'),
        _ => (CYRILLIC.chars().position(|twin| twin == character))
            .map_or(character, |index| char::from(LATIN[index])),
    }
}

/// Splits text after the characters at its start that pass a test.
fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

/// Splits off what has the shape of a square's name: digits, perhaps after one letter.
fn split_square(text: &str) -> Option<(&str, &str)> {
    let letters = usize::from(text.starts_with(|c: char| matches!(c, 'a'..='j' | 'A'..='J')));
    let (digits, _) = split_while(&text[letters..], |c| c.is_ascii_digit());
    (!digits.is_empty()).then(|| text.split_at(letters + digits.len()))
}
