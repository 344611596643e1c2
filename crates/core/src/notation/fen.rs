//! PDN FEN, written strictly and read as people type it.

use std::fmt;

use super::{FenError, FenFault, excerpt, is_dash, latin, split_square, split_while};
use crate::{Color, Position, Setup, SetupError, Square, SquareSet, Variant};

impl Position {
    /// Reads a PDN FEN. Letter case, spaces, order, ranges, a trailing dot, a surrounding tag, a
    /// doubled side to move, Cyrillic letters that look Latin and the move counters of other
    /// programs are all accepted. `R` is Red, another name for Black,
    /// where a colour is due, and a royal piece before a square.
    ///
    /// ```
    /// # use crownhead_core::{Position, Variant};
    /// let position = Position::from_fen(Variant::English, "w:rk28,12:wk23,k19.")?;
    /// assert_eq!(position.fen(), "W:WK19,K23:B12,K28");
    /// # Ok::<(), crownhead_core::FenError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is no FEN, or no position of this variant.
    pub fn from_fen(variant: Variant, text: &str) -> Result<Position, FenError> {
        FenReader::new(variant).read(text).map_err(|fault| {
            let fits_elsewhere = matches!(
                fault,
                FenFault::NoSuchSquare(_) | FenFault::Setup(SetupError::TooManyRoyals(_))
            );
            FenError {
                variant,
                fault,
                suggestion: fits_elsewhere.then(|| home_variant(text)).flatten(),
            }
        })
    }

    /// The position as a PDN FEN, in the variant's own notation. `Display` gives the same text.
    pub fn fen(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = self.variant();
        let list = |color| {
            let mut squares: Vec<_> = self.pieces(color).into_iter().collect();
            squares.sort_by_key(|&square| variant.square_order(square));
            let piece = |&square: &Square| {
                let prefix = match square {
                    _ if self.royals().contains(square) => "R",
                    _ if self.kings().contains(square) => "K",
                    _ => "",
                };
                format!("{prefix}{}", variant.square_name(square))
            };
            squares.iter().map(piece).collect::<Vec<_>>().join(",")
        };
        let (turn, white, black) = (letter(self.turn()), list(Color::White), list(Color::Black));
        f.pad(&format!("{turn}:W{white}:B{black}"))
    }
}

pub(super) fn letter(color: Color) -> char {
    match color {
        Color::White => 'W',
        Color::Black => 'B',
    }
}

/// The first variant in which the text is a position, written in that variant's own notation.
fn home_variant(text: &str) -> Option<Variant> {
    Variant::ALL.iter().copied().find(|&variant| {
        let mut reader = FenReader::new(variant);
        reader.read(text).is_ok() && reader.algebraic == Some(variant.is_algebraic())
    })
}

/// Removes what surrounds a pasted FEN: a tag, quotes, a byte-order mark, a final dot.
pub(super) fn bare(text: &str) -> &str {
    let is_wrapping = |c: char| c.is_whitespace() || "\u{feff}[]\"'“”‘’`.".contains(c);
    let text = text.trim_matches(is_wrapping);
    match text.split_at_checked(3) {
        Some((tag, rest)) if tag.eq_ignore_ascii_case("fen") => {
            rest.trim_start_matches(|c| is_wrapping(c) || c == ':' || c == '=')
        }
        _ => text,
    }
}

fn split_color(field: &str) -> Option<(Color, &str)> {
    let color = match field.bytes().next()?.to_ascii_uppercase() {
        b'W' => Color::White,
        b'B' | b'R' => Color::Black,
        _ => return None,
    };
    Some((color, &field[1..]))
}

/// The half-move clock or the move number that some programs append, such as `H0` or `F1`.
fn is_counter(field: &str) -> bool {
    let digits = field.strip_prefix(['H', 'h', 'F', 'f']).unwrap_or_default();
    !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit())
}

struct FenReader {
    setup: Setup,
    /// Whether the squares so far were coordinates.
    algebraic: Option<bool>,
}

impl FenReader {
    fn new(variant: Variant) -> FenReader {
        FenReader {
            setup: Setup::empty(variant, Color::White),
            algebraic: None,
        }
    }

