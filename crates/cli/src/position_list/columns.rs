//! Finds the position among the other columns of a line.
//!
//! A FEN has commas of its own, so a careless split would drop or add a piece and give the value of
//! another position. Wherever that could happen, the line is refused.

use crownhead_core::Variant;
use crownhead_core::scan::leading_fen;

use super::move_lines::{has_move, is_line_like, line_within, starts_with_word, without_name};

/// The headings of a column of positions, the likeliest first.
const HEADINGS: [&str; 6] = ["fen", "position", "positions", "input", "line", "moves"];
const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

/// What a header says about the rows under it.
#[derive(Clone, Copy, Default)]
pub struct ListHeader {
    /// None if there is no header, or only one column.
    delimiter: Option<char>,
    column: usize,
    columns_after: usize,
}

impl ListHeader {
    /// Reads a line that names a column of positions.
    pub fn from_header(line: &str) -> Option<ListHeader> {
        let delimiter = DELIMITERS.into_iter().find(|&c| line.contains(c));
        let names = cells(line, delimiter);
        let place = |heading: &&str| names.iter().position(|n| n.eq_ignore_ascii_case(heading));
        let column = HEADINGS.iter().find_map(place)?;
        Some(ListHeader {
            delimiter,
            column,
            columns_after: names.len() - 1 - column,
        })
    }

    /// The part of a row that gives its position, or why that is ambiguous.
    pub fn position_text<'a>(&self, row: &'a str, variant: Variant) -> Result<&'a str, String> {
        let named = cells(row, self.delimiter);
        let is_regular = named.len() == self.column + 1 + self.columns_after;
        let is_bare_fen = is_fen_like(row) && !is_quoted(row, &named);
        match self.delimiter {
            Some(',') if self.columns_after > 0 && is_bare_fen => self.unquoted_fen(row, variant),
            Some(_) if is_regular => Ok(position_within(named[self.column])),
            _ => guess_cell(row, variant).map(position_within),
        }
    }

    /// In CSV without quotes, only the header's count of columns tells where the FEN ends.
    fn unquoted_fen<'a>(&self, row: &'a str, variant: Variant) -> Result<&'a str, String> {
        let mut from_end = row.rsplitn(self.columns_after + 1, ',').collect::<Vec<_>>();
        match (from_end.pop(), from_end.pop()) {
            (_, Some(next)) if is_piece(next, variant) => Err(piece_or_column(next)),
            (rest, _) => Ok(position_within(rest.unwrap_or(row))),
        }
    }
}

/// Whether some cell of a line has the shape of a position, however faulty.
pub fn may_hold_position(line: &str, variant: Variant) -> bool {
    let is_candidate = |cell: &&str| is_fen_like(cell) || is_line_like(cell, variant);
    cells(line, guess_delimiter(line)).iter().any(is_candidate)
}

/// Whether a line begins with a problem's number, such as `#30`, and so is no comment.
pub fn is_numbered_row(line: &str, variant: Variant) -> bool {
    let number = line.trim_start().strip_prefix('#').unwrap_or_default();
    number.starts_with(|c: char| c.is_ascii_digit()) && may_hold_position(line, variant)
}

/// Whether a line of tags has a FEN tag, however faulty, or a FEN in another.
pub fn has_fen(tags: &str) -> bool {
    tags.to_ascii_lowercase().contains("[fen") || is_fen_like(tags)
}

/// Whether a quote marks the end of a FEN among the cells of a row.
fn is_quoted(row: &str, cells: &[&str]) -> bool {
    let fen = cells.iter().find(|cell| is_fen_like(cell));
    let after = fen.and_then(|fen| row.split_once(fen));
    after.is_some_and(|(_, rest)| rest.trim_start().starts_with('"'))
}

/// Splits a line at a delimiter outside quotes, and strips each cell of spaces and quotes.
fn cells(line: &str, delimiter: Option<char>) -> Vec<&str> {
    let mut quoted = false;
    let ends_cell = |character| {
        quoted ^= character == '"';
        !quoted && Some(character) == delimiter
    };
    let is_padding = |c: char| c.is_whitespace() || c == '"' || c == '\u{feff}';
    let raw = line.split(ends_cell);
    raw.map(|cell| cell.trim_matches(is_padding)).collect()
}

