use std::fmt;
use std::ops::AddAssign;
use std::path::PathBuf;

use crownhead_core::{Material, Position};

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
    pub(crate) const ALL: [Metric; 2] = [Metric::Wdl, Metric::Dtw];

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

/// Numbers of positions, by their value for the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts {
    /// Won positions.
    pub wins: u64,
    /// Drawn positions.
    pub draws: u64,
    /// Lost positions.
    pub losses: u64,
}

impl Counts {
    /// The number of positions.
    pub const fn total(&self) -> u64 {
        self.wins
            .saturating_add(self.draws)
            .saturating_add(self.losses)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
    }
}

/// What a table file says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableInfo {
    /// The pieces of its positions.
    pub material: Material,
    /// What it holds for each.
    pub metric: Metric,
    /// The file.
    pub path: PathBuf,
    /// The size of the file.
    pub bytes: u64,
    /// A hash of the values of all its positions. It does not depend on the compression.
    pub digest: u64,
    /// The values of all its positions.
    pub counts: Counts,
    /// The values of the positions in which the mover has no capture.
    pub no_capture: Counts,
    /// In a distance table with a win: the most plies that one takes, and a position that needs them.
    pub longest_win: Option<(u32, Position)>,
}
