//! The certificate file: a header, and then strategies or sets of lemmas. The layout is in
//! `docs/internals/certificates.md`.

mod fields;

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use crownhead_core::{Color, Position, Setup};

pub(crate) use self::fields::FieldCursor;
use crate::lemmas::{LemmaScratch, LemmaSet, SharedBytes, Topic};
use crate::{Claim, Conclusion, Error, NamedTable};

/// The format of strategies, which is only read.
const OF_STRATEGIES: u16 = 1;
const IN_PARTS: u16 = 2;

/// A position, a conclusion about it, and the proof of each claim behind that. A proof is a set of
/// lemmas in parts, which may be of any size, or in a file of version 1 a strategy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    root: Position,
    conclusion: Conclusion,
    /// The bytes of the file before its sets, which in version 1 is all of them.
    head: Vec<u8>,
    /// Where each is in the head. There are either strategies or sets.
    strategies: Vec<Range<usize>>,
    sets: Vec<LemmaSet>,
    tables: Vec<NamedTable>,
}

impl Certificate {
    /// The first bytes of every certificate.
    pub const MAGIC: &[u8; 8] = b"CROWNPRF";
    /// So many bytes are enough for [`subject`](Self::subject).
    pub const SUBJECT_BYTES: u64 = 128;

    /// Puts a certificate together, without checking it.
    ///
    /// # Panics
    /// Unless there is one set for each of [`Conclusion::claims`].
    #[doc(hidden)]
    pub fn in_parts(root: Position, conclusion: Conclusion, sets: Vec<LemmaSet>) -> Certificate {
        let topics = sets.iter().map(LemmaSet::topic);
        assert!(
            topics.eq(topics_of(&root, conclusion)),
            "each claim has one set"
        );
        let unnamed = Certificate {
            root,
            conclusion,
            head: Vec::new(),
            strategies: Vec::new(),
            sets,
            tables: Vec::new(),
        };
        unnamed.naming(Vec::new())
    }

    /// The same certificate in parts, naming these tables.
    #[doc(hidden)]
    #[must_use]
    pub fn naming(mut self, tables: Vec<NamedTable>) -> Certificate {
        assert!(self.strategies.is_empty(), "strategies name no tables");
        self.tables = tables;
        self.head = self.head_of_parts();
        self
    }

    /// The position that it is about.
    pub fn root(&self) -> Position {
        self.root
    }

    /// What it says about that position.
    pub fn conclusion(&self) -> Conclusion {
        self.conclusion
    }

    /// Each claim with its strategy. A certificate in parts has none.
    pub(crate) fn strategies(&self) -> impl Iterator<Item = (Claim, &[u8])> {
        let frames = self.strategies.iter().map(|span| &self.head[span.clone()]);
        let claims = self.conclusion.claims(self.root.turn());
        claims.into_iter().zip(frames)
    }

    /// The number of its lemmas, or 0 if it is made of strategies.
    pub fn lemmas(&self) -> u64 {
        self.sets.iter().map(LemmaSet::len).sum()
    }

    /// The lemmas of each claim, if it is in parts.
    #[doc(hidden)]
    pub fn sets(&self) -> &[LemmaSet] {
        &self.sets
    }

    /// The number of its parts, or 0 if it is made of strategies.
    pub fn parts(&self) -> u64 {
        self.sets.iter().map(LemmaSet::parts).sum()
    }

    /// The tables that it names. One made of strategies names none, and relies on exact tables alone.
    pub fn tables(&self) -> &[NamedTable] {
        &self.tables
    }

