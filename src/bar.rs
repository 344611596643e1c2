//! Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere.

use std::fmt::{Display, Write};
use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use crate::globals::Globals;
use crate::{output, units};

const PLAIN_INTERVAL: Duration = Duration::from_secs(5);

enum Outlet {
    Silent,
    Terminal(ProgressBar),
    /// With the time of the last line.
    Plain(Mutex<Instant>),
}

/// The progress of one task. Any thread may report to it, and the bar goes when it is dropped.
pub struct Bar {
    label: String,
    unit: &'static str,
    started: Instant,
    outlet: Outlet,
}

impl Bar {
    /// Starts a task such as `("Building", "positions")`. Nothing shows before the first report.
    pub fn new(globals: &Globals, label: impl Display, unit: &'static str) -> Bar {
        let started = Instant::now();
        let outlet = if globals.quiet {
            Outlet::Silent
        } else if io::stderr().is_terminal() && !ProgressBar::no_length().is_hidden() {
            Outlet::Terminal(ProgressBar::no_length().with_style(bar_style(unit)))
        } else {
            Outlet::Plain(Mutex::new(started))
        };
        Bar {
            label: output::one_line(&label.to_string()),
            unit,
            started,
            outlet,
        }
    }

    /// Reports how much of a known total is done.
    pub fn set(&self, done: u64, total: u64) {
        if let Outlet::Terminal(bar) = &self.outlet {
            if bar.length() != Some(total) {
                bar.set_length(total);
                bar.set_prefix(self.label.clone());
            }
            bar.set_position(done);
        } else if self.is_line_due() {
            let pace = pace(done, total, self.started.elapsed(), self.unit);
            output::eprint(format!("{}: {pace}", self.label));
        }
    }

    /// Reports the state of a task that has no known total, in lines that fit a terminal.
    pub fn status(&self, text: impl Display) {
        let text = format!("{}: {text}", self.label);
        let lines = || Vec::from_iter(text.lines().map(output::one_line));
        if let Outlet::Terminal(bar) = &self.outlet {
            bar.set_style(template("{spinner} {msg}"));
            bar.set_message(lines().join("\n  "));
        } else if self.is_line_due() {
            output::eprint(lines().join("; "));
        }
    }

    /// Hides the bar while something else prints.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.outlet {
            Outlet::Terminal(bar) => bar.suspend(print),
            _ => print(),
        }
    }

    fn is_line_due(&self) -> bool {
        if let Outlet::Plain(last) = &self.outlet
            && let Ok(mut last) = last.try_lock()
            && last.elapsed() >= PLAIN_INTERVAL
        {
            *last = Instant::now();
            return true;
        }
        false
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Outlet::Terminal(bar) = &self.outlet {
            bar.finish_and_clear();
        }
    }
}

fn template(text: &str) -> ProgressStyle {
    ProgressStyle::with_template(text).expect("the templates are constant and valid")
}

fn bar_style(unit: &'static str) -> ProgressStyle {
    let write_pace = move |state: &ProgressState, line: &mut dyn Write| {
        if let Some(total) = state.len() {
            let _ = line.write_str(&pace(state.pos(), total, state.elapsed(), unit));
        }
    };
    // On one line of 80 columns, the words would leave the bar no room.
    template("{prefix} {wide_bar}\n  {pace}").with_key("pace", write_pace)
}

/// The share done, the mean rate and the time left at that rate.
fn pace(done: u64, total: u64, elapsed: Duration, unit: &str) -> String {
    let percent = u128::from(done) * 100 / u128::from(total.max(1));
    let share = format!("{percent}% of {} {unit}", units::rough(total as f64));
    let rate = done as f64 / elapsed.as_secs_f64();
    if !rate.is_normal() {
        return share;
    }
    let left = units::duration(total.saturating_sub(done) as f64 / rate);
    format!("{share}, {} a second, {left} left", units::rough(rate))
}
