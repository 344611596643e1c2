//! `crownhead verify`.

mod deep;
mod sample;

use std::sync::atomic::{AtomicU64, Ordering};

use crownhead_core::Material;
use crownhead_retro::Recount;
use crownhead_tables::{Counts, Metric, Tables};
use rayon::prelude::*;
use serde::Serialize;

use self::deep::{Sampled, Sampling};
use crate::build::{self, Resources};
use crate::census::{self, Census, MaterialFields};
use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::progress::Progress;
use crate::{output, units};

const METRICS: [Metric; 2] = [Metric::Wdl, Metric::Dtw];

/// The arguments of `verify`.
#[derive(clap::Args)]
pub struct Args {
    /// Also check sampled positions against their successors, by the reference rules
    #[arg(long)]
    deep: bool,
    /// Also recount every position and compare the files, which takes as long as a build
    #[arg(long)]
    full: bool,
    /// Check only the tables of these materials
    #[arg(long, value_name = "M", value_delimiter = ',', conflicts_with = "full")]
    material: Vec<Material>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    resources: Resources,
}

/// What has been found out about one file.
struct Finding {
    material: Material,
    metric: Metric,
    fault: Option<String>,
    sampled: Option<Sampled>,
    recount: Option<Recount>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    material: MaterialFields,
    metric: String,
    valid: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    sampled: Option<Sampled>,
    #[serde(flatten)]
    census: Option<Census>,
}

/// Checks the tables of one variant.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let tables = globals.open_tables(globals.variant())?;
    let mut findings = files_to_check(args, &tables)?;
    if findings.is_empty() {
        // A check of nothing, as after a mistyped directory, must not pass.
        output::eprint(format!("error: {}", census::no_tables(globals)?));
        return Ok(Status::Unsettled);
    }
    let is_sound = |findings: &[Finding]| findings.iter().all(|file| file.fault.is_none());
    check_each(&mut findings, globals, "Checking", |file| {
        Ok(tables.verify(file.material, file.metric)?)
    });
    // The further checks read across files, so damage in one would be blamed on others.
    let is_readable = is_sound(&findings);
    if args.deep && is_readable {
        check_each(&mut findings, globals, "Sampling", |file| {
            let sampled = deep::check(&tables, file.material, file.metric, &args.sampling)?;
            file.sampled = Some(sampled);
            Ok(())
        });
    }
    if args.full && is_readable {
        recount(&mut findings, args, globals)?;
    }
    report(&findings, globals)?;
    Ok(if is_sound(&findings) {
        Status::Done
    } else {
        Status::Fault
    })
}

fn files_to_check(args: &Args, tables: &Tables) -> Result<Vec<Finding>, Failure> {
    let in_variant = |material: &Material| material.in_variant(tables.variant());
    let chosen: Vec<_> = args.material.iter().map(in_variant).collect();
    let is_absent = |&&material: &&Material| !METRICS.iter().any(|&m| tables.has(material, m));
    if let Some(absent) = chosen.iter().find(is_absent) {
        return Err(Failure::usage(format!("there is no table of {absent}")));
    }
    let mut findings = Vec::new();
    for metric in METRICS {
        let materials = tables.materials(metric).into_iter();
        let wanted = materials.filter(|material| chosen.is_empty() || chosen.contains(material));
        findings.extend(wanted.map(|material| Finding {
            material,
            metric,
            fault: None,
            sampled: None,
            recount: None,
        }));
    }
    Ok(findings)
}

fn check_each(
    findings: &mut [Finding],
    globals: &Globals,
    label: &str,
    check: impl Fn(&mut Finding) -> Result<(), Failure> + Sync,
) {
    let progress = Progress::new(globals, label, "tables");
    let (done, total) = (AtomicU64::new(0), findings.len() as u64);
    findings.par_iter_mut().with_max_len(1).for_each(|file| {
        file.fault = check(file).err().map(|failure| failure.to_string());
        progress.set(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    });
}

fn recount(findings: &mut [Finding], args: &Args, globals: &Globals) -> Result<(), Failure> {
    let (db, variant) = (globals.db_dir()?, globals.variant());
    let options = args.resources.options()?;
    for files in findings.chunk_by_mut(|one, next| one.metric == next.metric) {
        let metric = files[0].metric;
        let mut recounts = build::with_progress(globals, "Recounting", |events| {
            crownhead_retro::recount(&db, variant, metric, &options, events)
        })?;
        for file in files {
            let place = recounts.iter().position(|r| r.material == file.material);
            file.recount = place.map(|place| recounts.swap_remove(place));
            let named = match &file.recount {
                Some(recount) => recount.fault.as_ref().map(ToString::to_string),
                None => Some(format!(
                    "{}.{metric} went missing during the recount",
                    file.material
                )),
            };
            file.fault = file.fault.take().or(named);
        }
    }
    Ok(())
}

fn report(findings: &[Finding], globals: &Globals) -> Result<(), Failure> {
    if globals.json {
        for file in findings {
            let recount = file.recount.as_ref();
            output::print_json(&Row {
                material: file.material.into(),
                metric: file.metric.to_string(),
                valid: file.fault.is_none(),
                error: file.fault.as_deref(),
                sampled: file.sampled,
                census: recount.map(|r| Census::new(r.counts, r.no_capture, r.digest)),
            })?;
        }
    } else {
        for files in findings.chunk_by(|one, next| one.metric == next.metric) {
            print_recounts(files)?;
        }
    }
    for fault in findings.iter().filter_map(|file| file.fault.as_ref()) {
        Failure::fault(fault).report();
    }
    if !globals.json {
        output::print(summary(findings))?;
    }
    Ok(())
}

fn print_recounts(files: &[Finding]) -> Result<(), Failure> {
    let (mut rows, mut total) = (String::new(), Counts::default());
    for recount in files.iter().filter_map(|file| file.recount.as_ref()) {
        rows += &(census::row(&recount.material.to_string(), recount.counts) + "\n");
        total += recount.counts;
    }
    if rows.is_empty() {
        return Ok(());
    }
    let (heading, total) = (census::heading(), census::row("Total", total));
    let metric = files[0].metric;
    output::print(format!(
        "Recounted from the {metric} files:\n{heading}\n{rows}{total}\n"
    ))
}

fn summary(findings: &[Finding]) -> String {
    let tables = units::count(findings.len() as u64, "table");
    let faulty = findings.iter().filter(|file| file.fault.is_some()).count();
    if faulty > 0 {
        return format!("{faulty} of {tables} failed");
    }
    let mut text = format!("{tables} passed: every checksum agrees");
    let sampled: Option<Sampled> = findings.iter().map(|file| file.sampled).sum();
    if let Some(Sampled { samples, captures }) = sampled {
        text += &format!(
            "; {} sampled positions, {} with a capture, agree with their successors",
            units::exact(samples),
            units::exact(captures)
        );
    }
    if findings.iter().all(|file| file.recount.is_some()) {
        text += "; the recount agrees with every header";
    }
    text
}
