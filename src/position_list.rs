//! Lists of positions, one a line, however an editor or a spreadsheet saved them.

mod cells;
mod columns;
mod fens;
mod lines;
mod move_lines;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crownhead::{Error, History, Position, Variant};
use crownhead_core::scan::is_result;
use crownhead_pdn::{Reader, Record, TextChunks};

use self::columns::{ListRow, RowReader};
use self::lines::{LineReader, NumberedLine};
use crate::failure::bad_usage;
use crate::globals::Globals;

/// The most lines of title and header that are skipped before the first position.
const MOST_TITLE_LINES: usize = 5;

/// A row of a list.
pub struct ListedPosition {
    /// Its position, or why it gives none. A `variant` column may put it in any game.
    pub position: Result<Position, Error>,
    /// What the row's moves, or the opening that it names, say of the position.
    pub history: History,
    /// The cell of a column of names, or else the words around the position. It may have line breaks.
    pub label: Option<String>,
}

/// A file of positions, read a piece at a time.
pub struct PositionList<'a> {
    name: String,
    lines: LineReader<Box<dyn Read>>,
    globals: &'a Globals,
    columns: RowReader,
    /// The lines so far of a row that has a line break in a quoted cell.
    open_row: Option<NumberedLine>,
    /// The lines skipped so far as a title or header, until the first item.
    titles: Option<Vec<NumberedLine>>,
    /// Why no position can be answered, if the last tag that names a game names another.
    other_game: Option<String>,
    /// The line of a FEN tag whose record has not ended, so that moves would go on from it.
    open_fen_tag: Option<u64>,
}

