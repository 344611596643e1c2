//! The names of jobs, such as `solve-wdl-4v3-17`.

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
        let metric = Metric::named(metric)?;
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
        match self {
            Task::Start => format!("start-{metric}"),
            Task::Solve(split, place) => format!("solve-{metric}-{split}-{place}"),
            Task::Publish(split, place) => format!("publish-{metric}-{split}-{place}"),
            Task::Close(split) => format!("close-{metric}-{split}"),
            Task::Finish => format!("finish-{metric}"),
        }
    }
}
