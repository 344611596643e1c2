use crownhead_core::{Force, Priority, Variant};

/// Numbers the priorities that captures of a force can have, from 1, so that they fill few planes.
/// Set above a score, a priority makes the best legal capture a plain maximum.
pub(super) struct Priorities {
    rule: Priority,
    /// The distinct ranks, rising.
    ranks: Vec<u64>,
}

impl Priorities {
    pub(super) fn new(variant: Variant, victims: Force) -> Priorities {
        let (rule, mut ranks) = (variant.rules().priority, Vec::new());
        for count in 1..=victims.pieces() {
            let possible = |order: &u64| {
                order.count_ones() <= u32::from(victims.kings + victims.royals)
                    && count - order.count_ones() <= victims.men.into()
            };
            for king_victims in (0..1 << count).filter(possible) {
                ranks.extend([false, true].map(|by_king| rule.rank(by_king, count, king_victims)));
            }
        }
        ranks.sort_unstable();
        ranks.dedup();
        Priorities { rule, ranks }
    }

    pub(super) fn planes(&self) -> usize {
        self.ranks.len().ilog2() as usize + 1
    }

    #[inline(always)]
    pub(super) fn of(&self, by_king: bool, victims: u32, king_victims: u64) -> u32 {
        let rank = self.rule.rank(by_king, victims, king_victims);
        self.ranks.partition_point(|&lower| lower <= rank) as u32
    }
}
