//! Reads a sorted set of lemmas. `docs/internals/certificates.md` has the layout.

use std::cmp::Ordering;
use std::fmt;
use std::fs::File;
use std::path::Path;

use crownhead_core::{Position, Variant};
use rayon::prelude::*;

use super::bytes::SharedBytes;
use super::key::LemmaKey;
use crate::{Aim, Claim, Error};

pub(super) const MAGIC_AND_VERSION: &[u8; 10] = b"CROWNLEM\x01\x00";
/// A block begins with a whole key, so a search reads at most so many lemmas.
pub(crate) const BLOCK_LEMMAS: u64 = 32;
/// A part has a checksum of its own. All but the last are full.
pub(super) const PART_LEMMAS: u64 = 128 * BLOCK_LEMMAS;
/// So many parts are read at once when a set is opened, and the first fault among them is named.
const BATCH_PARTS: u64 = 1 << 10;
/// Far below an overflow, however many sets are joined and ranked above each other.
const MOST_RANK: u64 = 1 << 56;

/// What the lemmas of a set are true of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topic {
    /// The game.
    pub variant: Variant,
    /// The claim.
    pub claim: Claim,
}

impl Topic {
    /// Whether its lemmas are true of another topic too, if need be with the board turned round.
    pub(crate) fn serves(self, other: Topic) -> bool {
        (self.variant, self.claim.aim) == (other.variant, other.claim.aim)
    }

    /// A part's checksum covers its topic and its number, so it cannot stand in for another.
    pub(super) fn checksum(self, number: u64, part: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(self.variant.name().as_bytes());
        hasher.update(&[self.claim.code()]);
        hasher.update(&number.to_le_bytes());
        hasher.update(part);
        hasher.finalize()
    }
}

/// A position of a set.
#[derive(Clone, Copy)]
pub struct Lemma {
    /// The position.
    pub key: LemmaKey,
    /// In a win, more than that of any lemma that it rests on. In a hold, 0.
    pub rank: u64,
}

/// A set whose layout is sound, so that a search finds just what a scan does. Nothing says that its
/// lemmas are true until they are checked.
#[derive(Clone)]
pub struct LemmaSet {
    topic: Topic,
    bytes: SharedBytes,
    len: u64,
    /// Where the list of the parts' ends begins.
    directory: usize,
}

/// Reads the lemmas of one block, each of which shares its first bytes with the one before.
struct BlockReader<'a> {
    rest: &'a [u8],
    /// The length of the last key.
    length: usize,
    has_ranks: bool,
}

impl<'a> BlockReader<'a> {
    /// How many bytes the next key shares with the last, its other bytes, and its rank.
    #[inline]
    fn next_change(&mut self) -> Option<(usize, &'a [u8], u64)> {
        let (&shared, rest) = self.rest.split_first()?;
        if shared == 0 {
            self.length = LemmaKey::leading(rest)?.len();
        }
        let changed;
        (changed, self.rest) = rest.split_at_checked(self.length.checked_sub(shared.into())?)?;
        if !self.has_ranks {
            return Some((shared.into(), changed, 0));
        }
        let mut rank = 0;
        for shift in (0..56).step_by(7) {
            let (&byte, rest) = self.rest.split_first()?;
            (rank, self.rest) = (rank | u64::from(byte & 0x7f) << shift, rest);
            if byte < 0x80 {
                return Some((shared.into(), changed, rank));
            }
        }
        None
    }

    /// Reads the next key in the place of the last, and gives its rank.
    #[inline]
    fn advance(&mut self, key: &mut LemmaKey) -> Option<u64> {
        let (shared, changed, rank) = self.next_change()?;
        key.0.get_mut(shared..self.length)?.copy_from_slice(changed);
        Some(rank)
    }
}

fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let mut word = [0; 8];
    word[..N].copy_from_slice(bytes.get(at..)?.get(..N)?);
    usize::try_from(u64::from_le_bytes(word)).ok()
}

/// The last of `0..count` that is not beyond, if 0 is not.
#[inline]
fn last_not_beyond(count: u64, is_beyond: impl Fn(u64) -> Option<bool>) -> Option<u64> {
    let (mut low, mut high) = (0, count);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if is_beyond(middle)? {
            &mut high
        } else {
            &mut low
        }) = middle;
    }
    Some(low)
}

