//! A line of best play, for people and as a PDN record.

use crownhead_core::{Position, Value};
use crownhead_pdn::{Item, Notation, Record};
use crownhead_play::{BestPlay, Ending, Measure, Step};

const WIDTH: usize = 78;
/// The standard glyph for an only move.
const ONLY_MOVE: u32 = 7;

/// Each step with the move number that stands before it, and whether that has three dots.
fn numbered<'a>(
    start: &Position,
    play: &'a BestPlay,
) -> impl Iterator<Item = (Option<(u32, bool)>, &'a Step)> {
    let first = u32::from(start.turn() != start.variant().first_player());
    let number = move |ply: u32| {
        (ply.is_multiple_of(2) || ply == first).then_some((ply / 2 + 1, ply % 2 == 1))
    };
    (first..).map(number).zip(&play.line)
}

fn heading(play: &BestPlay) -> &'static str {
    match (play.value, play.measure) {
        (Value::Draw, _) => {
            "A drawn line, in which the stronger side leaves the fewest drawing replies"
        }
        (_, Measure::ToWin) => "Best play by distance to win (dtw: plies to the end of the game)",
        _ => "Best play by distance to conversion (dtc: plies to a capture or a man's move)",
    }
}

/// How the line ends, and whether a move-count rule would cut it short.
fn conclusion(start: &Position, play: &BestPlay) -> String {
    let mut text = match (play.value, play.ending) {
        (Value::Win, _) => format!("{} wins.", start.turn()),
        (Value::Loss, _) => format!("{} wins.", !start.turn()),
        (_, Ending::Repetition) => "Drawn: the position repeats.".to_owned(),
        (_, Ending::GameOver) => "Drawn by rule.".to_owned(),
        _ => "Still drawn.".to_owned(),
    };
    if let Some(limit) = start
        .variant()
        .rules()
        .move_limit
        .filter(|_| play.exceeds_move_limit)
    {
        text += &format!(" This line needs longer than the {limit}-move rule allows.");
    }
    text
}

/// The line in numbered moves, with a star on each only move.
pub fn text(start: &Position, play: &BestPlay) -> String {
    let mut rows = vec![format!("{}:", heading(play)), String::from(" ")];
    for (number, step) in numbered(start, play) {
        let number =
            number.map(|(number, second)| format!("{number}{} ", if second { "..." } else { "." }));
        let star = if step.is_only_move { "*" } else { "" };
        let word = format!(
            " {}{}{star}",
            number.unwrap_or_default(),
            step.before.move_text(step.played)
        );
        match rows.last_mut() {
            Some(row) if row.len() + word.len() <= WIDTH => *row += &word,
            _ => rows.push(format!(" {word}")),
        }
    }
    rows.push(conclusion(start, play));
    if play.measure == Measure::ToConversion && play.value != Value::Draw {
        rows.push(
            "For the quickest win against the longest defence, use `generate --metric dtw`."
                .to_owned(),
        );
    }
    if play.line.iter().any(|step| step.is_only_move) {
        rows.push("A star marks an only move.".to_owned());
    }
    rows.join("\n")
}

/// The line as a record whose result is the position's value.
pub fn record(start: &Position, play: &BestPlay) -> Record {
    let mut record = Record::of_position("Best play", start, Some(play.value));
    let notation = Notation::of(start.variant());
    record.body.push(Item::Comment(heading(play).to_owned()));
    for (number, step) in numbered(start, play) {
        record
            .body
            .extend(number.map(|(number, second)| Item::Number { number, second }));
        record.body.push(notation.item(&step.before, step.played));
        record
            .body
            .extend(step.is_only_move.then_some(Item::Glyph(ONLY_MOVE)));
    }
    record.body.push(Item::Comment(conclusion(start, play)));
    record
}
