//! Reads the fields of a certificate's file.

use std::ops::Range;

use crownhead_core::{Color, Force, Material, Position, Setup, SquareSet, Variant};
use crownhead_tables::{BoundLimits, MAX_PIECES};

use crate::{Error, NamedTable};

/// A cursor that remembers the field last read, to name it in an error.
pub(crate) struct FieldCursor<'a> {
    bytes: &'a [u8],
    start: usize,
    end: usize,
}

impl<'a> FieldCursor<'a> {
    pub fn new(bytes: &'a [u8]) -> FieldCursor<'a> {
        FieldCursor {
            bytes,
            start: 0,
            end: 0,
        }
    }

    pub fn table(&mut self, variant: Variant) -> Result<NamedTable, Error> {
        let [
            men,
            kings,
            other_men,
            other_kings,
            kind,
            max_kings,
            exact_pieces,
        ] = self.array("the tables")?;
        let [mover, opponent] = [Force::new(men, kings), Force::new(other_men, other_kings)];
        if mover.pieces() + opponent.pieces() > MAX_PIECES {
            return Err(self.damaged("no table has so many pieces".into()));
        }
        let material = Material { mover, opponent }.in_variant(variant);
        let limits = |layers: u8| {
            let bytes = [max_kings, exact_pieces, layers / 16, layers % 16];
            BoundLimits::from_bytes(bytes, material.pieces())
        };
        Ok(NamedTable {
            material,
            limits: kind.checked_sub(1).map(limits),
            digest: u64::from_le_bytes(self.array("the tables")?),
        })
    }

    pub fn span(&mut self, length: u64, part: &'static str) -> Result<Range<usize>, Error> {
        self.take(length, part)?;
        Ok(self.start..self.end)
    }

    pub fn root(&mut self) -> Result<Position, Error> {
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

    pub fn strategy(&mut self) -> Result<Range<usize>, Error> {
        let length = u64::from_le_bytes(self.array("a strategy's length")?);
        self.span(length, "a strategy")
    }

    pub fn checksum(&mut self) -> Result<(), Error> {
        let expected = crc32fast::hash(&self.bytes[..self.end]);
        if u32::from_le_bytes(self.array("the checksum")?) != expected {
            return Err(self.damaged("the checksum does not match the bytes before it".into()));
        }
        Ok(())
    }

    pub fn finish(&mut self, last: &str) -> Result<(), Error> {
        self.start = self.end;
        if self.end < self.bytes.len() {
            return Err(self.damaged(format!("the file goes on after {last}")));
        }
        Ok(())
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T], part: &'static str) -> Result<T, Error> {
        let [code] = self.array(part)?;
        choices
            .get(usize::from(code))
            .copied()
            .ok_or_else(|| self.damaged(format!("{part} has the unknown code {code}")))
    }

    pub fn array<const N: usize>(&mut self, part: &'static str) -> Result<[u8; N], Error> {
        Ok(self
            .take(N as u64, part)?
            .try_into()
            .expect("N bytes were taken"))
    }

    pub fn take(&mut self, length: u64, part: &'static str) -> Result<&'a [u8], Error> {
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
