//! Ties a search for best play to its job, which hears of its progress, can cancel it, and hands a
//! tile that takes too long to search to the generator.

use std::sync::{Mutex, PoisonError};

use crownhead_core::Position;
use crownhead_generator::{Conversions, Goal};

use crate::{Database, Error, ErrorKind, Monitor, Progress, Work};

/// The generator solves about this many positions in the time that the search visits one. Changing
/// over when the search has cost as much as solving would, at most doubles the better choice.
const SOLVED_PER_SEARCHED: u128 = 150;
/// A search of fewer positions ends before the generator has started.
const LEAST_SEARCHED: u64 = 1 << 14;
const REPORT_EVERY: u64 = 1 << 16;

/// Each solve may take all the memory and threads, so the lines of a batch take turns.
static TURN: Mutex<()> = Mutex::new(());

/// The job that wants best play from `root`.
pub(super) struct LineJob<'a> {
    pub db: &'a Database,
    pub root: Position,
    pub monitor: &'a Monitor<'a>,
}

/// Whether a search that has visited so many positions of a tile should give way.
pub(super) fn is_worth_solving(position: &Position, searched: u64) -> bool {
    let is_cheaper = |goal: Goal| goal.positions() <= u128::from(searched) * SOLVED_PER_SEARCHED;
    searched >= LEAST_SEARCHED && Goal::position(position).is_ok_and(is_cheaper)
}

impl LineJob<'_> {
    /// Hears that the search has come to so many positions, and fails if the job is cancelled.
    #[inline]
    pub fn go_on(&self, searched: u64) -> Result<(), Error> {
        if self.monitor.cancel().is_cancelled() {
            return Err(ErrorKind::Cancelled.because("the search for best play was stopped"));
        }
        if searched.is_multiple_of(REPORT_EVERY) {
            self.monitor
                .report(Progress::FindingLine(&self.root, searched));
        }
        Ok(())
    }

    /// The distances of a position's tile, unless the machine has no room for them.
    pub fn solve_tile(&self, position: &Position) -> Option<Conversions> {
        let threads = rayon::current_num_threads();
        let options = self.db.generator_options(self.monitor);
        let report = self.monitor.of_generator(Work::SolvingTile);
        let solve = || {
            let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
            let convert = || crownhead_generator::conversions(position, &options, &report);
            let solved = crate::on_own_threads(threads, convert).ok()?;
            let refuse = |error: &Error| {
                if error.kind() != ErrorKind::Cancelled {
                    self.monitor.report(Progress::TileRefused(error));
                }
            };
            solved.map_err(Error::from).inspect_err(refuse).ok()?
        };
        // A thread of the batch's pool would take up another line while it held the turn.
        std::thread::scope(|scope| scope.spawn(solve).join().ok())?
    }
}
