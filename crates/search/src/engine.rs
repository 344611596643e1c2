//! An alpha-beta engine on the learned evaluation. It gives opinions, never proofs.

use std::time::Instant;

use crownhead_core::{Move, Position, Value};
use crownhead_tables::Tables;

use crate::Error;
use crate::eval::Evaluator;

/// The evaluation's scores are scaled by this, so that a real win is always preferred.
const CONFIDENCE: f32 = 0.99;
/// Captures are played out to this many plies beyond the depth asked for.
const CAPTURE_PLIES: i32 = 12;

/// What the engine thinks of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Opinion {
    /// The mover's expected result, from -1 for a loss to 1 for a win. It is a guess.
    pub score: f32,
    /// The move that it would play, unless the game is over.
    pub best: Option<Move>,
}

/// Scores positions and chooses moves, with the tables where they reach.
pub struct Engine<'a> {
    tables: &'a Tables,
    evaluator: Evaluator<'a>,
    deadline: Option<Instant>,
}

impl<'a> Engine<'a> {
    /// An engine for the game of these tables, which may be an empty set.
    pub fn new(tables: &'a Tables) -> Engine<'a> {
        Engine::with_evaluator(tables, Evaluator::shipped(tables))
    }

    pub(crate) fn with_evaluator(tables: &'a Tables, evaluator: Evaluator<'a>) -> Engine<'a> {
        Engine {
            tables,
            evaluator,
            deadline: None,
        }
    }

    /// Makes a search look no deeper once this time has come.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Engine<'a> {
        Engine {
            deadline: Some(deadline),
            ..self
        }
    }

    /// Searches `depth` plies, and at least one. Each further ply takes two to four times as long.
    ///
    /// # Errors
    /// If a table is damaged.
    pub fn search(&self, position: &Position, depth: u32) -> Result<Opinion, Error> {
        self.best_move(position, depth.clamp(1, 64) as i32, -1.0, 1.0)
    }

    fn best_move(
        &self,
        position: &Position,
        depth: i32,
        mut alpha: f32,
        beta: f32,
    ) -> Result<Opinion, Error> {
        let mut moves = position.moves();
        if depth > 1 && moves.len() > 1 {
            moves.sort_by_cached_key(|&chosen| {
                (self.evaluator.score(&position.play(chosen)) * 1e6) as i32
            });
        }
        let mut opinion = Opinion {
            score: score_of(position.value_without_moves()),
            best: None,
        };
        for chosen in &moves {
            let score = -self.score(&position.play(chosen), depth - 1, -beta, -alpha)?;
            if opinion.best.is_none() || score > opinion.score {
                opinion = Opinion {
                    score,
                    best: Some(chosen),
                };
            }
            alpha = alpha.max(score);
            if alpha >= beta {
                break;
            }
        }
        Ok(opinion)
    }

    fn score(&self, position: &Position, depth: i32, alpha: f32, beta: f32) -> Result<f32, Error> {
        let captures = position.can_capture(position.turn());
        let is_small = position.occupied().len() <= self.tables.max_pieces()
            || position.pieces(position.turn()).is_empty();
        if is_small
            && !captures
            && let Some(value) = self.tables.probe(position)?
        {
            return Ok(score_of(value));
        }
        let has_time = || self.deadline.is_none_or(|end| Instant::now() < end);
        if (depth > 0 || captures && depth > -CAPTURE_PLIES) && has_time() {
            return Ok(self.best_move(position, depth, alpha, beta)?.score);
        }
        Ok(CONFIDENCE * self.evaluator.score(position))
    }
}

pub(crate) fn score_of(value: Value) -> f32 {
    match value {
        Value::Loss => -1.0,
        Value::Draw => 0.0,
        Value::Win => 1.0,
    }
}
