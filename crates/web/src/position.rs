//! Reads the position of a request, and refuses one that a lookup could not finish.

use crownhead_core::{ParsePositionError, Position, Variant};

use crate::error::{Code, Result};
use crate::limits;

/// Reads a FEN, `start`, or a line of moves.
pub fn parse(variant: Variant, text: &str) -> Result<Position> {
    Position::parse(variant, text).map_err(|error| {
        let suggestion = match &error {
            ParsePositionError::Fen(error) => error.suggested_variant(),
            _ => None,
        };
        match suggestion {
            Some(other) => Code::BadPosition.because(format!("{error}; try the variant {other}")),
            None => Code::BadPosition.because(error),
        }
    })
}

/// Reads a position that is to be valued. A probe plays every forced capture out and cannot be
/// stopped, and a board crowded with kings has billions of ways to do that.
pub fn parse_for_lookup(variant: Variant, text: &str) -> Result<Position> {
    let position = parse(variant, text)?;
    let mut room = limits::CAPTURE_POSITIONS;
    if captures_fit(&position, &mut room) {
        return Ok(position);
    }
    Err(Code::TooComplex.because(format!(
        "the forced captures from this position pass the limit of {} positions",
        limits::CAPTURE_POSITIONS
    )))
}

/// Whether each move, and the captures that follow it, come to no more positions than `room`.
fn captures_fit(position: &Position, room: &mut usize) -> bool {
    position.moves().iter().all(|&played| {
        let (after, has_room) = (position.play(played), *room > 0);
        *room = room.saturating_sub(1);
        has_room && (!after.can_capture(after.turn()) || captures_fit(&after, room))
    })
}
