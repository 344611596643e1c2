//! What a record's result claims about the board.

use std::fmt;

use crate::text::{excerpt, words};
use crate::{Cause, Item, PrintedResult, Record, RecordFault};

/// A Termination tag with a word that begins so may say that the board decided the game.
const ON_THE_BOARD: [&str; 11] = [
    "normal",
    "resign",
    "agree",
    "repetition",
    "block",
    "captur",
    "mate",
    "checkmate",
    "stalemate",
    "moves",
    "pieces",
];
/// It does not if it also has one of these.
const OFF_THE_BOARD: [&str; 18] = [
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
    "technical",
];
/// How servers and annotators say so in a last comment, even with the spaces lost.
const CLOSING_STEMS: [&str; 8] = [
    "forfeit",
    "adjudicat",
    "abandoned",
    "disconnect",
    "disqualif",
    "walkover",
    "timeout",
    "overstep",
];
/// These count only as whole words.
const CLOSING_PHRASES: [&str; 12] = [
    "on time",
    "out of time",
    "timed out",
    "time expired",
    "time ran out",
    "time limit",
    "the time control",
    "by default",
    "defaulted",
    "flag fell",
    "flagged",
    "left the game",
];
/// These count only in a remark that has nothing else but [`OUTCOMES`] and [`PARTICLES`].
const TERSE_REASONS: [&str; 7] = ["time", "flag", "clock", "default", "defaults", "ff", "zeit"];
const OUTCOMES: [&str; 8] = [
    "win", "wins", "won", "draw", "drawn", "loss", "loses", "lost",
];
const PARTICLES: [&str; 12] = [
    "white", "black", "red", "s", "by", "on", "the", "is", "up", "out", "over", "fall",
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
    /// Each side made the moves that a move-count rule allows, which are so many.
    MoveLimit(u32),
    /// The last position has occurred three times.
    Repetition,
    /// The ending went on for as long as some federation allows.
    LongEnding,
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
            Disclaimer::MoveLimit(moves) => write!(f, "the {moves}-move rule drew the game"),
            Disclaimer::Repetition => write!(f, "a third repetition drew the game"),
            Disclaimer::LongEnding => write!(f, "a move-count rule may have drawn the game"),
        }
    }
}

impl Record {
    /// The result on which the Result tags and the terminator agree.
    pub(crate) fn score(&self) -> Result<Option<PrintedResult>, RecordFault> {
        let mut agreed = self.terminator;
        for tag in self.tags_named("Result") {
            match (PrintedResult::parse(&tag.value), agreed) {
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
        if let Some(text) =
            points.or_else(|| results.find(|text| PrintedResult::parse(text).is_none()))
        {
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
        (terminations.find(|text| !is_on_the_board(text)))
            .or_else(|| results.find(has_remark))
            .or_else(|| {
                closing
                    .filter_map(Item::comment)
                    .filter(|text| tells_of_forfeit(text))
                    .last()
            })
    }
}

/// Whether a remark at the end of a record says that something other than the board decided.
pub(crate) fn tells_of_forfeit(remark: &str) -> bool {
    let remark = remark.to_lowercase();
    let words: Vec<_> = words(&remark).collect();
    let spaced = format!(" {} ", words.join(" "));
    let is_reason = |word: &&str| TERSE_REASONS.contains(word);
    let is_terse =
        |word: &&str| is_reason(word) || OUTCOMES.contains(word) || PARTICLES.contains(word);
    let is_our_own = remark.starts_with("crownhead:");
    !is_our_own
        && (CLOSING_STEMS.iter().any(|stem| remark.contains(stem))
            || CLOSING_PHRASES
                .iter()
                .any(|phrase| spaced.contains(&format!(" {phrase} ")))
            || words.iter().any(is_reason) && words.iter().all(is_terse))
}

/// An ending that is not understood counts as off the board, so that no verdict rests on it.
fn is_on_the_board(reason: &str) -> bool {
    let reason = reason.to_lowercase();
    // What stands before `by` may be the winner's name.
    let manner = reason.rsplit(" by ").next().unwrap_or_default();
    let is_named = words(manner).any(|word| ON_THE_BOARD.iter().any(|stem| word.starts_with(stem)));
    let is_bare = words(&reason)
        .next_back()
        .is_some_and(|word| OUTCOMES.contains(&word));
    let is_denied = words(manner).any(|word| matches!(word, "not" | "non" | "without"));
    (is_named || is_bare) && !is_denied && !OFF_THE_BOARD.iter().any(|stem| manner.contains(stem))
}
