//! Lists of positions, one a line, however an editor or a spreadsheet saved them.

mod columns;
mod lines;
mod move_lines;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crownhead_core::{Position, Variant};
use crownhead_pdn::Reader;

use self::columns::ListHeader;
use self::lines::{Line, Lines};
use crate::failure::Failure;
use crate::globals::Globals;

/// The most lines of title and header that are skipped before the first position.
const MOST_TITLE_LINES: usize = 5;

/// A position of a list, or why its line gives none.
pub type ListedPosition = Result<Position, Failure>;

/// A file of positions, read a piece at a time.
pub struct PositionList<'a> {
    name: String,
    lines: Lines<Box<dyn Read>>,
    globals: &'a Globals,
    layout: ListHeader,
    /// The lines skipped so far as a title or header, until the first item.
    titles: Option<Vec<Line>>,
    /// Why no position can be answered, if the last tag that names a game names another.
    other_game: Option<String>,
    /// The line of a FEN tag whose record has not ended, so that moves would go on from it.
    open_fen_tag: Option<u64>,
}

impl<'a> PositionList<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, globals: &'a Globals) -> Result<PositionList<'a>, Failure> {
        let (name, input): (_, Box<dyn Read>) = if path == Path::new("-") {
            ("standard input".to_owned(), Box::new(io::stdin()))
        } else {
            let file = File::open(path).map_err(|error| Failure::io(path, &error))?;
            (path.display().to_string(), Box::new(file))
        };
        Ok(PositionList {
            lines: Lines::new(input).map_err(|error| unreadable(&name, error))?,
            name,
            globals,
            layout: ListHeader::default(),
            titles: Some(Vec::new()),
            other_game: None,
            open_fen_tag: None,
        })
    }

    /// The items that have arrived, or `None` at the end. It never waits for more input than one
    /// line, so a program can ask and be answered in turn over a pipe.
    pub fn next_batch(&mut self) -> Result<Option<Vec<ListedPosition>>, Failure> {
        let lines = self.lines.next_batch();
        let lines = lines.map_err(|error| unreadable(&self.name, error))?;
        let Some(lines) = lines else {
            // With no position after them, the lines were no title.
            let titles = self.titles.take();
            if titles.as_ref().is_some_and(Vec::is_empty) {
                self.globals.note(format!("{} has no positions", self.name));
            }
            return Ok(titles.map(|lines| lines.iter().map(|line| self.item(line)).collect()));
        };
        let mut items = Vec::new();
        for line in lines {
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

    fn heed_fen_tag(&mut self, line: &Line) {
        let text = line.text.trim();
        let last_word = text.split_whitespace().next_back();
        if columns::has_fen(text) {
            self.open_fen_tag =
                (text.starts_with('[') && text.ends_with(']')).then_some(line.number);
        } else if last_word.is_some_and(move_lines::is_result) {
            self.open_fen_tag = None;
        }
    }

    fn skips_as_title(&mut self, line: &Line) -> bool {
        let variant = self.variant();
        if line.is_cut || columns::may_hold_position(&line.text, variant) {
            return false;
        }
        let header = ListHeader::from_header(&line.text);
        let is_title = match &mut self.titles {
            Some(titles) if titles.len() < MOST_TITLE_LINES => {
                titles.extend(header.is_none().then(|| line.clone()));
                true
            }
            // Joined files repeat their header.
            _ => header.is_some(),
        };
        self.layout = header.unwrap_or(self.layout);
        is_title
    }

    fn end_titles(&mut self) {
        for title in self.titles.take().unwrap_or_default() {
            let place = self.place(&title);
            self.globals.note(format!("{place}: skipped as a title"));
        }
    }

    fn item(&self, line: &Line) -> ListedPosition {
        let text = if line.is_cut {
            Err(format!("the line is over {} bytes", lines::LONGEST))
        } else if let Some(cause) = &self.other_game {
            Err(cause.clone())
        } else if let Some(tag) = self.open_fen_tag
            && move_lines::has_move(&line.text)
            && !move_lines::is_start(&line.text)
            && !columns::has_fen(&line.text)
        {
            Err(format!(
                "these moves may go on from the FEN tag of line {tag}; put them on that line, or end it with *"
            ))
        } else {
            self.layout.position_text(&line.text, self.variant())
        };
        text.map_err(Failure::usage)
            .and_then(|text| self.globals.parse_position(text))
            .map_err(|failure| failure.at(self.place(line)))
    }

    fn place(&self, line: &Line) -> String {
        format!("{}, line {}", self.name, line.number)
    }
}

fn unreadable(name: &str, error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::InvalidData => Failure::usage(error).at(name),
        _ => Failure::fault(error).at(name),
    }
}

/// An empty line, an empty row of a spreadsheet, a rule or fence, a comment, or what PDN puts
/// around a FEN: other tags, and a result.
fn is_blank(line: &str, variant: Variant) -> bool {
    let is_filler = |c: char| c.is_whitespace() || "\u{feff}\u{1a},;|\"-=".contains(c);
    let text = line.trim_start_matches(is_filler);
    let is_comment =
        line.trim_start().starts_with(['#', '%']) && !columns::is_numbered_row(line, variant);
    let is_other_tag =
        text.starts_with('[') && line.trim_end().ends_with("\"]") && !columns::has_fen(text);
    text.is_empty()
        || is_other_tag
        || move_lines::is_result(line)
        || is_comment
        || line.starts_with("```")
}
