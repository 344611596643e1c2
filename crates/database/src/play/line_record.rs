//! A line of best play in words, and as a PDN record.

use crownhead_core::{Position, Value};
use crownhead_pdn::{Item, MoveNumber, Notation, Record};

use crate::play::{BestPlay, LineEnd, LineMove, Measure};

impl BestPlay {
    /// Each step with the move number that stands before it, if one does.
    pub fn numbered(&self) -> impl Iterator<Item = (Option<MoveNumber>, &LineMove)> {
        BestPlay::with_numbers(&self.line)
    }

    /// The same for any line.
    pub fn with_numbers(
        line: &[LineMove],
    ) -> impl Iterator<Item = (Option<MoveNumber>, &LineMove)> {
        let first = line
            .first()
            .map(|step| MoveNumber::first(&step.before, step.before.variant().first_player()));
        let numbers = std::iter::successors(first, |number| Some(number.next()));
        let printed =
            numbers.map(move |number| (!number.second || Some(number) == first).then_some(number));
        printed.zip(line)
    }

    /// Says by what the moves of the line are chosen.
    pub fn heading(&self) -> &'static str {
        match (self.value, self.measure) {
            (Value::Draw, _) => {
                "A drawn line, in which the stronger side keeps its pieces and sets traps"
            }
            (_, Measure::ToWin) => {
                "Best play by distance to win (dtw: plies to the end of the game)"
            }
            _ => "Best play by distance to conversion (dtc: plies to a capture or a man's move)",
        }
    }

    /// Says how the line from `start` ends, and whether a move-count rule would cut it short.
    pub fn conclusion(&self, start: &Position) -> String {
        let mut text = match (self.value, self.ending) {
            (Value::Win, _) => format!("{} wins.", start.turn()),
            (Value::Loss, _) => format!("{} wins.", !start.turn()),
            (_, LineEnd::Repetition) => "Drawn: the position repeats.".to_owned(),
            (_, LineEnd::GameOver) => "Drawn by rule.".to_owned(),
            _ => "Still drawn.".to_owned(),
        };
        if self.exceeds_move_limit {
            text += &match Vec::from_iter(start.variant().move_count_rules())[..] {
                [rule] => format!(
                    " This line needs longer than the {}-move rule allows.",
                    rule.moves
                ),
                _ if self.line_in_time.is_empty() => {
                    " But a move-count rule would draw the game first.".to_owned()
                }
                _ => " This line needs longer than a move-count rule allows.".to_owned(),
            };
        }
        text
    }

    /// The line from `start` as a record whose result is the position's value.
    pub fn record(&self, start: &Position) -> Record {
        let mut record = Record::of_position("Best play", start, Some(self.value));
        let (notation, body) = (Notation::of(start.variant()), &mut record.body);
        body.push(Item::Comment(self.heading().to_owned()));
        for (number, step) in self.numbered() {
            body.extend(number.map(Item::Number));
            body.push(notation.item(&step.before, step.played));
            body.extend(step.is_only_move.then_some(Item::Glyph(Item::ONLY_MOVE)));
        }
        body.push(Item::Comment(self.conclusion(start)));
        record
    }
}
