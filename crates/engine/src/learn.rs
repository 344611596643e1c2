//! Teaches the network by self-play and from the tables.
//!
//! `self_play` turns weights into samples, and [`fit`] turns samples into better weights. Each
//! depends only on its arguments, whatever the number of threads.

pub mod descent;
mod sample;
mod self_play;
mod trainer;

pub use self::sample::Sample;
pub use self::self_play::{SelfPlay, self_play};
pub use self::trainer::{Fitted, TrainingPlan, fit, untrained};
