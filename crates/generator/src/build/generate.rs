use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use super::directory::{has_scratch, lock_directory, remove_spent_scratch, set_aside, unusable};
use super::estimate::forecast_jobs;
use super::job::Job;
use super::reconcile::with_reconciling_goals;
use crate::options::Observer;
use crate::{Error, Event, Goal, Options};

/// What a build did.
#[derive(Clone, Copy, Debug, Default, Serialize)]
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

/// Builds the tables of a goal that are missing or damaged in a database directory.
///
/// Each table appears whole as soon as it is finished. If the build is stopped in any way, the same
/// goal resumes it and ends with the same files. Builds in one directory wait for each other.
///
/// A table that proves more takes the place of a bound table, and never the reverse. Where a bound
/// table has more kings than the goal but fewer exact pieces, or the other way round, it is built
/// again with the larger of each.
///
/// # Errors
/// Before it starts, if the build cannot fit the memory ceiling or the disk. Later, if a file
/// cannot be written.
pub fn generate(
    db: impl AsRef<Path>,
    goal: &Goal,
    options: &Options,
    observer: &(dyn Fn(Event<'_>) + Sync),
) -> Result<Built, Error> {
    let (db, mut built, started) = (db.as_ref(), Built::default(), Instant::now());
    for goal in with_reconciling_goals(db, goal)? {
        build(db, &goal, options, observer, &mut built)?;
    }
    built.seconds = started.elapsed().as_secs_f64();
    Ok(built)
}

fn build(
    db: &Path,
    goal: &Goal,
    options: &Options,
    observer: Observer<'_>,
    built: &mut Built,
) -> Result<(), Error> {
    let (variant, catalogue) = (goal.variant, goal.catalogue());
    if let Some(level) = options.vector_level.filter(|level| !level.is_available()) {
        return Err(Error::UnavailableVectorLevel(level));
    }
    let mut suspects = Vec::new();
    for metric in goal.metrics() {
        let (materials, _) = unusable(db, &catalogue, goal.materials_with(metric), metric)?;
        suspects.push((metric, materials));
    }
    if !has_scratch(db, variant) && suspects.iter().all(|(_, tables)| tables.is_empty()) {
        return Ok(());
    }
    let _lock = lock_directory(db, variant, options, observer)?;
    let (mut jobs, mut damaged) = (Vec::new(), Vec::new());
    for (metric, suspects) in suspects {
        // Another build may have made some of them while this one waited.
        let (missing, damage) = unusable(db, &catalogue, &suspects, metric)?;
        damaged.extend(damage);
        if !missing.is_empty() {
            let tables = (metric, missing);
            jobs.push(Job::new(db, goal, &catalogue, tables, options, true));
        }
    }
    let (_, obstacle) = forecast_jobs(db, goal, &catalogue, &jobs);
    obstacle.map_or(Ok(()), Err)?;
    for damage in &damaged {
        observer(Event::Rebuilding(damage));
        set_aside(damage)?;
    }
    for job in &jobs {
        built.bytes_written += job.run(db, &catalogue, options, observer)?;
        built.tables_built += job.missing.len();
    }
    remove_spent_scratch(db, variant);
    built.positions_built += goal.positions_of(jobs.iter().flat_map(|job| &job.missing));
    Ok(())
}
