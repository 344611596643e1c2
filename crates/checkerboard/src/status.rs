//! The status line, in the words of `crownhead best`. What is proved comes first, and a guess is a score.

use crownhead_database::wording::{candidate_words, grounds_words, source_words, value_words};
use crownhead_database::{Best, Bounds, Candidate, Position, ValueSource};

const SHOWN_PLIES: usize = 12;

pub fn value(position: &Position, value: Bounds, source: Option<ValueSource>) -> String {
    let (turn, source) = (position.turn(), source_words(source));
    format!("Value for {turn}: {}{source}", value_words(value))
}

pub fn line(best: &Best, shows_every_move: bool) -> String {
    let mut parts = vec![value(&best.position, best.value, best.value_source)];
    parts.extend(best.end.map(|end| format!("The game is {end}")));
    let rated = |it: &Candidate| match candidate_words(it) {
        worth if worth.is_empty() => it.text.clone(),
        worth => format!("{} ({worth})", it.text),
    };
    if shows_every_move {
        parts.extend(best.moves.iter().map(rated));
    } else if let Some(first) = best.moves.first() {
        parts.push(format!("{}, {}", rated(first), grounds_words(best.source)));
    }
    if best.nodes > 0 {
        let Best {
            depth,
            nodes,
            seconds,
            ..
        } = best;
        parts.push(format!("depth {depth}, {nodes} nodes, {seconds:.2} s"));
    }
    if !shows_every_move && best.line.len() > 1 {
        parts.push(best.line[..best.line.len().min(SHOWN_PLIES)].join(" "));
    }
    parts.join("   ")
}
