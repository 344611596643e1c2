//! The certificate file: a header, and then strategies or sets of lemmas. See `docs/certificates.md`.

mod fields;

use std::io::{self, Read, Write};
use std::path::Path;

use crownhead_core::{Color, Position, Setup};

use self::fields::FieldCursor;
use crate::lemmas::{LemmaScratch, LemmaSet, SharedBytes, Topic};
use crate::{Claim, Conclusion, Error, NamedTable, Strategy};

const MAGIC: &[u8; 8] = b"CROWNPRF";
/// The format of strategies, which earlier releases read too.
const OF_STRATEGIES: u16 = 1;
const IN_PARTS: u16 = 2;

/// A position, a conclusion about it, and the proof of each claim behind that. A proof is a strategy,
/// which is checked in memory, or a set of lemmas in parts, which may be of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    root: Position,
    conclusion: Conclusion,
    /// Empty if it is in parts, as `sets` is if it is not.
    strategies: Vec<Strategy>,
    sets: Vec<LemmaSet>,
    tables: Vec<NamedTable>,
}

impl Certificate {
    /// Puts a certificate together, without checking it.
    ///
    /// # Panics
    /// Unless there is one strategy for each of [`Conclusion::claims`].
    pub fn new(root: Position, conclusion: Conclusion, strategies: Vec<Strategy>) -> Certificate {
        assert_eq!(
            strategies.len(),
            conclusion.claims(root.turn()).len(),
            "each claim has one strategy"
        );
        Certificate {
            root,
            conclusion,
            strategies,
            sets: Vec::new(),
            tables: Vec::new(),
        }
    }

    /// Puts a certificate in parts together, without checking it.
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
        Certificate {
            root,
            conclusion,
            strategies: Vec::new(),
            sets,
            tables: Vec::new(),
        }
    }

    /// The same, naming these tables if it is in parts.
    #[doc(hidden)]
    #[must_use]
    pub fn naming(mut self, tables: Vec<NamedTable>) -> Certificate {
        if !self.sets.is_empty() {
            self.tables = tables;
        }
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
    pub fn strategies(&self) -> impl Iterator<Item = (Claim, &Strategy)> {
        self.conclusion
            .claims(self.root.turn())
            .into_iter()
            .zip(&self.strategies)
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
        (self.head().len() + sets.sum::<usize>()) as u64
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
        out.write_all(&self.head())?;
        self.sets
            .iter()
            .try_for_each(|set| out.write_all(set.bytes()))
    }

    /// All of the file but its sets of lemmas.
    fn head(&self) -> Vec<u8> {
        let Setup {
            variant,
            turn,
            white,
            black,
            kings,
            royals,
            ..
        } = self.root.setup();
        let mut bytes = MAGIC.to_vec();
        bytes.extend(
            if self.sets.is_empty() {
                OF_STRATEGIES
            } else {
                IN_PARTS
            }
            .to_le_bytes(),
        );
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
        for Strategy(frame) in &self.strategies {
            bytes.extend((frame.len() as u64).to_le_bytes());
            bytes.extend(frame);
        }
        if !self.sets.is_empty() {
            bytes.extend((self.tables.len() as u16).to_le_bytes());
            for NamedTable {
                material,
                limits,
                digest,
            } in &self.tables
            {
                let (mover, opponent) = (material.mover, material.opponent);
                bytes.extend([mover.men, mover.kings, opponent.men, opponent.kings]);
                bytes.extend(
                    limits.map_or([0; 3], |limits| [1, limits.max_kings, limits.exact_pieces]),
                );
                bytes.extend(digest.to_le_bytes());
            }
            bytes.extend(
                self.sets
                    .iter()
                    .flat_map(|set| (set.bytes().len() as u64).to_le_bytes()),
            );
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
            .strip_prefix(MAGIC)
            .is_some_and(|rest| rest.starts_with(&IN_PARTS.to_le_bytes()))
    }

    /// As [`from_bytes`](Self::from_bytes), but large parts stay out of memory. They are mapped from a
    /// copy with no name in the directory `scratch`, which nobody can change while it is checked.
    ///
    /// # Errors
    /// Also if the input cannot be read, or the copy cannot be written.
    pub fn read(input: &mut dyn Read, scratch: &Path) -> Result<Certificate, Error> {
        let copy =
            LemmaScratch::Directory(scratch.to_owned()).keep(|out| io::copy(input, out).map(drop));
        let bytes = copy.map_err(Error::Io)?;
        Certificate::parse(&bytes, || bytes.clone())
    }

    fn parse(bytes: &[u8], share: impl FnOnce() -> SharedBytes) -> Result<Certificate, Error> {
        if bytes.is_empty()
            || bytes
                .iter()
                .zip(MAGIC)
                .any(|(found, expected)| found != expected)
        {
            return Err(Error::NotACertificate);
        }
        let mut fields = FieldCursor::new(bytes);
        fields.take(MAGIC.len() as u64, "the header")?;
        let version = u16::from_le_bytes(fields.array("the header")?);
        if ![OF_STRATEGIES, IN_PARTS].contains(&version) {
            return Err(Error::Version(version));
        }
        let root = fields.root()?;
        let conclusion = fields.one_of(&Conclusion::ALL, "the conclusion")?;
        let topics = Vec::from_iter(topics_of(&root, conclusion));
        if version == OF_STRATEGIES {
            let strategies = topics
                .iter()
                .map(|_| fields.strategy())
                .collect::<Result<_, _>>()?;
            fields.checksum()?;
            fields.finish("its checksum")?;
            return Ok(Certificate::new(root, conclusion, strategies));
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

fn topics_of(root: &Position, conclusion: Conclusion) -> impl Iterator<Item = Topic> + use<> {
    let variant = root.variant();
    conclusion
        .claims(root.turn())
        .into_iter()
        .map(move |claim| Topic { variant, claim })
}
