//! When a search ends, and how a clock is shared among the moves.

use std::num::NonZeroU32;
use std::time::Duration;

/// Left on the clock for the delays of pipes, of a busy machine, and of a probe that waits for the disk.
const RESERVE: Duration = Duration::from_millis(300);
/// Where no time control is near, the clock is shared as if so many moves were left.
const MOVES_AHEAD: u32 = 20;
/// A hard move may take so many shares.
const MOST_SHARES: u32 = 3;

/// The clock of the side to move.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Clock {
    /// The time that this move must not exceed.
    pub remaining: Duration,
    /// What each later move adds.
    pub increment: Duration,
    /// The moves to make before the clock is filled again, this one included.
    pub moves: Option<NonZeroU32>,
}

/// A search ends at the first of these that it reaches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// It is cut off after this long.
    pub time: Option<Duration>,
    /// It aims to take this long: less where the choice is steady, and more where it is not.
    pub target: Option<Duration>,
    /// The nodes of all threads together.
    pub nodes: Option<u64>,
    /// The last iteration, in plies.
    pub depth: Option<u32>,
}

impl Limits {
    /// The same limits, within one move's share of a clock.
    #[must_use]
    pub fn within(mut self, clock: Clock) -> Limits {
        let usable = (clock.remaining.saturating_sub(RESERVE)).max(clock.remaining / 10);
        let moves = clock.moves.map_or(MOVES_AHEAD, NonZeroU32::get);
        let share = (usable / moves.min(MOVES_AHEAD)).saturating_add(clock.increment);
        let ceiling = usable / 4 * if moves == 1 { 3 } else { 2 };
        let most = share.saturating_mul(MOST_SHARES).min(ceiling);
        self.time = Some(self.time.map_or(most, |time| time.min(most)));
        self.target = Some(share.min(most));
        self
    }

    /// Whether another iteration is worth beginning. It takes about as long as all before it.
    pub(crate) fn has_time_to_deepen(&self, elapsed: Duration, is_steady: bool) -> bool {
        let spent = |target: Duration| if is_steady { target / 5 * 3 } else { target };
        self.target.is_none_or(|target| elapsed < spent(target))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_who_takes_all_that_is_allowed_never_runs_out() {
        for (seconds, increment, control) in [(60.0, 0.0, 0), (0.05, 1.0, 0), (10.0, 0.0, 7)] {
            let [fill, increment] = [seconds, increment].map(Duration::from_secs_f64);
            let mut remaining = fill;
            for played in 0..60 {
                let moves = NonZeroU32::new(control).map(|all| all.get() - played % all);
                let limits = Limits::default().within(Clock {
                    remaining,
                    increment,
                    moves: moves.and_then(NonZeroU32::new),
                });
                let (time, target) = (limits.time.unwrap(), limits.target.unwrap());
                assert!(!target.is_zero() && target <= time && time < remaining);
                remaining = remaining - time + increment;
                remaining += if moves == Some(1) {
                    fill
                } else {
                    Duration::ZERO
                };
            }
        }
    }
}
