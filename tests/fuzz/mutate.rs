use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;

/// A few changes of bytes that leave every field in its place.
pub fn overwrite(bytes: &mut [u8], random: &mut Rng) {
    for _ in 0..random.usize(1..4).min(bytes.len()) {
        let at = random.usize(..bytes.len());
        let run = at..bytes.len().min(at + random.usize(1..9));
        match random.u8(..6) {
            0 | 1 => bytes[at] ^= 1 << random.u8(..8),
            2 => bytes[at] = random.u8(..),
            3 => bytes[at] = bytes[at].wrapping_add([1, 255][random.usize(..2)]),
            4 => bytes[at] = bytes[random.usize(..bytes.len())],
            _ => bytes[run].fill([0, 0x7f, 0x80, 0xff][random.usize(..4)]),
        }
    }
}

/// A few changes of any kind, some of which insert one of `words`.
pub fn edit(sample: &[u8], words: &[&str], random: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..5) {
        let at = random.usize(..=bytes.len());
        let run = at..bytes.len().min(at + random.usize(1..12));
        let elsewhere = random.usize(..=bytes.len());
        match random.u8(..16) {
            0 => bytes.truncate(at),
            1..4 => drop(bytes.drain(run)),
            4..6 => drop(bytes.splice(elsewhere..elsewhere, bytes[run].to_vec())),
            6..14 if !words.is_empty() => {
                drop(bytes.splice(at..at, words[random.usize(..words.len())].bytes()))
            }
            _ => overwrite(&mut bytes[run], random),
        }
    }
    bytes
}

/// The CRC-32 checksums of a small file, found by trying every range, so that a mutant can get past
/// them whatever the format.
pub struct Seals(Vec<(Range<usize>, usize)>);

impl Seals {
    pub fn find(bytes: &[u8]) -> Seals {
        let mut places: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (place, word) in bytes.windows(4).enumerate() {
            places.entry(word).or_default().push(place);
        }
        let mut seals = Vec::new();
        for start in 0..bytes.len() {
            let mut hasher = crc32fast::Hasher::new();
            for end in start + 1..=bytes.len() {
                hasher.update(&bytes[end - 1..end]);
                let found = places.get(&hasher.clone().finalize().to_le_bytes()[..]);
                let outside = |&&place: &&usize| place + 4 <= start || place >= end;
                seals.extend(
                    found
                        .into_iter()
                        .flatten()
                        .filter(outside)
                        .map(|&place| (start..end, place)),
                );
            }
        }
        assert!(!seals.is_empty(), "the file has checksums");
        // A checksum that covers another is the longer one.
        seals.sort_by_key(|(range, _)| range.len());
        Seals(seals)
    }

    /// Rewrites the checksums of the ranges in which a mutant differs from its original.
    pub fn mend(&self, original: &[u8], mutant: &mut [u8]) {
        for (range, place) in &self.0 {
            if mutant[range.clone()] != original[range.clone()] {
                let checksum = crc32fast::hash(&mutant[range.clone()]);
                mutant[*place..][..4].copy_from_slice(&checksum.to_le_bytes());
            }
        }
    }
}
