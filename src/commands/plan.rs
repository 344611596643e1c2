//! `crownhead plan`.

use crownhead::{BuildPlan, Error, PlannedJob};
use crownhead_database::advice::shell_word;
use serde::Serialize;

use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::goal::GoalArgs;
use crate::{output, units};

/// The arguments of `plan`.
#[derive(clap::Args)]
pub struct PlanArgs {
    #[command(flatten)]
    goal: GoalArgs,
    /// About the most positions that a job solves, such as 1e9, where the work can be cut so fine
    #[arg(long, value_name = "N", default_value_t = BuildPlan::DEFAULT_JOB_POSITIONS, value_parser = parse_positions)]
    job_positions: u64,
}

#[derive(Serialize)]
struct ListedBuildJob<'a> {
    id: &'a str,
    needs: &'a [String],
    args: &'a [String],
    memory_bytes: u64,
    threads: usize,
    positions: u64,
    read_bytes: u64,
    scratch_bytes: u64,
    scratch_until: &'a [String],
    table_bytes: u64,
}

/// Reads a number of positions, which may have an exponent.
pub fn parse_positions(text: &str) -> Result<u64, String> {
    // Within this range every whole number reads back as itself, so a job is cut as its plan was.
    let number = text.trim().parse::<f64>().ok();
    number
        .filter(|number| (1.0..=1e15).contains(number))
        .map(|number| number as u64)
        .ok_or_else(|| "give a number from 1 to 1e15, such as 5000000 or 1e9".to_owned())
}

/// Lists the jobs, each with a command line that works in any directory.
pub fn run(args: &PlanArgs, globals: &Globals) -> CommandResult {
    let plan = BuildPlan::new(&args.goal.goal(globals)?, args.job_positions);
    let (common, threads) = (common_words(args, globals)?, rayon::current_num_threads());
    let (mut count, mut positions, mut most_memory) = (0, 0.0, 0);
    for job in plan.jobs(threads) {
        print(&job, &common, threads, globals)?;
        if output::is_closed() {
            return Ok(ExitStatus::Done);
        }
        count += 1;
        positions += job.positions as f64;
        most_memory = most_memory.max(job.memory_bytes);
    }
    globals.note(format!(
        "{} for {} positions; the largest takes {} of memory on {}",
        units::count(count, "job"),
        units::rough(positions),
        units::bytes(most_memory),
        units::count(threads as u64, "thread"),
    ));
    Ok(ExitStatus::Done)
}

fn common_words(args: &PlanArgs, globals: &Globals) -> Result<Vec<String>, Error> {
    let db = globals.db_dir()?;
    let absolute = std::path::absolute(&db).map_err(|error| Error::io(&db, &error))?;
    let not_text = |_| bad_usage("a job's paths must be valid Unicode").at(db.display());
    let absolute = absolute.into_os_string().into_string().map_err(not_text)?;
    let mut words = vec!["generate".to_owned()];
    words.extend(args.goal.words(globals)?);
    words.extend(["--db".to_owned(), absolute]);
    words.extend(["--job-positions".to_owned(), args.job_positions.to_string()]);
    Ok(words)
}

fn print(
    job: &PlannedJob,
    common: &[String],
    threads: usize,
    globals: &Globals,
) -> Result<(), Error> {
    let mebibytes = job.memory_bytes.div_ceil(1 << 20).min((1 << 43) - 1);
    let mut args = common.to_vec();
    for (name, value) in [
        ("--threads", threads.to_string()),
        ("--memory", format!("{mebibytes}M")),
        ("--job", job.id.clone()),
    ] {
        args.extend([name.to_owned(), value]);
    }
    if !globals.json {
        let words: Vec<_> = args.iter().map(|word| shell_word(word)).collect();
        return output::print(format!("crownhead {}", words.join(" ")));
    }
    output::print_json(&ListedBuildJob {
        id: &job.id,
        needs: &job.needs,
        args: &args,
        memory_bytes: mebibytes << 20,
        threads,
        positions: job.positions,
        read_bytes: job.read_bytes,
        scratch_bytes: job.scratch_bytes,
        scratch_until: &job.scratch_until,
        table_bytes: job.table_bytes,
    })
}
