//! How to choose among moves of equal worth, above all those that draw.

use std::cmp::Reverse;

use crownhead_core::{Color, Move, Position, Value};
use crownhead_tables::Tables;

use crate::{Error, LineMove};

/// A key by which the better try for a drawn game is the lesser.
pub(crate) type Preference = (usize, bool, Reverse<usize>);

/// A side that is not behind in material leaves the fewest drawing replies, and then the most
/// losing ones. The weaker side avoids giving up a piece, and pushes its men.
pub(crate) fn preference(
    tables: &Tables,
    position: &Position,
    played: Move,
    line: &[LineMove],
) -> Result<Preference, Error> {
    let after = position.play(played);
    let repeats = line.iter().any(|step| step.before == after);
    if strength(position, position.turn()) < strength(position, !position.turn()) {
        let exposes = after.can_capture(after.turn());
        let gain = usize::from(position.is_conversion(played)) + played.captured().len() as usize;
        return Ok((exposes.into(), repeats, Reverse(gain)));
    }
    let replies = after.moves();
    let mut losing = 0;
    for reply in &replies {
        losing += usize::from(tables.probe(&after.play(reply))? == Some(Value::Win));
    }
    // A move that ends the game is no try at all.
    let drawing = if replies.is_empty() {
        usize::MAX
    } else {
        replies.len() - losing
    };
    Ok((drawing, repeats, Reverse(losing)))
}

/// A side's material: 2 for a man, and 3 for a king, or 6 if it flies.
fn strength(position: &Position, color: Color) -> u32 {
    let pieces = position.pieces(color);
    let bonus = if position.variant().rules().kings_fly() {
        4
    } else {
        1
    };
    2 * pieces.len() + bonus * (pieces & position.kings()).len()
}

/// The mover's lead in material after a move and the best capture in reply.
pub(crate) fn balance_after(position: &Position, played: Move) -> i64 {
    let (mover, after) = (position.turn(), position.play(played));
    let lead = |position: Position| {
        i64::from(strength(&position, mover)) - i64::from(strength(&position, !mover))
    };
    let replies = after.moves();
    let captures = replies.into_iter().filter(|reply| reply.is_capture());
    match replies.is_empty() {
        true => i64::MAX,
        false => captures
            .map(|reply| lead(after.play(reply)))
            .min()
            .unwrap_or(lead(after)),
    }
}
