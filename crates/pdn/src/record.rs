use std::fmt;

use crownhead_core::{Position, Value, Variant};

use crate::Score;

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
    pub terminator: Option<Score>,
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
    /// A move number. Replay ignores it.
    Number {
        /// The number.
        number: u32,
        /// Whether it has three dots, for the second player's move.
        second: bool,
    },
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

impl Item {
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
}

impl WrittenMove {
    pub(crate) fn new(text: String, strength: &str, line: u64) -> WrittenMove {
        WrittenMove {
            text,
            strength: strength.to_owned(),
            line,
        }
    }

    /// The squares and separators, without spaces.
    pub fn text(&self) -> &str {
        &self.text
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
        let [win, draw, loss] = match variant {
            Variant::International | Variant::International6x6 => ["2-0", "1-1", "0-2"],
            _ => ["1-0", "1/2-1/2", "0-1"],
        };
        let result = match value.map(|value| if moves_first { value } else { -value }) {
            Some(Value::Win) => win,
            Some(Value::Draw) => draw,
            Some(Value::Loss) => loss,
            None => "*",
        };
        let mut record = Record::default();
        record.set_tag("Event", event);
        record.set_tag("Result", result);
        record.set_variant(variant);
        record.set_tag("FEN", &start.fen());
        record
    }

    /// The value of the first tag with this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags_named(name).next().map(|tag| &*tag.value)
    }

    pub(crate) fn tags_named(&self, name: &str) -> impl Iterator<Item = &Tag> {
        let tags = self.tags.iter();
        tags.filter(move |tag| tag.name.eq_ignore_ascii_case(name))
    }

    /// Changes the first tag with this name, or adds one.
    pub fn set_tag(&mut self, name: &str, value: &str) {
        let (mut tags, value) = (self.tags.iter_mut(), value.to_owned());
        match tags.find(|tag| tag.name.eq_ignore_ascii_case(name)) {
            Some(tag) => tag.value = value,
            None => self.tags.push(Tag {
                name: name.to_owned(),
                value,
                line: 0,
            }),
        }
    }
}
