use std::fmt;

use crownhead_core::{Position, Value};

use crate::{MoveNumber, PrintedResult};

/// A game or a problem, as it is written. Nothing in it has been checked against any rules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// Its place in the file, from 1.
    pub number: u64,
    /// The line on which it starts, from 1.
    pub line: u64,
    /// The tags in their order. A name may occur twice.
    pub tags: Vec<Tag>,
    /// The main line, with its comments and variations.
    pub body: Vec<Item>,
    /// The result behind the moves.
    pub terminator: Option<PrintedResult>,
}

/// A pair such as `[Event "Manchester 1841"]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tag {
    /// The name, in the letter case of the file.
    pub name: String,
    /// The value, with its escapes undone.
    pub value: String,
    /// The line in the file, or 0.
    pub line: u64,
}

/// One element of a line of play.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item {
    /// A move number. It decides only how a move is cited.
    Number(MoveNumber),
    /// A move.
    Move(WrittenMove),
    /// A numeric annotation glyph such as `$1`. A star behind a move is read as `$7`.
    Glyph(u32),
    /// A comment, or prose that stood in parentheses or in the open.
    Comment(String),
    /// An alternative to the move before it.
    Variation(Vec<Item>),
    /// A `/FEN "..."/` command, from whose position play goes on.
    Setup {
        /// The position as written.
        fen: String,
        /// The line in the file, or 0.
        line: u64,
    },
}

impl Tag {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Whether the value is more than a stand-in for one that is unknown.
    pub(crate) fn is_given(&self) -> bool {
        !matches!(self.value.trim(), "" | "?" | "-" | "*")
    }
}

impl Item {
    /// The glyph for an only move, which books write as a star.
    pub const ONLY_MOVE: u32 = 7;

    /// A stand-in for moves that could not be read. It is written as a comment, and replay refuses
    /// it even then.
    pub fn unread(text: &str) -> Item {
        Item::Move(WrittenMove::new(crate::text::excerpt(text), "", 0))
    }

    pub(crate) fn comment(&self) -> Option<&str> {
        match self {
            Item::Comment(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is_play(&self) -> bool {
        matches!(self, Item::Move(_) | Item::Setup { .. })
    }
}

/// A move as written, or a word that stands where a move should. `Display` adds its strength mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenMove {
    text: String,
    strength: String,
    line: u64,
    /// It ends its record, and is a score such as `3-7` if it cannot be played.
    pub(crate) may_be_score: bool,
}

impl WrittenMove {
    pub(crate) fn new(text: String, strength: &str, line: u64) -> WrittenMove {
        WrittenMove {
            text,
            strength: strength.to_owned(),
            line,
            may_be_score: false,
        }
    }

    /// The squares and separators in plain spelling. A short move has a file for its first square.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_lettered(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    /// Whether it is written as `d4:b6` is.
    pub(crate) fn is_russian_capture(&self) -> bool {
        self.is_lettered() && self.text.contains(':')
    }

    /// A mark such as `!?`, or nothing.
    pub fn strength(&self) -> &str {
        &self.strength
    }

    /// The line in the file, or 0.
    pub fn line(&self) -> u64 {
        self.line
    }
}

impl fmt::Display for WrittenMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.text, self.strength)
    }
}

impl Record {
    /// A record with no moves yet, whose tags give the game, the position and the result that
    /// matches a value for the side to move.
    pub fn of_position(event: &str, start: &Position, value: Option<Value>) -> Record {
        let variant = start.variant();
        let moves_first = start.turn() == variant.first_player();
        let value = value.map(|value| if moves_first { value } else { -value });
        let mut record = Record::default();
        record.set_tag("Event", event);
        record.set_tag("Result", PrintedResult::text_of(value, variant));
        record.set_variant(variant);
        record.set_tag("FEN", &start.fen());
        record
    }

    /// The value of the first tag with this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags_named(name).next().map(|tag| &*tag.value)
    }

    pub(crate) fn tags_named(&self, name: &str) -> impl Iterator<Item = &Tag> {
        self.tags.iter().filter(move |tag| tag.is_named(name))
    }

    pub(crate) fn given_tags(&self, name: &str) -> impl Iterator<Item = &Tag> {
        self.tags_named(name).filter(|tag| tag.is_given())
    }

    /// The moves of the main line.
    pub(crate) fn moves(&self) -> impl Iterator<Item = &WrittenMove> {
        self.body.iter().filter_map(|item| match item {
            Item::Move(written) => Some(written),
            _ => None,
        })
    }

    /// Changes the first tag with this name, or adds one.
    pub fn set_tag(&mut self, name: &str, value: &str) {
        let (mut tags, value) = (self.tags.iter_mut(), value.to_owned());
        match tags.find(|tag| tag.is_named(name)) {
            Some(tag) => tag.value = value,
            None => self.tags.push(Tag {
                name: name.to_owned(),
                value,
                line: 0,
            }),
        }
    }
}
