//! The names of jobs, such as `solve-wdl-4v3-17`.

use std::fmt;

use crownhead_tables::Metric;

use crate::build::split::Split;

/// What a job does. The numbers are places in the split's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// Checks the tables that are there, and makes the scratch directory.
    Start,
    /// Solves a batch of units.
    Solve(Split, usize),
    /// Joins parts into table files.
    Publish(Split, usize),
    /// Stands for all the solving of a split, and removes the matrices that are then spent.
    Close(Split),
    /// Removes the scratch directory.
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct JobId {
    pub(super) metric: Metric,
    pub(super) task: Task,
}

impl JobId {
    pub(super) fn parse(text: &str) -> Option<JobId> {
        let words: Vec<_> = text.split('-').collect();
        let [verb, metric, rest @ ..] = &words[..] else {
            return None;
        };
        let metrics = [Metric::Wdl, Metric::Dtw];
        let metric = metrics.into_iter().find(|known| known.name() == *metric)?;
        let task = match (*verb, rest) {
            ("start", []) => Task::Start,
            ("solve", [split, place]) => Task::Solve(Split::parse(split)?, place.parse().ok()?),
            ("publish", [split, place]) => Task::Publish(Split::parse(split)?, place.parse().ok()?),
            ("close", [split]) => Task::Close(Split::parse(split)?),
            ("finish", []) => Task::Finish,
            _ => return None,
        };
        Some(JobId { metric, task })
    }
}

impl Task {
    pub(super) fn name(self, metric: Metric) -> String {
        JobId { metric, task: self }.to_string()
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let metric = self.metric;
        match self.task {
            Task::Start => write!(f, "start-{metric}"),
            Task::Solve(split, place) => write!(f, "solve-{metric}-{split}-{place}"),
            Task::Publish(split, place) => write!(f, "publish-{metric}-{split}-{place}"),
            Task::Close(split) => write!(f, "close-{metric}-{split}"),
            Task::Finish => write!(f, "finish-{metric}"),
        }
    }
}
