//! Finds the position among the other columns of a line.
//!
//! A FEN has commas of its own, so a careless split would drop or add a piece and give the value of
//! another position. Wherever that could happen, the line is refused.

use crownhead::Variant;
use crownhead_core::scan::is_result;

use super::cells::{DELIMITERS, Splitter};
use super::fens::{is_fen_like, position_within};
use super::move_lines::{is_line_like, is_opening, starts_with_move};

/// The headings of each kind of column, the likeliest first.
const POSITIONS: [&str; 7] = [
    "fen",
    "position",
    "positions",
    "input",
    "line",
    "moves",
    "opening",
];
const LABELS: [&str; 4] = ["label", "name", "title", "id"];
const GAMES: [&str; 4] = ["variant", "gametype", "game type", "game_type"];

/// What a header says about the rows under it.
#[derive(Clone, Copy)]
struct ColumnHeader {
    /// None if there is only one column.
    delimiter: Option<char>,
    width: usize,
    position: usize,
    label: Option<usize>,
    game: Option<usize>,
}

/// What a row holds.
pub struct ListRow {
    /// The text of the position, or why it is ambiguous.
    pub position: Result<String, String>,
    pub label: Option<String>,
    /// The cell that a header says is the game, unless it is empty.
    pub game: Option<String>,
    /// A game that some other cell names.
    pub mentioned_game: Option<Variant>,
}

/// Reads rows by the last header, if there was one.
#[derive(Default)]
pub struct RowReader {
    splitter: Splitter,
    header: Option<ColumnHeader>,
}

impl RowReader {
    /// Takes a line for the header if it names a column of positions, and tells whether it does.
    pub fn read_header(&mut self, line: &str) -> bool {
        let header = |delimiter| {
            let names = self.splitter.cells(line, delimiter);
            let place = |heading: &&str| names.iter().position(|n| n.eq_ignore_ascii_case(heading));
            Some(ColumnHeader {
                delimiter,
                width: names.len(),
                position: POSITIONS.iter().find_map(place)?,
                label: LABELS.iter().find_map(place),
                game: GAMES.iter().find_map(place),
            })
        };
        let delimiters = DELIMITERS.into_iter().filter(|&c| line.contains(c));
        let header = delimiters.map(Some).chain([None]).find_map(header);
        self.header = header.or(self.header);
        header.is_some()
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    fn delimiter(&self) -> Option<char> {
        self.header?.delimiter
    }

    /// Whether a line has the header's delimiter, and so is a row whatever it holds.
    pub fn is_in_table(&self, line: &str) -> bool {
        self.delimiter().is_some_and(|c| line.contains(c))
    }

    /// Whether a row ends inside a quoted cell.
    pub fn is_open(&mut self, row: &str) -> bool {
        let named = self.delimiter();
        let mut delimiters = DELIMITERS.into_iter().filter(|&c| named.unwrap_or(c) == c);
        row.matches('"').count() % 2 == 1 && delimiters.any(|c| self.splitter.is_open(row, c))
    }

    pub fn row(&mut self, text: &str, variant: Variant) -> ListRow {
        let (cells, place) = match self.header.filter(|header| header.delimiter.is_some()) {
            Some(header) => self.by_header(header, text, variant),
            None => self.by_shape(text, variant),
        };
        let column = |place: Option<usize>| cells.get(place?).filter(|cell| !cell.is_empty());
        let (label, game) = self.header.map_or((None, None), |it| (it.label, it.game));
        let others = (0..cells.len()).filter(|&at| Some(at) != label && Ok(at) != place);
        let label = match (label, &place) {
            (Some(_), _) => column(label).cloned(),
            (_, &Ok(at)) if self.has_header() => words_around(&cells[at..=at], 0),
            (_, &Ok(at)) => words_around(&cells, at),
            _ => None,
        };
        ListRow {
            label,
            game: column(game).cloned(),
            mentioned_game: others.into_iter().find_map(|at| cells[at].parse().ok()),
            position: place.map(|at| position_within(&cells[at]).to_owned()),
        }
    }

    fn by_header(&mut self, header: ColumnHeader, row: &str, variant: Variant) -> SplitRow {
        let mut cells = self.splitter.cells(row, header.delimiter);
        let fen = (header.position..cells.len()).find(|&at| is_fen_like(&cells[at]));
        let fen = fen.filter(|&at| header.delimiter == Some(',') && !is_quoted(row, &cells[at]));
        // In CSV without quotes, only the header's count of columns tells where the FEN ends.
        let end = cells
            .len()
            .saturating_sub(header.width - 1 - header.position);
        if let Some(start) = fen.filter(|&start| start < end) {
            let whole = cells[start..end].join(",");
            cells.splice(start..end, [whole]);
            let next = cells.get(start + 1).filter(|next| is_piece(next, variant));
            let place = next.map_or(Ok(start), |next| Err(piece_or_column(next)));
            return (cells, place);
        }
        match cells.len() == header.width {
            true => (cells, Ok(header.position)),
            false => self.by_shape(row, variant),
        }
    }

    fn by_shape(&mut self, row: &str, variant: Variant) -> SplitRow {
        let places = |cells: &[String]| {
            let find = |test: &dyn Fn(&str) -> bool| {
                Vec::from_iter((0..cells.len()).filter(|&at| test(&cells[at])))
            };
            let kinds: [&dyn Fn(&str) -> bool; 3] =
                [&is_fen_like, &|cell| is_line_like(cell, variant), &|cell| {
                    is_opening(cell, variant)
                }];
            let mut found = kinds.into_iter().map(find);
            found.find(|it| !it.is_empty()).unwrap_or_default()
        };
        // A comma parts cells only in a row that has quotes to protect the commas of its position.
        let may_part = |&c: &char| row.contains(c) && (c != ',' || row.contains('"'));
        let mut delimiters = DELIMITERS.into_iter().filter(may_part);
        let split = delimiters.find_map(|delimiter| {
            let cells = self.splitter.cells(row, Some(delimiter));
            let is_safe = || (places(&cells).first()).is_some_and(|&at| is_quoted(row, &cells[at]));
            (cells.len() > 1 && (delimiter != ',' || is_safe())).then_some((delimiter, cells))
        });
        let Some((delimiter, mut cells)) = split else {
            return (self.splitter.cells(row, None), Ok(0));
        };
        // A semicolon also parts the moves of an opening, and is an easy slip for a FEN's comma.
        let is_semicolon = delimiter == ';';
        if let Some(&first) = places(&cells).first()
            && is_semicolon
            && !is_fen_like(&cells[first])
            && !is_quoted(row, &cells[first])
        {
            let more = cells[first + 1..]
                .iter()
                .take_while(|it| starts_with_move(it));
            let line = first..=first + more.count();
            cells.splice(line.clone(), [cells[line].join(" ")]);
        }
        let place = match places(&cells)[..] {
            [] => return (vec![row.to_owned()], Ok(0)),
            [only] => match cells.get(only + 1) {
                Some(next) if is_semicolon && is_piece(next, variant) => Err(piece_or_column(next)),
                _ => Ok(only),
            },
            _ => Err("several columns could be the position; head the right one \"fen\"".into()),
        };
        (cells, place)
    }
}

/// The cells of a row, and which of them is the position, or why that is ambiguous.
type SplitRow = (Vec<String>, Result<usize, String>);

/// What stands before the position of a row and behind it in its cell, or else the next cell.
fn words_around(cells: &[String], place: usize) -> Option<String> {
    let position = position_within(&cells[place]);
    let (before, after) = cells[place].split_once(position)?;
    if before.contains('[') {
        return None;
    }
    // Before a second move number, it is the first.
    let unnumbered = before.trim_end().strip_suffix("1.");
    let before = unnumbered
        .filter(|rest| position.contains("2.") && !rest.ends_with(char::is_numeric))
        .unwrap_or(before);
    let is_edge = |c: char| c.is_whitespace() || "#.,:\"(){}[]".contains(c);
    let joined = |parts: &mut dyn Iterator<Item = &str>| {
        let words = parts.map(|part| part.trim_matches(is_edge));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty() && !is_result(word)));
        (!words.is_empty()).then(|| words.join(" "))
    };
    let cell = String::as_str;
    joined(&mut cells[..place].iter().map(cell).chain([before, after]))
        .or_else(|| joined(&mut cells.get(place + 1).map(cell).into_iter()))
}

