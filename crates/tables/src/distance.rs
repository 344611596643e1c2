use std::cmp::Ordering;

use crownhead_core::Value;

/// A value with the plies to the end of the game under best play. A better one compares greater: a
/// quicker win, or a slower loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Distance {
    /// A win in this many plies.
    Win(u32),
    /// A draw.
    Draw,
    /// A loss in this many plies.
    Loss(u32),
}

impl Distance {
    /// The value without its distance.
    pub const fn value(self) -> Value {
        match self {
            Distance::Win(_) => Value::Win,
            Distance::Draw => Value::Draw,
            Distance::Loss(_) => Value::Loss,
        }
    }

    /// The plies to the end of the game, unless it is a draw.
    pub const fn plies(self) -> Option<u32> {
        match self {
            Distance::Win(plies) | Distance::Loss(plies) => Some(plies),
            Distance::Draw => None,
        }
    }

    /// The distance for the side whose move led here, counting that move.
    #[must_use]
    pub const fn one_ply_earlier(self) -> Distance {
        match self {
            Distance::Win(plies) => Distance::Loss(plies.saturating_add(1)),
            Distance::Draw => Distance::Draw,
            Distance::Loss(plies) => Distance::Win(plies.saturating_add(1)),
        }
    }

    /// A cell of a distance table is 0 for a draw, else the plies plus one. Wins take odd plies.
    pub(crate) const fn from_cell(cell: u16) -> Distance {
        match (cell as u32).checked_sub(1) {
            None => Distance::Draw,
            Some(plies) if plies % 2 == 1 => Distance::Win(plies),
            Some(plies) => Distance::Loss(plies),
        }
    }
}

impl Ord for Distance {
    fn cmp(&self, other: &Distance) -> Ordering {
        match (self, other) {
            (Distance::Win(ours), Distance::Win(theirs)) => theirs.cmp(ours),
            (Distance::Loss(ours), Distance::Loss(theirs)) => ours.cmp(theirs),
            _ => self.value().cmp(&other.value()),
        }
    }
}

impl PartialOrd for Distance {
    fn partial_cmp(&self, other: &Distance) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
