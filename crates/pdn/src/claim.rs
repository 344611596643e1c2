//! What a record's result claims about the board.

use std::fmt;

use crate::text::excerpt;
use crate::{Cause, Item, Record, RecordFault, Score};

/// A Termination tag with one of these words may say that the board decided the game.
const ON_THE_BOARD: [&str; 9] = [
    "normal",
    "resign",
    "agree",
    "repetition",
    "block",
    "captur",
    "mate",
    "moves",
    "pieces",
];
/// It does not if it also has one of these.
const OFF_THE_BOARD: [&str; 17] = [
    "time",
    "flag",
    "clock",
    "forfeit",
    "adjudic",
    "arbit",
    "abandon",
    "disconnect",
    "default",
    "walkover",
    "rule",
    "cheat",
    "illegal",
    "penalty",
    "disqualif",
    "left",
    "limit",
];
/// How servers and annotators say so in a last comment.
const CLOSING_PHRASES: [&str; 14] = [
    "wins on time",
    "won on time",
    "loses on time",
    "lost on time",
    "loss on time",
    "win on time",
    "out of time",
    "timeout",
    "time forfeit",
    "by forfeit",
    "by default",
    "adjudicat",
    "flag fell",
    "left the game",
];

/// Why a printed result claims nothing about the board. `Display` gives a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Disclaimer {
    /// The result is no plain win, draw or loss, as with `3-7` or `1.01-0.99`.
    Points(String),
    /// A Termination tag or a last comment says that something else decided, such as the clock.
    OffTheBoard(String),
    /// The record has a result, but neither a position nor a move.
    NoMoves,
}

impl fmt::Display for Disclaimer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Disclaimer::Points(text) => {
                write!(f, "the result {text:?} is no plain win, draw or loss")
            }
            Disclaimer::OffTheBoard(text) => {
                write!(f, "the result was not reached on the board ({text})")
            }
            Disclaimer::NoMoves => write!(f, "the record has no moves and no position"),
        }
    }
}

impl Record {
    /// The result on which the Result tags and the terminator agree.
    pub(crate) fn score(&self) -> Result<Option<Score>, RecordFault> {
        let mut agreed = self.terminator;
        for tag in self.tags_named("Result") {
            match (Score::parse(&tag.value), agreed) {
                (Some(one), Some(other)) if one != other => {
                    return Err(RecordFault::new(
                        self,
                        tag.line,
                        Cause::TwoResults(one, other),
                    ));
                }
                (score, _) => agreed = agreed.or(score),
            }
        }
        Ok(agreed)
    }

    /// `points` is a score behind the moves, and `is_blank` tells that nothing is on the board.
    pub(crate) fn disclaimer(
        &self,
        has_result: bool,
        points: Option<&str>,
        is_blank: bool,
    ) -> Option<Disclaimer> {
        let mut results = self.given_tags("Result").map(|tag| tag.value.trim());
        if let Some(text) = points.or_else(|| results.find(|text| Score::parse(text).is_none())) {
            return Some(Disclaimer::Points(excerpt(text)));
        }
        let reason = || {
            self.reason_off_the_board()
                .map(|text| Disclaimer::OffTheBoard(excerpt(text)))
        };
        has_result.then(|| reason().or(is_blank.then_some(Disclaimer::NoMoves)))?
    }

    fn reason_off_the_board(&self) -> Option<&str> {
        let mut terminations = self.given_tags("Termination").map(|tag| tag.value.trim());
        // As in `1-0 (time)` or `2-0 ff`.
        let has_remark = |text: &&str| {
            let remark = text.trim_start_matches(|c: char| !c.is_alphabetic());
            !remark.is_empty() && remark.len() < text.len() && !is_on_the_board(remark)
        };
        let mut results = self.given_tags("Result").map(|tag| tag.value.trim());
        let closing = self.body.iter().rev().take_while(|item| !item.is_play());
        let says_so = |text: &&str| {
            let text = text.to_lowercase().replace('\n', " ");
            let is_our_own = text.starts_with("crownhead:");
            !is_our_own && CLOSING_PHRASES.iter().any(|phrase| text.contains(phrase))
        };
        (terminations.find(|text| !is_on_the_board(text)))
            .or_else(|| results.find(has_remark))
            .or_else(|| closing.filter_map(Item::comment).filter(says_so).last())
    }
}

/// An ending that is not understood counts as off the board, so that no verdict rests on it.
fn is_on_the_board(reason: &str) -> bool {
    let reason = reason.to_lowercase();
    // What stands before `by` may be the winner's name.
    let manner = reason.rsplit(" by ").next().unwrap_or_default();
    let has = |stems: &[&str]| stems.iter().any(|stem| manner.contains(stem));
    let is_bare = ["win", "wins", "won", "draw", "drawn", "loss"]
        .iter()
        .any(|word| reason.trim_end_matches(['.', ')']).ends_with(word));
    (has(&ON_THE_BOARD) || is_bare) && !has(&OFF_THE_BOARD)
}
