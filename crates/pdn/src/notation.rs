use crownhead_core::{Move, Position, Square, Variant};

use crate::{Item, WrittenMove};

/// How a record writes its squares, so that moves added to it look like its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notation {
    pub(crate) algebraic: bool,
    /// `a1` is at Black's left, not White's.
    pub(crate) rotated: bool,
}

impl Notation {
    /// A variant's own notation.
    pub fn of(variant: Variant) -> Notation {
        Notation {
            algebraic: variant.is_algebraic(),
            rotated: false,
        }
    }

    /// A legal move as an item of a record. A capture has every landing square.
    pub fn item(self, position: &Position, played: Move) -> Item {
        Item::Move(WrittenMove::new(self.text(position, played), "", 0))
    }

    /// A legal move as text.
    pub fn text(self, position: &Position, played: Move) -> String {
        let variant = position.variant();
        let separator = match variant {
            _ if !played.is_capture() => "-",
            Variant::Russian => ":",
            _ => "x",
        };
        let route = position.routes(played).into_iter().next();
        let names = route.into_iter().flatten();
        let names: Vec<_> = names.map(|square| self.name(variant, square)).collect();
        names.join(separator)
    }

    fn name(self, variant: Variant, square: Square) -> String {
        let board = variant.board();
        let turned = board.rotate(square.set()).first();
        let square = turned.filter(|_| self.rotated).unwrap_or(square);
        match variant.square_number(square) {
            Some(number) if !self.algebraic => number.to_string(),
            _ => {
                let file = char::from(b'a' + board.column(square) as u8);
                format!("{file}{}", board.size() - board.row(square))
            }
        }
    }

    /// A move's text as White would write it, which is what a [`Position`] reads.
    pub(crate) fn upright(self, variant: Variant, text: &str) -> String {
        let last = variant.board().size() as u8 - 1;
        let turn = |character: char| match u8::try_from(character) {
            Ok(file @ b'a'..) if file <= b'a' + last => char::from(b'a' + last - (file - b'a')),
            Ok(rank @ b'1'..) if rank <= b'1' + last => char::from(b'1' + last - (rank - b'1')),
            _ => character,
        };
        match self.rotated && text.starts_with(char::is_alphabetic) {
            true => text.chars().map(turn).collect(),
            false => text.to_owned(),
        }
    }
}
