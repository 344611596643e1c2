//! The totals of a file.

use crownhead_core::{Position, Variant};
use crownhead_pdn::ReplayedGame;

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
    /// The moves that the engine takes for mistakes, which `mistakes` leaves out.
    pub likely_mistakes: u64,
    /// The problems with more than one solution.
    pub with_second_solutions: u64,
    /// The settled problems with a first move that may or may not be a solution.
    pub with_unsettled_moves: u64,
    /// The mistakes in variations, which `mistakes` leaves out.
    pub variation_mistakes: u64,
    /// The variations that cannot be played to their end.
    pub invalid_variations: u64,
    /// The valid records that have no moves.
    pub without_moves: u64,
    /// The records whose game is named nowhere, and was not found to be English alone.
    pub inferred: u64,
    /// The games in which those were audited.
    pub inferred_variants: Vec<Variant>,
    /// The records whose position is not settled.
    pub unsettled: u64,
    /// The unsettled position with the fewest pieces.
    pub nearest: Option<Position>,
}

impl AnalysisSummary {
    pub(super) fn add(&mut self, audit: &Audit) {
        *match audit.verdict {
            Ruling::Confirmed => &mut self.confirmed,
            Ruling::Refuted => &mut self.refuted,
            Ruling::Unknown => &mut self.unknown,
        } += 1;
        self.mistakes += audit.mistakes.len() as u64;
        self.with_mistakes += u64::from(!audit.mistakes.is_empty());
        self.likely_mistakes += audit.likely_mistakes.len() as u64;
        self.with_second_solutions += u64::from(!audit.second_solutions().is_empty());
        let is_settled = audit.worth.exact().is_some();
        self.with_unsettled_moves += u64::from(is_settled && !audit.unsettled_moves.is_empty());
        self.without_moves += u64::from(audit.game.plies.is_empty());
        for line in &audit.variations {
            self.variation_mistakes += line.mistakes.len() as u64;
            self.invalid_variations += u64::from(line.fault.is_some());
        }
        if (!is_settled || audit.is_disputed) && audit.verdict == Ruling::Unknown {
            self.unsettled += 1;
            let both = self.nearest.into_iter().chain([audit.judged]);
            self.nearest = both.min_by_key(|position| position.occupied().len());
        }
    }

    /// Counts a record whose game the evidence of its file has chosen.
    pub(super) fn add_inferred(&mut self, games: &[ReplayedGame]) {
        let variants: Vec<_> = games.iter().map(|game| game.start.variant()).collect();
        if variants == [Variant::English] {
            return;
        }
        self.inferred += 1;
        for variant in variants {
            if !self.inferred_variants.contains(&variant) {
                self.inferred_variants.push(variant);
            }
        }
    }

    /// How many records there were.
    pub fn records(&self) -> u64 {
        self.confirmed + self.refuted + self.unknown + self.invalid
    }
}
