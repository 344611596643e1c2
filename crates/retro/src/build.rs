//! Runs a build: plans its units, schedules them within the memory ceiling, and keeps their results.

mod budget;
mod cluster;
mod directory;
mod estimate;
mod generate;
mod installer;
mod job;
mod machine;
mod one_tile;
mod part;
mod plan;
mod publisher;
mod recount;
mod schedule;
mod scratch;

pub use cluster::{JobGraph, JobReport, PlannedJob};
pub use estimate::{Estimate, estimate, missing_positions};
pub use generate::{Report, generate};
pub use machine::default_memory;
pub use one_tile::conversions;
pub use recount::{Recount, recount};
pub(crate) use scratch::Saved;
