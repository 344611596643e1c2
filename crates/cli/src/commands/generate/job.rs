//! `crownhead generate --job`: one job of those that `plan` lists.

use std::time::Instant;

use crownhead_retro::{Error, Goal, JobGraph, JobReport, Options};
use serde::Serialize;

use crate::commands::plan::parse_positions;
use crate::failure::{Outcome, Status};
use crate::globals::Globals;
use crate::{build, output, units};

/// The options that pick a job.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Cluster")]
pub struct Args {
    /// Do one job that `plan` listed
    #[arg(long, value_name = "ID", conflicts_with = "dry_run")]
    job: Option<String>,
    /// The size of job that `plan` was given
    #[arg(long, value_name = "N", requires = "job", default_value_t = JobGraph::DEFAULT_JOB_POSITIONS, value_parser = parse_positions)]
    job_positions: u64,
}

#[derive(Serialize)]
struct Done<'a> {
    job: &'a str,
    positions_solved: u64,
    tables_built: usize,
    seconds: f64,
}

/// Tells a runner that trying the job again is no use until an earlier one has run.
#[derive(Serialize)]
struct Blocked<'a> {
    job: &'a str,
    error: String,
    missing_need: &'a str,
}

/// Does the job, if one was named.
pub fn run_if_named(
    args: &Args,
    goal: &Goal,
    options: &Options,
    globals: &Globals,
) -> Option<Outcome> {
    let id = args.job.as_deref()?;
    Some(run(
        &JobGraph::new(goal, args.job_positions),
        id,
        options,
        globals,
    ))
}

fn run(graph: &JobGraph, job: &str, options: &Options, globals: &Globals) -> Outcome {
    let (db, started) = (globals.db_dir()?, Instant::now());
    let result = build::with_progress(globals, job, |events| graph.run(&db, job, options, events));
    if let Err(error @ Error::MissingNeed { need, .. }) = &result
        && globals.json
    {
        output::print_json(&Blocked {
            job,
            error: error.to_string(),
            missing_need: need,
        })?;
    }
    let (report, seconds) = (result?, started.elapsed().as_secs_f64());
    if globals.json {
        output::print_json(&Done {
            job,
            positions_solved: report.positions_solved,
            tables_built: report.tables_built,
            seconds,
        })?;
    } else {
        output::print(format!("Job {job} {}", describe(&report, seconds)))?;
    }
    Ok(Status::Done)
}

fn describe(report: &JobReport, seconds: f64) -> String {
    let time = units::duration(seconds);
    match (report.positions_solved, report.tables_built) {
        (0, 0) => "is done".to_owned(),
        (0, tables) => format!(
            "published {} in {time}",
            units::count(tables as u64, "table")
        ),
        (positions, _) => format!(
            "solved {} positions in {time}",
            units::rough(positions as f64)
        ),
    }
}
