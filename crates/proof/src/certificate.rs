//! The certificate file: a header, the strategies, and a checksum. See `docs/certificates.md`.

use crownhead_core::{Color, Position, Setup, SquareSet, Variant};

use crate::{Claim, Conclusion, Error, Strategy};

const MAGIC: &[u8; 8] = b"CROWNPRF";
const VERSION: u16 = 1;

/// A position, a conclusion about it, and the strategies that are meant to prove it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    root: Position,
    conclusion: Conclusion,
    strategies: Vec<Strategy>,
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
        }
    }

    /// The position that it is about.
    pub fn root(&self) -> Position {
        self.root
    }

    /// What it says about that position.
    pub fn conclusion(&self) -> Conclusion {
        self.conclusion
    }

    /// Each claim with its strategy.
    pub fn strategies(&self) -> impl Iterator<Item = (Claim, &Strategy)> {
        self.conclusion
            .claims(self.root.turn())
            .into_iter()
            .zip(&self.strategies)
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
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
        bytes.extend(VERSION.to_le_bytes());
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
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads the contents of a file, without checking the proof.
    ///
    /// # Errors
    /// If the bytes are not a whole, undamaged certificate of a version that this release reads.
    pub fn from_bytes(bytes: &[u8]) -> Result<Certificate, Error> {
        if bytes.is_empty()
            || bytes
                .iter()
                .zip(MAGIC)
                .any(|(found, expected)| found != expected)
        {
            return Err(Error::NotACertificate);
        }
        let mut fields = FieldCursor {
            bytes,
            start: 0,
            end: 0,
        };
        fields.take(MAGIC.len() as u64, "the header")?;
        let version = u16::from_le_bytes(fields.array("the header")?);
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let root = fields.root()?;
        let conclusion = fields.one_of(&Conclusion::ALL, "the conclusion")?;
        let strategies = conclusion
            .claims(root.turn())
            .iter()
            .map(|_| fields.strategy())
            .collect::<Result<_, _>>()?;
        fields.checksum()?;
        Ok(Certificate {
            root,
            conclusion,
            strategies,
        })
    }
}

/// A cursor that remembers the field last read, to name it in an error.
struct FieldCursor<'a> {
    bytes: &'a [u8],
    start: usize,
    end: usize,
}

impl<'a> FieldCursor<'a> {
    fn root(&mut self) -> Result<Position, Error> {
        let [length] = self.array("the variant")?;
        let name = self.take(length.into(), "the variant")?;
        let variant = Variant::ALL
            .iter()
            .find(|variant| variant.name().as_bytes() == name);
        let unknown = || self.damaged(format!("unknown variant \"{}\"", name.escape_ascii()));
        let variant = *variant.ok_or_else(unknown)?;

        let start = self.end;
        let mut setup = Setup::empty(variant, self.one_of(&Color::ALL, "the side to move")?);
        for set in [
            &mut setup.white,
            &mut setup.black,
            &mut setup.kings,
            &mut setup.royals,
        ] {
            *set = SquareSet(u64::from_le_bytes(self.array("the root position")?));
        }
        self.start = start;
        setup.position().map_err(|error| {
            self.damaged(format!("the root is not a position of {variant}: {error}"))
        })
    }

    fn strategy(&mut self) -> Result<Strategy, Error> {
        let length = u64::from_le_bytes(self.array("a strategy's length")?);
        Ok(Strategy(self.take(length, "a strategy")?.to_vec()))
    }

    fn checksum(&mut self) -> Result<(), Error> {
        let expected = crc32fast::hash(&self.bytes[..self.end]);
        if u32::from_le_bytes(self.array("the checksum")?) != expected {
            return Err(self.damaged("the checksum does not match the bytes before it".into()));
        }
        self.start = self.end;
        if self.end < self.bytes.len() {
            return Err(self.damaged("the file goes on after its checksum".into()));
        }
        Ok(())
    }

    fn one_of<T: Copy>(&mut self, choices: &[T], part: &'static str) -> Result<T, Error> {
        let [code] = self.array(part)?;
        choices
            .get(usize::from(code))
            .copied()
            .ok_or_else(|| self.damaged(format!("{part} has the unknown code {code}")))
    }

    fn array<const N: usize>(&mut self, part: &'static str) -> Result<[u8; N], Error> {
        Ok(self
            .take(N as u64, part)?
            .try_into()
            .expect("N bytes were taken"))
    }

    fn take(&mut self, length: u64, part: &'static str) -> Result<&'a [u8], Error> {
        let field = usize::try_from(length)
            .ok()
            .and_then(|length| self.bytes[self.end..].get(..length));
        let field = field.ok_or(Error::Truncated {
            length: self.bytes.len(),
            part,
        })?;
        (self.start, self.end) = (self.end, self.end + field.len());
        Ok(field)
    }

    fn damaged(&self, reason: String) -> Error {
        Error::Damaged {
            offset: self.start,
            reason,
        }
    }
}
