//! Shows the progress of the library's jobs on standard error.

use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crownhead::search::Event;
use crownhead::{Best, Built, Monitor, Progress, Work};

use crate::bar::Bar;
use crate::globals::Globals;
use crate::{output, proving, units};

/// One bar at a time, for whatever work is in hand. It goes when the screen is dropped.
pub struct Screen<'a> {
    globals: &'a Globals,
    /// What the command calls its main work, such as `Proving`.
    label: String,
    bar: Mutex<Option<(Option<Work>, Bar)>>,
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
            Progress::Proving(_, Event::Searching(_) | Event::Checked(_) | Event::Gathered(_))
            | Progress::Auditing(_)
            | Progress::Checking(_)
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
            Progress::Working(work, done, total) => self.with_bar(Some(work), |bar| {
                bar.set(done, total);
            }),
            Progress::WaitingForLock => self.note("Waiting for another build in this directory"),
            Progress::Rebuilding(error) => {
                self.note(format_args!(
                    "Rebuilding {}, which {}",
                    error.path().display(),
                    error.fault()
                ));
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
            Progress::Proving(_, event) => self.show_proof(event),
            Progress::PassedOver(error) => self.note(format_args!("Passing over {error}")),
            Progress::Checking(nodes) => self.show_proof(&Event::Checked(nodes)),
            Progress::Auditing(record) => self.status(format_args!("record {record}")),
            _ => {}
        }
    }

    fn show_proof(&self, event: &Event) {
        match event {
            Event::Resumed(positions) => {
                self.note(format_args!(
                    "Resuming with {}",
                    units::count(*positions, "saved position")
                ));
            }
            Event::Searching(now) => self.status(format_args!(
                "{}, {} nodes; {}trying \"{}\", proof number 2^{:.0}{}{}",
                units::duration(now.elapsed.as_secs_f64()),
                units::rough(now.nodes as f64),
                now.bound
                    .map_or(String::new(), |bound| format!("{bound} so far; ")),
                now.claim,
                now.proof_number.log2(),
                match now.stored_lemmas {
                    0 => String::new(),
                    lemmas => format!(
                        "; {} lemmas stored in {}",
                        units::rough(lemmas as f64),
                        units::bytes(now.store_bytes)
                    ),
                },
                now.forecast.map_or(String::new(), |forecast| {
                    format!("; forecast {}", proving::forecast(&forecast))
                }),
            )),
            Event::Checked(nodes) => {
                self.status(format_args!(
                    "{} nodes of the certificate checked",
                    units::rough(*nodes as f64)
                ));
            }
            Event::Gathered(lemmas) => {
                self.status(format_args!(
                    "{} lemmas gathered for the certificate",
                    units::rough(*lemmas as f64)
                ));
            }
            Event::Repairing => {
                self.note("A part of the proof does not follow, and is searched again")
            }
            // A job that returns a false proof points to a faulty machine, so `--quiet` does not hide it.
            Event::Rejected(job, reason) => output::eprint(format!(
                "warning: the findings of job {} were set aside: {reason}",
                job.id
            )),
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
    fn with_bar(&self, work: Option<Work>, show: impl FnOnce(&Bar)) {
        let (label, unit) = match work {
            Some(Work::Building) => ("Building", "positions"),
            Some(Work::Checksums) => ("Checking", "tables"),
            Some(Work::Sampling) => ("Sampling", "tables"),
            Some(Work::Recounting) => ("Recounting", "positions"),
            Some(Work::Auditing) => ("Analysing", "records"),
            Some(Work::Selecting) => ("Selecting", "positions"),
            Some(Work::SolvingTile) => ("Solving a long ending", "positions"),
            _ => (self.label.as_str(), ""),
        };
        let mut current = self.bar();
        current.take_if(|(shown, _)| *shown != work);
        show(
            &current
                .get_or_insert_with(|| (work, Bar::new(self.globals, label, unit)))
                .1,
        );
    }

    fn bar(&self) -> MutexGuard<'_, Option<(Option<Work>, Bar)>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
