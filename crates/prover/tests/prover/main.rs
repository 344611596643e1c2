//! The prover against tables that it may not see. A proof that needs a repair fails its test, so
//! every test here also shows that the search is sound by itself.

mod jobs;
mod limits;
mod soundness;
mod store;

use crownhead_core::{Position, Variant};
use crownhead_generator::Goal;
use crownhead_prover::{Event, Options, Outcome, prove};
use crownhead_tables::Tables;
use tempfile::TempDir;

/// A draw that takes some 300,000 nodes with the 4-piece tables.
const LONG_DRAW: &str = "W:W5,K12,K30:BK21,22,28";
/// A draw whose proof outgrows a small graph.
const LONGER_DRAW: &str = "B:WK15,K16,K17:BK6,K8,K23";
/// A win of some 125,000 nodes with the 4-piece tables.
const LONG_WIN: &str = "W:WK29,K30,K31:BK3,K4";

struct Db(TempDir, Variant);

impl Db {
    fn new(variant: Variant, pieces: u32) -> Db {
        let goal = Goal::pieces(variant, pieces, None).unwrap();
        Db(crownhead_fixtures::tables(&goal), variant)
    }

    fn tables(&self, pieces: u32) -> Tables {
        Tables::open(self.0.path(), self.1)
            .unwrap()
            .with_piece_limit(pieces)
    }
}

fn english(fen: &str) -> Position {
    Position::from_fen(Variant::English, fen).unwrap()
}

/// One thread and a limit on nodes, so that a test does the same on any machine.
fn within(nodes: u64) -> Options {
    let mut options = Options::default();
    (options.nodes, options.threads) = (Some(nodes), Some(1));
    options
}

/// As [`within`], with the smallest graph, so that any proof of size goes to the disk.
fn spilling(nodes: u64, scratch: &TempDir) -> Options {
    let mut options = within(nodes);
    (options.scratch, options.graph_positions) = (Some(scratch.path().to_owned()), Some(0));
    options
}

#[track_caller]
fn proved(root: &Position, tables: &Tables, options: &Options) -> Outcome {
    let mut refuse_repairs = |event| {
        if let Event::Repairing(reason) = event {
            panic!("{root}: {reason}");
        }
    };
    prove(root, tables, options, &mut refuse_repairs)
        .unwrap_or_else(|error| panic!("{root}: {error}"))
}
