//! The numbering of the squares that a GameType tag declares, where it is not the game's own.

use std::borrow::Cow;

use crownhead_core::{Color, Variant};

use crate::Record;

/// How a record's numbers differ from those of its game. Each change undoes itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SquareNumbering {
    reverses_rows: bool,
    reverses_each_row: bool,
}

impl Record {
    /// Reads the end of `23,W,8,8,N2,0`: the corner of square 1 as the first player sees it, and
    /// whether the board is mirrored.
    pub(crate) fn declared_numbering(&self, variant: Variant) -> Option<SquareNumbering> {
        let fields = Vec::from_iter(self.tag("GameType")?.split(',').map(str::trim));
        let corner = fields.get(4)?.strip_prefix(['N', 'n'])?.parse::<u8>().ok();
        let corner = corner.filter(|&corner| corner < 4 && variant.numbered_square(1).is_some())?;
        if self.has_lettered_fen() == Some(true) {
            return None;
        }
        // A FEN names the colours. Without one, whoever moves first is the game's first player.
        let is_seen_by_black = match self.first_fens().is_empty() {
            true => variant.first_player() == Color::Black,
            false => fields[1].eq_ignore_ascii_case("B"),
        };
        // White sees square 1 at the top left, but in Spanish draughts at the bottom right.
        let is_turned = is_seen_by_black != (variant == Variant::Spanish);
        let is_mirrored = matches!(variant, Variant::Spanish | Variant::Italian);
        let mirrors = fields
            .get(5)
            .is_some_and(|&flag| (flag == "1") != is_mirrored);
        let numbering = SquareNumbering {
            reverses_rows: (corner < 2) != is_turned,
            reverses_each_row: (corner % 2 == 1) ^ is_turned ^ mirrors,
        };
        (numbering != SquareNumbering::default()).then_some(numbering)
    }
}

impl SquareNumbering {
    /// The game's number for one of the record's, or the reverse. One off the board is kept.
    pub(crate) fn convert(self, variant: Variant, number: u32) -> u32 {
        let (rows, width) = (variant.board().size(), variant.board().size() / 2);
        if !(1..=rows * width).contains(&number) {
            return number;
        }
        let turned = |reverses, place, places| if reverses { places - 1 - place } else { place };
        let row = turned(self.reverses_rows, (number - 1) / width, rows);
        row * width + turned(self.reverses_each_row, (number - 1) % width, width) + 1
    }

    /// A move in the game's own numbers.
    pub(crate) fn own_move(self, variant: Variant, text: &str) -> Cow<'_, str> {
        if self == SquareNumbering::default() {
            return text.into();
        }
        let square = |part: &str| {
            let name = part.trim_end_matches(['-', 'x', ':']);
            let own = name.parse().map(|number| self.convert(variant, number));
            own.map_or(part.to_owned(), |own| {
                format!("{own}{}", &part[name.len()..])
            })
        };
        text.split_inclusive(['-', 'x', ':']).map(square).collect()
    }

    /// A FEN in the game's own numbers, with its ranges spelled out.
    pub(crate) fn own_fen(self, variant: Variant, fen: &str) -> Cow<'_, str> {
        if self == SquareNumbering::default() {
            return fen.into();
        }
        let item = |part: &str| {
            let start = part.find(|c: char| c.is_ascii_digit())?;
            let end = part.rfind(|c: char| c.is_ascii_digit())? + 1;
            let (before, squares) = (&part[..start], &part[start..end]);
            let (first, last) = squares.split_once(['-', '–']).unwrap_or((squares, squares));
            let number = |text: &str| text.trim_matches([' ', 'K', 'k']).parse::<u8>().ok();
            let numbers = number(first)?..=number(last)?;
            let own =
                Vec::from_iter(numbers.map(|it| self.convert(variant, it.into()).to_string()));
            let comma = if before.contains(['K', 'k', 'К', 'к']) {
                ",K"
            } else {
                ","
            };
            (!own.is_empty()).then(|| format!("{before}{}{}", own.join(comma), &part[end..]))
        };
        let parts = fen.split_inclusive([',', ':']);
        parts
            .map(|part| item(part).unwrap_or(part.to_owned()))
            .collect()
    }
}