    fn read(&mut self, text: &str) -> Result<Position, FenFault> {
        let text: String = text.chars().map(latin).collect();
        let mut fields = bare(&text).split(':').map(str::trim);
        let Some((turn, "")) = fields.next().and_then(split_color) else {
            return Err(FenFault::NoTurn);
        };
        // Some programs put a side to move before a FEN that has one.
        let lists = fields.clone().filter_map(split_color).count();
        for _ in 2..lists {
            match fields.clone().next().and_then(split_color) {
                Some((again, "")) if again == turn => fields.next(),
                Some((_, "")) => return Err(FenFault::TwoTurns),
                _ => break,
            };
        }
        self.setup.turn = turn;
        let mut listed = [false; 2];
        for field in fields.filter(|field| !field.is_empty()) {
            if listed == [true; 2] && is_counter(field) {
                continue;
            }
            let (color, list) =
                split_color(field).ok_or_else(|| FenFault::NoColor(excerpt(field)))?;
            if std::mem::replace(&mut listed[color as usize], true) {
                return Err(FenFault::RepeatedSide(color));
            }
            self.read_list(color, list)?;
        }
        // A FEN that was cut short must not pass for a position in which one side has no pieces.
        let unlisted = Color::ALL.into_iter().find(|&side| !listed[side as usize]);
        match unlisted {
            Some(color) if listed.contains(&true) => Err(FenFault::MissingSide(color)),
            _ => self.setup.position().map_err(FenFault::Setup),
        }
    }

    fn read_list(&mut self, color: Color, mut list: &str) -> Result<(), FenFault> {
        loop {
            list = list.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            if list.is_empty() {
                return Ok(());
            }
            list = self.read_item(color, list)?;
        }
    }

    /// Reads one piece or range, and returns the text after it.
    fn read_item<'a>(&mut self, color: Color, item: &'a str) -> Result<&'a str, FenFault> {
        let fault = |rest: &str| {
            let quoted = excerpt(split_while(item, |c| c != ',').0.trim_end());
            match rest.chars().next() {
                None | Some(',') => FenFault::Unfinished(quoted),
                Some(stray) => FenFault::Stray(stray, quoted),
            }
        };
        let has_prefix = item.starts_with(['K', 'k', 'R', 'r']);
        let (prefix, rest) = item.split_at(usize::from(has_prefix));
        let rest = rest.trim_start();
        let (first, mut rest) = split_square(rest).ok_or_else(|| fault(rest))?;
        let mut squares = self.square(first)?.set();
        if let Some(end) = rest.trim_start().strip_prefix(is_dash) {
            let end = end.trim_start();
            let end = end.strip_prefix(prefix).unwrap_or(end);
            let (last, after) = split_square(end).ok_or_else(|| fault(end))?;
            squares = self.range(first, last)?;
            rest = after;
        }
        let next = rest.trim_start();
        if !next.is_empty() && !next.starts_with(',') {
            // A number after a mere space may be a piece, or another column of a table.
            return Err(if next.len() < rest.len() {
                FenFault::MissingComma(excerpt(next))
            } else {
                fault(next)
            });
        }
        self.place(color, prefix, squares)?;
        Ok(rest)
    }

    fn square(&mut self, name: &str) -> Result<Square, FenFault> {
        let algebraic = name.starts_with(char::is_alphabetic);
        if self.algebraic.replace(algebraic) == Some(!algebraic) {
            return Err(FenFault::MixedNotation);
        }
        let square = self.setup.variant.parse_square(name);
        square.ok_or_else(|| FenFault::NoSuchSquare(excerpt(name)))
    }

    fn range(&mut self, first: &str, last: &str) -> Result<SquareSet, FenFault> {
        self.square(last)?;
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(low), Ok(high)) if low <= high => Ok((low..=high)
                .filter_map(|number| self.setup.variant.numbered_square(number))
                .collect()),
            _ => Err(FenFault::BadRange(excerpt(&format!("{first}-{last}")))),
        }
    }

    fn place(&mut self, color: Color, prefix: &str, squares: SquareSet) -> Result<(), FenFault> {
        let setup = &mut self.setup;
        if let Some(taken) = (squares & (setup.white | setup.black)).first() {
            return Err(FenFault::Setup(SetupError::UsedTwice(taken)));
        }
        match color {
            Color::White => setup.white |= squares,
            Color::Black => setup.black |= squares,
        }
        match prefix {
            "K" | "k" => setup.kings |= squares,
            "R" | "r" => setup.royals |= squares,
            _ => {}
        }
        Ok(())
    }
}
