//! Builds tables with progress on standard error, for every command that builds.

use std::sync::OnceLock;
use std::time::Instant;

use crownhead_retro::{Event, Goal, Options, Report, VectorLevel};

use crate::failure::Failure;
use crate::globals::Globals;
use crate::progress::Progress;
use crate::units;

/// Fewer missing positions than this are built unasked. Any English ending of 6 pieces has fewer.
const AUTOMATIC_LIMIT: u128 = 3_000_000_000;
const VECTOR_LEVEL_VARIABLE: &str = "CROWNHEAD_VECTOR_LEVEL";

/// How the generator may use the machine.
#[derive(Default, clap::Args)]
pub struct Resources {
    /// A ceiling on memory, such as 16G [default: a safe share of the machine or its cgroup]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    memory: Option<u64>,
    /// The vector instructions: portable, avx2 or avx512. The files are the same with any
    /// [default: $CROWNHEAD_VECTOR_LEVEL, else the best that this processor has]
    #[arg(long, value_name = "LEVEL")]
    vector_level: Option<VectorLevel>,
}

impl Resources {
    /// The generator's options.
    pub fn options(&self) -> Result<Options, Failure> {
        let mut options = Options::default();
        options.memory = self.memory;
        options.vector_level = self.vector_level;
        let named = std::env::var(VECTOR_LEVEL_VARIABLE).unwrap_or_default();
        if options.vector_level.is_none() && !named.is_empty() {
            let misnamed = |error| Failure::usage(error).at(VECTOR_LEVEL_VARIABLE);
            options.vector_level = Some(named.parse().map_err(misnamed)?);
        }
        Ok(options)
    }
}

/// Runs the generator, showing its events under a label such as `Building`.
pub fn with_progress<T>(
    globals: &Globals,
    label: &str,
    work: impl FnOnce(&(dyn Fn(Event) + Sync)) -> T,
) -> T {
    // It starts with the work, so that a wait for the lock does not count against the rate.
    let progress = OnceLock::new();
    let note = |text: String| match progress.get() {
        Some(bar) => Progress::note(bar, text),
        None => globals.note(text),
    };
    work(&|event| match event {
        Event::WaitingForLock => note("Waiting for another build in this directory".to_owned()),
        Event::Rebuilding(error) => {
            let path = error.path().display();
            note(format!("Rebuilding {path}, which {}", error.fault()));
        }
        Event::Progress { done, total } => {
            let start = || Progress::new(globals, label, "positions");
            progress.get_or_init(start).set(done, total);
        }
        _ => {}
    })
}

/// Builds what is missing or damaged of a goal.
pub fn build(globals: &Globals, goal: &Goal, options: &Options) -> Result<Report, Failure> {
    let db = globals.db_dir()?;
    let generate =
        |events: &(dyn Fn(Event) + Sync)| crownhead_retro::generate(&db, goal, options, events);
    Ok(with_progress(globals, "Building", generate)?)
}

/// Builds what a goal lacks, if that is quick, and tells whether the goal's tables are now there.
pub fn build_if_small(globals: &Globals, goal: &Goal) -> Result<bool, Failure> {
    let db = globals.db_dir()?;
    let missing = crownhead_retro::missing_positions(&db, goal)?;
    if (1..AUTOMATIC_LIMIT).contains(&missing) {
        let (positions, db) = (units::rough(missing as f64), db.display());
        globals.note(format!(
            "Building the tables of {positions} positions in {db}"
        ));
        let started = Instant::now();
        let report = build(globals, goal, &Resources::default().options()?)?;
        globals.note(summary(&report, started.elapsed().as_secs_f64()));
    }
    Ok(missing < AUTOMATIC_LIMIT)
}

/// What a build did, in a sentence.
pub fn summary(report: &Report, seconds: f64) -> String {
    if report.tables_built == 0 {
        return "Nothing to build: every table is present and sound".to_owned();
    }
    format!(
        "Built {}: {} positions in {}, {} on disk",
        units::count(report.tables_built as u64, "table"),
        units::exact(report.positions_built),
        units::duration(seconds),
        units::bytes(report.bytes_written),
    )
}
