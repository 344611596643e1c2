//! A piece of a large proof of a hold: some lemmas, and the *premises* that they rest on.
//!
//! A premise is a lemma that the piece leaves to another. Endless play is enough for a hold, so pieces
//! may rest on each other in any order: if each is closed given its premises, and every premise is a
//! lemma of one of them, then their union is closed.

mod ledger;
mod support;
mod top;

use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

use crownhead_core::{Color, Move, Position, Variant};
use sha2::{Digest, Sha256};

pub use self::ledger::{LedgerEntry, WholePiece};
pub use self::support::{Support, open_premises, supported};
use crate::certificate::FieldCursor;
use crate::lemmas::{LemmaScratch, LemmaSet, SharedBytes, Topic};
use crate::{Aim, Certificate, Claim, Conclusion, Error, NamedTable};

const VERSION: u16 = 1;

/// A hold of one position, given some premises. Nothing vouches for it until it is checked.
///
/// Its position and its lemmas have White as the side that holds, with the board turned round if
/// need be.
#[derive(Clone, Debug)]
pub struct Piece {
    entry: LedgerEntry,
    proof: Certificate,
    premises: LemmaSet,
}

/// A piece that the checker has found to be closed, given its premises.
#[derive(Clone, Debug)]
pub struct CheckedPiece(pub(crate) Piece);

impl Piece {
    /// The first bytes of every piece.
    pub const MAGIC: &[u8; 8] = b"CROWNPCE";
    /// The extension of its file.
    pub const EXTENSION: &str = "piece";
    /// What the lemmas of every piece are true of.
    pub const CLAIM: Claim = Claim {
        side: Color::White,
        aim: Aim::Hold,
    };

    /// Puts a piece together, without checking it.
    ///
    /// # Panics
    /// Unless both sets are of [`CLAIM`](Self::CLAIM), in the entry's game.
    #[doc(hidden)]
    pub fn new(
        entry: LedgerEntry,
        [own, premises]: [LemmaSet; 2],
        tables: Vec<NamedTable>,
    ) -> Piece {
        let root = entry.facing_position();
        assert_eq!(premises.topic(), Piece::topic(root.variant()));
        let conclusion = match root.turn() {
            Color::White => Conclusion::AtLeastDraw,
            Color::Black => Conclusion::AtMostDraw,
        };
        Piece {
            entry,
            proof: Certificate::in_parts(root, conclusion, vec![own]).naming(tables),
            premises,
        }
    }

    /// The topic of the pieces of a game.
    pub fn topic(variant: Variant) -> Topic {
        let claim = Piece::CLAIM;
        Topic { variant, claim }
    }

    /// Where it lies in the game, and what it took.
    pub fn entry(&self) -> &LedgerEntry {
        &self.entry
    }

    /// The position that White holds.
    pub fn root(&self) -> Position {
        self.proof.root()
    }

    /// The lemmas that it proves.
    pub fn lemmas(&self) -> &LemmaSet {
        &self.proof.sets()[0]
    }

    /// The lemmas that it leaves to others.
    pub fn premises(&self) -> &LemmaSet {
        &self.premises
    }

    /// The tables that its own lemmas rely on.
    pub fn tables(&self) -> &[NamedTable] {
        self.proof.tables()
    }

    /// The positions from its entry's start in which the side that holds moves, each with its move.
    pub fn choices(&self) -> impl Iterator<Item = (Position, Move)> {
        let plies = self.entry.plies();
        plies.filter(|(position, _)| position.turn() == self.entry.side)
    }

    /// The size of its lemmas and premises.
    pub fn size(&self) -> u64 {
        self.proof.size() + self.premises.bytes().len() as u64
    }

    /// The SHA-256 of its file, in hexadecimal.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        self.write_to(&mut hasher).expect("hashing cannot fail");
        format!("{:x}", hasher.finalize())
    }

    /// A name for its file, which its top shares.
    pub fn file_name(&self) -> String {
        let whole = self.entry.whole.as_ref();
        let digest = whole.map_or_else(|| self.digest(), |whole| whole.digest.clone());
        format!(
            "{}-{digest:.16}.{}",
            self.entry.claim().label(),
            Piece::EXTENSION
        )
    }

    /// Writes its file.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let entry = self.entry.to_json();
        let mut head = [&Piece::MAGIC[..], &VERSION.to_le_bytes()].concat();
        head.extend((entry.len() as u32).to_le_bytes());
        head.extend(entry.bytes());
        head.extend(self.proof.size().to_le_bytes());
        head.extend(crc32fast::hash(&head).to_le_bytes());
        out.write_all(&head)?;
        self.proof.write_to(out)?;
        out.write_all(self.premises.bytes())
    }

    /// Reads a file as [`Certificate::read`] does, without checking the proof.
    ///
    /// # Errors
    /// If it cannot be read, or is not a whole, undamaged piece of a version that this release reads.
    pub fn read(input: &mut dyn Read, scratch: &Path, memory: u64) -> Result<Piece, Error> {
        let bytes = LemmaScratch::at(scratch).copy(input, memory);
        Piece::parse(&bytes.map_err(Error::Io)?)
    }

    /// The same for a file that is compiled in.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_static(bytes: &'static [u8]) -> Result<Piece, Error> {
        Piece::parse(&SharedBytes::new(bytes))
    }

    fn parse(bytes: &SharedBytes) -> Result<Piece, Error> {
        let mut fields = FieldCursor::new(bytes);
        if fields.array("the header")? != *Piece::MAGIC {
            return Err(Error::NotACertificate);
        }
        match u16::from_le_bytes(fields.array("the header")?) {
            VERSION => {}
            other => return Err(Error::Version(other)),
        }
        let length = u32::from_le_bytes(fields.array("the ledger's entry")?);
        let entry = fields.span(length.into(), "the ledger's entry")?;
        let size = u64::from_le_bytes(fields.array("the size of its lemmas")?);
        fields.checksum()?;
        let damaged = |reason| Error::Damaged {
            offset: entry.start,
            reason,
        };
        let entry = LedgerEntry::from_json(&bytes[entry.clone()]).map_err(damaged)?;
        let span = fields.span(size, "its lemmas")?;
        let (own, rest) = (bytes.slice(span.clone()), span.end..bytes.len());
        let proof = Certificate::parse(&own, || own.clone())?;
        let topic = Piece::topic(entry.start.variant());
        let topics = Vec::from_iter(proof.sets().iter().map(LemmaSet::topic));
        if proof.root() != entry.facing_position() || topics != [topic] {
            return Err(damaged(
                "its lemmas are not of the hold that its entry names".into(),
            ));
        }
        Ok(Piece {
            entry,
            proof,
            premises: LemmaSet::parse(bytes.slice(rest), topic)?,
        })
    }
}

impl CheckedPiece {
    /// A piece that the caller knows to have passed a check with the tables that it names.
    #[doc(hidden)]
    pub fn checked_before(piece: Piece) -> CheckedPiece {
        CheckedPiece(piece)
    }
}

impl Deref for CheckedPiece {
    type Target = Piece;

    fn deref(&self) -> &Piece {
        &self.0
    }
}
