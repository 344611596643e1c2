//! Seeded positions, for checks, training, tests and benchmarks.

use fastrand::Rng;

use crate::{Color, Material, Position, Setup, Square, Variant};

/// Puts pieces on squares that are still free.
struct Scatter {
    setup: Setup,
    free: Vec<Square>,
}

impl Scatter {
    fn new(variant: Variant, turn: Color) -> Scatter {
        Scatter {
            setup: Setup::empty(variant, turn),
            free: variant.board().squares().into_iter().collect(),
        }
    }

    fn put(&mut self, color: Color, rng: &mut Rng) -> Option<Square> {
        let count = Some(self.free.len() as u32).filter(|&count| count > 0)?;
        let square = self.free.swap_remove(rng.u32(..count) as usize);
        match color {
            Color::White => self.setup.white |= square.set(),
            Color::Black => self.setup.black |= square.set(),
        }
        Some(square)
    }
}

/// One try at a position of a material, with either colour to move. It fails where a man lands on
/// its crowning row, which leaves every position equally likely.
pub fn placement(variant: Variant, material: Material, rng: &mut Rng) -> Option<Position> {
    let turn = Color::ALL[usize::from(rng.bool())];
    let mut scatter = Scatter::new(variant, turn);
    for (color, force) in [(turn, material.mover), (!turn, material.opponent)] {
        for nth in 0..force.pieces() {
            let square = scatter.put(color, rng)?.set();
            if nth < force.royals.into() {
                scatter.setup.royals |= square;
            } else if nth >= u32::from(force.royals) + u32::from(force.men) {
                scatter.setup.kings |= square;
            }
        }
    }
    scatter.setup.position().ok()
}

/// A position with a piece for each of `owners`. A piece is a king by chance or on its crowning row,
/// and a side's first is its royal, if it has one. `None` if a side gets too many.
pub fn strewn(
    variant: Variant,
    turn: Color,
    owners: impl IntoIterator<Item = Color>,
    king_chance: f32,
    rng: &mut Rng,
) -> Option<Position> {
    let (mut scatter, mut lack_royals) = (Scatter::new(variant, turn), [variant.rules().royal; 2]);
    for color in owners {
        let square = scatter.put(color, rng)?;
        if std::mem::take(&mut lack_royals[usize::from(color == turn)]) {
            scatter.setup.royals |= square.set();
        } else if rng.f32() < king_chance || variant.board().crowning_row(color).contains(square) {
            scatter.setup.kings |= square.set();
        }
    }
    scatter.setup.position().ok()
}

/// At most so many positions of a game of random moves, its first and last included.
pub fn game(first: Position, plies: usize, rng: &mut Rng) -> Vec<Position> {
    let next = |position: &Position| Some(position.play(*rng.choice(position.moves().iter())?));
    std::iter::successors(Some(first), next)
        .take(plies)
        .collect()
}
