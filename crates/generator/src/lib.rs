//! Generates checkers endgame tables by retrograde analysis on bit matrices.
//!
//! Name a [`Goal`] and [`generate`] builds what is missing of it, on the current rayon pool. A build
//! that is stopped in any way resumes when it is asked for again. The method is explained in
//! `docs/internals/generator.md`.
//! A [`JobGraph`] cuts the same build into jobs for many machines.
//!
//! ```
//! use crownhead_core::{Position, Value, Variant};
//! use crownhead_generator::{Goal, Options, generate};
//! use crownhead_tables::Tables;
//!
//! let db = tempfile::tempdir()?;
//! let position = Position::from_fen(Variant::English, "W:WK6,K9:BK15")?;
//! generate(db.path(), &Goal::position(&position)?, &Options::default(), &|_| {})?;
//! assert_eq!(Tables::open(db.path(), Variant::English)?.probe(&position)?, Some(Value::Win));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Iterator adapters such as `zip` are not always inlined into code with other CPU features, and then
// cost more than the work. So the hot loops index.
#![allow(clippy::needless_range_loop)]

#[cfg(target_endian = "big")]
compile_error!("the generator reads bit planes as little-endian words");

mod arena;
mod bits;
mod build;
mod conversions;
mod error;
mod forces;
mod goal;
mod matrix;
mod options;
mod page;
mod score;
mod seed;
mod side;
mod solver;
mod tile;
mod unit;
mod vector_level;

pub use build::{
    Built, Forecast, JobGraph, JobReport, PlannedJob, Recount, conversions, default_memory,
    estimate, generate, missing_positions, recount,
};
pub use conversions::Conversions;
pub use error::Error;
pub use goal::Goal;
pub use options::{Event, Options};
pub use vector_level::{ParseVectorLevelError, VectorLevel};
