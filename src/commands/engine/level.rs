//! The limits that `level` sets.

use std::num::NonZeroU32;
use std::time::Duration;

use crownhead::{BestOptions, Clock};
use crownhead_engine::hub::{HubError, Line};

use crate::units;

/// The limits of a search. With none, a move takes a second.
#[derive(Clone, Copy, Default)]
pub struct SearchLimits {
    move_time: Option<Duration>,
    /// In seconds. The time left is negative if a client has taken the increment off it.
    time: Option<f64>,
    increment: Option<f64>,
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

    /// These limits, with those of a line added or put in their place.
    pub fn with(self, line: &Line) -> Result<SearchLimits, HubError> {
        let time = seconds(line, "time")?.or(self.time);
        let increment = seconds(line, "inc")?.or(self.increment);
        let moves = line.number("moves")?.map(NonZeroU32::new);
        let clock = match time {
            Some(time) => {
                let (mut clock, increment) = (Clock::default(), increment.unwrap_or(0.0));
                clock.increment = duration("inc", increment)?;
                // Hub adds the increment before the move.
                clock.remaining = duration("time", time + increment)?;
                clock.moves = moves.unwrap_or(self.clock.and_then(|it| it.moves));
                Some(clock)
            }
            None if increment.is_some() || moves.is_some() => {
                return Err(HubError("inc and moves need a time".to_owned()));
            }
            None => None,
        };
        let move_time = seconds(line, "move-time")?.map(|it| duration("move-time", it));
        Ok(SearchLimits {
            move_time: move_time.transpose()?.or(self.move_time),
            time,
            increment,
            clock,
            depth: line.number("depth")?.map(NonZeroU32::get).or(self.depth),
            nodes: line.number("nodes")?.or(self.nodes),
            is_infinite: line.get("infinite").is_some() || self.is_infinite,
        })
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

/// The Hub interface writes its times in the user's locale, which may have a decimal comma.
fn seconds(line: &Line, key: &str) -> Result<Option<f64>, HubError> {
    let parse = |text: &str| {
        let seconds = text.replace(',', ".").parse();
        seconds.map_err(|_| HubError(format!("{key}={text} is not a number of seconds")))
    };
    line.get(key).map(parse).transpose()
}

fn duration(key: &str, seconds: f64) -> Result<Duration, HubError> {
    // A client that takes the increment off its clock may be left with less than nothing.
    let seconds = if seconds < 0.0 { 0.0 } else { seconds };
    units::parse_seconds(&seconds.to_string()).map_err(|cause| HubError(format!("{key}: {cause}")))
}
