use std::cmp::Reverse;
use std::fmt;
use std::ops::AddAssign;
use std::path::PathBuf;

use crownhead_core::Position;

use crate::BoundLimits;

/// What a table holds for each position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// Win, draw or loss.
    #[default]
    Wdl,
    /// The value, and the plies to the end of the game.
    Dtw,
}

impl Metric {
    /// Both, in the order in which they are built.
    pub const ALL: [Metric; 2] = [Metric::Wdl, Metric::Dtw];

    /// The metric with this [name](Self::name).
    pub fn named(name: &str) -> Option<Metric> {
        Metric::ALL.into_iter().find(|metric| metric.name() == name)
    }

    /// The name used on the command line and as the file extension.
    pub const fn name(self) -> &'static str {
        match self {
            Metric::Wdl => "wdl",
            Metric::Dtw => "dtw",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Numbers of positions, by what a table holds for the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Won positions, or in a bound table those that are at least drawn.
    pub wins: u64,
    /// Drawn positions.
    pub draws: u64,
    /// Lost positions, or in a bound table those that are at most drawn.
    pub losses: u64,
    /// Only in a bound table: the positions that neither side is proved to hold.
    pub unknown: u64,
}

impl Counts {
    /// The number of positions.
    pub fn total(&self) -> u64 {
        let all = [self.wins, self.draws, self.losses, self.unknown];
        all.into_iter().fold(0, u64::saturating_add)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.unknown += other.unknown;
    }
}

/// What the positions of a table come to, or any part of them. Parts add up in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// All the positions.
    pub counts: Counts,
    /// Those in which the mover has no capture.
    pub no_capture: Counts,
    /// A hash of their values or bounds. It does not depend on the compression.
    pub digest: u64,
    /// In a distance table with a win: the most plies that one takes, and a position that needs
    /// them, with White to move.
    pub longest_win: Option<(u32, Position)>,
}

impl AddAssign for Census {
    fn add_assign(&mut self, other: Census) {
        self.counts += other.counts;
        self.no_capture += other.no_capture;
        self.digest = self.digest.wrapping_add(other.digest);
        let both = self.longest_win.into_iter().chain(other.longest_win);
        self.longest_win = both.max_by_key(|&(plies, position)| (plies, Reverse(position)));
    }
}

/// What a table's file says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableInfo {
    /// The file.
    pub path: PathBuf,
    /// The size of the file.
    pub bytes: u64,
    /// What it was solved over, if it holds bounds in the place of values.
    pub limits: Option<BoundLimits>,
    /// What it holds.
    pub census: Census,
}
