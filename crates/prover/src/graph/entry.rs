//! What the graph knows about one search in one position, packed in a word.

use std::ops::Range;

use crate::proof_number::{MAX_PROOF_NUMBER, ProofNumber};

/// A lost position rests only on lemmas of at most this rank.
pub(crate) type Rank = u32;

/// A settled status is a fact about the position, whatever path led to it. Only costs are guesses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Open(ProofNumber),
    /// The defender does not lose.
    Held,
    /// The defender loses.
    Lost(Rank),
}

/// From the top: 32 bits of cost or rank, 22 of nodes, 7 of visitors, one spare, and a tag. The nodes are
/// a float: the 16 binary digits after the first, then the number of digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GraphEntry(pub u64);

const TAG: u64 = 3;
const OPEN: u64 = 1;
const LOST: u64 = 2;
const HELD: u64 = 3;
const VISITORS_SHIFT: u32 = 3;
const MAX_VISITORS: u64 = 127;
const WORK_SHIFT: u32 = 10;
pub(super) const MAX_WORK: u32 = 63;
const FRACTION_SHIFT: u32 = 16;
const FRACTION_BITS: u32 = 16;
const NODES: u64 = (1 << PAYLOAD_SHIFT) - (1 << WORK_SHIFT);
const PAYLOAD_SHIFT: u32 = 32;

impl From<Status> for GraphEntry {
    #[inline]
    fn from(status: Status) -> GraphEntry {
        GraphEntry::VACANT.with_status(status)
    }
}

impl GraphEntry {
    /// The word of a slot that has no entry yet.
    pub const VACANT: GraphEntry = GraphEntry(0);

    #[inline]
    pub fn status(self) -> Status {
        let payload = self.0 >> PAYLOAD_SHIFT;
        match self.0 & TAG {
            HELD => Status::Held,
            LOST => Status::Lost(payload as Rank),
            _ => Status::Open(ProofNumber::from_bits(payload << PAYLOAD_SHIFT)),
        }
    }

    #[inline]
    pub fn is_settled(self) -> bool {
        self.0 & TAG >= LOST
    }

    /// What is settled stays so.
    #[inline]
    pub fn with_status(self, status: Status) -> GraphEntry {
        if self.is_settled() {
            return self;
        }
        let (tag, payload) = match status {
            Status::Open(cost) => (OPEN, cost.min(MAX_PROOF_NUMBER).to_bits() >> PAYLOAD_SHIFT),
            Status::Held => (HELD, 0),
            Status::Lost(rank) => (LOST, rank.into()),
        };
        GraphEntry(payload << PAYLOAD_SHIFT | self.0 & u64::from(u32::MAX) & !TAG | tag)
    }

    /// The number of binary digits in the count of nodes searched from here; 0 for none.
    pub fn work(self) -> u32 {
        (self.0 >> WORK_SHIFT) as u32 & MAX_WORK
    }

    /// The nodes searched from here. A large count is rounded down.
    #[inline]
    pub fn nodes(self) -> u64 {
        let digits = 1 << FRACTION_BITS | (self.0 & NODES) >> FRACTION_SHIFT;
        ((u128::from(digits) << self.work()) >> (FRACTION_BITS + 1)) as u64
    }

    #[inline]
    pub fn with_more_work(self, nodes: u64) -> GraphEntry {
        let total = self.nodes().saturating_add(nodes).min((1 << MAX_WORK) - 1);
        let work = u64::BITS - total.leading_zeros();
        let digits = ((u128::from(total) << (FRACTION_BITS + 1)) >> work) as u64;
        let fraction = digits & ((1 << FRACTION_BITS) - 1);
        GraphEntry(self.0 & !NODES | fraction << FRACTION_SHIFT | u64::from(work) << WORK_SHIFT)
    }

    /// Adds the work done while a solver's count of nodes ran through `span`. A large count moves in
    /// coarse steps, so it takes those that the span crosses, or short visits would all be lost.
    #[inline]
    pub fn with_work_during(self, span: Range<u64>) -> GraphEntry {
        let coarse = self.work().saturating_sub(FRACTION_BITS + 1);
        self.with_more_work(((span.end >> coarse) - (span.start >> coarse)) << coarse)
    }

    /// How many solvers have this position on their path.
    #[inline]
    pub fn visitors(self) -> u8 {
        (self.0 >> VISITORS_SHIFT & MAX_VISITORS) as u8
    }

    #[inline]
    pub fn with_visitors_changed(self, change: i8) -> GraphEntry {
        let visitors = u64::from(self.visitors().saturating_add_signed(change)).min(MAX_VISITORS);
        GraphEntry(self.0 & !(MAX_VISITORS << VISITORS_SHIFT) | visitors << VISITORS_SHIFT)
    }

    /// Whether a word from a file is an entry at rest.
    pub fn is_well_formed(self) -> bool {
        let is_cost = !matches!(self.status(), Status::Open(cost) if !(0.0..=MAX_PROOF_NUMBER).contains(&cost));
        self.0 & TAG != 0 && self == self.at_rest() && is_cost
    }

    /// Without the visitors, which mean nothing to a later search.
    pub fn at_rest(self) -> GraphEntry {
        GraphEntry(self.0 & !((1 << WORK_SHIFT) - 1) | self.0 & TAG)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_add_up_and_leave_the_rest_alone() {
        let start = GraphEntry::VACANT
            .with_status(Status::Open(12.0))
            .with_visitors_changed(3);
        let mut entry = start;
        for count in 0..1 << 17 {
            assert_eq!(entry.nodes(), count);
            entry = entry.with_more_work(1);
        }
        assert_eq!(entry.work(), 18);
        for nodes in [1_000_000_007, u64::MAX / 2] {
            let entry = start.with_more_work(nodes);
            assert!(nodes - entry.nodes() <= nodes >> 16);
            assert_eq!((entry.status(), entry.visitors()), (Status::Open(12.0), 3));
        }
        assert_eq!(entry.with_more_work(u64::MAX).work(), MAX_WORK);
    }

    #[test]
    fn short_visits_still_count_after_long_ones() {
        let long = GraphEntry::VACANT.with_more_work(1 << 30);
        let entry = (0..1 << 20).fold(long, |entry, node| entry.with_work_during(node..node + 1));
        assert_eq!(entry.nodes(), (1 << 30) + (1 << 20));
    }
}
