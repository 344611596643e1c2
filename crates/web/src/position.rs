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

/// Reads a position that is to be valued.
pub fn parse_for_lookup(variant: Variant, text: &str) -> Result<Position> {
    let position = parse(variant, text)?;
    admit(&position)?;
    Ok(position)
}

/// Refuses a position whose forced captures would keep a thread for too long.
pub fn admit(position: &Position) -> Result<()> {
    crownhead_play::limit_captures(position, limits::CAPTURE_POSITIONS)
        .map_err(|error| Code::TooComplex.because(error))
}
