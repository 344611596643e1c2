//! `crownhead generate`.

mod job;

use std::time::Instant;

use crownhead_retro::{Estimate, Goal, Options};
use serde::Serialize;

use crate::build::{self, Resources};
use crate::failure::{Outcome, Status};
use crate::globals::Globals;
use crate::goal::GoalArgs;
use crate::{output, units};

/// The arguments of `generate`.
#[derive(clap::Args)]
// An option may be given twice, so that a runner can append its own to the arguments of a job.
#[command(args_override_self = true)]
pub struct Args {
    #[command(flatten)]
    goal: GoalArgs,
    #[command(flatten)]
    resources: Resources,
    /// Print the positions and the estimated time, memory and disk, and build nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    job: job::Args,
}

#[derive(Serialize)]
struct Built {
    tables_built: usize,
    positions_built: u128,
    bytes_written: u64,
    seconds: f64,
}

#[derive(Serialize)]
struct Forecast {
    positions: u128,
    missing_positions: u128,
    tables: usize,
    missing_tables: usize,
    seconds: f64,
    memory_bytes: u64,
    table_bytes: u64,
    peak_disk_bytes: u64,
    fits: bool,
}

/// Builds tables, or says what that would take.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let (goal, options) = (args.goal.goal(globals)?, args.resources.options()?);
    if let Some(outcome) = job::run_if_named(&args.job, &goal, &options, globals) {
        return outcome;
    }
    if args.dry_run {
        return dry_run(&goal, &options, globals);
    }
    let started = Instant::now();
    let report = build::build(globals, &goal, &options)?;
    let seconds = started.elapsed().as_secs_f64();
    if globals.json {
        output::print_json(&Built {
            tables_built: report.tables_built,
            positions_built: report.positions_built,
            bytes_written: report.bytes_written,
            seconds,
        })?;
    } else {
        let db = globals.db_dir()?.join(globals.variant().name());
        let summary = build::summary(&report, seconds);
        output::print(format!("{summary} ({})", db.display()))?;
    }
    Ok(Status::Done)
}

fn dry_run(goal: &Goal, options: &Options, globals: &Globals) -> Outcome {
    let estimate = crownhead_retro::estimate(&globals.db_dir()?, goal, options)?;
    if globals.json {
        output::print_json(&Forecast {
            positions: estimate.positions,
            missing_positions: estimate.missing_positions,
            tables: estimate.tables,
            missing_tables: estimate.missing_tables,
            seconds: estimate.seconds,
            memory_bytes: estimate.memory_bytes,
            table_bytes: estimate.table_bytes,
            peak_disk_bytes: estimate.peak_disk_bytes,
            fits: estimate.obstacle.is_none(),
        })?;
    } else {
        output::print(describe(&estimate))?;
    }
    // The estimate was the question, so it is answered even where the build would be refused.
    if let Some(obstacle) = &estimate.obstacle {
        output::eprint(format!("warning: {obstacle}"));
    }
    Ok(Status::Done)
}

fn describe(estimate: &Estimate) -> String {
    let amount = |positions: u128, tables: usize| {
        let tables = units::count(tables as u64, "table");
        format!("{} in {tables}", units::exact(positions))
    };
    format!(
        "Positions  {}\nTo build   {}\nTime       about {} on {}\nMemory     about {}\n\
         Disk       about {} of tables, {} at the peak",
        amount(estimate.positions, estimate.tables),
        amount(estimate.missing_positions, estimate.missing_tables),
        units::duration(estimate.seconds),
        units::count(rayon::current_num_threads() as u64, "thread"),
        units::bytes(estimate.memory_bytes),
        units::bytes(estimate.table_bytes),
        units::bytes(estimate.peak_disk_bytes),
    )
}