    /// The size of its file.
    pub fn size(&self) -> u64 {
        let sets = self.sets.iter().map(|set| set.bytes().len());
        (self.head.len() + sets.sum::<usize>()) as u64
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes)
            .expect("writing to memory cannot fail");
        bytes
    }

    /// Writes its file, without holding a copy of its parts.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.head)?;
        self.sets
            .iter()
            .try_for_each(|set| out.write_all(set.bytes()))
    }

    fn head_of_parts(&self) -> Vec<u8> {
        let Setup {
            variant,
            turn,
            white,
            black,
            kings,
            royals,
            ..
        } = self.root.setup();
        let mut bytes = [&Self::MAGIC[..], &IN_PARTS.to_le_bytes()].concat();
        bytes.push(variant.name().len() as u8);
        bytes.extend(variant.name().bytes());
        bytes.push(u8::from(turn == Color::Black));
        bytes.extend(
            [white, black, kings, royals]
                .iter()
                .flat_map(|set| set.0.to_le_bytes()),
        );
        bytes.push(
            Conclusion::ALL
                .iter()
                .take_while(|&&other| other != self.conclusion)
                .count() as u8,
        );
        bytes.extend((self.tables.len() as u16).to_le_bytes());
        for table in &self.tables {
            let (mover, opponent) = (table.material.mover, table.material.opponent);
            bytes.extend([mover.men, mover.kings, opponent.men, opponent.kings]);
            bytes.extend(table.limits.map_or([0; 3], |limits| {
                let [max_kings, exact_pieces, two_sided, one_sided] =
                    limits.to_bytes(table.material.pieces());
                [1 + 16 * two_sided + one_sided, max_kings, exact_pieces]
            }));
            bytes.extend(table.digest.to_le_bytes());
        }
        for set in &self.sets {
            bytes.extend((set.bytes().len() as u64).to_le_bytes());
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads the contents of a file, without checking the proof.
    ///
    /// # Errors
    /// If the bytes are not a whole, undamaged certificate of a version that this release reads.
    pub fn from_bytes(bytes: &[u8]) -> Result<Certificate, Error> {
        Certificate::parse(bytes, || SharedBytes::new(bytes.to_vec()))
    }

    /// Whether a file that begins so is in parts, and so is one for [`read`](Self::read).
    pub fn is_in_parts(beginning: &[u8]) -> bool {
        beginning
            .strip_prefix(Self::MAGIC)
            .is_some_and(|rest| rest.starts_with(&IN_PARTS.to_le_bytes()))
    }

    /// As [`from_bytes`](Self::from_bytes), but large parts stay out of memory. They are mapped from a
    /// copy with no name in the directory `scratch`, which nobody can change while it is checked.
    ///
    /// # Errors
    /// Also if the input cannot be read, or the copy fits neither there nor in `memory` bytes.
    pub fn read(input: &mut dyn Read, scratch: &Path, memory: u64) -> Result<Certificate, Error> {
        let bytes = LemmaScratch::at(scratch)
            .copy(input, memory)
            .map_err(Error::Io)?;
        Certificate::parse(&bytes, || bytes.clone())
    }

    /// The position and the conclusion that a file's first bytes give. Nothing vouches for them.
    ///
    /// # Errors
    /// If they are not the beginning of a certificate that this release reads.
    pub fn subject(beginning: &[u8]) -> Result<(Position, Conclusion), Error> {
        read_subject(beginning).map(|(_, _, root, conclusion)| (root, conclusion))
    }

    pub(crate) fn parse(
        bytes: &[u8],
        share: impl FnOnce() -> SharedBytes,
    ) -> Result<Certificate, Error> {
        let (mut fields, version, root, conclusion) = read_subject(bytes)?;
        let topics = Vec::from_iter(topics_of(&root, conclusion));
        if version == OF_STRATEGIES {
            let strategies = topics.iter().map(|_| fields.strategy());
            let strategies = strategies.collect::<Result<_, _>>()?;
            fields.checksum()?;
            fields.finish("its checksum")?;
            return Ok(Certificate {
                root,
                conclusion,
                head: bytes.to_vec(),
                strategies,
                sets: Vec::new(),
                tables: Vec::new(),
            });
        }
        let count = u16::from_le_bytes(fields.array("the tables")?);
        let tables = (0..count)
            .map(|_| fields.table(root.variant()))
            .collect::<Result<_, _>>()?;
        let lengths = topics.iter().map(|_| {
            fields
                .array("the lengths of the sets")
                .map(u64::from_le_bytes)
        });
        let lengths: Vec<u64> = lengths.collect::<Result<_, _>>()?;
        fields.checksum()?;
        let spans = lengths
            .into_iter()
            .map(|length| fields.span(length, "its parts"));
        let spans: Vec<_> = spans.collect::<Result<_, _>>()?;
        fields.finish("its last part")?;
        let shared = share();
        let sets = spans
            .into_iter()
            .zip(topics)
            .map(|(span, topic)| LemmaSet::parse(shared.slice(span), topic));
        Ok(Certificate::in_parts(root, conclusion, sets.collect::<Result<_, _>>()?).naming(tables))
    }
}

/// The fields that both versions begin with, and a cursor after them.
fn read_subject(bytes: &[u8]) -> Result<(FieldCursor<'_>, u16, Position, Conclusion), Error> {
    let mut pairs = bytes.iter().zip(Certificate::MAGIC);
    if bytes.is_empty() || pairs.any(|(found, expected)| found != expected) {
        return Err(Error::NotACertificate);
    }
    let mut fields = FieldCursor::new(bytes);
    fields.take(Certificate::MAGIC.len() as u64, "the header")?;
    let version = u16::from_le_bytes(fields.array("the header")?);
    if ![OF_STRATEGIES, IN_PARTS].contains(&version) {
        return Err(Error::Version(version));
    }
    let root = fields.root()?;
    let conclusion = fields.one_of(&Conclusion::ALL, "the conclusion")?;
    Ok((fields, version, root, conclusion))
}

fn topics_of(root: &Position, conclusion: Conclusion) -> impl Iterator<Item = Topic> + use<> {
    let variant = root.variant();
    conclusion
        .claims(root.turn())
        .into_iter()
        .map(move |claim| Topic { variant, claim })
}
