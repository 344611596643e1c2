//! Builds tables, or says what that would take.

use crownhead_generator::{Built, Forecast, JobReport, Options};

use crate::{BuildPlan, Database, Error, Goal, Monitor, Work};

impl Database {
    /// Builds what is missing or damaged of a goal. However it is stopped, the same goal resumes it.
    ///
    /// # Errors
    /// If it cannot fit the memory or the disk, cannot write, or is cancelled.
    pub fn build(&self, goal: &Goal, monitor: &Monitor) -> Result<Built, Error> {
        let news = monitor.of_generator(Work::Building);
        let options = self.generator_options(monitor);
        crownhead_generator::generate(self.directory(), &goal.inner, &options, &news)
            .map_err(Error::from)
    }

    /// Says what [`build`](Self::build) would take, and why it cannot run here, if it cannot.
    ///
    /// # Errors
    /// If the directory cannot be listed.
    pub fn forecast(&self, goal: &Goal) -> Result<(Forecast, Option<Error>), Error> {
        let options = self.generator_options(&Monitor::default());
        let (forecast, obstacle) =
            crownhead_generator::estimate(self.directory(), &goal.inner, &options)?;
        Ok((forecast, obstacle.map(Error::from)))
    }

    /// Does one job of a build that is spread over many machines.
    ///
    /// # Errors
    /// As [`build`](Self::build). If another job must come first, a [remedy](crate::Remedy::RunJob) names it.
    pub fn build_job(
        &self,
        plan: &BuildPlan,
        id: &str,
        monitor: &Monitor,
    ) -> Result<JobReport, Error> {
        let options = self.generator_options(monitor);
        let news = monitor.of_generator(Work::Building);
        Ok(plan.0.run(self.directory(), id, &options, &news)?)
    }

    pub(crate) fn generator_options(&self, monitor: &Monitor) -> Options {
        Options {
            memory: self.settings.memory,
            vector_level: self.settings.vector_level,
            cancel: monitor.cancel().clone(),
        }
    }
}
