//! What an audit finds about single moves, and how that appears in JSON.

use crownhead_core::{Bounds, Move, Position};
use crownhead_pdn::Ply;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::json::move_texts;

/// A move that is proved to lower the value for the side that made it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// Its place in its line, from 1.
    pub number: usize,
    /// The move, and the position before it.
    pub ply: Ply,
    /// The mover's value before it.
    pub before: Bounds,
    /// The mover's value after it.
    pub after: Bounds,
    /// The moves that are proved to keep the value.
    pub better: Vec<Move>,
    /// If `before` is only a bound: the moves that are proved not to lose, but may miss a win.
    pub avoid_loss: Vec<Move>,
    /// How the opponent wins or holds after it: the first plies of best play, as far as they are proved.
    pub punishment: Vec<Move>,
}

/// A later move of a solution, beside which others win as quickly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dual {
    /// Its place in the main line, from 1.
    pub number: usize,
    /// The printed move, and the position before it.
    pub ply: Ply,
    /// The other moves.
    pub others: Vec<Move>,
}

/// A move after which the engine expects a far worse result for the side that made it. It is a guess.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LikelyMistake {
    /// Its place in the main line, from 1.
    pub number: usize,
    /// The move, and the position before it.
    pub ply: Ply,
    /// The mover's expected result before it, from -1 to 1.
    pub before: f32,
    /// The mover's expected result after it.
    pub after: f32,
    /// The engine's line, which begins with another move.
    pub line: Vec<Move>,
}

/// The texts of some moves of one position.
pub(super) fn texts(position: &Position, moves: &[Move]) -> Vec<String> {
    moves
        .iter()
        .map(|&played| position.move_text(played))
        .collect()
}

/// Opens the object of a finding, with the fields that say which move it is about.
fn begin<S: Serializer>(
    serializer: S,
    number: usize,
    ply: Ply,
) -> Result<S::SerializeMap, S::Error> {
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("ply", &number)?;
    object.serialize_entry("move", &ply.before.move_text(ply.played))?;
    Ok(object)
}

impl Serialize for Mistake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut object, position) = (begin(serializer, self.number, self.ply)?, &self.ply.before);
        object.serialize_entry("better", &texts(position, &self.better))?;
        object.serialize_entry("avoid_loss", &texts(position, &self.avoid_loss))?;
        object.serialize_entry("fen", &position.fen())?;
        object.serialize_entry("before", &self.before)?;
        object.serialize_entry("after", &self.after)?;
        let punishment = move_texts(&position.play(self.ply.played), &self.punishment);
        object.serialize_entry("punishment", &punishment)?;
        object.end()
    }
}

impl Serialize for Dual {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut object, position) = (begin(serializer, self.number, self.ply)?, &self.ply.before);
        object.serialize_entry("others", &texts(position, &self.others))?;
        object.serialize_entry("fen", &position.fen())?;
        object.end()
    }
}

impl Serialize for LikelyMistake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut object, position) = (begin(serializer, self.number, self.ply)?, &self.ply.before);
        let line = move_texts(position, &self.line);
        object.serialize_entry("better", &line.first())?;
        object.serialize_entry("fen", &position.fen())?;
        object.serialize_entry("score_before", &self.before)?;
        object.serialize_entry("score_after", &self.after)?;
        object.serialize_entry("line", &line)?;
        object.end()
    }
}
