//! What one sweep of a half is looking for.

use super::half::{Plane, Shape};

/// Which result a half is looking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Winner,
    Loser,
}

impl Role {
    /// The plane of cells that may still get the result.
    pub(super) fn open(self) -> Plane {
        if self == Role::Winner {
            Plane::Wins
        } else {
            Plane::Holds
        }
    }

    /// The plane that moves look into: one move there wins, or saves the loser.
    pub(super) fn seen(self) -> Plane {
        if self == Role::Winner {
            Plane::OpponentLoses
        } else {
            Plane::OpponentFails
        }
    }
}

/// One ply of the analysis, as the seeds see it.
pub(super) struct Pass {
    pub(super) shape: Shape,
    pub(super) role: Role,
    pub(super) round: u32,
}
