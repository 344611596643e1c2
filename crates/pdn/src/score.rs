use std::fmt;

use crownhead_core::Value;

use crate::lexer::{Lexer, Token};

/// A printed result. The first player is the one who moves first in a game: Black in English
/// checkers, so that `1-0` there is a win for Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Score {
    /// `1-0` or `2-0`.
    FirstWins,
    /// `1/2-1/2` or `1-1`.
    Draw,
    /// `0-1` or `0-2`.
    SecondWins,
    /// `0-0`.
    BothForfeit,
}

impl Score {
    /// The result with which a tag's value starts.
    pub(crate) fn parse(text: &str) -> Option<Score> {
        let is = |word: &&str| text.trim().eq_ignore_ascii_case(word);
        match Lexer::new(text, 0).next_token() {
            Token::Terminator(score) => score,
            _ => (["draw", "drawn", "=", "0.5-0.5"].iter().any(is)).then_some(Score::Draw),
        }
    }

    /// Reads whole points. No board has a move between these squares.
    pub(crate) fn from_points(text: &str) -> Option<Score> {
        match text.split_once(['-', ':'])? {
            ("1" | "2", "0") => Some(Score::FirstWins),
            ("1", "1") => Some(Score::Draw),
            ("0", "1" | "2") => Some(Score::SecondWins),
            ("0", "0") => Some(Score::BothForfeit),
            _ => None,
        }
    }

    /// The value for the first player.
    pub(crate) fn value(self) -> Option<Value> {
        match self {
            Score::FirstWins => Some(Value::Win),
            Score::Draw => Some(Value::Draw),
            Score::SecondWins => Some(Value::Loss),
            Score::BothForfeit => None,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Score::FirstWins => "1-0",
            Score::Draw => "1/2-1/2",
            Score::SecondWins => "0-1",
            Score::BothForfeit => "0-0",
        })
    }
}
