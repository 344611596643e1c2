//! One call of `getmove`: its time, its game, and the watch on the user's wish for a move at once.

use std::ffi::c_int;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crownhead_database::{
    Best, BestOptions, Cancel, Clock, Database, Error, ErrorKind, Game, HashTable, Monitor,
    Progress, on_own_threads,
};

use crate::board::Board;
use crate::options::Options;
use crate::session::Session;
use crate::status;

const POLL_TIME: Duration = Duration::from_millis(5);
/// CheckerBoard asks for an analysis by allowing far more than this.
const LONGEST_MOVE: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy)]
pub enum Level {
    Time(Duration),
    Clock(Clock),
    Analysis,
}

impl Level {
    /// The time is never overrun, so the request for an exact time changes nothing. Nor does that for a
    /// reset, since each search is given its game.
    pub fn new(seconds: f64, info: u32, more_info: u32) -> Result<Level, Error> {
        if let Some(power) = (info >> 2 & 3).checked_sub(1) {
            let (unit, mut clock) = (Duration::from_millis(10_u64.pow(power)), Clock::default());
            (clock.remaining, clock.increment) =
                (unit * (more_info >> 16), unit * (more_info & 0xffff));
            return Ok(Level::Clock(clock));
        }
        if seconds >= LONGEST_MOVE.as_secs_f64() {
            return Ok(Level::Analysis);
        }
        let time = Duration::try_from_secs_f64(seconds).map(Level::Time);
        time.map_err(|_| ErrorKind::BadRequest.because(format!("{seconds} is no time in seconds")))
    }
}

pub struct Task {
    db: Database,
    table: Arc<HashTable>,
    options: Options,
    game: Game,
    level: Level,
    /// What the status line adds.
    notes: String,
}

impl Task {
    pub fn new(
        session: &mut Session,
        board: &Board,
        color: c_int,
        level: Level,
    ) -> Result<Task, Error> {
        let (db, options, mut notes) = (session.db()?, session.options.clone(), String::new());
        let position = board.position(options.game, color)?;
        let told = session.history.take().map(|text| db.game(&text));
        let game = match told {
            Some(Ok(game)) if game.position() == position => game,
            Some(_) => {
                notes += "   (the history is of another position)";
                Game::new(position)
            }
            None => Game::new(position),
        };
        if options.wants_tables() && db.lacks_tables()? {
            notes += "   (no tables: see About)";
        }
        if session.fault.is_some() {
            notes += "   (options not kept: see About)";
        }
        Ok(Task {
            table: session.table()?,
            db,
            options,
            game,
            level,
            notes,
        })
    }

    /// The caller's thread shows the news and watches the flag, so no other touches the host's memory.
    pub fn run(&self, show: &dyn Fn(&str), must_play: &dyn Fn() -> bool) -> Result<Best, Error> {
        let (cancel, (sender, news)) = (&Cancel::default(), mpsc::channel());
        let search = move || {
            let monitor = Monitor::new(|progress| {
                if let Progress::Searching(best) = progress {
                    sender.send(self.status(best)).ok();
                }
            });
            // The tables' move can take seconds to find, and their value need not wait for it.
            let answer = self
                .db
                .query(&self.game.position(), &Default::default(), &monitor)?;
            let line = status::value(&answer.position, answer.value(), answer.source);
            sender.send(line + &self.notes).ok();
            self.db.best(
                &self.game,
                &self.best_options(),
                &monitor.with_cancel(cancel.clone()),
            )
        };
        let best = thread::scope(|scope| {
            let work = || on_own_threads(self.options.threads as usize, search)?;
            let searcher = thread::Builder::new().spawn_scoped(scope, work);
            let searcher = searcher.map_err(|error| ErrorKind::OutOfMemory.because(error))?;
            loop {
                if must_play() {
                    cancel.cancel();
                }
                match news.recv_timeout(POLL_TIME) {
                    Ok(line) => show(&line),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            searcher.join().unwrap_or_else(|panic| resume_unwind(panic))
        })?;
        show(&self.status(&best));
        Ok(best)
    }

    fn best_options(&self) -> BestOptions<'_> {
        let mut options = BestOptions::default();
        options.table = Some(&self.table);
        match self.level {
            Level::Time(time) => (options.time, options.stop_when_certain) = (Some(time), true),
            Level::Clock(clock) => options.clock = Some(clock),
            Level::Analysis => options.until_cancelled = true,
        }
        if self.options.scores_every_move {
            (options.multipv, options.stop_when_certain) = (Some(NonZeroUsize::MAX), false);
        }
        options
    }

    fn status(&self, best: &Best) -> String {
        status::line(best, self.options.scores_every_move) + &self.notes
    }
}
