//! The moves of a position by the reference rules, and not by the generator that built the tables.

use crownhead_core::{Color, Position, Setup};
use crownhead_reference as reference;

use crate::{Error, ErrorKind};

/// The positions one move on, and whether the game is drawn if there are none.
pub fn successors(
    rules: &reference::Rulebook,
    position: &Position,
) -> Result<(Vec<Position>, bool), Error> {
    let plain = to_reference(position);
    let next = rules
        .successors(&plain)
        .into_iter()
        .map(|next| from_reference(position, &next));
    Ok((
        next.collect::<Result<_, _>>()?,
        rules.value_without_moves(&plain) == reference::Value::Draw,
    ))
}

/// Sound checksums over wrong values leave no way to tell which file is to blame.
pub fn wrong_values(fault: &str) -> Error {
    ErrorKind::BadTable.because(format!(
        "{fault}; delete this game's tables and generate them again"
    ))
}

fn to_reference(position: &Position) -> reference::Position {
    reference::Position {
        white_to_move: position.turn() == Color::White,
        white: position.pieces(Color::White).0,
        black: position.pieces(Color::Black).0,
        kings: position.kings().0,
        royals: position.royals().0,
    }
}

fn from_reference(parent: &Position, next: &reference::Position) -> Result<Position, Error> {
    let bitboards = [next.white, next.black, next.kings, next.royals];
    let setup = Setup::from_bitboards(parent.variant(), !parent.turn(), bitboards);
    let invalid =
        |error| ErrorKind::Internal.because(format!("a successor of {parent} is invalid: {error}"));
    setup.position().map_err(invalid)
}
