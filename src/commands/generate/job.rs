//! `crownhead generate --job`: one job of those that `plan` lists.

use std::time::Instant;

use crownhead::{BuildPlan, Database, JobReport, Remedy};
use serde::Serialize;

use crate::commands::plan::parse_positions;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::screen::Screen;
use crate::{output, units};

/// The options that pick a job.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Cluster")]
pub struct BuildJobArgs {
    /// Do one job that `plan` listed
    #[arg(long, value_name = "ID", conflicts_with = "dry_run")]
    pub job: Option<String>,
    /// The size of job that `plan` was given
    #[arg(long, value_name = "N", requires = "job", default_value_t = BuildPlan::DEFAULT_JOB_POSITIONS, value_parser = parse_positions)]
    pub job_positions: u64,
}

#[derive(Serialize)]
struct BuildJobDone<'a> {
    job: &'a str,
    #[serde(flatten)]
    report: JobReport,
    seconds: f64,
}

/// Tells a runner that trying the job again is no use until an earlier one has run.
#[derive(Serialize)]
struct Blocked<'a> {
    job: &'a str,
    error: String,
    missing_need: &'a str,
}

/// Does one job.
pub fn run(db: &Database, plan: &BuildPlan, job: &str, globals: &Globals) -> CommandResult {
    let started = Instant::now();
    let result = db.build_job(plan, job, &Screen::new(globals, job).monitor());
    if let Err(error) = &result
        && let [Remedy::RunJob(need)] = error.remedies()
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
        output::print_json(&BuildJobDone {
            job,
            report,
            seconds,
        })?;
    } else {
        output::print(format!("Job {job} {}", describe(&report, seconds)))?;
    }
    Ok(ExitStatus::Done)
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
