use std::collections::HashSet;
use std::path::Path;

use crownhead_tables::position_count;

use super::directory::{has_scratch, lock_directory, remove_spent_scratch, set_aside, unusable};
use super::estimate::forecast;
use super::job::Job;
use super::reconcile::with_reconciling_goals;
use crate::options::Observer;
use crate::{Error, Event, Goal, Options};

/// What a build did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The files that it finished.
    pub tables_built: usize,
    /// The positions of the materials that got a file.
    pub positions_built: u128,
    /// The size of those files.
    pub bytes_written: u64,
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
) -> Result<Report, Error> {
    let (db, mut report) = (db.as_ref(), Report::default());
    for goal in with_reconciling_goals(db, goal)? {
        build(db, &goal, options, observer, &mut report)?;
    }
    Ok(report)
}

fn build(
    db: &Path,
    goal: &Goal,
    options: &Options,
    observer: Observer<'_>,
    report: &mut Report,
) -> Result<(), Error> {
    let (variant, catalogue) = (goal.variant, goal.catalogue());
    if let Some(level) = options.vector_level.filter(|level| !level.is_available()) {
        return Err(Error::UnavailableVectorLevel(level));
    }
    let suspects = goal.metrics().map(|metric| {
        Ok((
            metric,
            unusable(db, &catalogue, goal.materials_with(metric), metric)?,
        ))
    });
    let suspects: Vec<_> = suspects.collect::<Result<_, Error>>()?;
    if !has_scratch(db, variant) && suspects.iter().all(|(_, tables)| tables.is_empty()) {
        return Ok(());
    }
    let _lock = lock_directory(db, variant, options, observer)?;
    let (mut jobs, mut damaged) = (Vec::new(), Vec::new());
    for (metric, suspects) in suspects {
        // Another build may have made some of them while this one waited.
        let suspects: Vec<_> = suspects.into_iter().map(|(material, _)| material).collect();
        let (missing, damage): (Vec<_>, Vec<_>) = unusable(db, &catalogue, &suspects, metric)?
            .into_iter()
            .unzip();
        damaged.extend(damage.into_iter().flatten());
        jobs.extend(
            (!missing.is_empty())
                .then(|| Job::new(db, goal, &catalogue, (metric, missing), options, true)),
        );
    }
    forecast(db, goal, &catalogue, &jobs)
        .obstacle
        .map_or(Ok(()), Err)?;
    for damage in &damaged {
        observer(Event::Rebuilding(damage));
        set_aside(damage)?;
    }
    for job in &jobs {
        report.bytes_written += job.run(db, &catalogue, options, observer)?;
        report.tables_built += job.missing.len();
    }
    remove_spent_scratch(db, variant);
    let materials: HashSet<_> = jobs.iter().flat_map(|job| &job.missing).collect();
    report.positions_built += materials
        .into_iter()
        .map(|&material| position_count(variant, material))
        .sum::<u128>();
    Ok(())
}
