use crownhead_core::{Force, Square, SquareSet, Variant};

use crate::MAX_PIECES;

const SET_SIZES: usize = MAX_PIECES as usize + 1;

/// `CHOOSE[k][n]` is the number of ways to choose `k` of `n`.
static CHOOSE: [[u64; 65]; SET_SIZES] = {
    let mut table = [[0; 65]; SET_SIZES];
    table[0] = [1; 65];
    let mut k = 1;
    while k < SET_SIZES {
        let mut n = 1;
        while n <= 64 {
            table[k][n] = table[k][n - 1] + table[k - 1][n - 1];
            n += 1;
        }
        k += 1;
    }
    table
};

/// Numbers the placements of one side's kings and royal piece, over the whole board.
///
/// Ignoring the men wastes the slots where a king stands on one, but gives every frame the same
/// king moves, and keeps a king's slot when a man moves.
#[derive(Clone, Copy, Debug)]
pub struct KingIndex {
    kings: usize,
    squares: usize,
    /// The number of squares in a game with a royal piece, else 1.
    royal_places: u64,
    stride: u64,
}

impl KingIndex {
    pub(super) fn new(variant: Variant, force: Force) -> KingIndex {
        let squares = variant.board().squares().len() as usize;
        let royal_places = if force.royals == 0 { 1 } else { squares as u64 };
        let mut index = KingIndex {
            kings: force.kings.into(),
            squares,
            royal_places,
            stride: 0,
        };
        index.stride = match index.count() {
            1 => 1,
            ..=32 => 32,
            count => count.next_multiple_of(64),
        };
        index
    }

    /// The number of ranks.
    pub fn count(&self) -> u64 {
        CHOOSE[self.kings][self.squares] * self.royal_places
    }

    /// The slots of a frame: the ranks, padded so that frames start on word boundaries.
    #[inline]
    pub fn stride(&self) -> u64 {
        self.stride
    }

    /// The colexicographic rank of the kings, then the royal's square.
    #[inline(always)]
    pub fn rank(&self, kings: SquareSet, royal: SquareSet) -> u64 {
        let mut rank = 0;
        for (lower_kings, square) in kings.into_iter().enumerate() {
            rank += CHOOSE[lower_kings + 1][square.index()];
        }
        // An empty set has 64 trailing zeros.
        rank * self.royal_places + u64::from(royal.0.trailing_zeros() % 64)
    }

    /// The kings and the royal with this rank. The royal may stand on a king.
    pub fn unrank(&self, rank: u64) -> (SquareSet, SquareSet) {
        let royal =
            Square::new((rank % self.royal_places) as u32).filter(|_| self.royal_places > 1);
        let (mut rest, mut kings) = (rank / self.royal_places, SquareSet::EMPTY);
        for choose in CHOOSE[1..=self.kings].iter().rev() {
            let square = choose[..self.squares].partition_point(|&below| below <= rest) - 1;
            rest -= choose[square];
            kings.0 |= 1 << square;
        }
        (kings, royal.map_or(SquareSet::EMPTY, Square::set))
    }
}