impl<'a> PositionList<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(
        path: &Path,
        encoding: Option<&str>,
        globals: &'a Globals,
    ) -> Result<PositionList<'a>, Error> {
        let (name, input): (_, Box<dyn Read>) = if path == Path::new("-") {
            ("standard input".to_owned(), Box::new(io::stdin()))
        } else {
            let file = File::open(path).map_err(|error| Error::io(path, &error))?;
            (path.display().to_string(), Box::new(file))
        };
        let mut chunks = TextChunks::new(input);
        if let Some(label) = encoding {
            chunks = chunks.with_encoding(label)?;
        }
        Ok(PositionList {
            lines: LineReader::new(chunks),
            name,
            globals,
            columns: RowReader::default(),
            open_row: None,
            titles: Some(Vec::new()),
            other_game: None,
            open_fen_tag: None,
        })
    }

    /// The items that have arrived, or `None` at the end. It never waits for more input than one
    /// row, so a program can ask and be answered in turn over a pipe.
    pub fn next_batch(&mut self) -> Result<Option<Vec<ListedPosition>>, Error> {
        let lines = self.lines.next_batch();
        let lines = lines.map_err(|error| Error::of_reading(&error).at(&self.name))?;
        let Some(lines) = lines else {
            if let Some(row) = self.open_row.take() {
                let cause = "a quote opens a cell and is never closed, so no later line is read";
                return Err(bad_usage(cause).at(self.place(&row)));
            }
            // With no position after them, the lines were no title.
            let titles = self.titles.take();
            if titles.as_ref().is_some_and(Vec::is_empty) {
                self.globals.note(format!("{} has no positions", self.name));
            }
            return Ok(titles.map(|lines| lines.iter().map(|line| self.item(line)).collect()));
        };
        let mut items = Vec::new();
        for line in lines {
            let Some(line) = self.whole_row(line) else {
                continue;
            };
            self.heed_game_tags(&line.text);
            if !is_blank(&line.text, self.variant()) && !self.skips_as_title(&line) {
                self.end_titles();
                items.push(self.item(&line));
            }
            self.heed_fen_tag(&line);
        }
        Ok(Some(items))
    }

    fn variant(&self) -> Variant {
        self.globals.variant()
    }

    /// The row that a line ends, unless a quoted cell goes on behind it.
    fn whole_row(&mut self, mut line: NumberedLine) -> Option<NumberedLine> {
        if let Some(mut row) = self.open_row.take() {
            if fens::is_fen_like(&line.text) {
                let (place, first) = (self.place(&line), row.number);
                (self.globals).note(format!(
                    "{place}: read as part of a quoted cell of line {first}"
                ));
            }
            row.text.extend(["\n", &line.text]);
            row.is_cut = row.text.len() > lines::LONGEST;
            line = row;
        }
        if line.is_cut
            || !self.columns.is_open(&line.text)
            || is_comment(&line.text, self.variant())
        {
            return Some(line);
        }
        self.open_row = Some(line);
        None
    }

    fn heed_game_tags(&mut self, line: &str) {
        let names_game = |tag: &str| {
            let is_at = |name: &str| {
                tag.get(..name.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(name))
            };
            is_at("GameType") || is_at("Variant")
        };
        if !line.split('[').skip(1).any(names_game) {
            return;
        }
        match Reader::new(line.as_bytes())
            .flatten()
            .next()
            .map(|record| record.variant())
        {
            Some(Ok(Some(game))) => {
                let remedy = format!("a tag names the game {game}; try --variant {game}");
                self.other_game = (game != self.variant()).then_some(remedy);
            }
            Some(Err(fault)) => self.other_game = Some(fault.cause.to_string()),
            _ => {}
        }
    }

    fn heed_fen_tag(&mut self, line: &NumberedLine) {
        let text = line.text.trim();
        let last_word = text.split_whitespace().next_back();
        if fens::has_fen(text) {
            self.open_fen_tag =
                (text.starts_with('[') && text.ends_with(']')).then_some(line.number);
        } else if last_word.is_some_and(is_result) {
            self.open_fen_tag = None;
        }
    }

    fn skips_as_title(&mut self, line: &NumberedLine) -> bool {
        let variant = self.variant();
        if line.is_cut || columns::may_hold_position(&line.text, variant) {
            return false;
        }
        // Joined files repeat their header.
        if self.columns.read_header(&line.text) {
            return true;
        }
        let has_room = |titles: &&mut Vec<NumberedLine>| titles.len() < MOST_TITLE_LINES;
        let titles = self.titles.as_mut().filter(has_room);
        let titles = titles.filter(|_| !self.columns.is_in_table(&line.text));
        titles.map(|titles| titles.push(line.clone())).is_some()
    }

    fn end_titles(&mut self) {
        for title in self.titles.take().unwrap_or_default() {
            let place = self.place(&title);
            self.globals.note(format!("{place}: skipped as a title"));
        }
    }

    fn item(&mut self, line: &NumberedLine) -> ListedPosition {
        let row = self.columns.row(&line.text, self.variant());
        let read = self.position(line, &row);
        ListedPosition {
            history: read.as_ref().map_or_else(|_| History::default(), |it| it.1),
            position: (read.map(|it| it.0)).map_err(|failure| failure.at(self.place(line))),
            label: row.label,
        }
    }

    fn position(&self, line: &NumberedLine, row: &ListRow) -> Result<(Position, History), Error> {
        let text = if line.is_cut {
            Err(format!("the line is over {} bytes", lines::LONGEST))
        } else if let Some(cause) = &self.other_game {
            Err(cause.clone())
        } else if let Some(tag) = self.open_fen_tag
            && move_lines::has_move(&line.text)
            && !move_lines::is_start(&line.text)
            && !fens::has_fen(&line.text)
        {
            Err(format!(
                "these moves may go on from the FEN tag of line {tag}; put them on that line, or end it with *"
            ))
        } else {
            row.position.clone()
        };
        let text = text.map_err(bad_usage)?;
        let game = self.game(row).map_err(bad_usage)?;
        Ok(Position::parse_with_history(game, &text)?)
    }

    /// The game of a row's `variant` column, or else of the run.
    fn game(&self, row: &ListRow) -> Result<Variant, String> {
        let (mut tagged, named) = (Record::default(), self.globals.named_variant);
        if let Some(game) = &row.game {
            tagged.set_tag("GameType", game);
        }
        let unknown = |_| {
            let game = row.game.as_deref().unwrap_or_default();
            format!("{game:?} is not a game that `crownhead variants` lists")
        };
        // Under another heading, a word such as "Russian" may mean anything.
        let is_explained = named.is_some() && self.columns.has_header();
        match (tagged.variant().map_err(unknown)?, row.mentioned_game) {
            (Some(game), _) if named.is_some_and(|named| named != game) => Err(format!(
                "the row is in the game {game}; leave out --variant to read each row in its own game"
            )),
            (Some(game), _) => Ok(game),
            (None, Some(game)) if game != self.variant() && !is_explained => Err(format!(
                "a cell names the game {game}; head its column \"variant\", or give --variant"
            )),
            _ => Ok(self.variant()),
        }
    }

    fn place(&self, line: &NumberedLine) -> String {
        format!("{}, line {}", self.name, line.number)
    }
}

fn is_comment(line: &str, variant: Variant) -> bool {
    line.trim_start().starts_with(['#', '%']) && !columns::is_numbered_row(line, variant)
}

/// An empty line, an empty row of a spreadsheet, a rule or fence, a comment, or what PDN puts
/// around a FEN: other tags, and a result.
fn is_blank(line: &str, variant: Variant) -> bool {
    let is_filler = |c: char| c.is_whitespace() || "\u{feff}\u{1a},;|\"-=".contains(c);
    let text = line.trim_start_matches(is_filler);
    let is_other_tag =
        text.starts_with('[') && line.trim_end().ends_with("\"]") && !fens::has_fen(text);
    text.is_empty()
        || is_other_tag
        || is_result(line)
        || is_comment(line, variant)
        || line.starts_with("```")
}
