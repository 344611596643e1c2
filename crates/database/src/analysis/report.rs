//! An audit as its caller gets it, and as JSON.

use crownhead_core::{Bounds, Move, Position};
use crownhead_pdn::Record;
use serde::Serialize;

use super::audit::{Audit, AuditedVariation, Dual, Mistake};
use super::likely::Suspect;
use super::wording::Wording;
use crate::Error;
use crate::json::move_texts;

/// The audit of one record.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analyzed {
    /// Its number in the file, from 1.
    pub record: u64,
    /// Its `Event` tag.
    pub event: Option<String>,
    /// A problem's first position, or a game's last.
    pub fen: Option<String>,
    /// The printed result, for the side to move in `fen`.
    pub claimed: Option<Bounds>,
    /// The true value, as far as it is known.
    pub value: Bounds,
    /// `confirmed`, `refuted`, `unknown` or `invalid`.
    pub verdict: &'static str,
    /// The plies of the main line, or those before an illegal move.
    pub plies_played: usize,
    /// The moves that are proved to lower the value for their side.
    pub mistakes: Vec<ReportedMistake>,
    /// Other moves of the main line that the engine takes for mistakes, if it was asked.
    pub likely_mistakes: Vec<LikelyMistake>,
    /// Its first line in the file.
    pub line: u64,
    /// `problem` or `game`.
    pub kind: Option<&'static str>,
    /// The game that it is in.
    pub variant: Option<&'static str>,
    /// A problem's first moves that keep its win or draw.
    pub solutions: Vec<String>,
    /// Those besides the printed one.
    pub second_solutions: Vec<String>,
    /// A problem's first moves that may or may not be solutions.
    pub unsettled_moves: Vec<String>,
    /// Whether one first move is proved to be a solution, and every other to be none.
    pub unique_solution: bool,
    /// If that move wins and is printed: the later moves beside which others win as quickly.
    pub duals: Vec<ReportedDual>,
    /// The variations that have a mistake or a fault.
    pub variations: Vec<ReportedVariation>,
    /// The games that it may be in, if no tag names one and several fit. `variant` is the first.
    pub possible_variants: Vec<&'static str>,
    /// Why the printed result claims nothing about the board.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_claim: Option<String>,
    /// Why it is invalid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The verdict and then each finding, in sentences and in the record's own notation.
    #[serde(skip)]
    pub sentences: Vec<String>,
    /// The record, with the findings written into it if there is a file for that.
    #[serde(skip)]
    pub(super) annotated: Record,
}

/// A move that is proved to lower the value for the side that made it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReportedMistake {
    /// Its ply in its line, from 1.
    pub ply: usize,
    /// The move.
    #[serde(rename = "move")]
    pub played: String,
    /// The moves that are proved to keep the value.
    pub better: Vec<String>,
    /// If `before` is only a bound: the moves that are proved not to lose, but may miss a win.
    pub avoid_loss: Vec<String>,
    /// The position before it.
    pub fen: String,
    /// The mover's value before it.
    pub before: Bounds,
    /// The mover's value after it.
    pub after: Bounds,
}

/// A later move of a solution, beside which others win as quickly.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReportedDual {
    /// Its ply in the main line, from 1.
    pub ply: usize,
    /// The printed move.
    #[serde(rename = "move")]
    pub played: String,
    /// The other moves.
    pub others: Vec<String>,
    /// The position before it.
    pub fen: String,
}

/// A move that the engine takes for a mistake. It is a guess.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LikelyMistake {
    /// Its ply in the main line, from 1.
    pub ply: usize,
    /// The move.
    #[serde(rename = "move")]
    pub played: String,
    /// The engine's move.
    pub better: String,
    /// The position before it.
    pub fen: String,
    /// The mover's expected result before it, from -1 to 1.
    pub score_before: f32,
    /// The mover's expected result after it.
    pub score_after: f32,
    /// The engine's line, from its own move on.
    pub line: Vec<String>,
}

