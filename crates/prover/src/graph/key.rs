//! Names a claim in a position by 64 bits.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Position};

/// A hash, never zero. A collision could spoil a search but not a result, because the checker
/// compares whole positions. Checkpoints store keys: changing the hash changes their version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub u64);

impl Key {
    #[inline]
    pub fn new(position: &Position, claim: Claim) -> Key {
        let flags = [
            position.turn() == Color::White,
            claim.side == Color::White,
            claim.aim == Aim::Win,
        ];
        let salt = flags
            .iter()
            .fold(1, |salt, &flag| 2 * salt + u64::from(flag));
        let white = mix(position.pieces(Color::White).0 ^ salt.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let black = mix(position.pieces(Color::Black).0 ^ white);
        let kings = mix(position.kings().0 ^ black);
        let all = if position.royals().is_empty() {
            kings
        } else {
            mix(position.royals().0 ^ kings)
        };
        Key(all.max(1))
    }
}

/// The finaliser of SplitMix64, a bijection.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}

/// Which of so many places a hash belongs in, by its high bits.
#[inline]
pub(crate) fn place_of(hash: u64, places: usize) -> usize {
    ((u128::from(hash) * places as u128) >> 64) as usize
}

/// A map that does not hash its keys a second time.
pub(crate) type KeyMap<V> = HashMap<Key, V, BuildHasherDefault<Unhashed>>;

#[derive(Default)]
pub(crate) struct Unhashed(u64);

impl Hasher for Unhashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is one word");
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = word;
    }
}
