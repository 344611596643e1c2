//! Hands a tile that takes too long to search to the generator.

use std::sync::{Mutex, PoisonError};

use crate::play::SolvedTile;
use crownhead_core::Position;
use crownhead_generator::{Goal, Options};

use crate::{Error, ErrorKind, Monitor, Progress, Work};

/// The generator solves about this many positions in the time that the search visits one. Changing
/// over when the search has cost as much as solving would, at most doubles the better choice.
const SOLVED_PER_SEARCHED: u128 = 150;
/// A search of fewer positions ends before the generator has started.
const LEAST_SEARCHED: u64 = 1 << 19;

/// Each solve may take all the memory and threads, so the lines of a batch take turns.
static TURN: Mutex<()> = Mutex::new(());

/// Whether a search that has visited so many positions of a tile should give way.
pub fn is_worth_solving(position: &Position, searched: u64) -> bool {
    let is_cheaper = |goal: Goal| goal.positions() <= u128::from(searched) * SOLVED_PER_SEARCHED;
    searched >= LEAST_SEARCHED && Goal::position(position).is_ok_and(is_cheaper)
}

/// The distances of a position's tile, unless the machine has no room for them.
pub fn solve(position: &Position, options: &Options, monitor: &Monitor) -> Option<SolvedTile> {
    let (threads, report) = (
        rayon::current_num_threads(),
        monitor.of_generator(Work::SolvingTile),
    );
    let solve = || {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .ok()?;
        let solved = pool.install(|| crownhead_generator::conversions(position, options, &report));
        let refuse = |error: &Error| {
            if error.kind() != ErrorKind::Cancelled {
                monitor.report(Progress::TileRefused(error));
            }
        };
        solved.map_err(Error::from).inspect_err(refuse).ok()?
    };
    // A thread of the batch's pool would take up another line while it held the turn.
    let tile = std::thread::scope(|scope| scope.spawn(solve).join().ok())??;
    Some(Box::new(move |position| tile.plies_of_win(position)))
}