/// Whether some part of a line has the shape of a position, however faulty.
pub fn may_hold_position(line: &str, variant: Variant) -> bool {
    let mut parts = line.split(['\t', ';', '|', '"']).map(str::trim);
    parts.any(|part| is_fen_like(part) || is_line_like(part, variant) || is_opening(part, variant))
}

/// Whether a line begins with a problem's number, such as `#30`, and so is no comment.
pub fn is_numbered_row(line: &str, variant: Variant) -> bool {
    let number = line.trim_start().strip_prefix('#').unwrap_or_default();
    number.starts_with(|c: char| c.is_ascii_digit()) && may_hold_position(line, variant)
}

/// Whether a quote marks the end of a cell.
fn is_quoted(row: &str, cell: &str) -> bool {
    let after = row.split_once(&cell.replace('"', "\"\""));
    after.is_some_and(|(_, rest)| rest.trim_start().starts_with('"'))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_the_column_of_names_or_the_words_around_the_position() {
        for (header, row, label) in [
            ("", "W:WK6,K9:BK15", None),
            ("", "1. 11-15 23-19 2. 8-11", None),
            ("", "[FEN \"W:WK6,K9:BK15\"] 1-0", None),
            ("", "Payne's draw: W:WK6,K9:BK15", Some("Payne's draw")),
            ("", "W:WK6,K9:BK15 # easy", Some("easy")),
            (
                "",
                "001 11-15 23-19 8-11 Old Fourteenth",
                Some("001 Old Fourteenth"),
            ),
            ("", "7\tW:WK6,K9:BK15\twin", Some("7")),
            (
                "",
                "11-15 23-19; 8-11;Old Fourteenth",
                Some("Old Fourteenth"),
            ),
            (
                "id,fen,Name",
                "1,W:WK6,K9:BK15,\"A, \"\"B\"\"\"",
                Some("A, \"B\""),
            ),
            ("id;fen", "4;W:WK6,K9:BK15", Some("4")),
            ("name;fen", ";W:WK6,K9:BK15", None),
            ("tier\tfen", "small\tW:WK6,K9:BK15", None),
        ] {
            let mut columns = RowReader::default();
            columns.read_header(header);
            assert_eq!(
                columns.row(row, Variant::English).label.as_deref(),
                label,
                "{row}"
            );
        }
    }
}
