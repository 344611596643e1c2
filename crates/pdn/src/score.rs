use std::fmt;

use crownhead_core::scan::leading_move;
use crownhead_core::{Value, Variant};

/// A printed result. The first player is the one who moves first in a game: Black in English
/// checkers, so that `1-0` there is a win for Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PrintedResult {
    /// `1-0` or `2-0`.
    FirstWins,
    /// `1/2-1/2` or `1-1`.
    Draw,
    /// `0-1` or `0-2`.
    SecondWins,
    /// `0-0`.
    BothForfeit,
}

impl PrintedResult {
    /// The result with which a tag's value starts.
    pub(crate) fn parse(text: &str) -> Option<PrintedResult> {
        let text = text.trim();
        let is = |word: &&str| text.eq_ignore_ascii_case(word);
        if ["draw", "drawn", "="].iter().any(is) {
            return Some(PrintedResult::Draw);
        }
        let whole =
            || leading_move(text).map(|(points, rest)| (PrintedResult::from_points(&points), rest));
        let (score, rest) = leading_points(text).or_else(whole)?;
        score.filter(|_| !rest.contains(char::is_numeric) || rest.starts_with(' '))
    }

    /// The result as PDN 3.0 writes it in a game.
    pub(crate) fn text_in(self, variant: Variant) -> &'static str {
        let gives_two = matches!(variant, Variant::International | Variant::International6x6);
        match (self, gives_two) {
            (PrintedResult::FirstWins, true) => "2-0",
            (PrintedResult::FirstWins, false) => "1-0",
            (PrintedResult::Draw, true) => "1-1",
            (PrintedResult::Draw, false) => "1/2-1/2",
            (PrintedResult::SecondWins, true) => "0-2",
            (PrintedResult::SecondWins, false) => "0-1",
            (PrintedResult::BothForfeit, _) => "0-0",
        }
    }

    /// The result that gives the first player this value, or `*`.
    pub(crate) fn text_of(value: Option<Value>, variant: Variant) -> &'static str {
        match value {
            Some(Value::Win) => PrintedResult::FirstWins.text_in(variant),
            Some(Value::Draw) => PrintedResult::Draw.text_in(variant),
            Some(Value::Loss) => PrintedResult::SecondWins.text_in(variant),
            None => "*",
        }
    }

    /// Reads whole points. No board has a move between these squares.
    pub(crate) fn from_points(text: &str) -> Option<PrintedResult> {
        match text.split_once(['-', ':'])? {
            ("1" | "2", "0") => Some(PrintedResult::FirstWins),
            ("1", "1") => Some(PrintedResult::Draw),
            ("0", "1" | "2") => Some(PrintedResult::SecondWins),
            ("0", "0") => Some(PrintedResult::BothForfeit),
            _ => None,
        }
    }

    /// The value for the first player.
    pub(crate) fn value(self) -> Option<Value> {
        match self {
            PrintedResult::FirstWins => Some(Value::Win),
            PrintedResult::Draw => Some(Value::Draw),
            PrintedResult::SecondWins => Some(Value::Loss),
            PrintedResult::BothForfeit => None,
        }
    }
}

impl fmt::Display for PrintedResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text_in(Variant::English))
    }
}

/// Whether a move could be a score instead: ten points shared, or none for one side.
pub(crate) fn may_be_points(text: &str) -> bool {
    let points = text.split_once(['-', ':']);
    match points.map(|(first, second)| (first.parse::<u32>(), second.parse::<u32>())) {
        Some((Ok(first), Ok(second))) => first == 0 || second == 0 || first + second == 10,
        _ => false,
    }
}

/// A result that is not in whole points, and the text after it: halves, decimals, or a draw with
/// a plus and a minus. Only equal shares are sure to be a draw.
pub(crate) fn leading_points(text: &str) -> Option<(Option<PrintedResult>, &str)> {
    let both = |share: fn(&str) -> Option<&str>| {
        let middle = share(text)?;
        let is_separator = |c| matches!(c, '-' | ':' | '\u{2010}'..='\u{2015}' | '\u{2212}');
        let second = middle.trim_start_matches(' ').strip_prefix(is_separator)?;
        let second = second.trim_start_matches(' ');
        let rest = share(second).filter(|rest| !rest.starts_with(char::is_numeric))?;
        let is_even = text[..text.len() - middle.len()] == second[..second.len() - rest.len()];
        Some((is_even.then_some(PrintedResult::Draw), rest))
    };
    let lone_half = || half(text).map(|rest| (Some(PrintedResult::Draw), rest));
    (both(with_half).or_else(|| both(decimal)))
        .or_else(|| both(signed))
        .or_else(lone_half)
}

fn half(text: &str) -> Option<&str> {
    ["1/2", "½"].iter().find_map(|half| text.strip_prefix(half))
}

fn with_half(text: &str) -> Option<&str> {
    half(text).or_else(|| half(text.strip_prefix('1')?.trim_start_matches(' ')))
}

/// A game is worth two points at most, which tells `1.01` from a move number and a square.
fn decimal(text: &str) -> Option<&str> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let fraction = unsigned
        .strip_prefix(['0', '1', '2'])?
        .strip_prefix(['.', ','])?;
    let rest = fraction.trim_start_matches(|digit: char| digit.is_ascii_digit());
    (rest.len() < fraction.len()).then_some(rest)
}

fn signed(text: &str) -> Option<&str> {
    text.strip_prefix('1')?.strip_prefix(['+', '-', '–', '−'])
}
