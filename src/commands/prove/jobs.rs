//! `crownhead prove --hand-out` and `--job`: a proof in jobs, for a cluster.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use crownhead::tables::Tables;
use crownhead::{Error, Position, ProofJob, ProveOptions};
use crownhead_database::advice::shell_word;
use serde::Serialize;

use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::{output, resources, units};

/// Between batches the manager searches this many nodes itself, unless it is given a limit.
const OWN_NODES: u64 = 1 << 16;

/// The options for a proof in jobs.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Cluster")]
pub struct ProofJobArgs {
    /// Merge what earlier jobs found, and list up to N more unless the position is settled
    #[arg(long, value_name = "N", requires = "state", value_parser = clap::value_parser!(u16).range(1..))]
    hand_out: Option<u16>,
    /// How long each job that is listed may search
    #[arg(long, value_name = "SECONDS", default_value = "10", requires = "hand_out", value_parser = units::parse_seconds)]
    job_time: Duration,
    /// The ceiling on memory for each job that is listed
    #[arg(long, value_name = "SIZE", default_value = "1G", requires = "hand_out", value_parser = resources::parse_memory)]
    job_memory: u64,
    /// Do one job that --hand-out listed
    #[arg(long, value_name = "ID", requires = "state", conflicts_with_all = ["hand_out", "out", "line"])]
    pub job: Option<String>,
}

impl ProofJobArgs {
    /// Makes a proof hand out jobs, if that was asked for.
    pub fn apply(&self, options: &mut ProveOptions) {
        options.hand_out = self
            .hand_out
            .and_then(|count| NonZeroUsize::new(count.into()));
        if options.hand_out.is_some() && options.time.is_none() {
            options.nodes.get_or_insert(OWN_NODES);
        }
    }
}

#[derive(Serialize)]
struct ListedProofJob {
    id: String,
    needs: [String; 0],
    args: Vec<String>,
    memory_bytes: u64,
    fen: String,
    claim: String,
}

#[derive(Serialize)]
struct ProofJobDone<'a> {
    job: &'a str,
    nodes: u64,
}

/// Prints the jobs that a proof waits for, each with a command line that works in any directory.
pub fn list(
    args: &super::ProveArgs,
    globals: &Globals,
    root: &Position,
    state: &Path,
    tables: &Tables,
    jobs: &[ProofJob],
) -> CommandResult {
    let mut common = vec!["prove".to_owned(), root.fen()];
    let values = [
        ("--variant", root.variant().to_string()),
        ("--db", absolute(&globals.db_dir()?)?),
        ("--state", absolute(state)?),
        ("--table-pieces", tables.max_bounded_pieces().to_string()),
        ("--threads", 1.to_string()),
        ("--time", args.cluster.job_time.as_secs_f64().to_string()),
        ("--memory", format!("{}K", args.cluster.job_memory >> 10)),
    ];
    for (name, value) in values {
        common.extend([name.to_owned(), value]);
    }
    let flags = [
        ("--no-exploration", args.no_exploration),
        ("--unlearned", args.unlearned),
    ];
    common.extend(
        flags
            .iter()
            .filter(|flag| flag.1)
            .map(|flag| flag.0.to_owned()),
    );

    for job in jobs {
        let listed = ListedProofJob {
            id: job.id.clone(),
            needs: [],
            args: [&common[..], &["--job".to_owned(), job.id.clone()]].concat(),
            memory_bytes: args.cluster.job_memory,
            fen: job.position.fen(),
            claim: job.claim.to_string(),
        };
        if globals.json {
            output::print_json(&listed)?;
        } else {
            let words: Vec<String> = listed.args.iter().map(|word| shell_word(word)).collect();
            output::print(format!("crownhead {}", words.join(" ")))?;
        }
    }
    let count = units::count(jobs.len() as u64, "job");
    globals.note(format!(
        "The proof waits for {count}; then run this command again"
    ));
    Ok(ExitStatus::Unsettled)
}

fn absolute(path: &Path) -> Result<String, Error> {
    let absolute = std::path::absolute(path).map_err(|error| Error::io(path, &error))?;
    let text = absolute.into_os_string().into_string();
    text.map_err(|_| bad_usage("a job's paths must be valid Unicode").at(path.display()))
}

/// Says that a job is done, after so many nodes or in an earlier run.
pub fn report(globals: &Globals, id: &str, searched: Option<u64>) -> CommandResult {
    if globals.json {
        let nodes = searched.unwrap_or(0);
        output::print_json(&ProofJobDone { job: id, nodes })?;
    } else {
        output::print(match searched {
            Some(nodes) => format!("Job {id} is done after {}", units::count(nodes, "node")),
            None => format!("Job {id} was done already"),
        })?;
    }
    Ok(ExitStatus::Done)
}
