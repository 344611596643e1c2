use std::cmp::Reverse;

use crownhead_core::Position;
use crownhead_tables::Counts;

/// What a table's header says of its values, for any part of them. Parts add up in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub(crate) digest: u64,
    pub(crate) counts: Counts,
    pub(crate) no_capture: Counts,
    /// The positions that neither side is proved to hold: all, then those without a capture.
    pub(crate) unknown: [u64; 2],
    pub(crate) longest_win: Option<(u32, Position)>,
}

impl Summary {
    pub(crate) fn add(&mut self, other: &Summary) {
        self.digest = self.digest.wrapping_add(other.digest);
        self.counts += other.counts;
        self.no_capture += other.no_capture;
        self.unknown = [0, 1].map(|place| self.unknown[place] + other.unknown[place]);
        let both = self.longest_win.into_iter().chain(other.longest_win);
        self.longest_win = both.max_by_key(|&(plies, position)| (plies, Reverse(position)));
    }
}
