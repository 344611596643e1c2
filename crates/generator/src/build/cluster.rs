//! A build as jobs for many machines, which share a directory and nothing else.
//!
//! Jobs keep no record of what is done. Each works that out from the files, so it can be repeated,
//! duplicated or killed at any moment.

mod id;
mod layout;
mod listing;
mod publish;
mod site;
mod solve;
mod survey;
mod upkeep;

use std::path::Path;

use crownhead_tables::Metric;
use serde::Serialize;

use self::id::{JobId, Task};
use self::layout::JobLayout;
pub use self::listing::PlannedJob;
use self::site::Site;
use super::split::Split;
use crate::side::Catalogue;
use crate::{Error, Event, Goal, Options};

/// How often a job looks at the directory afresh before it believes that a need is missing.
const ATTEMPTS: u32 = 3;

/// Tries again if a file is missing: once a duplicate has done the work, later jobs remove files
/// from under this one.
fn despite_races<T>(work: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
    let (mut attempts, mut damage) = (1.., None);
    loop {
        let error = match work() {
            Ok(done) => return Ok(done),
            Err(error) => error,
        };
        let may_be_a_race = matches!(error, Error::MissingNeed { .. }) || error.is_not_found();
        if !may_be_a_race || attempts.next() == Some(ATTEMPTS) {
            return Err(damage.filter(|_| may_be_a_race).unwrap_or(error));
        }
        if matches!(error, Error::MissingNeed { damaged: true, .. }) {
            damage = Some(error);
        }
    }
}

/// The jobs that build a goal. They depend on neither the directory nor the machine, and end with
/// the very files that [`generate`](crate::generate) writes.
///
/// ```
/// use crownhead_core::Variant;
/// use crownhead_generator::{Goal, JobGraph, Options, missing_positions};
///
/// let (db, goal) = (tempfile::tempdir()?, Goal::pieces(Variant::English, 3, None)?);
/// let graph = JobGraph::new(&goal, JobGraph::DEFAULT_JOB_POSITIONS);
/// for job in graph.jobs(1) {
///     graph.run(db.path(), &job.id, &Options::default(), &|_| {})?;
/// }
/// assert_eq!(missing_positions(db.path(), &goal)?, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct JobGraph {
    goal: Goal,
    catalogue: Catalogue,
    job_positions: u64,
}

/// What a job did. All is zero if its work was done already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct JobReport {
    /// About how many positions it solved.
    pub positions_solved: u64,
    /// The table files that it finished.
    pub tables_built: usize,
}

impl JobGraph {
    /// A size of job that takes a second or two, beside which starting it costs little.
    pub const DEFAULT_JOB_POSITIONS: u64 = 1 << 28;

    /// Cuts a build into jobs that solve at most about this many positions, or else a single unit.
    pub fn new(goal: &Goal, job_positions: u64) -> JobGraph {
        JobGraph {
            catalogue: goal.catalogue(),
            goal: goal.clone(),
            job_positions,
        }
    }

    /// Every job, each after those that it needs, with the memory for this many threads.
    pub fn jobs(&self, threads: usize) -> impl Iterator<Item = PlannedJob> {
        let jobs_of = move |metric| listing::jobs(self, metric, threads);
        self.metrics().flat_map(jobs_of)
    }

    /// Does one job on the current rayon pool, unless its work is done already.
    ///
    /// # Errors
    /// If there is no such job, one that it needs has not been done, it cannot fit the memory
    /// ceiling, or a file cannot be used.
    pub fn run(
        &self,
        db: impl AsRef<Path>,
        id: &str,
        options: &Options,
        observer: &(dyn Fn(Event<'_>) + Sync),
    ) -> Result<JobReport, Error> {
        let job = JobId::parse(id).filter(|&job| self.has(job));
        let job = job.ok_or_else(|| Error::UnknownJob(id.to_owned()))?;
        let site = &Site::new(self, db.as_ref(), job.metric);
        let mut report = JobReport::default();
        match job.task {
            Task::Start => despite_races(|| upkeep::start(site, options, observer))?,
            Task::Solve(split, place) => {
                let units = &self.layout(split).batches[place];
                report.positions_solved =
                    despite_races(|| solve::solve(site, units, options, observer))?;
            }
            Task::Publish(split, place) => {
                // A duplicate can overtake this job at every table, so each has its own attempts.
                for &material in &self.layout(split).tables[place] {
                    let is_new = despite_races(|| publish::publish(site, material, observer))?;
                    report.tables_built += usize::from(is_new);
                }
            }
            Task::Close(split) => despite_races(|| upkeep::close(site, split))?,
            Task::Finish => despite_races(|| upkeep::finish(site))?,
        }
        Ok(report)
    }

    fn has(&self, job: JobId) -> bool {
        let has_metric = self.metrics().any(|metric| metric == job.metric);
        let materials = self.goal.materials_with(job.metric);
        let has_split = |split| materials.iter().any(|&it| Split::of(it) == split);
        has_metric
            && match job.task {
                Task::Start | Task::Finish => true,
                Task::Solve(split, place) => {
                    has_split(split) && place < self.layout(split).batches.len()
                }
                Task::Publish(split, place) => {
                    has_split(split) && place < self.layout(split).tables.len()
                }
                Task::Close(split) => has_split(split),
            }
    }

    fn metrics(&self) -> impl Iterator<Item = Metric> {
        let has_tables = |&metric: &Metric| !self.goal.materials_with(metric).is_empty();
        self.goal.metrics().filter(has_tables)
    }

    fn layout(&self, split: Split) -> JobLayout {
        let mut materials = self.goal.all_materials().to_vec();
        materials.retain(|&material| Split::of(material) == split);
        JobLayout::new(&self.catalogue, &materials, self.job_positions)
    }
}
