//! A line of best play, for people.

use crownhead::{BestPlay, LineMove, Measure, Position, Value};

const WIDTH: usize = 78;

/// The line in numbered moves, with a star on each only move.
pub fn text(start: &Position, play: &BestPlay) -> String {
    let mut rows = rows_of(play.heading(), &play.line);
    rows.push(play.conclusion(start));
    if !play.line_in_time.is_empty() {
        rows.extend(rows_of("A line that wins in time", &play.line_in_time));
    }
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

fn rows_of(heading: &str, line: &[LineMove]) -> Vec<String> {
    let mut rows = vec![format!("{heading}:"), String::from(" ")];
    for (number, step) in BestPlay::with_numbers(line) {
        let number = number.map(|number| format!("{number} "));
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
    rows
}
