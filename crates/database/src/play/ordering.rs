//! Which moves the search for a conversion tries first. The order changes its time, never its answer.

use crownhead_core::{Color, Direction, Move, Position, SquareSet};

const FORMATION_BITS: u32 = 14;

/// How much a move promises to the winner: it should hem the loser's kings in, and close up.
pub(crate) fn attacking_promise(position: &Position, played: Move) -> i32 {
    let board = position.variant().board();
    let remoteness = |square| -> i32 {
        let gap = |enemy| {
            let rows = board.row(square).abs_diff(board.row(enemy));
            rows.max(board.column(square).abs_diff(board.column(enemy))) as i32
        };
        let enemies = position.pieces(!position.turn()).into_iter();
        enemies.map(|enemy| gap(enemy).pow(2)).sum()
    };
    let approach = remoteness(played.from()) - remoteness(played.to());
    approach - 30 * freedom(&position.play(played), !position.turn())
}

/// How often each placement of the loser's pieces has held out. A defence that keeps to the same
/// few placements meets positions that are already searched.
pub(crate) struct Formations(Vec<u32>);

impl Formations {
    pub(crate) fn new() -> Formations {
        Formations(vec![0; 1 << FORMATION_BITS])
    }

    fn slot(after: &Position) -> usize {
        let pieces = after.pieces(!after.turn()).0;
        (pieces.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FORMATION_BITS)) as usize
    }

    /// Notes that the loser's move to this position held out.
    pub(crate) fn reward(&mut self, after: &Position) {
        let count = &mut self.0[Formations::slot(after)];
        *count = count.saturating_add(1);
    }

    /// How much the loser's move to this position promises, given a lower bound on its distance.
    pub(crate) fn defending_promise(&self, after: &Position, lower: u16) -> i32 {
        let habit = self.0[Formations::slot(after)].saturating_add(1).ilog2() as i32;
        20 * i32::from(lower) + 10 * habit + 3 * freedom(after, !after.turn())
    }
}

/// The squares that a side's kings can reach in one, two and three safe steps.
fn freedom(position: &Position, side: Color) -> i32 {
    let (board, enemies) = (position.variant().board(), position.pieces(!side));
    let open = board.squares() & !enemies;
    let exposed = union(|way| board.step(enemies, way) & board.step(open, way.reverse()));
    let (mut reach, mut total) = (position.pieces(side) & position.kings(), 0);
    for _ in 0..3 {
        reach |= union(|way| board.step(reach, way)) & open & !exposed;
        total += reach.len() as i32;
    }
    total
}

#[inline]
fn union(towards: impl Fn(Direction) -> SquareSet) -> SquareSet {
    let [a, b, c, d] = Direction::ALL;
    towards(a) | towards(b) | towards(c) | towards(d)
}
