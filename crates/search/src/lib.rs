//! Proves checkers positions beyond the endgame tables.
//!
//! [`prove`] searches until a position is settled or its time is up, and returns a certificate that
//! the independent checker has accepted. The method is described in `docs/prover.md`.
//!
//! ```
//! use crownhead_core::{Position, Variant};
//! use crownhead_proof::Conclusion;
//! use crownhead_search::{Options, prove};
//! use crownhead_tables::Tables;
//!
//! // Even with no tables, small positions are within reach: two kings in their double corners.
//! let tables = Tables::open("no-tables", Variant::English)?;
//! let root = Position::from_fen(Variant::English, "W:WK32:BK1")?;
//! let outcome = prove(&root, &tables, &Options::default(), &mut |_| {})?;
//! assert_eq!(outcome.conclusion(), Some(Conclusion::Draw));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod appraiser;
mod checkpoint;
mod engine;
mod envelope;
mod error;
mod eval;
mod graph;
mod jobs;
#[doc(hidden)]
pub mod learn;
mod manager;
mod options;
mod outcome;
mod schedule;
mod solver;
mod strategy;

use std::time::Instant;

use crownhead_core::Position;
use crownhead_tables::Tables;

pub use engine::{Engine, Opinion};
pub use error::Error;
pub use jobs::{Job, run_job};
pub use options::Options;
pub use outcome::{Event, Outcome, Proof, Snapshot, Stop};

/// Proves as much as it can about a position, on the threads of the current rayon pool.
///
/// # Errors
/// If a table is damaged or of another game, if the options cannot be met, or if the saved state
/// cannot be used. Running out of time or memory is no error: see [`Outcome::stop`].
pub fn prove(
    root: &Position,
    tables: &Tables,
    options: &Options,
    report: &mut dyn FnMut(Event),
) -> Result<Outcome, Error> {
    let started = Instant::now();
    let mut manager = manager::Manager::new(root, tables, options)?;
    let (stop, jobs) = match &options.state {
        Some(state) => manager.run_saved(&mut jobs::Batch::load(state, root)?, report)?,
        None => (manager.run(report)?, Vec::new()),
    };
    let (nodes, search_time) = (manager.nodes(), started.elapsed());

    // The graph is gone before the checker starts, so each may use all of the memory.
    let certificate = match stop {
        Stop::HandedOut => None,
        _ => manager.into_certificate()?,
    };
    let proof = match certificate {
        Some(certificate) => {
            report(Event::Checking(certificate.conclusion()));
            let report = crownhead_proof::check(&certificate, tables, options.memory)
                .map_err(Error::Check)?;
            Some(Proof {
                certificate,
                report,
            })
        }
        None => None,
    };
    Ok(Outcome {
        proof,
        stop,
        nodes,
        search_time,
        jobs,
    })
}
