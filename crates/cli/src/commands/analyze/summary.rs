//! The totals of a file.

use crownhead_core::Position;

use super::audit::{Audit, Verdict};
use crate::failure::Status;
use crate::globals::Globals;
use crate::units::count;

#[derive(Default)]
pub struct Summary {
    confirmed: u64,
    refuted: u64,
    unknown: u64,
    invalid: u64,
    mistakes: u64,
    with_mistakes: u64,
    with_second_solutions: u64,
    unsettled: u64,
    /// The unsettled position with the fewest pieces.
    nearest: Option<Position>,
}

impl Summary {
    pub fn add(&mut self, audit: &Audit) {
        *match audit.verdict() {
            Verdict::Confirmed => &mut self.confirmed,
            Verdict::Refuted => &mut self.refuted,
            Verdict::Unknown => &mut self.unknown,
        } += 1;
        self.mistakes += audit.mistakes.len() as u64;
        self.with_mistakes += u64::from(!audit.mistakes.is_empty());
        self.with_second_solutions += u64::from(!audit.second_solutions().is_empty());
        if audit.worth.exact().is_none() && audit.verdict() == Verdict::Unknown {
            self.unsettled += 1;
            let both = self.nearest.into_iter().chain([audit.judged]);
            self.nearest = both.min_by_key(|position| position.occupied().len());
        }
    }

    pub fn add_invalid(&mut self) {
        self.invalid += 1;
    }

    fn records(&self) -> u64 {
        self.confirmed + self.refuted + self.unknown + self.invalid
    }

    pub fn is_empty(&self) -> bool {
        self.records() == 0
    }

    /// A refuted result is a finding, not a failure.
    pub fn status(&self) -> Status {
        match (self.invalid, self.unsettled) {
            (1.., _) => Status::Usage,
            (_, 1..) => Status::Unsettled,
            _ => Status::Done,
        }
    }

    pub fn text(&self, globals: &Globals, has_time: bool) -> String {
        let Summary {
            confirmed,
            refuted,
            unknown,
            invalid,
            ..
        } = self;
        let mut text = format!(
            "{}: {confirmed} confirmed, {refuted} refuted, {unknown} unknown, {invalid} invalid.\n\
             {} in {}; {} with more than one solution.",
            count(self.records(), "record"),
            count(self.mistakes, "mistake"),
            count(self.with_mistakes, "record"),
            count(self.with_second_solutions, "problem"),
        );
        if let Some(nearest) = self.nearest {
            let pieces = nearest.occupied().len();
            let mut globals = globals.clone();
            globals.named_variant = Some(nearest.variant());
            let time = if has_time {
                "a longer --time"
            } else {
                "--time SECONDS"
            };
            text += &format!(
                "\nNot settled: {}, with {pieces} pieces or more. Try {time}",
                self.unsettled
            );
            if pieces <= PRACTICAL_PIECES {
                text += &format!(
                    ", or `{}`",
                    globals.command_line(format!("generate --pieces {pieces}"))
                );
            }
            text.push('.');
        }
        text
    }
}

/// Larger tables are no advice to give in passing.
const PRACTICAL_PIECES: u32 = 7;
