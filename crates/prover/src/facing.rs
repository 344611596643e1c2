//! Every search sees the board with White as the *defender*, the side for which endless play is enough.
//! A claim about the other colour is searched with the board turned round, so both colours share the
//! graph and the store.

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Position};

pub(crate) const DEFENDER: Color = Color::White;

/// The claim that a search with this aim tries to prove.
#[inline]
pub(crate) fn searched(aim: Aim) -> Claim {
    let side = match aim {
        Aim::Hold => DEFENDER,
        Aim::Win => !DEFENDER,
    };
    Claim { side, aim }
}

/// A position as the search for a claim sees it, or the other way round.
pub(crate) fn facing(position: &Position, claim: Claim) -> Position {
    match searched(claim.aim) == claim {
        true => *position,
        false => position.mirrored(),
    }
}
