//! The jobs that solve nothing: they check the directory and keep it tidy.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;

use crownhead_core::Material;
use crownhead_tables::Metric;

use super::id::Task;
use super::site::{SUSPECT, Site, UNFINISHED};
use super::solve::remove_spent;
use super::survey::Survey;
use crate::build::budget::Budget;
use crate::build::directory::{MANIFEST, lock_directory, manifest_of, set_aside, unusable};
use crate::build::estimate::{check_disk, peak_scratch_bytes, table_bytes};
use crate::build::plan::{Plan, shards_of};
use crate::build::reconcile::crossing_bounds;
use crate::build::scratch::ShardFile;
use crate::build::split::Split;
use crate::matrix::ShardId;
use crate::options::Observer;
use crate::{Error, Event, Options};

/// Clears damaged tables away, since other jobs read only headers, and makes the scratch directory.
/// If a job has met damaged scratch, it checks all of that too, so that one pass mends everything.
pub(super) fn start(
    site: &Site<'_>,
    options: &Options,
    observer: Observer<'_>,
) -> Result<(), Error> {
    let (goal, scratch) = (&site.graph.goal, &site.scratch);
    let check = |materials: &[Material]| unusable(site.db, site.catalogue, materials, site.metric);
    let (suspects, _) = check(site.materials())?;
    if suspects.is_empty() {
        return Ok(());
    }
    // The jobs are fixed by the goal alone, so they cannot widen it as `generate` does.
    if let Some((_, joined)) =
        crossing_bounds(site.db, goal)?.filter(|_| site.metric == Metric::Wdl)
    {
        return Err(Error::CrossingLimits(joined));
    }
    if scratch.directory.join(SUSPECT).exists() {
        for &material in site.materials() {
            site.weed(&Vec::from_iter(shards_of(site.catalogue, material)))?;
        }
        scratch.remove(SUSPECT);
    }
    // `generate` removes scratch that has no manifest, and may be mending the same tables.
    let _lock = lock_directory(site.db, goal.variant, options, observer)?;
    let (missing, damage) = check(&suspects)?;
    for damage in &damage {
        clear_damage(damage, observer)?;
    }
    if missing.is_empty() || scratch.open_checked(MANIFEST).is_some() {
        return Ok(());
    }
    check_disk(site.db, disk_bytes(site, &HashSet::from_iter(missing)))?;
    fs::create_dir_all(&scratch.directory).map_err(Error::io("create", &scratch.directory))?;
    scratch.save(MANIFEST, manifest_of(goal, site.metric).as_bytes())
}

/// About the most that the jobs add to the disk, if they run in the order of the plan.
fn disk_bytes(site: &Site<'_>, missing: &HashSet<Material>) -> u64 {
    let (catalogue, metric) = (site.catalogue, site.metric);
    let is_wanted = |shard: ShardId| missing.contains(&shard.material(catalogue));
    let plan = Plan::new(catalogue, site.materials(), is_wanted, |_| false);
    let budget = Budget::saving_all(catalogue, plan.units(), metric, (u64::MAX, 1), 0);
    let tables = missing
        .iter()
        .map(|&material| table_bytes(catalogue, material, metric));
    (tables.sum::<f64>() + peak_scratch_bytes(catalogue, &plan, &budget, metric)) as u64
}

/// Takes an unusable file out of a table's place.
pub(super) fn clear_damage(
    damage: &crownhead_tables::Error,
    observer: Observer<'_>,
) -> Result<(), Error> {
    observer(Event::Rebuilding(damage));
    set_aside(damage)?;
    match fs::remove_file(damage.path()) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(Error::io("remove", damage.path())(cause))
        }
        _ => Ok(()),
    }
}

/// Makes sure that a split is solved. Then removes the matrices that no job will read, and what
/// killed jobs of the split left half written.
pub(super) fn close(site: &Site<'_>, split: Split) -> Result<(), Error> {
    if site.unpublished().is_none() {
        return Ok(());
    }
    site.check_started()?;
    let (catalogue, mut survey) = (site.catalogue, Survey::new(site));
    let mut units = site.graph.layout(split).batches.into_iter().flatten();
    if let Some((item, shard)) = units.find_map(|unit| survey.lacking(unit)) {
        return Err(site.lacking(item, shard, false));
    }
    let names = site.scratch.names();
    let shards_in = |is_chosen: &dyn Fn(Split) -> bool| {
        let mut materials = site.materials().to_vec();
        materials.retain(|&material| is_chosen(Split::of(material)));
        materials
            .into_iter()
            .flat_map(|material| shards_of(catalogue, material))
    };
    let own: HashSet<_> = shards_in(&|other| other == split)
        .flat_map(|shard| {
            [ShardFile::Matrix, ShardFile::Part].map(|item| item.name(catalogue, shard))
        })
        .collect();
    for name in &names {
        if name
            .split_once(UNFINISHED)
            .is_some_and(|(whole, _)| own.contains(whole))
        {
            site.scratch.remove(name);
        }
    }
    let read = shards_in(&|other| other == split || split.captures_into(other));
    remove_spent(
        site,
        read.filter(|&shard| names.contains(&ShardFile::Matrix.name(catalogue, shard))),
    );
    Ok(())
}

/// Makes sure that every table is there, and removes the scratch directory.
pub(super) fn finish(site: &Site<'_>) -> Result<(), Error> {
    if let Some(material) = site.unpublished() {
        let split = Split::of(material);
        let tables = site.graph.layout(split).tables;
        let place = tables
            .iter()
            .take_while(|group| !group.contains(&material))
            .count();
        return Err(site.missing_need(Task::Publish(split, place), site.table_path(material)));
    }
    // A straggling duplicate may add a file while the others go. If the directory outlasts
    // that, it only wastes space until the next build.
    let directory = &site.scratch.directory;
    fs::remove_dir_all(directory)
        .or_else(|_| fs::remove_dir_all(directory))
        .ok();
    Ok(())
}
