//! Builds tables, or says what that would take.

use std::time::Instant;

use crownhead_generator::{Goal, JobGraph, JobReport, Options};
use serde::Serialize;

use crate::{Database, Error, Monitor, Work};

/// What a build did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Built {
    /// The files that it finished.
    pub tables_built: usize,
    /// The positions of the materials that got a file.
    pub positions_built: u128,
    /// The size of those files.
    pub bytes_written: u64,
    /// The time that it took.
    pub seconds: f64,
}

/// What a build is expected to take. Time and sizes are rough.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The positions of the goal.
    pub positions: u128,
    /// Those of the materials that lack a file.
    pub missing_positions: u128,
    /// The files of the goal.
    pub tables: usize,
    /// Those that it lacks.
    pub missing_tables: usize,
    /// The time on the current rayon pool.
    pub seconds: f64,
    /// The peak memory.
    pub memory_bytes: u64,
    /// The size of the missing files.
    pub table_bytes: u64,
    /// The most that the build adds to the disk, scratch included.
    pub peak_disk_bytes: u64,
    /// Whether it can run here.
    pub fits: bool,
    /// Why not.
    #[serde(skip)]
    pub obstacle: Option<Error>,
}

impl Database {
    /// Builds what is missing or damaged of a goal. However it is stopped, the same goal resumes it.
    ///
    /// # Errors
    /// If it cannot fit the memory or the disk, cannot write, or is cancelled.
    pub fn build(&self, goal: &Goal, monitor: &Monitor) -> Result<Built, Error> {
        let (started, news) = (Instant::now(), monitor.of_generator(Work::Building));
        let options = self.generator_options(monitor);
        let report = crownhead_generator::generate(self.directory(), goal, &options, &news)?;
        Ok(Built {
            tables_built: report.tables_built,
            positions_built: report.positions_built,
            bytes_written: report.bytes_written,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// Says what [`build`](Self::build) would take.
    ///
    /// # Errors
    /// If the directory cannot be listed.
    pub fn forecast(&self, goal: &Goal) -> Result<Forecast, Error> {
        let options = self.generator_options(&Monitor::default());
        let estimate = crownhead_generator::estimate(self.directory(), goal, &options)?;
        Ok(Forecast {
            positions: estimate.positions,
            missing_positions: estimate.missing_positions,
            tables: estimate.tables,
            missing_tables: estimate.missing_tables,
            seconds: estimate.seconds,
            memory_bytes: estimate.memory_bytes,
            table_bytes: estimate.table_bytes,
            peak_disk_bytes: estimate.peak_disk_bytes,
            fits: estimate.obstacle.is_none(),
            obstacle: estimate.obstacle.map(Error::from),
        })
    }

    /// Does one job of a build that is spread over many machines.
    ///
    /// # Errors
    /// The generator's own, which name the job that must come first.
    pub fn build_job(
        &self,
        graph: &JobGraph,
        id: &str,
        monitor: &Monitor,
    ) -> Result<JobReport, crownhead_generator::Error> {
        let (options, news) = (
            self.generator_options(monitor),
            monitor.of_generator(Work::Building),
        );
        graph.run(self.directory(), id, &options, &news)
    }

    pub(crate) fn generator_options(&self, monitor: &Monitor) -> Options {
        let mut options = Options::default();
        options.memory = self.settings.memory;
        options.vector_level = self.settings.vector_level;
        options.cancel = monitor.cancel().clone();
        options
    }
}
