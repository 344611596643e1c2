//! An audit in words and in JSON.

use crownhead_core::{Color, Move, Position, Value};
use crownhead_pdn::{Fault, Record};
use crownhead_play::Bounds;
use serde::Serialize;

use super::audit::{Audit, Mistake, Verdict};
use crate::output;

#[derive(Default, Serialize)]
pub struct RecordJson<'a> {
    record: u64,
    event: Option<&'a str>,
    fen: Option<String>,
    claimed: Option<&'static str>,
    value: &'static str,
    verdict: &'static str,
    plies_played: usize,
    mistakes: Vec<MistakeJson>,
    line: u64,
    kind: Option<&'static str>,
    variant: Option<&'static str>,
    solutions: Vec<String>,
    second_solutions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct MistakeJson {
    ply: usize,
    #[serde(rename = "move")]
    played: String,
    better: Vec<String>,
    fen: String,
    before: &'static str,
    after: &'static str,
}

fn texts(position: &Position, moves: &[Move]) -> Vec<String> {
    moves
        .iter()
        .map(|&played| position.move_text(played))
        .collect()
}

pub fn json<'a>(record: &'a Record, audit: &Audit) -> RecordJson<'a> {
    let mistake = |mistake: &Mistake| MistakeJson {
        ply: mistake.number,
        played: mistake.ply.before.move_text(mistake.ply.played),
        better: texts(&mistake.ply.before, &mistake.better),
        fen: mistake.ply.before.fen(),
        before: mistake.before.name(),
        after: mistake.after.name(),
    };
    RecordJson {
        record: record.number,
        event: record.tag("Event"),
        fen: Some(audit.judged.fen()),
        claimed: audit.claimed.map(|value| Bounds::from(value).name()),
        value: audit.worth.name(),
        verdict: audit.verdict().name(),
        plies_played: audit.game.plies.len(),
        mistakes: audit.mistakes.iter().map(mistake).collect(),
        line: record.line,
        kind: Some(if audit.is_problem { "problem" } else { "game" }),
        variant: Some(audit.judged.variant().name()),
        solutions: texts(&audit.judged, &audit.solutions),
        second_solutions: texts(&audit.judged, &audit.second_solutions()),
        error: None,
    }
}

pub fn invalid_json<'a>(record: &'a Record, fault: &Fault) -> RecordJson<'a> {
    RecordJson {
        record: record.number,
        event: record.tag("Event"),
        value: Bounds::UNKNOWN.name(),
        verdict: "invalid",
        plies_played: fault.ply.map_or(0, |ply| ply as usize - 1),
        line: record.line,
        error: Some(fault.to_string()),
        ..RecordJson::default()
    }
}

/// The record's number and its event.
pub fn title(record: &Record) -> String {
    let event = record
        .tag("Event")
        .filter(|event| !matches!(*event, "" | "?"));
    output::one_line(&format!(
        "{:>4}  {}",
        record.number,
        event.unwrap_or("(no event)")
    ))
}

/// One line for the verdict, and one below it for each finding. Moves are in the record's notation.
pub fn text(record: &Record, audit: &Audit) -> String {
    let mut lines = vec![format!(
        "{}: {}. {}",
        title(record),
        audit.verdict().name(),
        comparison(audit)
    )];
    if audit.verdict() == Verdict::Refuted {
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
    lines.join("\n        ")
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
        (_, Verdict::Confirmed) => format!("{truth}."),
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
        (false, Verdict::Confirmed) => ("Second solution", audit.second_solutions()),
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
