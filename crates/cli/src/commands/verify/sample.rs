//! Random positions of a material.

use crownhead_core::{Color, Material, Position, Setup, SquareSet, Variant};
use fastrand::Rng;

/// Enough that a material in which captures are possible practically never goes without.
const CAPTURE_ATTEMPTS: usize = 10_000;

/// Any position of a material, with either colour to move.
pub fn any(variant: Variant, material: Material, rng: &mut Rng) -> Option<Position> {
    let (board, turn) = (variant.board(), Color::ALL[rng.usize(..2)]);
    let mut free = board.squares();
    let mut take = |count: u8, allowed: SquareSet| {
        (0..count).try_fold(SquareSet::EMPTY, |taken, _| {
            let choices = free & allowed;
            let square = choices
                .into_iter()
                .nth(rng.usize(..choices.len().max(1) as usize))?;
            free ^= square.set();
            Some(taken | square.set())
        })
    };
    let mut setup = Setup::empty(variant, turn);
    for (color, force) in [(turn, material.mover), (!turn, material.opponent)] {
        let men = take(force.men, !board.crowning_row(color))?;
        let kings = take(force.kings, board.squares())?;
        let royals = take(force.royals, board.squares())?;
        setup.kings |= kings;
        setup.royals |= royals;
        match color {
            Color::White => setup.white = men | kings | royals,
            Color::Black => setup.black = men | kings | royals,
        }
    }
    setup.position().ok()
}

/// A position of a material in which the mover must capture. Italian men against kings have none.
pub fn with_capture(variant: Variant, material: Material, rng: &mut Rng) -> Option<Position> {
    let mut attempts = (0..CAPTURE_ATTEMPTS).filter_map(|_| any(variant, material, rng));
    attempts.find(|position| position.can_capture(position.turn()))
}
