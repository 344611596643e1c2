//! The names of squares, and the numbers that PDN gives to games.

use std::fmt;

use crate::{Square, Variant};

/// A square as a variant writes it, such as `19` or `c3`. Made by [`Variant::square_name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SquareName {
    variant: Variant,
    square: Square,
}

impl fmt::Display for SquareName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SquareName { variant, square } = *self;
        match variant.square_number(square) {
            Some(number) if !variant.is_algebraic() => number.fmt(f),
            _ => {
                let board = variant.board();
                let file = char::from(b'a' + board.column(square) as u8);
                f.pad(&format!("{file}{}", board.size() - board.row(square)))
            }
        }
    }
}

impl Variant {
    /// Whether the game writes squares as `a1`, not as numbers.
    pub const fn is_algebraic(self) -> bool {
        use Variant::*;
        match self {
            Russian | German | GermanMajority | Turkish | Philosophy | Brazilian | Czech => true,
            English | Spanish | International | Pool | Italian | English6x6 | International6x6 => {
                false
            }
        }
    }

    /// The game's number in a PDN `GameType` tag, if the standard gives it one.
    pub const fn game_type(self) -> Option<u32> {
        use Variant::*;
        match self {
            International => Some(20),
            English => Some(21),
            Italian => Some(22),
            Pool => Some(23),
            Spanish => Some(24),
            Russian => Some(25),
            Brazilian => Some(26),
            Czech => Some(29),
            Turkish => Some(30),
            German | GermanMajority | Philosophy | English6x6 | International6x6 => None,
        }
    }

    /// The game with this number in a PDN `GameType` tag.
    pub fn from_game_type(number: u32) -> Option<Variant> {
        let mut variants = Variant::ALL.iter().copied();
        variants.find(|variant| variant.game_type() == Some(number))
    }

    /// A square of this game's board, in the game's own notation.
    pub const fn square_name(self, square: Square) -> SquareName {
        SquareName {
            variant: self,
            square,
        }
    }

    /// The number of a square. Algebraic games on the English board borrow the English numbers;
    /// the Turkish and philosophy boards have none.
    pub fn square_number(self, square: Square) -> Option<u32> {
        let squares = self.board().squares();
        let index = square.index() as u32;
        match self {
            _ if !squares.contains(square) => None,
            Variant::Turkish | Variant::Philosophy => None,
            Variant::Spanish => Some(squares.len() - index),
            _ => Some(index + 1),
        }
    }

    /// The square with a number: the inverse of [`square_number`](Self::square_number).
    pub fn numbered_square(self, number: u32) -> Option<Square> {
        let index = match self {
            Variant::Spanish => self.board().squares().len().checked_sub(number),
            _ => number.checked_sub(1),
        };
        Square::new(index?).filter(|&square| self.square_number(square) == Some(number))
    }

    /// Reads a square by its number or its coordinates, whichever the game itself uses.
    /// Coordinates start from `a1` at White's left.
    ///
    /// ```
    /// # use crownhead_core::Variant;
    /// let square = Variant::Russian.parse_square("29").expect("a square");
    /// assert_eq!(Variant::Russian.square_name(square).to_string(), "a1");
    /// assert_eq!(Variant::Russian.parse_square("a2"), None);
    /// ```
    pub fn parse_square(self, name: &str) -> Option<Square> {
        let (_, "") = super::split_square(name)? else {
            return None;
        };
        let first = name.as_bytes()[0].to_ascii_lowercase();
        if first.is_ascii_digit() {
            return self.numbered_square(name.parse().ok()?);
        }
        let (board, rank) = (self.board(), name[1..].parse::<u8>().ok()?);
        let row = board.size() as i32 - i32::from(rank);
        board.square_at(row, i32::from(first - b'a'))
    }

    /// Sorts squares as a FEN lists them: by number, or by rank and then file.
    pub(super) fn square_order(self, square: Square) -> (u32, u32) {
        let board = self.board();
        match self.square_number(square) {
            Some(number) if !self.is_algebraic() => (number, 0),
            _ => (board.size() - board.row(square), board.column(square)),
        }
    }

    /// The squares of the game in words, for messages.
    pub(super) fn describe_squares(self) -> String {
        let board = self.board();
        if !self.is_algebraic() {
            return format!("1 to {}", board.squares().len());
        }
        let last_file = char::from(b'a' + board.size() as u8 - 1);
        let which = if board.is_orthogonal() {
            ""
        } else {
            "those of a1's colour from "
        };
        format!("{which}a1 to {last_file}{}", board.size())
    }
}
