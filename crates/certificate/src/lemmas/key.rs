//! A whole position as bytes, whose order puts like positions side by side.

use std::cmp::Ordering;

use crownhead_core::{Color, Position, Setup, SquareSet, Variant};

/// The two counts, and a byte for each square of the largest board.
const MOST_BYTES: usize = 2 + 64;
const KIND_SHIFT: u32 = 6;

/// The number of pieces, the number of the claimant's, and then each of those and of its opponent's:
/// men, kings and royals in turn, each a kind above a square. A defender keeps to few formations, so
/// neighbours in this order share most of their bytes.
#[derive(Clone, Copy)]
pub struct LemmaKey(pub(super) [u8; MOST_BYTES]);

impl LemmaKey {
    pub(super) const EMPTY: LemmaKey = LemmaKey([0; MOST_BYTES]);

    /// The key of a position in which the claimant's opponent is to move.
    #[inline]
    pub fn of(position: &Position) -> LemmaKey {
        let sides = [!position.turn(), position.turn()].map(|color| position.pieces(color).0);
        LemmaKey::of_sets(sides, position.kings().0, position.royals().0)
    }

    /// The claimant's pieces come first, and royals count among the kings.
    #[inline]
    pub(crate) fn of_sets(sides: [u64; 2], kings: u64, royals: u64) -> LemmaKey {
        let (mut key, mut length) = (LemmaKey::EMPTY, 2);
        for side in sides {
            for (kind, of_kind) in [!kings, kings & !royals, royals].into_iter().enumerate() {
                let mut squares = side & of_kind;
                while squares != 0 {
                    key.0[length] = (kind << KIND_SHIFT) as u8 | squares.trailing_zeros() as u8;
                    (length, squares) = (length + 1, squares & (squares - 1));
                }
            }
        }
        [key.0[0], key.0[1]] = [length as u8 - 2, sides[0].count_ones() as u8];
        key
    }

    /// The number of pieces.
    pub fn pieces(&self) -> u32 {
        self.0[0].into()
    }

    /// The position, unless these bytes are not the key of one.
    pub(crate) fn position(&self, variant: Variant, claimant: Color) -> Option<Position> {
        let mut setup = Setup::empty(variant, !claimant);
        for (nth, &byte) in self.bytes()[2..].iter().enumerate() {
            let (kind, square) = (byte >> KIND_SHIFT, SquareSet(1 << (byte % 64)));
            match (nth < self.0[1].into()) == (claimant == Color::White) {
                true => setup.white |= square,
                false => setup.black |= square,
            }
            match kind {
                0 => {}
                1 => setup.kings |= square,
                _ => setup.royals |= square,
            }
        }
        setup
            .position()
            .ok()
            .filter(|position| LemmaKey::of(position) == *self)
    }

    /// Equal keys have equal bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.0[..usize::from(self.0[0]) + 2]
    }

    /// The first bytes of the key that these begin with, as a number that sorts as keys do.
    #[inline]
    pub(super) fn head(bytes: &[u8]) -> Option<u128> {
        let word: &[u8; 16] = bytes.first_chunk()?;
        let beyond = 8 * (word.len() as u32).saturating_sub(u32::from(word[0]) + 2);
        Some(u128::from_be_bytes(*word) >> beyond << beyond)
    }

    /// The key that these bytes begin with, if there is a whole one.
    #[inline]
    pub(super) fn leading(bytes: &[u8]) -> Option<&[u8]> {
        bytes.get(..usize::from(*bytes.first()?) + 2)
    }
}

impl PartialEq for LemmaKey {
    fn eq(&self, other: &LemmaKey) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for LemmaKey {}

impl PartialOrd for LemmaKey {
    fn partial_cmp(&self, other: &LemmaKey) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for LemmaKey {
    #[inline]
    fn cmp(&self, other: &LemmaKey) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}
