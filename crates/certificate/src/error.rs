//! Why a certificate is not accepted.

use std::fmt;

use crownhead_core::{Material, Variant};
use crownhead_tables::BoundLimits;

use crate::Claim;

/// Why a certificate could not be read, is wrong, or could not be checked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file does not begin as a certificate does.
    #[error("this is not a crownhead certificate")]
    NotACertificate,
    /// The file has a format version that this program does not read.
    #[error("the certificate has format version {0}, which this release cannot read")]
    Version(u16),
    /// The file stops short.
    #[error("the certificate is truncated: it ends at byte {length}, within {part}")]
    Truncated {
        /// The length of the file.
        length: usize,
        /// What was being read.
        part: &'static str,
    },
    /// A field holds something that it may not.
    #[error("the certificate is damaged at byte {offset}: {reason}")]
    Damaged {
        /// Where the field begins.
        offset: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// A set of lemmas is not laid out as it should be.
    #[error("in the proof that {claim}, {} {reason}", .part.map_or("the set of lemmas".to_owned(), |part| format!("part {part}")))]
    BadPart {
        /// What its lemmas are meant to show.
        claim: Claim,
        /// The part at fault, from 1, unless it is the list of the parts.
        part: Option<u64>,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The certificate relies on these tables, smallest first, which are not there or prove less here. A
    /// bound table comes with its limits. The certificate is neither confirmed nor refuted.
    #[error("the certificate relies on the {}{}", match .0[.0.len() - 1] {
        (material, Some(_)) => format!("bound table {material}, which is missing or proves less here"),
        (material, None) => format!("table {material}, which is missing"),
    }, match .0.len() {
        1 => String::new(),
        count => format!(", and on {} more such", count - 1),
    })]
    MissingTables(Vec<(Material, Option<BoundLimits>)>),
    /// A file of lemmas could not be read or written.
    #[error("{0}")]
    Io(#[source] std::io::Error),
    /// The tables belong to another game.
    #[error("the certificate's variant is {certificate}, not {tables}")]
    WrongVariant {
        /// The game that the certificate names.
        certificate: Variant,
        /// The game of the tables.
        tables: Variant,
    },
    /// A proof does not show its claim.
    #[error("{place}: {flaw}")]
    Invalid {
        /// Where it fails.
        place: Box<FlawSite>,
        /// How it fails.
        flaw: Flaw,
    },
    /// The check would follow more than so many moves, so the certificate is neither confirmed nor refuted.
    #[error("the forced captures of this certificate pass the checker's limit of {0} moves")]
    TooManyCaptures(u64),
    /// The positions seen so far do not fit in the memory allowed.
    #[error("checking needs more memory than the {0} bytes allowed")]
    Memory(u64),
    /// The caller asked for the check to end.
    #[error("the check was stopped")]
    Stopped,
    /// A table could not be read.
    #[error(transparent)]
    Tables(#[from] crownhead_tables::Error),
}

/// A position within a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlawSite {
    /// What the strategy is meant to show.
    pub claim: Claim,
    /// The position.
    pub fen: String,
    /// How many moves lead to it from the root, in the order of the file; 0 for a lemma.
    pub plies: usize,
    /// The part that has it, from 1, if it is a lemma.
    pub part: Option<u64>,
}

impl fmt::Display for FlawSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in the proof that {}, at {}", self.claim, self.fen)?;
        match self.part {
            Some(part) => write!(f, " (part {part})"),
            None => write!(f, " (ply {})", self.plies),
        }
    }
}

/// How a proof fails.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The opponent has this move, and the strategy does not answer it.
    #[error("the reply {0} is missing")]
    MissingReply(String),
    /// The rules do not allow this move, or it is listed twice.
    #[error("the move {0} is illegal or listed twice")]
    IllegalMove(String),
    /// The side that has the strategy must name one move, and names this many.
    #[error("the strategy must choose one move, not {0}")]
    NotOneChoice(u32),
    /// A win returns to a position on its own path.
    #[error("play returns to this position, and a cycle does not win")]
    Cycle,
    /// The tables do not bear the claim out.
    #[error("false leaf: by the tables, the claim is not true here")]
    FalseLeaf,
    /// The game is said to be over, and is not, or it ends badly for the claim.
    #[error("false leaf: the game does not end here as claimed")]
    FalseEnd,
    /// The position is said to have come earlier, and has not.
    #[error("this position is said to be dealt with earlier, and is not")]
    NotSeen,
    /// After this move of the opponent, or with none at the root, no play reaches a lemma or the tables
    /// in the way that the claim needs.
    #[error("{}, nothing leads to a lemma or a table that shows the claim", .0.as_ref().map_or("from here".to_owned(), |played| format!("after {played}")))]
    NotClosed(Option<String>),
    /// The strategy's bytes cannot be decoded, stop early or go on too long.
    #[error("the strategy cannot be read: {0}")]
    Unreadable(String),
}
