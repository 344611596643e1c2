//! An audit in words and in JSON.

use crownhead_core::{Color, Move, Position, Value};
use crownhead_pdn::Record;
use crownhead_play::Bounds;
use serde::Serialize;

use super::audit::{Audit, Mistake, Ruling};
use crate::Error;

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
    /// Why it is invalid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The verdict and then each finding, in sentences and in the record's own notation.
    #[serde(skip)]
    pub sentences: Vec<String>,
    /// The record, with the findings written into it.
    #[serde(skip)]
    pub annotated: Record,
}

/// A move that is proved to lower the value for the side that made it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReportedMistake {
    /// Its ply, from 1.
    pub ply: usize,
    /// The move.
    #[serde(rename = "move")]
    pub played: String,
    /// The moves that keep the value.
    pub better: Vec<String>,
    /// The position before it.
    pub fen: String,
    /// The mover's value before it.
    pub before: Bounds,
    /// The mover's value after it.
    pub after: Bounds,
}

fn texts(position: &Position, moves: &[Move]) -> Vec<String> {
    moves
        .iter()
        .map(|&played| position.move_text(played))
        .collect()
}

impl Analyzed {
    pub(super) fn new(record: Record, audit: &Audit) -> Analyzed {
        let mistake = |mistake: &Mistake| ReportedMistake {
            ply: mistake.number,
            played: mistake.ply.before.move_text(mistake.ply.played),
            better: texts(&mistake.ply.before, &mistake.better),
            fen: mistake.ply.before.fen(),
            before: mistake.before,
            after: mistake.after,
        };
        Analyzed {
            fen: Some(audit.judged.fen()),
            claimed: audit.claimed.map(Bounds::from),
            value: audit.worth,
            verdict: audit.verdict().name(),
            plies_played: audit.game.plies.len(),
            mistakes: audit.mistakes.iter().map(mistake).collect(),
            kind: Some(if audit.is_problem { "problem" } else { "game" }),
            variant: Some(audit.judged.variant().name()),
            solutions: texts(&audit.judged, &audit.solutions),
            second_solutions: texts(&audit.judged, &audit.second_solutions()),
            sentences: sentences(audit),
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
            line: record.line,
            kind: None,
            variant: None,
            solutions: Vec::new(),
            second_solutions: Vec::new(),
            error: None,
            sentences: Vec::new(),
            annotated: record,
        }
    }
}

fn sentences(audit: &Audit) -> Vec<String> {
    let mut lines = vec![comparison(audit)];
    if audit.verdict() == Ruling::Refuted {
        lines.push(audit.judged.fen());
    }
    lines.extend(solutions(audit));
    for mistake in &audit.mistakes {
        let (number, ply) = (mistake.number, mistake.ply);
        let played = audit.game.notation.text(&ply.before, ply.played);
        let side = ply.before.turn();
        lines.push(format!(
            "Ply {number}: {side}'s {played} {}",
            consequence(audit, mistake)
        ));
    }
    lines
}

fn outcome(worth: Bounds, side: Color) -> String {
    match (worth.least, worth.most) {
        (Value::Win, _) => format!("a {side} win"),
        (_, Value::Loss) => format!("a {} win", !side),
        (Value::Draw, Value::Draw) => "a draw".to_owned(),
        (Value::Draw, _) => format!("at least a draw for {side}"),
        (_, Value::Draw) => format!("at least a draw for {}", !side),
        _ => "not settled".to_owned(),
    }
}

/// The true value beside the printed result, as a sentence.
pub fn comparison(audit: &Audit) -> String {
    let side = audit.judged.turn();
    let subject = if audit.is_problem {
        "The position"
    } else {
        "The last position"
    };
    let truth = format!("{subject} is {}", outcome(audit.worth, side));
    match (audit.claimed, audit.verdict()) {
        (None, _) => format!("{truth}; no result is printed."),
        (_, Ruling::Confirmed) => format!("{truth}."),
        (Some(claimed), _) => format!(
            "{truth}; the printed result is {}.",
            outcome(claimed.into(), side)
        ),
    }
}

fn list(audit: &Audit, position: &Position, moves: &[Move]) -> String {
    let texts = moves
        .iter()
        .map(|&played| audit.game.notation.text(position, played));
    texts.collect::<Vec<_>>().join(", ")
}

/// The solutions that the record does not give, as a sentence.
pub fn solutions(audit: &Audit) -> Option<String> {
    let (label, moves) = match (audit.game.plies.is_empty(), audit.verdict()) {
        (false, Ruling::Confirmed) => ("Second solution", audit.second_solutions()),
        _ => ("Solution", audit.solutions.clone()),
    };
    let plural = if moves.len() > 1 { "s" } else { "" };
    (!moves.is_empty()).then(|| format!("{label}{plural}: {}.", list(audit, &audit.judged, &moves)))
}

/// What a mistake does, and what was better: a sentence without its subject.
pub fn consequence(audit: &Audit, mistake: &Mistake) -> String {
    let effect = match (mistake.before.exact(), mistake.after.exact()) {
        (Some(before), Some(after)) => format!("turns a {before} into a {after}."),
        (_, Some(Value::Loss)) => "loses needlessly.".to_owned(),
        _ => "gives up the win.".to_owned(),
    };
    match list(audit, &mistake.ply.before, &mistake.better) {
        better if better.is_empty() => effect,
        better => format!("{effect} Better: {better}."),
    }
}
