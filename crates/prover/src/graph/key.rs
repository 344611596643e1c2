//! Names a search in a position by 64 bits.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Position};

use crate::facing::{facing, searched};

/// A hash, never zero. A collision could spoil a search but not a result, because the checker
/// compares whole positions. Checkpoints store keys: changing the hash changes their version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub u64);

impl Key {
    /// The key of a position as a search sees it.
    #[inline]
    pub fn new(position: &Position, aim: Aim) -> Key {
        Key::salted(position, searched(aim))
    }

    /// The key of a claim about either colour.
    pub fn of_claim(position: &Position, claim: Claim) -> Key {
        Key::new(&facing(position, claim), claim.aim)
    }

    #[inline]
    pub(super) fn salted(position: &Position, claim: Claim) -> Key {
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

    /// Which of so many places it belongs in, by its high bits.
    #[inline]
    pub fn place_among(self, places: usize) -> usize {
        ((u128::from(self.0) * places as u128) >> 64) as usize
    }
}

/// The finaliser of SplitMix64, a bijection.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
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
