//! A whole position as bytes, whose order puts like positions side by side.

use std::cmp::Ordering;

use crownhead_core::{Color, Position, Setup, SquareSet, Variant};

/// The two counts, and a byte for each square of the largest board.
const MOST_BYTES: usize = 2 + 64;
const KIND_SHIFT: u32 = 6;

/// The pieces of a position in which the claimant's opponent is to move, as sets of squares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// The claimant's, and then its opponent's.
    pub(crate) sides: [u64; 2],
    /// The royals count among them.
    pub(crate) kings: u64,
    pub(crate) royals: u64,
}

impl Placement {
    /// Those of a position.
    #[inline]
    pub fn of(position: &Position) -> Placement {
        Placement {
            sides: [!position.turn(), position.turn()].map(|color| position.pieces(color).0),
            kings: position.kings().0,
            royals: position.royals().0,
        }
    }

    /// White's pieces, and then Black's.
    #[inline]
    pub(crate) fn by_colour(self, claimant: Color) -> [u64; 2] {
        let [own, other] = self.sides;
        match claimant {
            Color::White => [own, other],
            Color::Black => [other, own],
        }
    }

    /// The same lemma for a claimant of the other colour.
    pub(crate) fn turned(self, variant: Variant) -> Placement {
        let turn = |squares| variant.board().rotate(SquareSet(squares)).0;
        Placement {
            sides: self.sides.map(turn),
            kings: turn(self.kings),
            royals: turn(self.royals),
        }
    }

    /// Good enough for a filter, and never taken for the position.
    #[inline]
    pub(super) fn hash(self) -> u64 {
        let fold = |word: u64| {
            let product = u128::from(word) * 0x9E37_79B9_7F4A_7C15;
            product as u64 ^ (product >> 64) as u64
        };
        fold(fold(self.sides[0] ^ self.kings.rotate_left(32)) ^ self.sides[1])
    }

    #[inline]
    pub(crate) fn key(self) -> LemmaKey {
        let (Placement { kings, royals, .. }, mut key) = (self, LemmaKey::EMPTY);
        let (mut length, mut ends) = (2, [0; 2]);
        for (side, end) in self.sides.into_iter().zip(&mut ends) {
            for (kind, of_kind) in [!kings, kings & !royals, royals].into_iter().enumerate() {
                let mut squares = side & of_kind;
                while squares != 0 {
                    key.0[length] = (kind << KIND_SHIFT) as u8 | squares.trailing_zeros() as u8;
                    (length, squares) = (length + 1, squares & (squares - 1));
                }
            }
            *end = length as u8 - 2;
        }
        [key.0[0], key.0[1]] = [ends[1], ends[0]];
        key
    }
}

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
        Placement::of(position).key()
    }

    /// The number of pieces.
    pub fn pieces(&self) -> u32 {
        self.0[0].into()
    }

    /// The pieces that it lists.
    #[inline]
    pub(crate) fn placement(&self) -> Placement {
        let mut placement = Placement::default();
        for (nth, &byte) in self.bytes()[2..].iter().enumerate() {
            let (kind, square) = (byte >> KIND_SHIFT, 1 << (byte % 64));
            placement.sides[usize::from(nth >= self.0[1].into())] |= square;
            placement.kings |= square * u64::from(kind > 0);
            placement.royals |= square * u64::from(kind > 1);
        }
        placement
    }

    /// The position, unless these bytes are not the key of one.
    pub fn position(&self, variant: Variant, claimant: Color) -> Option<Position> {
        let placement = self.placement();
        let [white, black] = placement.by_colour(claimant);
        let bitboards = [white, black, placement.kings, placement.royals];
        let position = Setup::from_bitboards(variant, !claimant, bitboards).position();
        position.ok().filter(|_| placement.key() == *self)
    }

    /// Equal keys have equal bytes.
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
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
