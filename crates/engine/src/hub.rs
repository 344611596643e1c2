//! The lines, positions and moves of Scan's Hub protocol.
//!
//! Scan defines it for 10x10. Other boards follow pydraughts: a position shows the side that moves
//! first in the game as White, at the bottom, and a game with lettered squares numbers them from a1.

use std::str::FromStr;

use crownhead_core::{Color, Move, Position, Setup, Square, SquareSet, Variant};

/// What is wrong with some text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HubError(pub String);

/// A command with its arguments: `name key=value key="two words" flag`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Line<'a> {
    pub command: &'a str,
    /// A flag has an empty value.
    pub arguments: Vec<(&'a str, &'a str)>,
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Result<Line<'a>, HubError> {
        let word = |text: &'a str, ends: fn(char) -> bool| {
            text.split_at(text.find(ends).unwrap_or(text.len()))
        };
        let (command, mut rest) = word(text.trim(), char::is_whitespace);
        let mut arguments = Vec::new();
        while !rest.is_empty() {
            let (key, after) = word(rest.trim_start(), |c| c == '=' || c.is_whitespace());
            let (value, after) = match after.trim_start().strip_prefix('=').map(str::trim_start) {
                None => ("", after),
                Some(value) => match value.strip_prefix('"') {
                    None => word(value, char::is_whitespace),
                    Some(quoted) => quoted
                        .split_once('"')
                        .ok_or_else(|| HubError(format!("the quote of {key} is not closed")))?,
                },
            };
            arguments.push((key, value));
            rest = after;
        }
        Ok(Line { command, arguments })
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        let found = self.arguments.iter().rfind(|argument| argument.0 == key);
        found.map(|argument| argument.1)
    }

    /// The argument with this key, if there is one, as a number.
    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, HubError> {
        let unfit = |value| HubError(format!("{key}={value} is not a number that fits there"));
        let parse = |value: &str| value.parse().map_err(|_| unfit(value.to_owned()));
        self.get(key).map(parse).transpose()
    }
}

/// The first game whose board has as many squares as a position's text.
pub fn variant_of(position: &str) -> Result<Variant, HubError> {
    use Variant::*;
    let squares = position.chars().count().saturating_sub(1);
    let fits = |variant: &Variant| variant.board().squares().len() as usize == squares;
    let mut boards = [International, English, Turkish, Philosophy, English6x6].into_iter();
    let none = || HubError(format!("no game has a board of {squares} squares"));
    boards.find(fits).ok_or_else(none)
}

/// Turns a position into the one that Hub shows, or back.
fn shown(position: Position) -> Position {
    match position.variant().first_player() {
        Color::White => position,
        Color::Black => position.mirrored(),
    }
}

/// The side to move, and then a letter for each square. `R` and `r` are White's and Black's royals.
pub fn position_text(position: &Position) -> String {
    let position = shown(*position);
    let letter = |square| {
        let letters = match position.pieces(Color::White).contains(square) {
            _ if !position.occupied().contains(square) => return 'e',
            true => ['w', 'W', 'R'],
            false => ['b', 'B', 'r'],
        };
        let [king, royal] = [position.kings(), position.royals()].map(|set| set.contains(square));
        letters[usize::from(king) + usize::from(royal)]
    };
    let turn = if position.turn() == Color::White {
        'W'
    } else {
        'B'
    };
    let squares = position.variant().board().squares().into_iter();
    std::iter::once(turn).chain(squares.map(letter)).collect()
}

pub fn parse_position(variant: Variant, text: &str) -> Result<Position, HubError> {
    let (mut letters, squares) = (text.chars(), variant.board().squares());
    let turn = match letters.next() {
        Some('W') => Color::White,
        Some('B') => Color::Black,
        _ => return Err(HubError("a position begins with W or B".to_owned())),
    };
    let (given, needed) = (letters.clone().count(), squares.len() as usize);
    if given != needed {
        let cause = format!("the position has {given} squares, but {variant} has {needed}");
        return Err(HubError(cause));
    }
    let mut setup = Setup::empty(variant, turn);
    for (letter, square) in letters.zip(squares.into_iter().map(Square::set)) {
        match letter {
            'w' | 'W' | 'R' => setup.white |= square,
            'b' | 'B' | 'r' => setup.black |= square,
            'e' => {}
            _ => return Err(HubError(format!("{letter:?} is none of w, b, W, B and e"))),
        }
        match letter {
            'W' | 'B' => setup.kings |= square,
            'R' | 'r' => setup.royals |= square,
            _ => {}
        }
    }
    let position = setup.position().map(shown);
    position.map_err(|error| HubError(error.to_string()))
}

fn number(variant: Variant, square: Square) -> u32 {
    let board = variant.board();
    let place = |square| (board.size() - board.row(square), board.column(square));
    let up_to_here = board
        .squares()
        .into_iter()
        .filter(|&it| place(it) <= place(square));
    let own = variant
        .square_number(square)
        .filter(|_| !variant.is_algebraic());
    own.unwrap_or_else(|| up_to_here.count() as u32)
}

fn numbers(variant: Variant, squares: SquareSet) -> Vec<u32> {
    let mut numbers = Vec::from_iter(squares.into_iter().map(|square| number(variant, square)));
    numbers.sort_unstable();
    numbers
}

/// The first square and the last, and then those of the pieces taken.
pub fn move_text(variant: Variant, played: Move) -> String {
    let ends = [played.from(), played.to()].map(|square| number(variant, square));
    let all = ends.into_iter().chain(numbers(variant, played.captured()));
    Vec::from_iter(all.map(|it| it.to_string())).join(if played.is_capture() { "x" } else { "-" })
}

/// Some moves, with spaces between them.
pub fn line_text(variant: Variant, line: &[Move]) -> String {
    Vec::from_iter(line.iter().map(|&played| move_text(variant, played))).join(" ")
}

/// The pieces taken may be in any order, or be left out if only one move has these ends.
pub fn parse_move(position: &Position, text: &str) -> Result<Move, HubError> {
    let variant = position.variant();
    let mut given: Vec<u32> = (text
        .split(['-', 'x'])
        .map(str::parse)
        .collect::<Result<_, _>>())
    .map_err(|_| HubError(format!("{text} is not a move")))?;
    let mut taken = given.split_off(given.len().min(2));
    taken.sort_unstable();
    let fits = |played: &Move| {
        given == [played.from(), played.to()].map(|square| number(variant, square))
            && (taken.is_empty() || taken == numbers(variant, played.captured()))
    };
    let fitting = Vec::from_iter(position.moves().into_iter().filter(fits));
    match fitting[..] {
        [] => Err(HubError(format!("{text} is not legal in {position}"))),
        [_, _, ..] if taken.is_empty() => {
            Err(HubError(format!("{text} needs its captured squares")))
        }
        [played, ..] => Ok(played),
    }
}
