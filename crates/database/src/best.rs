//! The best move in any position: from the tables, else from a certificate or the record, else by search.

mod by_tables;
mod draws_by_rule;
mod frontier;
mod options;
mod result;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use crate::play::{Answer, Oracle};
use crownhead_certificate::Guide;
use crownhead_core::{Bounds, Move, Position, Value};
use crownhead_engine::{Findings, HashTable, Limits, Request, RootMove, Searcher};

use self::by_tables::TablePlay;
pub use self::options::BestOptions;
pub(crate) use self::result::within;
pub use self::result::{Best, Candidate};
use crate::{Database, Error, ErrorKind, Game, Monitor, MoveSource, Progress, Remedy};

const HASH_BYTES: u64 = 64 << 20;

impl Database {
    /// Reads a game as [`position`](Self::position) reads a position, and keeps its moves.
    ///
    /// # Errors
    /// As for a position.
    pub fn game(&self, text: &str) -> Result<Game, Error> {
        let (start, moves) = Position::parse_game(self.variant(), text)?;
        let mut game = Game::new(start);
        for played in moves {
            game.play(played)?;
        }
        Ok(game)
    }

    /// A hash table to keep between the searches of a game. By default it has 64 MiB, or less under a
    /// low ceiling.
    ///
    /// # Errors
    /// If it does not fit under [`Settings::memory`](crate::Settings::memory), or in the machine.
    pub fn hash_table(&self, bytes: Option<u64>) -> Result<HashTable, Error> {
        let room = match (self.settings.memory, bytes) {
            (Some(_), _) => self.settings.work_memory(),
            (None, Some(_)) => crownhead_generator::default_memory(),
            (None, None) => u64::MAX,
        };
        let bytes = bytes.unwrap_or(HASH_BYTES.min(room / 2));
        if bytes > room || room == 0 {
            let cause = format!(
                "a hash table of {bytes} bytes does not fit: the memory ceiling leaves {room}"
            );
            return Err(ErrorKind::CeilingTooLow
                .because(cause)
                .with([Remedy::MoreMemory]));
        }
        HashTable::new(bytes)
            .map_err(|error| ErrorKind::OutOfMemory.because(error).at("the hash table"))
    }

    /// The best move in the current position of a game, from the tables that are there and by search.
    /// If it is cancelled, it gives the best that it has.
    ///
    /// # Errors
    /// If the position is [not admitted](Self::admit), the options cannot be met, or a table is damaged.
    pub fn best(
        &self,
        game: &Game,
        options: &BestOptions,
        monitor: &Monitor,
    ) -> Result<Best, Error> {
        let limits = options.limits()?;
        self.best_within(game, options, [limits; 2], monitor)
    }

