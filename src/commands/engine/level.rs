//! The limits that `level` sets.

use std::num::NonZeroU32;
use std::time::Duration;

use crownhead::{BestOptions, Clock};
use crownhead_engine::hub::{HubError, Line};

use crate::units;

/// The limits of every search until the next `level`. With none, a move takes a second.
#[derive(Clone, Copy, Default)]
pub struct SearchLimits {
    move_time: Option<Duration>,
    clock: Option<Clock>,
    depth: Option<u32>,
    nodes: Option<u64>,
    is_infinite: bool,
}

impl SearchLimits {
    pub const ARGUMENTS: &[&str] = &[
        "depth",
        "nodes",
        "move-time",
        "moves",
        "time",
        "inc",
        "infinite",
    ];

    pub fn parse(line: &Line) -> Result<SearchLimits, HubError> {
        let duration = |key: &str, seconds: f64| {
            // A client that takes the increment off its clock may be left with less than nothing.
            let seconds = if seconds < 0.0 { 0.0 } else { seconds };
            units::parse_seconds(&seconds.to_string())
                .map_err(|cause| HubError(format!("{key}: {cause}")))
        };
        let increment = line.number("inc")?.unwrap_or(0.0);
        let mut level = SearchLimits {
            move_time: line
                .number("move-time")?
                .map(|it| duration("move-time", it))
                .transpose()?,
            clock: None,
            depth: line.number("depth")?.map(NonZeroU32::get),
            nodes: line.number("nodes")?,
            is_infinite: line.get("infinite").is_some(),
        };
        if let Some(time) = line.number::<f64>("time")? {
            let clock = level.clock.insert(Clock::default());
            clock.increment = duration("inc", increment)?;
            // Hub adds the increment before the move.
            clock.remaining = duration("time", time + increment)?;
            clock.moves = line.number("moves")?.and_then(NonZeroU32::new);
        } else if line.get("inc").or(line.get("moves")).is_some() {
            return Err(HubError("inc and moves need a time".to_owned()));
        }
        Ok(level)
    }

    /// The options of a search whose time is running.
    pub fn timed<'a>(self) -> BestOptions<'a> {
        let mut options = self.untimed();
        (options.time, options.clock) = (self.move_time, self.clock);
        options.until_cancelled = self.is_infinite;
        options
    }

    /// Those of a search in the opponent's time.
    pub fn untimed<'a>(self) -> BestOptions<'a> {
        let mut options = BestOptions::default();
        (options.depth, options.nodes) = (self.depth, self.nodes);
        options.until_cancelled = true;
        options
    }
}
