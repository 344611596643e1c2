//! The totals of a file.

use crownhead_core::Position;

use super::audit::{Audit, Ruling};

/// The totals of a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnalysisSummary {
    /// The records whose result is true.
    pub confirmed: u64,
    /// Those whose result is false.
    pub refuted: u64,
    /// Those with no result, or whose position is not settled.
    pub unknown: u64,
    /// Those that cannot be read or replayed.
    pub invalid: u64,
    /// The mistakes in all.
    pub mistakes: u64,
    /// The records that have any.
    pub with_mistakes: u64,
    /// The problems with more than one solution.
    pub with_second_solutions: u64,
    /// The records whose position is not settled.
    pub unsettled: u64,
    /// The unsettled position with the fewest pieces.
    pub nearest: Option<Position>,
}

impl AnalysisSummary {
    pub(super) fn add(&mut self, audit: &Audit) {
        *match audit.verdict() {
            Ruling::Confirmed => &mut self.confirmed,
            Ruling::Refuted => &mut self.refuted,
            Ruling::Unknown => &mut self.unknown,
        } += 1;
        self.mistakes += audit.mistakes.len() as u64;
        self.with_mistakes += u64::from(!audit.mistakes.is_empty());
        self.with_second_solutions += u64::from(!audit.second_solutions().is_empty());
        if audit.worth.exact().is_none() && audit.verdict() == Ruling::Unknown {
            self.unsettled += 1;
            let both = self.nearest.into_iter().chain([audit.judged]);
            self.nearest = both.min_by_key(|position| position.occupied().len());
        }
    }

    /// How many records there were.
    pub fn records(&self) -> u64 {
        self.confirmed + self.refuted + self.unknown + self.invalid
    }
}
