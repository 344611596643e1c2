//! Tells beforehand whether the lookup of a position would finish.

use crownhead_core::Position;

/// A position has more forced captures than the limit, which this holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the forced captures from this position pass the limit of {0} positions")]
pub struct TooManyCaptures(usize);

/// Checks the cost of [`Oracle::answer`](crate::play::Oracle::answer). A probe plays every forced capture
/// out and cannot be stopped, and a board crowded with flying kings has billions of ways to do that.
///
/// # Errors
/// If the moves, and the captures that follow them, come to more than `limit` positions.
pub fn limit_captures(position: &Position, limit: usize) -> Result<(), TooManyCaptures> {
    let mut room = limit;
    match captures_fit(position, &mut room) {
        true => Ok(()),
        false => Err(TooManyCaptures(limit)),
    }
}

fn captures_fit(position: &Position, room: &mut usize) -> bool {
    position.moves().iter().all(|&played| {
        let (after, has_room) = (position.play(played), *room > 0);
        *room = room.saturating_sub(1);
        has_room && (!after.can_capture(after.turn()) || captures_fit(&after, room))
    })
}