impl LemmaSet {
    /// Maps a file that holds one set.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, or is of another topic.
    pub fn open(path: &Path, topic: Topic) -> Result<LemmaSet, Error> {
        let bytes = File::open(path).and_then(|file| SharedBytes::map(&file));
        LemmaSet::parse(bytes.map_err(Error::Io)?, topic)
    }

    /// Reads every part once, on all threads.
    pub(crate) fn parse(bytes: SharedBytes, topic: Topic) -> Result<LemmaSet, Error> {
        let damaged = |part, reason| Error::BadPart {
            claim: topic.claim,
            part,
            reason,
        };
        let layout = || {
            let end = bytes.len().checked_sub(8)?;
            let len = number::<8>(&bytes, end)?;
            let directory = end.checked_sub(len.div_ceil(PART_LEMMAS as usize) * 8)?;
            let parts_end = if len == 0 {
                Some(MAGIC_AND_VERSION.len())
            } else {
                number::<8>(&bytes, end - 8)
            };
            (bytes.starts_with(MAGIC_AND_VERSION) && parts_end? == directory)
                .then_some((len as u64, directory))
        };
        let (len, directory) =
            layout().ok_or(damaged(None, "does not list the parts that it has"))?;
        let set = LemmaSet {
            topic,
            bytes,
            len,
            directory,
        };
        for first in (0..set.parts()).step_by(BATCH_PARTS as usize) {
            let verify = |part| {
                set.verify(part)
                    .map_err(|reason| damaged(Some(part + 1), reason))
            };
            let parts = (first..set.parts().min(first + BATCH_PARTS)).into_par_iter();
            let verified = parts.map(verify).collect::<Vec<_>>();
            verified.into_iter().collect::<Result<(), _>>()?;
        }
        Ok(set)
    }

