//! `crownhead perft`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use crownhead::Position;
use crownhead_core::{Duplicates, Perft};
use rayon::prelude::*;
use serde::Serialize;

use crate::bar::Bar;
use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::output;

/// Enough subtrees to keep every thread busy and the progress smooth.
const SUBTREES: usize = 2000;

/// The arguments of `perft`.
#[derive(clap::Args)]
pub struct PerftArgs {
    /// The length of the paths, in plies
    depth: u8,
    /// A FEN, "start", or a line of moves from the start
    #[arg(default_value = "start")]
    position: String,
    /// Count captures that differ only in their route as one move
    #[arg(long)]
    merge_duplicates: bool,
}

#[derive(Serialize)]
struct Count {
    depth: u8,
    nodes: u128,
}

/// Prints the number of move paths.
pub fn run(args: &PerftArgs, globals: &Globals) -> CommandResult {
    let root = globals.parse_position(&args.position)?;
    let duplicates = if args.merge_duplicates {
        Duplicates::Merged
    } else {
        Duplicates::Kept
    };
    let depth = args.depth;
    let nodes = count(root, depth, duplicates, globals)
        .ok_or_else(|| bad_usage("there are more than 2^128 move paths; choose a smaller depth"))?;
    if globals.json {
        output::print_json(&Count { depth, nodes })?;
    } else {
        output::print(nodes)?;
    }
    Ok(ExitStatus::Done)
}

/// Counts in parallel, or gives `None` on overflow.
fn count(root: Position, mut depth: u8, duplicates: Duplicates, globals: &Globals) -> Option<u128> {
    // The table grows with the depth, from nothing worth noticing to 512 MiB.
    let perft = Perft::new(duplicates, 1 << (2 * u32::from(depth) + 3).min(29));
    let mut frontier = BTreeMap::from([(root, 1)]);
    while depth > 1 && frontier.len() < SUBTREES {
        frontier = advance(&frontier, duplicates)?;
        depth -= 1;
    }
    let progress = Bar::new(globals, "Counting", "subtrees");
    let (done, total) = (AtomicU64::new(0), frontier.len() as u64);
    let paths_through = |(position, &ways): (&Position, &u128)| {
        let paths = perft.count(position, depth).ok()?.checked_mul(ways);
        progress.set(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        paths
    };
    let subtrees = frontier.par_iter().map(paths_through);
    subtrees.try_reduce(|| 0, u128::checked_add)
}

/// The positions one ply on, each with the number of ways to reach it.
fn advance(
    frontier: &BTreeMap<Position, u128>,
    duplicates: Duplicates,
) -> Option<BTreeMap<Position, u128>> {
    let mut next = BTreeMap::new();
    for (position, &ways) in frontier {
        for successor in duplicates.successors(position) {
            let sum = next.entry(successor).or_insert(0);
            *sum = ways.checked_add(*sum)?;
        }
    }
    Some(next)
}
