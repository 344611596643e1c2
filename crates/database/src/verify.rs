//! Checks the table files.

mod closed;
mod deep;
mod successors;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_core::Material;
use crownhead_tables::{Metric, Tables};
use rayon::prelude::*;
use serde::Serialize;

pub use self::deep::{Sampled, Sampling};
use crate::census_json::{as_bounded, as_exact};
use crate::json::{as_material, as_text};
use crate::{Census, Database, Error, ErrorKind, Monitor, Progress, Work};

/// The checks to make beyond that of every checksum.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Compare sampled positions with their successors by the reference rules.
    pub deep: Option<Sampling>,
    /// Solve every position again and compare the files, which takes as long as a build.
    pub full: bool,
    /// Report only on the tables of these materials, if there are any.
    pub materials: Vec<Material>,
}

/// What was found out about one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// Its pieces.
    #[serde(flatten, serialize_with = "as_material")]
    pub material: Material,
    /// What it holds.
    #[serde(serialize_with = "as_text")]
    pub metric: Metric,
    /// Whether it holds bounds in the place of values.
    #[serde(rename = "bound_table", skip_serializing_if = "std::ops::Not::not")]
    pub is_bounded: bool,
    /// Whether it passed every check.
    pub valid: bool,
    /// Its first fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What the deep check looked at.
    #[serde(flatten)]
    pub sampled: Option<Sampled>,
    /// What the full check counted.
    #[serde(flatten, serialize_with = "as_exact")]
    pub census: Option<Census>,
    /// The same, for a bound table.
    #[serde(flatten, serialize_with = "as_bounded")]
    pub bounds: Option<Census>,
}

impl Verified {
    fn fail(&mut self, error: Option<Error>) {
        self.error = self.error.take().or(error);
        self.valid = self.error.is_none();
    }
}

impl Database {
    /// Checks the game's tables. A faulty one is a result, not an error.
    ///
    /// # Errors
    /// If a material that was named has no table, the full check cannot run, or it is cancelled.
    pub fn verify(
        &self,
        options: &VerifyOptions,
        monitor: &Monitor,
    ) -> Result<Vec<Verified>, Error> {
        let tables = self.tables_of(self.variant())?;
        let mut files = files_to_check(&options.materials, &tables)?;
        check_each(&mut files, Work::Checksums, monitor, |file| {
            Ok(tables.verify(file.material, file.metric)?)
        })?;
        // The further checks read across files, so damage in one would be blamed on others.
        if files.iter().any(|file| !file.valid) {
            return Ok(files);
        }
        if let Some(sampling) = &options.deep {
            check_each(&mut files, Work::Sampling, monitor, |file| {
                let sampled = deep::check(&tables, file.material, file.metric, sampling, monitor);
                file.sampled = Some(sampled?);
                Ok(())
            })?;
        }
        for of_one_metric in files
            .chunk_by_mut(|one, next| one.metric == next.metric)
            .filter(|_| options.full)
        {
            self.recount(of_one_metric, monitor)?;
        }
        Ok(files)
    }

    fn recount(&self, files: &mut [Verified], monitor: &Monitor) -> Result<(), Error> {
        let options = self.generator_options(monitor);
        let news = monitor.of_generator(Work::Recounting);
        let (db, variant, metric) = (self.directory(), self.variant(), files[0].metric);
        let recounts = crownhead_generator::recount(db, variant, metric, &options, &news)?;
        for file in files {
            let Some(found) = recounts.iter().find(|it| it.material == file.material) else {
                let cause = format!("{}.{metric} went missing during the recount", file.material);
                file.fail(Some(ErrorKind::MissingTable.because(cause)));
                continue;
            };
            match file.is_bounded {
                true => file.bounds = Some(found.census),
                false => file.census = Some(found.census),
            }
            file.fail(found.fault.clone().map(Error::from));
        }
        Ok(())
    }
}

fn files_to_check(named: &[Material], tables: &Tables) -> Result<Vec<Verified>, Error> {
    let in_variant = |material: &Material| material.in_variant(tables.variant());
    let chosen: Vec<_> = named.iter().map(in_variant).collect();
    let is_absent = |&&material: &&Material| {
        !tables.has_bounds(material) && !Metric::ALL.iter().any(|&m| tables.has(material, m))
    };
    if let Some(absent) = chosen.iter().find(is_absent) {
        return Err(ErrorKind::BadRequest.because(format!("there is no table of {absent}")));
    }
    let mut files = Vec::new();
    for metric in Metric::ALL {
        let bounded = tables
            .bounded_materials()
            .into_iter()
            .filter(|_| metric == Metric::Wdl);
        let materials = tables.materials(metric).into_iter().chain(bounded);
        let wanted = materials.filter(|material| chosen.is_empty() || chosen.contains(material));
        files.extend(wanted.map(|material| Verified {
            material,
            metric,
            is_bounded: metric == Metric::Wdl && tables.has_bounds(material),
            valid: true,
            error: None,
            sampled: None,
            census: None,
            bounds: None,
        }));
    }
    Ok(files)
}

fn check_each(
    files: &mut [Verified],
    work: Work,
    monitor: &Monitor,
    check: impl Fn(&mut Verified) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let (done, total) = (AtomicU64::new(0), files.len() as u64);
    files.par_iter_mut().with_max_len(1).try_for_each(|file| {
        let fault = check(file).err();
        file.fail(fault);
        monitor.report(Progress::Working(
            work,
            done.fetch_add(1, Relaxed) + 1,
            total,
        ));
        monitor.go_on()
    })
}
