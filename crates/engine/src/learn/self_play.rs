//! Games of the engine against itself, which give the samples.
//!
//! A position's target mixes its own search with those that follow and with the game's end, as in
//! TD(λ). A game ends at the tables, and a walk through them then gives positions with exact values.

use crownhead_core::{Move, Position, Value};
use crownhead_tables::Tables;
use fastrand::Rng;
use rayon::prelude::*;

use super::Sample;
use crate::network::Network;
use crate::{Game, HashTable, Request, Score, Searcher};

/// The games that share a seed, a thread and a hash table.
const BATCH_GAMES: u64 = 64;
const HASH_BYTES: u64 = 1 << 19;
/// A game begins with up to so many random plies.
const RANDOM_PLIES: usize = 10;
/// The search meets far more lost positions than good play does, so some moves are random.
const RANDOM_MOVE_CHANCE: f32 = 0.04;
/// How much of a target comes from the game's future, and not from the position's own search.
const LAMBDA: f32 = 0.75;
const MAX_PLIES: usize = 240;
/// A game is given up after so many plies in which only kings move, and its last score is shrunk.
const MAX_QUIET_PLIES: u32 = 14;
const SHUFFLE_SHRINK: f32 = 0.8;
/// Where the expected result is beyond this, each ply has a chance of ending the game.
const LOPSIDED: f32 = 0.93;
const RESIGN_CHANCE: f32 = 0.2;
const WALK_PLIES: usize = 24;
/// In a walk, the chance that a move need not keep the value.
const STRAY_CHANCE: f32 = 0.1;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// How to play.
#[derive(Clone, Copy, Debug)]
pub struct SelfPlay {
    pub seed: u64,
    pub games: u64,
    /// For each move.
    pub nodes: u64,
}

/// Plays the game of these tables, which may be an empty set.
///
/// # Errors
/// If a table is damaged, or there is no memory.
pub fn self_play(
    tables: &Tables,
    network: &Network,
    plan: SelfPlay,
) -> Result<Vec<Sample>, AnyError> {
    let batch = |number: u64| {
        let (table, mut samples) = (HashTable::new(HASH_BYTES)?, Vec::new());
        let mut searcher = Searcher::new(tables, &table).with_network(network);
        let mut rng = Rng::with_seed(Rng::with_seed(plan.seed).u64(..) ^ number);
        for _ in 0..BATCH_GAMES.min(plan.games - number * BATCH_GAMES) {
            play(tables, &mut searcher, plan.nodes, &mut rng, &mut samples)?;
        }
        Ok(samples)
    };
    let batches = (0..plan.games.div_ceil(BATCH_GAMES)).into_par_iter();
    Ok(batches
        .map(batch)
        .collect::<Result<Vec<_>, AnyError>>()?
        .concat())
}

fn result_of(value: Value) -> f32 {
    f32::from(value as i8 - Value::Draw as i8)
}

fn pick(moves: &[Move], rng: &mut Rng) -> Move {
    moves[rng.u32(..moves.len() as u32) as usize]
}

/// A position of a game.
struct Turn {
    position: Position,
    /// None for a forced move, which is not searched.
    expected: Option<f32>,
    /// Whether the game's future says anything about it.
    played_best: bool,
}

fn play(
    tables: &Tables,
    searcher: &mut Searcher,
    nodes: u64,
    rng: &mut Rng,
    samples: &mut Vec<Sample>,
) -> Result<(), AnyError> {
    let (mut game, mut turns) = (Game::new(opening(tables, rng)), Vec::new());
    let mut request = Request::default();
    request.limits.nodes = Some(nodes);
    let mut result = loop {
        let (position, moves) = (game.position(), game.position().moves());
        if let Some(value) = tables.probe(&position)? {
            walk(tables, position, value, rng, samples)?;
            break result_of(value);
        } else if let Some(end) = game.end() {
            break result_of(end.value());
        }
        let (mut best, mut expected) = (moves[0], None);
        if moves.len() > 1 {
            let found = searcher.search(&game, &request, &mut |_| {})?;
            best = found.moves[0].played;
            expected = found.moves[0].score.map(Score::expected_result);
        }
        match expected {
            Some(last) if game.quiet_plies() >= MAX_QUIET_PLIES => break last * SHUFFLE_SHRINK,
            Some(last) if turns.len() >= MAX_PLIES => break last,
            Some(last) if last.abs() > LOPSIDED && rng.f32() < RESIGN_CHANCE => break last,
            _ => {}
        }
        let played = match expected.is_some() && rng.f32() < RANDOM_MOVE_CHANCE {
            true => pick(&moves, rng),
            false => best,
        };
        turns.push(Turn {
            position,
            expected,
            played_best: played == best,
        });
        game.play(played)?;
    };
    for turn in turns.iter().rev() {
        result = match turn.expected {
            None => -result,
            Some(own) if turn.played_best => own + LAMBDA * (-result - own),
            Some(own) => own,
        };
        record(turn.position, result, samples);
    }
    Ok(())
}

/// Random moves, of which few give a piece away.
fn opening(tables: &Tables, rng: &mut Rng) -> Position {
    let mut position = Position::start(tables.variant());
    for _ in 0..rng.u32(2..=RANDOM_PLIES as u32) {
        let moves = position.moves();
        if moves.is_empty() {
            break;
        }
        let next = position.play(pick(&moves, rng));
        position = match next.can_capture(next.turn()) {
            true => position.play(pick(&moves, rng)),
            false => next,
        };
    }
    position
}

/// Only a position whose mover has no capture is ever evaluated.
fn record(position: Position, result: f32, samples: &mut Vec<Sample>) {
    if !position.can_capture(position.turn()) && !position.is_over() {
        samples.push(Sample { position, result });
    }
}

/// Random moves within the tables, most of which keep the value.
fn walk(
    tables: &Tables,
    mut position: Position,
    mut value: Value,
    rng: &mut Rng,
    samples: &mut Vec<Sample>,
) -> Result<(), AnyError> {
    for _ in 0..WALK_PLIES {
        record(position, result_of(value), samples);
        let (mut moves, may_stray) = (position.moves(), rng.f32() < STRAY_CHANCE);
        rng.shuffle(&mut moves);
        let mut chosen = None;
        for next in moves.iter().map(|&played| position.play(played)) {
            let reply = tables.probe(&next)?;
            if let Some(reply) = reply.filter(|&reply| may_stray || -reply == value) {
                chosen = Some((next, reply));
                break;
            }
        }
        // A decided ending soon becomes too plain to learn from.
        match chosen.filter(|_| value == Value::Draw || rng.f32() >= RESIGN_CHANCE / 2.0) {
            Some(next) => (position, value) = next,
            None => break,
        }
    }
    Ok(())
}