    /// As [`best`](Self::best), with one set of limits for best play by the tables, and one for the search.
    pub(crate) fn best_within(
        &self,
        game: &Game,
        options: &BestOptions,
        [table_limits, mut limits]: [Limits; 2],
        monitor: &Monitor,
    ) -> Result<Best, Error> {
        let (started, position) = (Instant::now(), game.position());
        let own_table = options
            .table
            .is_none()
            .then(|| self.hash_table(options.hash));
        let own_table = own_table.transpose()?;
        let table = options.table.or(own_table.as_ref()).expect("one was made");
        self.admit(&position)?;
        let tables = self.tables_of(position.variant())?;
        let mut answer = Oracle::new(&tables)
            .with_guides(&options.guides)
            .answer(&position)?;
        let mut known = Vec::new();
        if !answer.is_complete() {
            known = self.known_guides(&tables, position.occupied().len(), monitor)?;
            known.extend(self.prove_on(game, &tables, &known, limits.time, monitor)?);
        }
        let guides = Vec::from_iter(
            options
                .guides
                .iter()
                .copied()
                .chain(known.iter().map(|it| &**it)),
        );
        if !known.is_empty() {
            answer = Oracle::new(&tables)
                .with_guides(&guides)
                .answer(&position)?;
        }
        if answer.moves.is_empty() {
            return Ok(Best::new(game, &answer, &[], None, started));
        }
        let escape = draws_by_rule::escape(game, &answer);
        let by_tables = match escape {
            Some(_) => None,
            None => self.by_tables(&tables, (game, &answer), options, table_limits, monitor)?,
        };
        let exceeds_move_limit = by_tables.as_ref().is_some_and(|it| it.exceeds_move_limit)
            || escape.is_some_and(|played| draws_by_rule::reaches_limit(game, played));
        let result = |moves: &[RootMove], source| Best {
            exceeds_move_limit,
            ..Best::new(game, &answer, moves, source, started)
        };
        if let Some(TablePlay { moves, .. }) = by_tables
            && !draws_by_rule::wastes_win(game, &answer, moves[0].played)
        {
            return Ok(result(&moves, Some(MoveSource::Tables)));
        }

        let guided = guided_move(&answer, &guides).filter(|&(choice, _)| {
            escape.is_none() && !draws_by_rule::wastes_win(game, &answer, choice)
        });
        let searched = |found: &Findings| {
            let keeps_value = found.moves[0].proved.least == answer.worth.bounds.most;
            let source = match guided {
                Some((_, source)) => source,
                None if keeps_value => MoveSource::Value,
                None => MoveSource::Engine,
            };
            let mut best = result(&found.moves, Some(source));
            (best.depth, best.nodes) = (found.depth, found.nodes);
            best
        };
        // The search has what the tables have left, but a quarter of its time even if they had none.
        let rest = |time: Duration| match table_limits.time {
            Some(_) => time.saturating_sub(started.elapsed()),
            None => time.saturating_sub(started.elapsed()).max(time / 4),
        };
        limits.time = limits.time.map(rest);
        let mut request = Request::default();
        (request.limits, request.cancel) = (limits, monitor.cancel().clone());
        (request.multipv, request.moves) = (
            options.multipv,
            root_moves(&answer, escape.or(guided.map(|it| it.0))),
        );
        request.stop_when_certain = options.is_in_a_hurry();
        let pool = || NonZeroUsize::new(rayon::current_num_threads());
        let threads = options.threads.or_else(pool).unwrap_or(NonZeroUsize::MIN);
        let mut report = |found: &Findings| monitor.report(Progress::Searching(&searched(found)));
        let mut searcher = Searcher::new(&tables, table).with_threads(threads);
        if let Some(network) = options.network {
            if !network.fits(position.variant()) {
                let cause = format!("the network is not for the board of {}", position.variant());
                return Err(ErrorKind::BadRequest.because(cause));
            }
            searcher = searcher.with_network(network);
        }
        Ok(searched(&searcher.search(
            &game.0,
            &request,
            &mut report,
        )?))
    }
}

/// The move of a certificate's strategy. One that only holds the draw must not pass up a known win.
fn guided_move(answer: &Answer, guides: &[&Guide]) -> Option<(Move, MoveSource)> {
    let assured = answer.worth.bounds.least;
    let is_as_good = |&(choice, _): &(Move, _)| {
        let mut moves = answer.moves.iter();
        moves.any(|rated| rated.played == choice && rated.worth.bounds.least == assured)
    };
    // Of several, a strategy that wins is the one that makes progress.
    let proves_enough = |guide: &&&Guide| {
        let proved = guide.conclusion(&answer.position).map(Bounds::from);
        proved.is_some_and(|proved| proved.least == assured)
    };
    let choices = guides.iter().filter(proves_enough);
    let source = |guide: &Guide| match guide.is_record() {
        true => MoveSource::Record,
        false => MoveSource::Proof,
    };
    choices
        .filter_map(|guide| Some((guide.choice(&answer.position)?, source(guide))))
        .find(is_as_good)
}

/// The moves with what is proved of them. Those that could be best come first, and those that are
/// proved to lose come last.
fn root_moves(answer: &Answer, guided: Option<Move>) -> Vec<RootMove> {
    let whole = answer.worth.bounds;
    let root = |rated: &crate::play::ValuedMove| {
        let own = rated.worth.bounds;
        let (mut root, most) = (RootMove::new(rated.played), own.most.min(whole.most));
        root.proved = Bounds { most, ..own };
        root.tier = match most {
            _ if guided == Some(rated.played) => 0,
            Value::Loss => 3,
            _ if own.least == whole.least || most > whole.least => 1,
            _ => 2,
        };
        root
    };
    answer.moves.iter().map(root).collect()
}
