use std::fmt;

use crownhead_core::{Move, MoveCounts, Position, Value};

/// What a distance counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// Plies to the end of the game. Displayed as `dtw`.
    ToWin,
    /// Plies up to and including the next capture or man's move, or to the end of the game if that
    /// comes first. Displayed as `dtc`.
    ToConversion,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Measure::ToWin => "dtw",
            Measure::ToConversion => "dtc",
        })
    }
}

/// A position's moves in order of merit, and a line of best play from it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BestPlay {
    /// The value for the side to move.
    pub value: Value,
    /// What `plies` counts, here and in `moves`.
    pub measure: Measure,
    /// The distance, unless the position is drawn or a move that is not settled may be quicker.
    pub plies: Option<u32>,
    /// Every legal move, best first.
    pub moves: Vec<RatedMove>,
    /// Best play by both sides, starting with the first of `moves`.
    pub line: Vec<LineMove>,
    /// Why the line stops.
    pub ending: LineEnd,
    /// Whether a move-count rule would draw the game before the win is forced, from the line's start or
    /// from a conversion in it.
    pub exceeds_move_limit: bool,
    /// Where a limit on endings would cut `line` short, one in which the winner takes a longer way and is
    /// in time, if that was found.
    pub line_in_time: Vec<LineMove>,
}

/// A legal move with its worth to the side that makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RatedMove {
    /// The move.
    pub played: Move,
    /// Its value, if the tables settle it.
    pub value: Option<Value>,
    /// The distance after it, counting the move itself, if it wins or loses.
    pub plies: Option<u32>,
}

/// One ply of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineMove {
    /// The position in which the move is made.
    pub before: Position,
    /// The move.
    pub played: Move,
    /// Whether there are other moves, and all of them have a worse value.
    pub is_only_move: bool,
}

/// Why a line stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineEnd {
    /// The game is over. Every won or lost line ends so.
    GameOver,
    /// A drawn line has returned to one of its positions.
    Repetition,
    /// A drawn line has gone on for long enough.
    Abandoned,
}

impl BestPlay {
    /// Whether its line ends in a win, which a game with these counts is drawn too soon to reach.
    pub(crate) fn is_too_slow_after(&self, counts: MoveCounts) -> bool {
        self.value != Value::Draw && is_cut_short(counts, &self.line)
    }
}

/// Whether a rule draws a game with these counts before it reaches the end of a line.
pub(crate) fn is_cut_short(mut counts: MoveCounts, line: &[LineMove]) -> bool {
    line.iter().any(|step| {
        let is_drawn = counts.reached(&step.before).is_some();
        counts = counts.after(&step.before, step.played);
        is_drawn
    })
}
