//! A search on its own thread, which ends with one `done` whatever happens.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crownhead::{
    Best, BestOptions, Cancel, Database, Error, Game, Guide, HashTable, Monitor, Network, Progress,
    Value,
};
use crownhead_database::advice::Advisor;
use crownhead_engine::Score;
use crownhead_engine::hub::{HubError, Numbering};

use super::level::SearchLimits;
use super::{say, say_error};

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Think,
    Ponder,
    Analyze,
}

/// All that a search needs.
pub struct SearchTask {
    pub db: Database,
    pub game: Game,
    pub level: SearchLimits,
    pub mode: Mode,
    pub numbering: Numbering,
    pub threads: NonZeroUsize,
    pub table: Arc<HashTable>,
    pub guides: Arc<Vec<Guide>>,
    pub network: Arc<Option<Network>>,
    pub advisor: Advisor,
}

pub struct Search {
    thread: JoinHandle<()>,
    pondering: Cancel,
    thinking: Cancel,
}

impl Search {
    pub fn start(task: SearchTask) -> Result<Search, HubError> {
        let (pondering, thinking) = (Cancel::default(), Cancel::default());
        let cancels = (pondering.clone(), thinking.clone());
        let work = move || match task.run(&cancels.0, &cancels.1) {
            Ok(best) => say_done(&best, task.numbering),
            Err(error) => {
                say_error(&task.advisor.explain(&error));
                say("done");
            }
        };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        let thread = thread.map_err(|error| HubError(format!("cannot start a search: {error}")))?;
        Ok(Search {
            thread,
            pondering,
            thinking,
        })
    }

    /// The expected move was played, so the clock starts.
    pub fn hit(&self) {
        self.pondering.cancel();
    }

    /// Returns once the search has said `done`.
    pub fn stop(self) {
        // In this order, the end of pondering is not taken for a hit.
        self.thinking.cancel();
        self.pondering.cancel();
        if self.thread.join().is_err() {
            say("done");
        }
    }
}

impl SearchTask {
    /// After a hit the search starts again, and the hash table at once takes it as deep as it was.
    fn run(&self, pondering: &Cancel, thinking: &Cancel) -> Result<Best, Error> {
        if self.mode == Mode::Ponder {
            let best = self.search(self.level.untimed(), pondering)?;
            if !pondering.is_cancelled() || thinking.is_cancelled() {
                return Ok(best);
            }
        }
        self.search(self.level.timed(), thinking)
    }

    fn search<'a>(&'a self, mut options: BestOptions<'a>, cancel: &Cancel) -> Result<Best, Error> {
        (options.threads, options.table) = (Some(self.threads), Some(&*self.table));
        options.guides = self.guides.iter().collect();
        options.network = (*self.network).as_ref();
        options.stop_when_certain = self.mode != Mode::Analyze;
        let monitor = Monitor::new(|progress| {
            if let Progress::Searching(best) = progress {
                say_info(best, self.numbering);
            }
        });
        self.db
            .best(&self.game, &options, &monitor.with_cancel(cancel.clone()))
    }
}

fn say_info(best: &Best, numbering: Numbering) {
    let Some(first) = best.moves.first() else {
        return;
    };
    let of_value = |value| match value {
        Value::Win => Score::WON_MEN,
        Value::Draw => 0.0,
        Value::Loss => -Score::WON_MEN,
    };
    let men = first.men.or(first.value.exact().map(of_value));
    let score = men
        .map(|men| format!(" score={men:.2}"))
        .unwrap_or_default();
    let Best {
        depth,
        nodes,
        seconds,
        value,
        ..
    } = best;
    let millions_a_second = *nodes as f64 / seconds.max(1e-6) / 1e6;
    let line = numbering.line_text(best.position.variant(), &first.plies);
    say(format_args!(
        "info depth={depth}{score} value={value} nodes={nodes} time={seconds:.3} nps={millions_a_second:.1} pv=\"{line}\""
    ));
}

fn say_done(best: &Best, numbering: Numbering) {
    say_info(best, numbering);
    let line = best.moves.first().map_or(&[][..], |first| &first.plies);
    let argument = |(key, &played)| {
        format!(
            " {key}={}",
            numbering.move_text(best.position.variant(), played)
        )
    };
    let arguments = ["move", "ponder"].into_iter().zip(line).map(argument);
    say(format_args!("done{}", String::from_iter(arguments)));
}
