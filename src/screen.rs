//! Shows the progress of the library's jobs on standard error.

use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crownhead::{Best, Built, Monitor, PieceState, Progress, Snapshot, Work};

use crate::bar::Bar;
use crate::globals::Globals;
use crate::{output, proving, units};

/// What a bar is labelled, and what it counts.
type BarTask = (&'static str, &'static str);

/// One bar at a time, for whatever work is in hand. It goes when the screen is dropped.
pub struct Screen<'a> {
    globals: &'a Globals,
    /// What the command calls its main work, such as `Proving`.
    label: String,
    bar: Mutex<Option<(Option<BarTask>, Bar)>>,
}

impl<'a> Screen<'a> {
    pub fn new(globals: &'a Globals, label: impl Display) -> Screen<'a> {
        Screen {
            globals,
            label: label.to_string(),
            bar: Mutex::default(),
        }
    }

    pub fn monitor(&self) -> Monitor<'_> {
        Monitor::new(|progress| self.show(progress))
    }

    /// The same, with a note for each depth of the engine's search.
    pub fn monitor_of_search(&self, words: fn(&Best) -> String) -> Monitor<'_> {
        Monitor::new(move |progress| match progress {
            Progress::Searching(best) => self.note(words(best)),
            _ => self.show(progress),
        })
    }

    /// The same, where the work on one record never takes the place of the bar of records.
    pub fn monitor_of_audit(&self) -> Monitor<'_> {
        Monitor::new(|progress| match progress {
            Progress::Working(Work::Auditing, ..) => self.show(progress),
            Progress::Auditing(_) if !matches!(*self.bar(), Some((Some(_), _))) => {
                self.show(progress)
            }
            Progress::Proving(..)
            | Progress::Auditing(_)
            | Progress::Checking(..)
            | Progress::FindingLine(..)
            | Progress::Working(..) => {}
            _ => self.show(progress),
        })
    }

    /// Hides the bar while something else prints.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &*self.bar() {
            Some((_, bar)) => bar.suspend(print),
            None => print(),
        }
    }

    fn show(&self, progress: Progress) {
        match progress {
            Progress::Working(work, done, total) => self.with_bar(task_of(work), |bar| {
                bar.set(done, total);
            }),
            Progress::WaitingForLock => self.note("Waiting for another build in this directory"),
            Progress::Rebuilding(file, fault) => {
                self.note(format_args!("Rebuilding {}, which {fault}", file.display()));
            }
            Progress::BuildingForQuery(positions) => {
                let (positions, db) = (units::rough(positions as f64), self.globals.db_dir());
                let db = db.unwrap_or_default();
                self.note(format_args!(
                    "Building the tables of {positions} positions in {}",
                    db.display()
                ));
            }
            Progress::BuiltForQuery(built) => {
                *self.bar() = None;
                self.note(summary(built));
            }
            Progress::FindingLine(position, searched) => {
                let searched = units::rough(searched as f64);
                self.status(format_args!("{position}, {searched} positions searched"));
            }
            Progress::TileRefused(error) => self.note(format_args!("Searching on, since {error}")),
            Progress::Resuming(state, positions) => {
                let (positions, state) =
                    (units::count(positions, "saved position"), state.display());
                self.note(format_args!("Resuming with {positions} from {state}"));
            }
            Progress::Saving(state) => {
                self.note(format_args!("Saving the search in {}", state.display()));
            }
            Progress::UsingKept(file) => {
                self.note(format_args!(
                    "Building on the certificate {}",
                    file.display()
                ));
            }
            Progress::Proving(_, now) => self.status(search_status(now)),
            Progress::FinishedPiece(piece) => self.note(format_args!(
                "{}: {} {}, in {}",
                match piece.state {
                    PieceState::Checked => "Checked a piece",
                    _ => "Finished a piece that rests on the record",
                },
                piece.claim,
                proving::place_of(&piece.moves),
                units::count(piece.lemmas.unwrap_or(0), "lemma")
            )),
            Progress::SetAside(from, to) => {
                let (from, to) = (from.display(), to.display());
                self.note(format_args!("Moved the earlier certificate {from} to {to}"));
            }
            Progress::Warning(error) => {
                let text = output::one_line(&self.globals.advisor().explain(error));
                self.suspend(|| output::eprint(format_args!("warning: {text}")));
            }
            Progress::PassedOver(error) => self.note(format_args!("Passing over {error}")),
            Progress::Checking(done, Some(total)) => {
                self.with_bar(Some(("Checking", "lemmas")), |bar| bar.set(done, total));
            }
            Progress::Checking(done, None) => {
                self.status(format_args!(
                    "{} positions checked",
                    units::rough(done as f64)
                ));
            }
            Progress::Auditing(record) => self.status(format_args!("record {record}")),
            _ => {}
        }
    }

    fn note(&self, text: impl Display) {
        self.suspend(|| self.globals.note(text));
    }

    fn status(&self, text: impl Display) {
        self.with_bar(None, |bar| bar.status(text));
    }

    /// A bar starts with its work, so that a wait before that does not count against the rate.
    fn with_bar(&self, task: Option<BarTask>, show: impl FnOnce(&Bar)) {
        let (label, unit) = task.unwrap_or((&self.label, ""));
        let mut current = self.bar();
        current.take_if(|(shown, _)| *shown != task);
        show(
            &current
                .get_or_insert_with(|| (task, Bar::new(self.globals, label, unit)))
                .1,
        );
    }

    fn bar(&self) -> MutexGuard<'_, Option<(Option<BarTask>, Bar)>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn task_of(work: Work) -> Option<BarTask> {
    Some(match work {
        Work::Building => ("Building", "positions"),
        Work::Checksums => ("Checking", "tables"),
        Work::Sampling => ("Sampling", "tables"),
        Work::Recounting => ("Recounting", "positions"),
        Work::Auditing => ("Analysing", "records"),
        Work::Selecting => ("Selecting", "positions"),
        Work::SolvingTile => ("Solving a long ending", "positions"),
        _ => return None,
    })
}

/// The work done, the claim in hand, and what is likely to be left, a line each.
fn search_status(now: &Snapshot) -> String {
    let (elapsed, nodes) = (now.elapsed.as_secs_f64(), now.nodes as f64);
    let mut text = format!(
        "{}, {} nodes",
        units::duration(elapsed),
        units::rough(nodes)
    );
    text.extend(now.bound.map(|bound| format!(", {bound} so far")));
    let (claim, digits) = (now.claim, now.proof_number.log2());
    text += &format!("\ntrying \"{claim}\", proof number 2^{digits:.0}");
    if now.stored_lemmas > 0 {
        let (lemmas, bytes) = (now.stored_lemmas as f64, units::bytes(now.store_bytes));
        text += &format!("\n{} lemmas stored in {bytes}", units::rough(lemmas));
    }
    if let Some(forecast) = now.forecast {
        let [least, most] = forecast.nodes.map(units::rough);
        let left = |all: f64| (all - forecast.nodes_done as f64) * elapsed / nodes;
        let [soonest, latest] = forecast.nodes.map(left).map(units::duration);
        text += &format!("\nforecast {least} to {most} nodes, {soonest} to {latest} left");
    }
    text
}

/// What a build did, in a sentence.
pub fn summary(built: &Built) -> String {
    if built.tables_built == 0 {
        return "Nothing to build: every table is present and sound".to_owned();
    }
    format!(
        "Built {}: {} positions in {}, {} on disk",
        units::count(built.tables_built as u64, "table"),
        units::exact(built.positions_built),
        units::duration(built.seconds),
        units::bytes(built.bytes_written),
    )
}
