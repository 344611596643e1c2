//! The move that the program plays.

use std::time::{Duration, Instant};

use crownhead_core::{Move, Position, Value};
use crownhead_proof::Guide;
use crownhead_search::Engine;
use crownhead_tables::Tables;
use serde::Serialize;

use crate::{Database, Error, ErrorKind, Monitor, QueryOptions};

/// The engine begins no deeper search after this long. Each takes a few times as long as the last.
const ENGINE_TIME: Duration = Duration::from_millis(250);
/// Only a board crowded with flying kings keeps one search going for so long.
pub(crate) const ENGINE_PATIENCE: Duration = Duration::from_secs(2);
const ENGINE_DEPTH: u32 = 24;

/// What a move's choice rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MoveSource {
    /// Best play by the tables.
    Tables,
    /// The strategy of a certificate.
    Proof,
    /// It is known to keep the value, but not to make progress.
    Value,
    /// A guess.
    Engine,
}

/// A move to play.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChosenMove {
    /// The move.
    pub played: Move,
    /// What its choice rests on.
    pub source: MoveSource,
}

impl Database {
    /// The move from the surest source that has one, unless the game is over. If it is cancelled, it
    /// gives the best that it has.
    ///
    /// # Errors
    /// If the position is [not admitted](Self::admit), or a table is damaged.
    pub fn choose_move(
        &self,
        position: &Position,
        guide: Option<&Guide>,
        monitor: &Monitor,
    ) -> Result<Option<ChosenMove>, Error> {
        let chosen = |played, source| Ok(Some(ChosenMove { played, source }));
        let options = QueryOptions {
            guide,
            ..QueryOptions::default()
        };
        let answer = self.query(position, &options, &Monitor::default())?.answer;
        let (variant, Some(best)) = (position.variant(), answer.moves.first()) else {
            return Ok(None);
        };
        let tables = self.tables_of(variant)?;
        let by_tables = self.with_player(&tables, position, monitor, |player| {
            player.best_move(position)
        });
        let is_in_tables = match by_tables.map_err(|error| Error::of_play(error, variant)) {
            Ok(Some(best)) => return chosen(best, MoveSource::Tables),
            Ok(None) => false,
            Err(error)
                if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::MissingTable) =>
            {
                true
            }
            Err(error) => return Err(error),
        };
        // A strategy that only holds the draw must not pass up a known win.
        let assured = best.verdict.bounds.least;
        let is_as_good = |&choice: &Move| {
            let mut moves = answer.moves.iter();
            moves.any(|rated| rated.played == choice && rated.verdict.bounds.least == assured)
        };
        if let Some(choice) = guide
            .and_then(|guide| guide.choice(position))
            .filter(is_as_good)
        {
            return chosen(choice, MoveSource::Proof);
        }
        if is_in_tables || (assured > Value::Loss && assured == answer.verdict.bounds.most) {
            return chosen(best.played, MoveSource::Value);
        }
        match guess(position, &tables, monitor)?.filter(is_as_good) {
            Some(guessed) => chosen(guessed, MoveSource::Engine),
            None => chosen(best.played, MoveSource::Value),
        }
    }
}

fn guess(position: &Position, tables: &Tables, monitor: &Monitor) -> Result<Option<Move>, Error> {
    if let [forced] = position.moves()[..] {
        return Ok(Some(forced));
    }
    let (started, mut best) = (Instant::now(), None);
    let engine = Engine::new(tables).with_deadline(started + ENGINE_PATIENCE);
    for depth in 1..=ENGINE_DEPTH {
        let opinion = engine.search(position, depth)?;
        // Seen deeper, all moves of a decided game score alike. The first win found is the quickest,
        // and the last move not seen to lose holds out longest.
        if opinion.score > -1.0 || best.is_none() {
            best = opinion.best;
        }
        if opinion.score.abs() >= 1.0
            || started.elapsed() > ENGINE_TIME
            || monitor.cancel().is_cancelled()
        {
            break;
        }
    }
    Ok(best)
}
