//! What the moves that led to a position say of it.

use crate::{Move, MoveCounts, OpeningName, Position};

/// The opening that some moves pass through, and how far they go towards a draw by rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct History {
    /// The name of their opening.
    pub opening: Option<OpeningName>,
    /// The counts after the last of them.
    pub counts: MoveCounts,
}

impl History {
    /// That of some moves from a position.
    pub fn of(start: &Position, moves: &[Move]) -> History {
        let positions = start.positions_along(moves);
        let count =
            |counts: MoveCounts, (before, &played)| counts.playing_on(before).after(before, played);
        History {
            counts: positions
                .iter()
                .zip(moves)
                .fold(MoveCounts::default(), count),
            opening: OpeningName::of(positions),
        }
    }
}
