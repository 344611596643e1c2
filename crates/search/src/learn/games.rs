//! Self-play: the source of results to learn, and of positions to prove.

use crownhead_core::{Color, Position, random};
use crownhead_tables::Tables;
use fastrand::Rng;

use super::Recorder;
use super::lookahead::Lookahead;
use crate::Error;
use crate::engine::score_of;
use crate::eval::{Evaluator, RESULT_HEAD};

const RANDOM_OPENING_PLIES: usize = 4;
const RANDOM_MOVE_CHANCE: f32 = 0.04;
const MAX_PLIES: usize = 160;
/// A game is given up after this many plies with no capture and no man's move.
const MAX_SHUFFLE: u32 = 12;
/// How much of a position's target comes from the game's future, and not from its own search.
const LAMBDA: f32 = 0.8;
/// Proofs start at most this many pieces above the tables.
const MAX_EXCESS: u32 = 8;
const ROOTS_A_GAME: usize = 6;
const SCATTERED_CHANCE: f32 = 0.15;

/// Plays a game until the tables know its result, records its scores, and returns its positions.
pub(super) fn play(
    tables: &Tables,
    evaluator: &Evaluator<'_>,
    rng: &mut Rng,
    record: &mut Recorder<'_>,
) -> Result<Vec<Position>, Error> {
    let lookahead = Lookahead { tables, evaluator };
    let (mut position, mut shuffle, mut plies) = (Position::start(tables.variant()), 0, Vec::new());
    let mut result = loop {
        if let Some(value) = tables.probe(&position)? {
            break score_of(value);
        }
        let opinion = lookahead.opinion(&position)?;
        let Some(best) = opinion
            .best
            .filter(|_| plies.len() < MAX_PLIES && shuffle < MAX_SHUFFLE)
        else {
            break opinion.score;
        };
        let explores = plies.len() < RANDOM_OPENING_PLIES || rng.f32() < RANDOM_MOVE_CHANCE;
        let chosen = if explores {
            pick(&position.moves(), rng)
        } else {
            best
        };
        plies.push((position, opinion.score, chosen == best));
        shuffle = if position.is_conversion(chosen) {
            0
        } else {
            shuffle + 1
        };
        position = position.play(chosen);
    };
    for &(position, score, played_best) in plies.iter().rev() {
        result = if played_best {
            score + LAMBDA * (-result - score)
        } else {
            score
        };
        if !position.can_capture(position.turn()) {
            record(position, RESULT_HEAD, (result + 1.0) / 2.0);
        }
    }
    Ok(plies.into_iter().map(|(position, ..)| position).collect())
}

/// Positions to prove: mostly from the game, with a few as unnatural as problems are.
pub(super) fn roots(game: &[Position], tables: &Tables, rng: &mut Rng) -> Vec<Position> {
    let root = |_| {
        let pieces = tables.max_pieces() + rng.u32(1..=MAX_EXCESS).min(rng.u32(1..=MAX_EXCESS));
        if rng.f32() < SCATTERED_CHANCE {
            return scattered(
                tables,
                pieces.min(tables.max_pieces() + MAX_EXCESS / 2),
                rng,
            );
        }
        let fitting: Vec<Position> = game
            .iter()
            .copied()
            .filter(|position| position.occupied().len() == pieces)
            .collect();
        (!fitting.is_empty()).then(|| pick(&fitting, rng))
    };
    (0..ROOTS_A_GAME).filter_map(root).collect()
}

/// A random placement with about as many pieces for each side, unless it is not a position.
fn scattered(tables: &Tables, pieces: u32, rng: &mut Rng) -> Option<Position> {
    let (turn, king_chance) = (pick(&Color::ALL, rng), rng.f32());
    let owners = Color::ALL.into_iter().cycle().take(pieces as usize);
    random::strewn(tables.variant(), turn, owners, king_chance, rng)
}

pub(super) fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}
