//! The playing engine at a fixed depth, for the prover's advice. It gives opinions, never proofs.

use std::time::Instant;

use crownhead_core::{Move, Position, Value};
use crownhead_engine::{HashTable, Request, Score, Searcher};
use crownhead_tables::Tables;

use crate::Error;

/// The hash table doubles with every second ply, from 64 KiB to 64 MiB.
const LEAST_HASH_BYTES: u64 = 1 << 16;
const MOST_DOUBLINGS: u32 = 10;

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
    deadline: Option<Instant>,
}

impl<'a> Engine<'a> {
    /// An engine for the game of these tables, which may be an empty set.
    pub fn new(tables: &'a Tables) -> Engine<'a> {
        Engine {
            tables,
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

    /// Searches `depth` plies, and at least one.
    ///
    /// # Errors
    /// If a table is damaged, or the system refuses the memory.
    pub fn search(&self, position: &Position, depth: u32) -> Result<Opinion, Error> {
        let bytes = LEAST_HASH_BYTES << (depth / 2).min(MOST_DOUBLINGS);
        let (table, mut request) = (
            HashTable::new(bytes).map_err(Error::Allocation)?,
            Request::default(),
        );
        request.limits.depth = Some(depth.max(1));
        request.limits.time = self
            .deadline
            .map(|end| end.saturating_duration_since(Instant::now()));
        let found = Searcher::new(self.tables, &table).search(
            &(*position).into(),
            &request,
            &mut |_| {},
        )?;
        Ok(match found.moves.first() {
            Some(best) => Opinion {
                score: best.score.map_or(0.0, Score::expected_result),
                best: Some(best.played),
            },
            None => Opinion {
                score: score_of(position.value_without_moves()),
                best: None,
            },
        })
    }
}

fn score_of(value: Value) -> f32 {
    match value {
        Value::Loss => -1.0,
        Value::Draw => 0.0,
        Value::Win => 1.0,
    }
}