    fn verify(&self, part: u64) -> Result<(), &'static str> {
        let sealed = self.part(part).and_then(<[u8]>::split_last_chunk);
        let (content, checksum) = sealed.ok_or("is missing or truncated")?;
        if self.topic.checksum(part, content) != u32::from_le_bytes(*checksum) {
            return Err(
                "fails its checksum: it is damaged, misplaced, or of another claim or game",
            );
        }
        let lemmas = part * PART_LEMMAS..self.len.min((part + 1) * PART_LEMMAS);
        let (mut key, mut last) = (LemmaKey::EMPTY, None);
        for first in lemmas.clone().step_by(BLOCK_LEMMAS as usize) {
            let mut reader = self
                .block(first / BLOCK_LEMMAS)
                .filter(|it| it.rest.first() == Some(&0));
            for _ in first..lemmas.end.min(first + BLOCK_LEMMAS) {
                let reader = reader.as_mut().ok_or("has a block that cannot be read")?;
                let rank = reader.advance(&mut key).filter(|&rank| rank < MOST_RANK);
                rank.ok_or("has a lemma that cannot be read")?;
                if key
                    .position(self.topic.variant, self.topic.claim.side)
                    .is_none()
                {
                    return Err("has a lemma that is no position of this game");
                }
                if last.replace(key).is_some_and(|last| last >= key) {
                    return Err("is out of order");
                }
            }
        }
        let next = (lemmas.end < self.len).then(|| self.first_key(lemmas.end / BLOCK_LEMMAS));
        match next.flatten().zip(last) {
            Some((next, last)) if next <= last.bytes() => Err("is out of order with the next"),
            _ => Ok(()),
        }
    }

    /// What its lemmas are true of.
    pub fn topic(&self) -> Topic {
        self.topic
    }

    /// The number of lemmas.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of parts.
    pub fn parts(&self) -> u64 {
        self.len.div_ceil(PART_LEMMAS)
    }

    /// Whether it is in a file, and so takes no memory of its own.
    pub fn is_mapped(&self) -> bool {
        self.bytes.is_mapped
    }

    /// Its stored form.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The place and the rank of a lemma.
    #[inline]
    pub fn find(&self, key: &LemmaKey) -> Option<(u64, u64)> {
        let (wanted, head) = (key.bytes(), LemmaKey::head(&key.0)?);
        let is_beyond = |block| {
            let first = self.at_first_key(block)?;
            Some(match LemmaKey::head(first).map(|first| first.cmp(&head)) {
                None | Some(Ordering::Equal) => LemmaKey::leading(first)? > wanted,
                Some(order) => order.is_gt(),
            })
        };
        let block = last_not_beyond(self.blocks().max(1), is_beyond)?;
        let (mut reader, first) = (self.block(block)?, block * BLOCK_LEMMAS);
        // The last key was below the wanted one, and began with so many of its bytes.
        let mut matched = 0;
        for place in first..self.len.min(first + BLOCK_LEMMAS) {
            let (shared, changed, rank) = reader.next_change()?;
            if shared > matched {
                continue;
            }
            let rest = &wanted[shared..];
            match changed.iter().zip(rest).position(|(own, its)| own != its) {
                None => return Some((place, rank)),
                Some(at) if changed[at] < rest[at] => matched = shared + at,
                Some(_) => break,
            }
        }
        None
    }

    /// Every lemma, in order.
    pub fn iter(&self) -> impl Iterator<Item = Lemma> {
        (0..self.blocks()).flat_map(|block| self.lemmas_of(block))
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.len.div_ceil(BLOCK_LEMMAS)
    }

    /// The part that has a block, from 1.
    pub(crate) fn part_of(&self, block: u64) -> u64 {
        block * BLOCK_LEMMAS / PART_LEMMAS + 1
    }

    pub(crate) fn lemmas_of(&self, block: u64) -> impl Iterator<Item = Lemma> {
        let (mut reader, mut key) = (self.block(block), LemmaKey::EMPTY);
        let count = (self.len - block * BLOCK_LEMMAS).min(BLOCK_LEMMAS);
        (0..count).map(move |_| {
            let reader = reader
                .as_mut()
                .expect("every block was read when the set was opened");
            let rank = reader.advance(&mut key).expect("so was every lemma");
            Lemma { key, rank }
        })
    }

    pub(crate) fn position(&self, lemma: &Lemma) -> Position {
        let position = lemma
            .key
            .position(self.topic.variant, self.topic.claim.side);
        position.expect("every lemma was read when the set was opened")
    }

    #[inline]
    fn part(&self, part: u64) -> Option<&[u8]> {
        let bytes = &*self.bytes;
        let end_of = |part: u64| number::<8>(bytes, self.directory + 8 * part as usize);
        let start = part
            .checked_sub(1)
            .map_or(Some(MAGIC_AND_VERSION.len()), end_of)?;
        bytes.get(start..end_of(part)?)
    }

    /// A part begins with the offset of each of its blocks.
    #[inline]
    fn block_bytes(&self, block: u64) -> Option<&[u8]> {
        const BLOCKS: u64 = PART_LEMMAS / BLOCK_LEMMAS;
        let part = self
            .part(block / BLOCKS)
            .filter(|_| block < self.blocks())?;
        part.get(number::<4>(part, 4 * (block % BLOCKS) as usize)?..)
    }

    /// A block's first key is whole, after one byte.
    #[inline]
    fn at_first_key(&self, block: u64) -> Option<&[u8]> {
        self.block_bytes(block)?.get(1..)
    }

    fn first_key(&self, block: u64) -> Option<&[u8]> {
        LemmaKey::leading(self.at_first_key(block)?)
    }

    #[inline]
    fn block(&self, block: u64) -> Option<BlockReader<'_>> {
        Some(BlockReader {
            rest: self.block_bytes(block)?,
            length: 0,
            has_ranks: self.topic.claim.aim == Aim::Win,
        })
    }
}

impl PartialEq for LemmaSet {
    fn eq(&self, other: &LemmaSet) -> bool {
        (self.topic, self.bytes()) == (other.topic, other.bytes())
    }
}

impl Eq for LemmaSet {}

impl fmt::Debug for LemmaSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} lemmas that {}", self.len, self.topic.claim)
    }
}
