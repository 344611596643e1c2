//! What play can make of a force.

use crownhead_core::Force;

fn changed(force: Force, men: i8, kings: i8) -> Option<Force> {
    let next = Force::new(
        force.men.checked_add_signed(men)?,
        force.kings.checked_add_signed(kings)?,
    );
    Some(next.with_royal(force.royals > 0)).filter(|next| next.pieces() > 0)
}

/// The force after a crowning, if it has a man.
pub(crate) fn crowned(force: Force) -> Option<Force> {
    changed(force, -1, 1)
}

/// The force after it loses a man, if it has one and the game goes on.
pub(crate) fn without_man(force: Force) -> Option<Force> {
    changed(force, -1, 0)
}

/// The force after it loses a king, if it has one and the game goes on.
pub(crate) fn without_king(force: Force) -> Option<Force> {
    changed(force, 0, -1)
}

/// Whatever one capture can leave of a force, with the game going on.
pub(crate) fn remainders(force: Force) -> impl Iterator<Item = Force> {
    let losses = (0..=force.men as i8)
        .flat_map(move |men| (0..=force.kings as i8).map(move |kings| (men, kings)));
    losses
        .skip(1)
        .filter_map(move |(men, kings)| changed(force, -men, -kings))
}
