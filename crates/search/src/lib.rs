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
mod worker;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crownhead_core::Position;
use crownhead_proof::check_reporting;
use crownhead_tables::Tables;

pub use engine::{Engine, Opinion};
pub use error::Error;
pub use jobs::Job;
pub use options::Options;
pub use outcome::{Event, Outcome, Proof, Snapshot, Stop, Unchecked};
pub use worker::run_job;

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
    let mut outcome = Outcome {
        proof: None,
        unchecked: None,
        stop,
        nodes: manager.nodes(),
        prunings: manager.prunings(),
        search_time: started.elapsed(),
        jobs,
    };
    // The graph is gone before the checker starts, so each may use all of the memory.
    let extracted = match stop {
        Stop::HandedOut => None,
        _ => manager.into_certificate()?,
    };
    let Some(unchecked) = extracted else {
        return Ok(outcome);
    };
    report(Event::Checking(unchecked.certificate.conclusion()));
    let mut watch = |nodes| {
        report(Event::Checked(nodes));
        match options
            .cancel_check
            .as_ref()
            .is_some_and(|flag| flag.load(Relaxed))
        {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    outcome.stop = match check_reporting(&unchecked.certificate, tables, options.memory, &mut watch)
    {
        Ok(report) => {
            let certificate = unchecked.certificate;
            outcome.proof = Some(Proof {
                certificate,
                report,
            });
            return Ok(outcome);
        }
        Err(crownhead_proof::Error::Memory(_)) => Stop::Memory,
        Err(crownhead_proof::Error::Stopped) => Stop::Cancelled,
        Err(error) => return Err(Error::Check(error)),
    };
    outcome.unchecked = Some(unchecked);
    Ok(outcome)
}
