//! The best moves as their caller gets them, and as JSON.

use std::time::Instant;

use crate::play::Answer;
use crownhead_core::{Bounds, Move, Position};
use crownhead_engine::{GameEnd, RootMove, Score};
use serde::Serialize;

use crate::json::{as_text, move_texts};
use crate::{Game, MoveSource, ValueSource};

/// The best move of a position, and the grounds for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Best {
    /// The position.
    #[serde(rename = "fen", serialize_with = "as_text")]
    pub position: Position,
    /// The move, if there is a legal one.
    #[serde(skip)]
    pub played: Option<Move>,
    /// Its text.
    #[serde(rename = "move")]
    pub best: Option<String>,
    /// What tables, certificates and the record prove, for the side to move. The search adds nothing to it.
    pub value: Bounds,
    /// What that rests on, if anything is proved.
    pub value_source: Option<ValueSource>,
    /// The search's guess of the mover's result, from -1 to 1, if there was a search.
    pub score: Option<f32>,
    /// The last iteration that the search completed.
    pub depth: u32,
    /// The nodes of all its threads.
    pub nodes: u64,
    /// The time taken.
    pub seconds: f64,
    /// The play that is expected, from the move on.
    pub line: Vec<String>,
    /// What the choice rests on.
    pub source: Option<MoveSource>,
    /// As many moves as were asked for, best first.
    pub moves: Vec<Candidate>,
    /// Why the game is over, if it is. After a draw by rule there is still a move.
    pub end: Option<GameEnd>,
    /// Whether the tables' win was found to be too slow for a limit on moves, so that best play draws.
    pub exceeds_move_limit: bool,
}

/// One of the best moves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// Its text.
    #[serde(rename = "move")]
    pub text: String,
    /// What is proved of it, for the side that makes it.
    pub value: Bounds,
    /// The search's guess of that side's result, from -1 to 1.
    pub score: Option<f32>,
    /// The same guess as an advantage, roughly in men.
    #[serde(skip)]
    pub men: Option<f32>,
    /// The play that is expected, from this move on.
    pub line: Vec<String>,
    /// The moves of that line.
    #[serde(skip)]
    pub plies: Vec<Move>,
}

/// A guess within what is proved, to three decimals. A win counts as at least `won`.
pub(crate) fn within(guess: f32, proved: Bounds, won: f32) -> f32 {
    let least = [f32::NEG_INFINITY, 0.0, won][proved.least as usize];
    let most = [-won, 0.0, f32::INFINITY][proved.most as usize];
    // The sum turns a negative zero into a plain one.
    (guess.clamp(least, most) * 1000.0).round() / 1000.0 + 0.0
}

impl Best {
    pub(super) fn new(
        game: &Game,
        answer: &Answer,
        moves: &[RootMove],
        source: Option<MoveSource>,
        started: Instant,
    ) -> Best {
        let position = answer.position;
        let candidate = |root: &RootMove| {
            let (value, line) = (root.proved, move_texts(&position, &root.line));
            Candidate {
                played: root.played,
                text: line[0].clone(),
                value,
                score: root
                    .score
                    .map(|it| within(it.expected_result(), value, 1.0)),
                men: root.score.map(|it| within(it.men(), value, Score::WON_MEN)),
                line,
                plies: root.line.clone(),
            }
        };
        let moves = Vec::from_iter(moves.iter().map(candidate));
        let first = moves.first();
        Best {
            position,
            played: first.map(|first| first.played),
            best: first.map(|first| first.text.clone()),
            value: answer.worth.bounds,
            value_source: answer.source,
            score: first.and_then(|first| first.score),
            depth: 0,
            nodes: 0,
            seconds: started.elapsed().as_secs_f64(),
            line: first.map_or(Vec::new(), |first| first.line.clone()),
            source,
            end: game.end(),
            exceeds_move_limit: false,
            moves,
        }
    }
}
