use crownhead_core::{SquareSet, Variant};
use crownhead_tables::internal::KingIndex;

/// Every placement of a side's kings, and for each square the ranks that have a piece on it.
#[derive(Debug)]
pub(crate) struct KingSets {
    /// The kings and the royal of each rank.
    pub(crate) placements: Vec<(SquareSet, SquareSet)>,
    /// The words of a mask over the ranks.
    words: usize,
    /// The ranks whose royal is not on a king.
    pub(super) real: Vec<u64>,
    kings: Vec<u64>,
    royals: Vec<u64>,
}

impl KingSets {
    pub(super) fn new(variant: Variant, index: &KingIndex) -> KingSets {
        let placements: Vec<_> = (0..index.count()).map(|rank| index.unrank(rank)).collect();
        let words = index.stride().div_ceil(64) as usize;
        let masks = vec![0; words * variant.board().squares().len() as usize];
        let (mut real, mut kings, mut royals) = (vec![0; words], masks.clone(), masks);
        for (rank, &(king_squares, royal)) in placements.iter().enumerate() {
            let word = rank / 64;
            let bit = u64::from(!king_squares.intersects(royal)) << (rank % 64);
            real[word] |= bit;
            for (squares, masks) in [(king_squares, &mut kings), (royal, &mut royals)] {
                squares
                    .into_iter()
                    .for_each(|square| masks[square.index() * words + word] |= bit);
            }
        }
        KingSets {
            placements,
            words,
            real,
            kings,
            royals,
        }
    }

    /// The ranks with a king on a square, and those with the royal on it.
    pub(super) fn on(&self, square: usize) -> (&[u64], &[u64]) {
        let range = square * self.words..(square + 1) * self.words;
        (&self.kings[range.clone()], &self.royals[range])
    }
}
