//! The move that the program plays.

use std::num::NonZeroUsize;
use std::time::Duration;

use crownhead_certificate::Guide;
use crownhead_engine::Limits;
use serde::Serialize;

use crate::{Best, BestOptions, Database, Error, Game, Monitor};

const SEARCH_TIME: Duration = Duration::from_millis(250);

/// What a move's choice rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MoveSource {
    /// Best play by the tables.
    Tables,
    /// The strategy of a certificate.
    Proof,
    /// The record, which was proved and checked elsewhere.
    Record,
    /// It is known to keep the value, but not to make progress.
    Value,
    /// A guess.
    Engine,
}

impl Database {
    /// The move from the surest source that has one, as the explorer plays it, in a game or a position. If it is cancelled, it
    /// gives the best that it has.
    ///
    /// # Errors
    /// If the position is [not admitted](Self::admit), or a table is damaged.
    pub fn choose_move(
        &self,
        game: impl Into<Game>,
        guide: Option<&Guide>,
        monitor: &Monitor,
    ) -> Result<Best, Error> {
        let options = BestOptions {
            time: Some(SEARCH_TIME),
            stop_when_certain: true,
            threads: Some(NonZeroUsize::MIN),
            guides: Vec::from_iter(guide),
            ..BestOptions::default()
        };
        // Best play by the tables takes as long as it needs.
        let limits = [Limits::default(), options.limits()?];
        self.best_within(&game.into(), &options, limits, monitor)
    }
}
