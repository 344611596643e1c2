use crownhead_core::{Direction, SquareSet, Variant};
use crownhead_tables::internal::KingIndex;
use rayon::prelude::*;

/// Marks the first move of a flying king's ray. Each later one passes the squares before it.
pub(crate) const RAY_START: u32 = 1 << 31;

/// The ranks that one quiet move of a king or the royal leads to. Men are ignored: a move onto one
/// leads to a row that holds no position.
#[derive(Debug)]
pub(crate) struct KingMoves {
    /// The entries of each rank. Short lists are padded with a repeated move, since a loop of fixed
    /// length is never mispredicted.
    pub(crate) degree: usize,
    pub(crate) flying: bool,
    targets: Vec<u32>,
}

impl KingMoves {
    /// The most moves that a number of kings can have.
    pub(crate) fn degree(variant: Variant, kings: u32) -> usize {
        let (board, flying) = (variant.board(), variant.rules().kings_fly());
        let reach = 2 * board.size() - if board.is_orthogonal() { 2 } else { 3 };
        (kings * if flying { reach } else { 4 }) as usize
    }

    pub(super) fn new(
        variant: Variant,
        index: &KingIndex,
        placements: &[(SquareSet, SquareSet)],
    ) -> KingMoves {
        let (board, flying) = (variant.board(), variant.rules().kings_fly());
        let degree = KingMoves::degree(variant, placements[0].0.len() + placements[0].1.len());
        let mut targets = vec![0; degree * placements.len()];
        let lists = targets
            .par_chunks_mut(degree.max(1))
            .zip(placements)
            .enumerate()
            .with_min_len(1024);
        lists.for_each(|(rank, (list, &(kings, royal)))| {
            let mut count = 0;
            for from in (kings | royal)
                .into_iter()
                .filter(|_| !kings.intersects(royal))
            {
                for direction in Direction::ALL {
                    let ray =
                        std::iter::successors(Some(from), |&at| board.neighbour(at, direction));
                    let free = ray.skip(1).take_while(|&to| !(kings | royal).contains(to));
                    for (passed, to) in free.take(if flying { usize::MAX } else { 1 }).enumerate() {
                        let moved = |set: SquareSet| {
                            if set.contains(from) {
                                set ^ from.set() ^ to.set()
                            } else {
                                set
                            }
                        };
                        let start = if flying && passed == 0 { RAY_START } else { 0 };
                        list[count] = index.rank(moved(kings), moved(royal)) as u32 | start;
                        count += 1;
                    }
                }
            }
            // Only a rank that holds no position has no move, so it may as well lead to itself.
            let filler = if count > 0 { list[0] } else { rank as u32 };
            list[count..].fill(filler);
        });
        KingMoves {
            degree,
            flying,
            targets,
        }
    }

    #[inline(always)]
    pub(crate) fn from(&self, rank: usize) -> &[u32] {
        &self.targets[rank * self.degree..][..self.degree]
    }
}
