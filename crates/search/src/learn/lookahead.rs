//! Backs the network's own results up by two plies, which is what its self-play learns from.

use crownhead_core::Position;
use crownhead_tables::Tables;

use crate::engine::score_of;
use crate::eval::Evaluator;
use crate::{Error, Opinion};

const DEPTH: i32 = 2;
/// The network's scores are scaled by this, so that a real win is always preferred.
const CONFIDENCE: f32 = 0.99;
/// Captures are played out to this many plies beyond the depth.
const CAPTURE_PLIES: i32 = 12;

pub(super) struct Lookahead<'a> {
    pub tables: &'a Tables,
    pub evaluator: &'a Evaluator<'a>,
}

impl Lookahead<'_> {
    pub fn opinion(&self, position: &Position) -> Result<Opinion, Error> {
        self.best_move(position, DEPTH, -1.0, 1.0)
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
        if depth > 0 || captures && depth > -CAPTURE_PLIES {
            return Ok(self.best_move(position, depth, alpha, beta)?.score);
        }
        Ok(CONFIDENCE * self.evaluator.score(position))
    }
}