/// A variation in which something is wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReportedVariation {
    /// The ply of the main line, from 1, at which it or the variation around it branches off.
    pub ply: usize,
    /// Its moves, up to any that cannot be played.
    pub moves: Vec<String>,
    /// Those that are proved to lower the value for their side.
    pub mistakes: Vec<ReportedMistake>,
    /// Why it is not audited to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl ReportedMistake {
    fn of(mistake: &Mistake) -> ReportedMistake {
        ReportedMistake {
            ply: mistake.number,
            played: mistake.ply.before.move_text(mistake.ply.played),
            better: texts(&mistake.ply.before, &mistake.better),
            avoid_loss: texts(&mistake.ply.before, &mistake.avoid_loss),
            fen: mistake.ply.before.fen(),
            before: mistake.before,
            after: mistake.after,
        }
    }
}

impl ReportedDual {
    fn of(dual: &Dual) -> ReportedDual {
        ReportedDual {
            ply: dual.number,
            played: dual.ply.before.move_text(dual.ply.played),
            others: texts(&dual.ply.before, &dual.others),
            fen: dual.ply.before.fen(),
        }
    }
}

impl LikelyMistake {
    fn of(suspect: &Suspect) -> LikelyMistake {
        let position = suspect.ply.before;
        LikelyMistake {
            ply: suspect.number,
            played: position.move_text(suspect.ply.played),
            better: position.move_text(suspect.line[0]),
            fen: position.fen(),
            score_before: suspect.before,
            score_after: suspect.after,
            line: move_texts(&position, &suspect.line),
        }
    }
}

fn texts(position: &Position, moves: &[Move]) -> Vec<String> {
    moves
        .iter()
        .map(|&played| position.move_text(played))
        .collect()
}

impl Analyzed {
    pub(super) fn new(record: Record, audit: &Audit) -> Analyzed {
        let has_findings =
            |line: &&AuditedVariation| line.fault.is_some() || !line.mistakes.is_empty();
        let variation = |line: &AuditedVariation| ReportedVariation {
            ply: line.variation.main_ply,
            moves: line
                .variation
                .plies
                .iter()
                .map(|ply| ply.before.move_text(ply.played))
                .collect(),
            mistakes: line.mistakes.iter().map(ReportedMistake::of).collect(),
            error: line.fault.clone(),
        };
        let notation = audit.game.notation;
        Analyzed {
            fen: Some(audit.judged.fen()),
            claimed: audit.claimed.map(Bounds::from),
            value: audit.worth,
            verdict: audit.verdict.name(),
            plies_played: audit.game.plies.len(),
            mistakes: audit.mistakes.iter().map(ReportedMistake::of).collect(),
            likely_mistakes: audit.suspects.iter().map(LikelyMistake::of).collect(),
            kind: Some(if audit.is_problem { "problem" } else { "game" }),
            variant: Some(audit.judged.variant().name()),
            solutions: texts(&audit.judged, &audit.solutions),
            second_solutions: texts(&audit.judged, &audit.second_solutions()),
            unsettled_moves: texts(&audit.judged, &audit.unsettled_moves),
            unique_solution: audit.has_unique_solution(),
            duals: audit.duals.iter().map(ReportedDual::of).collect(),
            variations: audit
                .variations
                .iter()
                .filter(has_findings)
                .map(variation)
                .collect(),
            possible_variants: audit
                .possible_variants
                .iter()
                .map(|game| game.name())
                .collect(),
            no_claim: audit.disclaimer.as_ref().map(ToString::to_string),
            sentences: Wording { audit, notation }.sentences(),
            ..Analyzed::unread(record)
        }
    }

    pub(super) fn invalid(record: Record, ply: Option<u32>, error: Error) -> Analyzed {
        Analyzed {
            plies_played: ply.map_or(0, |ply| ply as usize - 1),
            error: Some(error),
            ..Analyzed::unread(record)
        }
    }

    fn unread(record: Record) -> Analyzed {
        Analyzed {
            record: record.number,
            event: record.tag("Event").map(str::to_owned),
            fen: None,
            claimed: None,
            value: Bounds::UNKNOWN,
            verdict: "invalid",
            plies_played: 0,
            mistakes: Vec::new(),
            likely_mistakes: Vec::new(),
            line: record.line,
            kind: None,
            variant: None,
            solutions: Vec::new(),
            second_solutions: Vec::new(),
            unsettled_moves: Vec::new(),
            unique_solution: false,
            duals: Vec::new(),
            variations: Vec::new(),
            possible_variants: Vec::new(),
            no_claim: None,
            error: None,
            sentences: Vec::new(),
            annotated: record,
        }
    }
}
