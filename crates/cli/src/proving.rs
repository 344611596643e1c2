//! What `prove`, `check` and `reproduce` share: the memory budget, progress and failures.

use crownhead_core::{Color, Position, Variant};
use crownhead_proof::{Conclusion, Report};
use crownhead_search::{Event, Options, Outcome};
use crownhead_tables::Tables;

use crate::failure::Failure;
use crate::globals::Globals;
use crate::progress::Progress;
use crate::{output, units};

/// Without `--memory`, a proof takes no more than this even on a large machine.
const DEFAULT_MEMORY: u64 = 8 << 30;
const MIN_MEMORY: u64 = 64 << 20;
/// What the program takes before it searches: code, stacks, weights and the tables' indexes.
const BASE_MEMORY: u64 = 24 << 20;
/// The tables' cache gets one part in this many of the rest.
const CACHE_PART: u64 = 4;

/// The `--memory` option.
#[derive(clap::Args)]
pub struct Memory {
    /// A ceiling on memory, such as 16G [default: 8G, or a safe share of a smaller machine]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
}

/// Reads a ceiling on memory.
pub fn parse_memory(text: &str) -> Result<u64, String> {
    let size = units::parse_size(text)?;
    (size >= MIN_MEMORY)
        .then_some(size)
        .ok_or_else(|| "give at least 64M".to_owned())
}

impl Memory {
    /// The ceiling, if one was given.
    pub fn ceiling(&self) -> Option<u64> {
        self.memory
    }

    /// The bytes for the search or the checker.
    pub fn for_work(&self) -> u64 {
        self.spare() - self.spare() / CACHE_PART
    }

    /// Opens the tables of up to so many pieces, with their share of the memory.
    pub fn open_tables(
        &self,
        globals: &Globals,
        variant: Variant,
        pieces: Option<u32>,
    ) -> Result<Tables, Failure> {
        let cache = usize::try_from(self.spare() / CACHE_PART).unwrap_or(usize::MAX);
        Ok(globals
            .open_tables(variant)?
            .with_cache_bytes(cache)
            .with_piece_limit(pieces.unwrap_or(u32::MAX)))
    }

    fn spare(&self) -> u64 {
        let default = || crownhead_retro::default_memory().clamp(MIN_MEMORY, DEFAULT_MEMORY);
        self.memory.unwrap_or_else(default) - BASE_MEMORY
    }
}

/// Runs a proof with live progress.
pub fn prove(
    globals: &Globals,
    label: &str,
    root: &Position,
    tables: &Tables,
    options: &Options,
) -> Result<Outcome, Failure> {
    let mut show = show_progress(globals, label);
    Ok(crownhead_search::prove(root, tables, options, &mut show)?)
}

/// Shows the news of a search.
pub fn show_progress(globals: &Globals, label: &str) -> impl FnMut(Event) {
    let progress = Progress::new(globals, label, "nodes");
    move |event| match event {
        Event::Resumed(positions) => progress.note(format!(
            "Resuming with {}",
            units::count(positions, "saved position")
        )),
        Event::Searching(now) => progress.status(format_args!(
            "{}, {} nodes; {}trying \"{}\", proof number 2^{:.0}",
            units::duration(now.elapsed.as_secs_f64()),
            units::rough(now.nodes as f64),
            now.bound
                .map_or(String::new(), |bound| format!("{bound} so far; ")),
            now.claim,
            now.proof_number.log2(),
        )),
        Event::Checking(conclusion) => {
            progress.status(format_args!("checking the certificate of \"{conclusion}\""))
        }
        // A job that returns a false proof points to a faulty machine, so `--quiet` does not hide it.
        Event::Rejected(job, reason) => output::eprint(format!(
            "warning: the findings of job {} were set aside: {reason}",
            job.id
        )),
        _ => {}
    }
}

/// A conclusion in words.
pub fn sentence(conclusion: Conclusion, turn: Color) -> String {
    let meaning = match conclusion {
        Conclusion::Draw => "neither side can force a win".to_owned(),
        _ => conclusion.claims(turn)[0].to_string(),
    };
    format!("{conclusion} ({turn} to move; {meaning})")
}

/// The size of a checked certificate in words.
pub fn extent(report: &Report, bytes: usize) -> String {
    let (positions, bytes) = (
        units::count(report.positions, "position"),
        units::bytes(bytes as u64),
    );
    let tables = match report
        .tables
        .iter()
        .map(|table| table.material.pieces())
        .max()
    {
        Some(pieces) => format!(
            "{} of up to {pieces} pieces",
            units::count(report.tables.len() as u64, "table")
        ),
        None => "no table".to_owned(),
    };
    format!("{positions} in {bytes}, relying on {tables}")
}

impl From<crownhead_search::Error> for Failure {
    fn from(error: crownhead_search::Error) -> Failure {
        use crownhead_search::Error::{ForeignState, TooLittleMemory};
        match error {
            ForeignState { .. } | TooLittleMemory(_) => Failure::usage(error),
            _ => Failure::fault(error),
        }
    }
}
