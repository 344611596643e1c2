//! `crownhead generate`.

use std::time::Instant;

use clap::{ArgGroup, ValueEnum};
use crownhead_core::Material;
use crownhead_retro::{Estimate, Goal, Options};
use crownhead_tables::Metric;
use serde::Serialize;

use crate::build::{self, Resources};
use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::{output, units};

/// The arguments of `generate`.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("goal").required(true))]
pub struct Args {
    /// Build all tables of up to N pieces
    #[arg(long, value_name = "N", group = "goal")]
    pieces: Option<u32>,
    /// With --pieces, leave out the tables in which a side has more than K pieces
    #[arg(long, value_name = "K", conflicts_with_all = ["material", "position"])]
    max_per_side: Option<u32>,
    /// Build only what these materials need: 1322 is one man and three kings against two of each
    #[arg(long, value_name = "M", group = "goal", value_delimiter = ',')]
    material: Vec<Material>,
    /// Build only what this position needs
    #[arg(long = "for", value_name = "POSITION", group = "goal")]
    position: Option<String>,
    /// What the tables hold
    #[arg(long, default_value = "wdl", ignore_case = true)]
    metric: MetricName,
    #[command(flatten)]
    resources: Resources,
    /// Print the positions and the estimated time, memory and disk, and build nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    /// Win, draw or loss
    Wdl,
    /// Also the plies to the end of the game
    Dtw,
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
    let (goal, options) = (goal(args, globals)?, args.resources.options()?);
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

fn goal(args: &Args, globals: &Globals) -> Result<Goal, Failure> {
    let goal = match (args.pieces, &args.position) {
        (Some(pieces), _) => Goal::pieces(globals.variant(), pieces, args.max_per_side),
        (_, Some(text)) => Goal::position(&globals.parse_position(text)?),
        _ => Goal::materials(globals.variant(), &args.material),
    };
    Ok(goal?.with_metric(match args.metric {
        MetricName::Wdl => Metric::Wdl,
        MetricName::Dtw => Metric::Dtw,
    }))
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
