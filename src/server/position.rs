//! Reads the position of a request.

use crownhead_core::{Position, Variant};
use crownhead_database::Error;

use crate::server::error::Result;

/// Reads a FEN, `start`, or a line of moves.
pub fn parse(variant: Variant, text: &str) -> Result<Position> {
    Ok(Position::parse(variant, text).map_err(Error::from)?)
}
