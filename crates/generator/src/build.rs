//! Runs a build: plans its units, schedules them within the memory ceiling, and keeps their results.

mod budget;
mod cluster;
mod directory;
mod estimate;
mod generate;
mod inputs;
mod installer;
mod job;
mod one_tile;
mod part;
mod plan;
mod publisher;
mod reconcile;
mod recount;
mod schedule;
mod scratch;
mod split;
#[cfg(test)]
mod tests;

pub use budget::default_memory;
pub use cluster::{JobGraph, JobReport, PlannedJob};
pub use estimate::{Forecast, estimate, missing_positions};
pub use generate::{Built, generate};
pub use one_tile::conversions;
pub use recount::{Recount, recount};
