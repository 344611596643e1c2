use std::fmt;

use crownhead_core::{Color, Position};

/// The number by which a player cites a move. `Display` gives `12.`, or `12...` for the reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveNumber {
    /// The number.
    pub number: u32,
    /// Whether the move is the second of its pair.
    pub second: bool,
}

impl MoveNumber {
    /// That of the first move from a position, where none is printed.
    pub fn first(start: &Position, first_player: Color) -> MoveNumber {
        MoveNumber {
            number: 1,
            second: start.turn() != first_player,
        }
    }

    /// That of the next move.
    #[must_use]
    pub fn next(self) -> MoveNumber {
        MoveNumber {
            number: self.number.saturating_add(self.second.into()),
            second: !self.second,
        }
    }
}

impl fmt::Display for MoveNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.number,
            if self.second { "..." } else { "." }
        )
    }
}