/// A comma separates cells only in a row that has quotes to protect the commas of its FEN.
fn guess_delimiter(row: &str) -> Option<char> {
    let splits = |&delimiter: &char| {
        let split = cells(row, Some(delimiter));
        split.len() > 1 && (delimiter != ',' || is_quoted(row, &split))
    };
    DELIMITERS.into_iter().find(splits)
}

fn guess_cell(row: &str, variant: Variant) -> Result<&str, String> {
    let delimiter = guess_delimiter(row);
    let cells = cells(row, delimiter);
    let places = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..cells.len()).filter(|&at| test(cells[at])).collect()
    };
    let mut found = places(&is_fen_like);
    if found.is_empty() {
        found = places(&|cell| is_line_like(cell, variant));
    }
    match found[..] {
        [] => Ok(row),
        // A semicolon is also an easy slip for one of the FEN's own commas.
        [only] => match cells.get(only + 1) {
            Some(next) if delimiter == Some(';') && is_piece(next, variant) => {
                Err(piece_or_column(next))
            }
            _ => Ok(cells[only]),
        },
        _ => Err("several columns could be the position; head the right one \"fen\"".to_owned()),
    }
}

fn piece_or_column(cell: &str) -> String {
    format!(
        "{:?} may be a piece or another column; use tabs, or a header and a FEN in quotes",
        cell.trim()
    )
}

fn is_piece(text: &str, variant: Variant) -> bool {
    let unranked = text.trim().trim_start_matches(['K', 'k', 'R', 'r']);
    let is_square = |name: &str| variant.parse_square(name.trim()).is_some();
    unranked.split('-').all(is_square)
}

/// Whether text has a side to move or, failing that, a list of White's pieces.
fn is_fen_like(text: &str) -> bool {
    let lists_white = |field: &str| {
        let field = field.trim_start();
        field.starts_with(['W', 'w']) && !starts_with_word(&field[1..])
    };
    let is_turnless = text.contains(':') && text.split(':').any(lists_white);
    fen_start(text).is_some()
        || leading_fen(text).is_some()
        || is_turnless && text.contains(|c: char| c.is_ascii_digit())
}

/// Where a lone letter for the side to move stands before a colon.
fn fen_start(text: &str) -> Option<usize> {
    text.match_indices(':').find_map(|(colon, _)| {
        let before = text[..colon].trim_end();
        let before = before.strip_suffix(['W', 'w', 'B', 'b', 'R', 'r', '?'])?;
        let is_alone = !before.ends_with(|c: char| c.is_alphanumeric() || c == ':');
        // The longest run of letters in a FEN is a colour, a rank and a file, as in `WKa1`.
        let after = text[colon + 1..].trim_start().chars().take(4);
        let is_prose = after.filter(|c| c.is_alphabetic()).count() == 4;
        (is_alone && !is_prose).then_some(before.len())
    })
}

/// The FEN or the moves of a cell, without a name or number before them, or words after them.
fn position_within(cell: &str) -> &str {
    let Some(start) = fen_start(cell) else {
        return line_within(cell)
            .filter(|_| !is_fen_like(cell))
            .unwrap_or(cell);
    };
    let fen = &cell[start..];
    let is_remark = |rest: &str| {
        let is_typed_king = rest
            .get(..4)
            .is_some_and(|s| s.eq_ignore_ascii_case("king"));
        rest.starts_with(['#', '{', '(', '[', '"']) || starts_with_word(rest) && !is_typed_king
    };
    let mut gaps = fen.match_indices(|c: char| c == ',' || c.is_whitespace());
    let has_both_lists = |at: usize| {
        fen.match_indices(':')
            .nth(1)
            .is_some_and(|(colon, _)| colon + 1 < at)
    };
    let end = gaps.find(|&(at, gap)| is_remark(&fen[at + gap.len()..]) && has_both_lists(at));
    let before_remark = end.map_or(fen, |(at, _)| &fen[..at]);
    match leading_fen(before_remark) {
        // A comment among the moves must not cut them short.
        Some((_, moves)) if has_move(moves) => without_name(fen),
        _ => before_remark,
    }
}
