//! `crownhead generate`.

mod job;

use crownhead::{BuildPlan, Database, Error, Forecast, Goal};

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::goal::GoalArgs;
use crate::resources::Resources;
use crate::screen::{self, Screen};
use crate::{output, units};

/// The arguments of `generate`.
#[derive(clap::Args)]
// An option may be given twice, so that a runner can append its own to the arguments of a job.
#[command(args_override_self = true)]
pub struct GenerateArgs {
    #[command(flatten)]
    goal: GoalArgs,
    #[command(flatten)]
    resources: Resources,
    /// Print the positions and the estimated time, memory and disk, and build nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    job: job::BuildJobArgs,
}

/// Builds tables, or says what that would take.
pub fn run(args: &GenerateArgs, globals: &Globals) -> CommandResult {
    let goal = args.goal.goal(globals)?;
    let db = globals.open(args.resources.settings())?;
    if let Some(id) = &args.job.job {
        return job::run(
            &db,
            &BuildPlan::new(&goal, args.job.job_positions),
            id,
            globals,
        );
    }
    if args.dry_run {
        return dry_run(&db, &goal, globals).map(|()| ExitStatus::Done);
    }
    let built = db.build(&goal, &Screen::new(globals, "Building").monitor())?;
    if globals.json {
        output::print_json(&built)?;
    } else {
        let folder = db.directory().join(globals.variant().name());
        output::print(format!(
            "{} ({})",
            screen::summary(&built),
            folder.display()
        ))?;
    }
    Ok(ExitStatus::Done)
}

/// Prints what a build would take.
pub fn dry_run(db: &Database, goal: &Goal, globals: &Globals) -> Result<(), Error> {
    let (forecast, obstacle) = &db.forecast(goal)?;
    match globals.json {
        true => output::print_json(forecast)?,
        false => output::print(describe(forecast))?,
    }
    if forecast.missing_positions > forecast.positions {
        globals.note(
            "Some bound tables here have wider limits, and the build keeps the larger of each",
        );
    }
    // The estimate was the question, so it is answered even where the build would be refused.
    if let Some(obstacle) = obstacle {
        output::eprint(format!("warning: {}", globals.advisor().explain(obstacle)));
    }
    Ok(())
}

fn describe(estimate: &Forecast) -> String {
    let amount = |positions: u128, tables: usize| {
        let tables = units::count(tables as u64, "table");
        format!("{} in {tables}", units::exact(positions))
    };
    format!(
        "Positions  {}\nTo build   {}\nTime       about {} on up to {}\nMemory     about {}\n\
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
