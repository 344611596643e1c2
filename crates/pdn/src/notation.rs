use std::borrow::Cow;

use crownhead_core::{Move, Position, Square, Variant};

use crate::numbering::SquareNumbering;
use crate::{Item, WrittenMove};

/// How a record writes its squares, so that moves added to it look like its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notation {
    pub(crate) algebraic: bool,
    /// `a1` is at Black's left, not White's.
    pub(crate) rotated: bool,
    pub(crate) numbering: SquareNumbering,
}

impl Notation {
    /// A variant's own notation.
    pub fn of(variant: Variant) -> Notation {
        Notation {
            algebraic: variant.is_algebraic(),
            rotated: false,
            numbering: SquareNumbering::default(),
        }
    }

    /// A legal move as an item of a record. A capture has its landing squares only if another move
    /// has the same ends, as PDN 3.0 asks.
    pub fn item(self, position: &Position, played: Move) -> Item {
        Item::Move(WrittenMove::new(
            self.standard_text(position, played),
            "",
            0,
        ))
    }

    /// A legal move as text. A capture has every landing square.
    pub fn text(self, position: &Position, played: Move) -> String {
        let route = position.routes(played).into_iter().next();
        self.join(
            position.variant(),
            &route.unwrap_or_default(),
            played.is_capture(),
        )
    }

    pub(crate) fn standard_text(self, position: &Position, played: Move) -> String {
        let ends = [played.from(), played.to()];
        match played.captured().len() > 1 && position.moves_through(&ends).len() > 1 {
            true => self.text(position, played),
            false => self.join(position.variant(), &ends, played.is_capture()),
        }
    }

    pub(crate) fn join(self, variant: Variant, squares: &[Square], is_capture: bool) -> String {
        let separator = match variant {
            _ if !is_capture => "-",
            Variant::Russian => ":",
            _ => "x",
        };
        let names: Vec<_> = squares.iter().map(|&at| self.name(variant, at)).collect();
        names.join(separator)
    }

    /// A position as a FEN in this kind of square, which is always seen from White's side.
    pub(crate) fn fen(self, position: &Position) -> String {
        let (variant, fen) = (position.variant(), position.fen());
        if self.algebraic == variant.is_algebraic() {
            return fen;
        }
        let upright = Notation {
            rotated: false,
            ..self
        };
        let piece = |text: &str| {
            let (rank, name) = text.split_at(usize::from(text.starts_with(['K', 'R'])));
            let name = variant
                .parse_square(name)
                .map(|square| upright.name(variant, square));
            format!("{rank}{}", name.unwrap_or_default())
        };
        let field = |text: &str| {
            let pieces: Vec<_> = text[1..].split(',').map(piece).collect();
            format!("{}{}", &text[..1], pieces.join(","))
        };
        fen.split(':').map(field).collect::<Vec<_>>().join(":")
    }

    fn name(self, variant: Variant, square: Square) -> String {
        let board = variant.board();
        let turned = board.rotate(square.set()).first();
        let square = turned.filter(|_| self.rotated).unwrap_or(square);
        match variant.square_number(square) {
            Some(number) if !self.algebraic => self.numbering.convert(variant, number).to_string(),
            _ => {
                let file = char::from(b'a' + board.column(square) as u8);
                format!("{file}{}", board.size() - board.row(square))
            }
        }
    }

    /// A move's text as White would write it, which is what a [`Position`] reads.
    pub(crate) fn upright(self, variant: Variant, text: &str) -> Cow<'_, str> {
        let last = variant.board().size() as u8 - 1;
        let turn = |character: char| match u8::try_from(character) {
            Ok(file @ b'a'..) if file <= b'a' + last => char::from(b'a' + last - (file - b'a')),
            Ok(rank @ b'1'..) if rank <= b'1' + last => char::from(b'1' + last - (rank - b'1')),
            _ => character,
        };
        match self.rotated && text.starts_with(char::is_alphabetic) {
            true => text.chars().map(turn).collect(),
            false => self.numbering.own_move(variant, text),
        }
    }
}
