use std::{fmt, io};

use crownhead_core::{FenError, MoveError, Variant};

use crate::text::excerpt;
use crate::{MAX_NESTING, MAX_RECORD_BYTES, Record};

/// Why a [`Reader`](crate::Reader) has no record to give.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file could not be read. The kind is `InvalidData` if it is not text.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// One record is damaged.
    #[error("{fault}")]
    Damaged {
        /// Its first fault.
        fault: RecordFault,
        /// What could be read, with the damaged text as comments. Of a record that is too large,
        /// only tags remain.
        salvage: Box<Record>,
    },
}

/// Bytes that are not text in the encoding in which they are read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "from line {line} on, this is binary data or text in another encoding than {encoding}; save the file as UTF-8 text"
)]
pub struct NotText {
    pub(crate) line: u64,
    pub(crate) encoding: &'static str,
}

/// A label that names no encoding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown encoding {0:?}; give a label such as windows-1251 or utf-16le")]
pub struct UnknownEncoding(pub(crate) String);

/// What is wrong with a record, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordFault {
    /// The record's place in the file, from 1.
    pub record: u64,
    /// The start of its Event tag.
    pub event: Option<String>,
    /// The line in the file.
    pub line: u64,
    /// The ply of a faulty move, from 1.
    pub ply: Option<u32>,
    /// What is wrong.
    pub cause: Box<Cause>,
    /// For a record whose tags name no game: the other variants in which it replays.
    pub replays_as: Vec<Variant>,
    /// For such a record: the game that its file's evidence chose for it, if that is not English.
    pub read_as: Option<Variant>,
}

/// The cause of a [`RecordFault`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The record is longer than [`MAX_RECORD_BYTES`].
    #[error("the record is longer than the limit of {MAX_RECORD_BYTES} bytes")]
    TooLarge,
    /// Variations are nested deeper than [`MAX_NESTING`].
    #[error("variations are nested deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    /// A tag lacks a quote or its closing bracket.
    #[error("a tag does not have the form [Name \"value\"]")]
    MalformedTag,
    /// A `{` has no `}`.
    #[error("a comment is opened with {{ and never closed")]
    UnclosedComment,
    /// A `(` has no `)`.
    #[error("a variation is opened with ( and never closed")]
    UnclosedVariation,
    /// A `)` has no `(`.
    #[error("a ) closes no variation")]
    UnopenedVariation,
    /// A `/FEN` has no closing `/`.
    #[error("a /FEN command is not closed with / on its line")]
    UnclosedSetup,
    /// A GameType or Variant tag names a game that is not supported.
    #[error("the tags name a game that is not supported: {0:?}")]
    UnsupportedGame(String),
    /// The tags name two games.
    #[error("the tags name two games, {0} and {1}")]
    TwoGames(Variant, Variant),
    /// Nothing names the game, and captures are written as only Russian draughts writes them.
    #[error("no tag names the game, and the notation is not that of English checkers")]
    RussianNotation,
    /// The record gives two results.
    #[error("the record gives two results, {0} and {1}")]
    TwoResults(crate::PrintedResult, crate::PrintedResult),
    /// A FEN is not a position.
    #[error(transparent)]
    Fen(FenError),
    /// A move is unreadable or illegal, or ambiguous even in the light of later moves.
    #[error(transparent)]
    Move(MoveError),
    /// The record gives two first positions.
    #[error("the record gives two positions, {0:?} and {1:?}; end each record with *")]
    TwoPositions(String, String),
    /// A record with no FEN and no moves seems to have a position in its prose.
    #[error("{0:?} seems to give a position; write it as a tag, such as [FEN \"W:W22:BK10\"]")]
    PositionInProse(String),
    /// A move stands in a sentence, which may only mention it.
    #[error("{0:?} stands in a sentence, and may not have been played; put the prose in braces")]
    MoveInProse(String),
    /// The main line jumps to a position that its moves do not reach.
    #[error("it sets up another position in mid-game, which a tree of moves cannot follow")]
    MidGameSetup,
}

impl RecordFault {
    pub(crate) fn new(record: &Record, line: u64, cause: Cause) -> RecordFault {
        let event = record.tag("Event").filter(|event| !event.is_empty());
        RecordFault {
            record: record.number,
            event: event.map(excerpt),
            line,
            ply: None,
            cause: Box::new(cause),
            replays_as: Vec::new(),
            read_as: None,
        }
    }
}

impl fmt::Display for RecordFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "game {}", self.record)?;
        if let Some(event) = &self.event {
            write!(f, " ({event})")?;
        }
        if let Some(variant) = self.read_as {
            write!(f, ", read as {variant}")?;
        }
        write!(f, ", line {}", self.line)?;
        if let Some(ply) = self.ply {
            write!(f, ", ply {ply}")?;
        }
        write!(f, ": {}", self.cause)?;
        if let [first, others @ ..] = &self.replays_as[..] {
            write!(f, "; the record replays as {first}")?;
            let others: Vec<_> = others.iter().map(|other| other.name()).collect();
            if !others.is_empty() {
                write!(f, " (or {})", others.join(", "))?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for RecordFault {}
