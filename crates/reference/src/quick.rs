//! The same moves as the grid gives, several times faster, for the games that move as English does.
//! A checker of large proofs needs that. It is built from the grid, and tested against it.

use crate::grid::step;
use crate::moves::{DIAGONALS, Move};
use crate::playfield::Playfield;
use crate::position::{Position, squares_of};
use crate::rulebook::Rulebook;

/// A [`Rulebook`] with a short cut, where its game has one.
#[derive(Clone, Debug)]
pub struct QuickRulebook {
    /// The rules that it follows.
    pub plain: Rulebook,
    diagonals: Option<Diagonals>,
}

impl QuickRulebook {
    /// The quick form of some rules.
    pub fn new(plain: Rulebook) -> QuickRulebook {
        let field = &plain.field;
        let diagonals = (field.rules.moves_as_english()).then(|| Diagonals::new(field));
        QuickRulebook { plain, diagonals }
    }

    /// As [`Rulebook::moves`], but captures may come in another order.
    pub fn moves(&self, position: &Position) -> Vec<Move> {
        match &self.diagonals {
            Some(diagonals) => (diagonals.forced_moves(position))
                .unwrap_or_else(|| diagonals.quiet_moves(position)),
            None => self.plain.moves(position),
        }
    }

    /// As [`Rulebook::forced_moves`], but they may come in another order.
    #[inline]
    pub fn forced_moves(&self, position: &Position) -> Option<Vec<Move>> {
        match &self.diagonals {
            Some(diagonals) => diagonals.forced_moves(position),
            None => self.plain.forced_moves(position),
        }
    }
}

/// A board as sets of squares. Its directions are [`DIAGONALS`], so White's men take the first two.
#[derive(Clone, Debug)]
struct Diagonals {
    /// For each direction, and even and odd rows: the squares that have a neighbour, and how many
    /// bits further on it is.
    neighbours: [[(u64, u32); 2]; 4],
    /// Where Black's men are crowned, and White's.
    far_rows: [u64; 2],
    has_royals: bool,
}

impl Diagonals {
    fn new(field: &Playfield) -> Diagonals {
        let mut neighbours = [[(0, 0); 2]; 4];
        for (direction, rows) in DIAGONALS.into_iter().zip(&mut neighbours) {
            for (from, &cell) in field.cells.iter().enumerate() {
                if let Some(to) = (field.cells.iter()).position(|&it| it == step(cell, direction)) {
                    let (squares, distance) = &mut rows[cell.0 as usize % 2];
                    (*squares, *distance) = (*squares | 1 << from, (64 + to - from) as u32 % 64);
                }
            }
        }
        Diagonals {
            neighbours,
            far_rows: [field.row(field.rules.size - 1), field.row(0)],
            has_royals: field.rules.royals,
        }
    }

    /// The neighbours of some squares.
    #[inline]
    fn beside(&self, squares: u64, direction: usize) -> u64 {
        let [(even, after_even), (odd, after_odd)] = self.neighbours[direction];
        (squares & even).rotate_left(after_even) | (squares & odd).rotate_left(after_odd)
    }

    /// The mover's pieces that may go in a direction.
    #[inline]
    fn movers(position: &Position, direction: usize) -> u64 {
        match (direction < 2) == position.white_to_move {
            true => position.mover(),
            false => position.mover() & position.kings,
        }
    }

    #[inline]
    fn forced_moves(&self, position: &Position) -> Option<Vec<Move>> {
        if self.has_royals && position.mover() & position.royals == 0 {
            return Some(Vec::new());
        }
        let occupied = position.white | position.black;
        let (enemies, mut steps, mut landings) = (occupied & !position.mover(), 0, 0);
        for direction in 0..4 {
            let next = self.beside(Diagonals::movers(position, direction), direction);
            steps |= next & !occupied;
            landings |= self.beside(next & enemies, direction) & !occupied;
        }
        if landings == 0 {
            return (steps == 0).then(Vec::new);
        }
        let mut captures = Vec::new();
        for from in squares_of(position.mover()) {
            self.jump_on(position, [1 << from; 2], 0, &mut captures);
        }
        Some(captures)
    }

    /// Adds every way to finish a capture that has come so far. A man that is crowned stops, since it
    /// has no way forward.
    fn jump_on(&self, position: &Position, [from, at]: [u64; 2], taken: u64, out: &mut Vec<Move>) {
        let (occupied, before) = (position.white | position.black, out.len());
        for direction in 0..4 {
            let jumper = match Diagonals::movers(position, direction) & from {
                0 => continue,
                _ => at,
            };
            let victim = self.beside(jumper, direction) & occupied & !position.mover() & !taken;
            let landing = self.beside(victim, direction) & (!occupied | from);
            if landing != 0 {
                self.jump_on(position, [from, landing], taken | victim, out);
            }
        }
        if out.len() == before && taken != 0 {
            out.push(self.play(position, [from, at], taken));
        }
    }

    fn quiet_moves(&self, position: &Position) -> Vec<Move> {
        let (empty, mut moves) = (!(position.white | position.black), Vec::with_capacity(14));
        for from in squares_of(position.mover()).map(|square| 1 << square) {
            for direction in 0..4 {
                let to = self.beside(Diagonals::movers(position, direction) & from, direction);
                if to & empty != 0 {
                    moves.push(self.play(position, [from, to], 0));
                }
            }
        }
        moves
    }

    #[inline]
    fn play(&self, position: &Position, [from, to]: [u64; 2], captured: u64) -> Move {
        let crowned = to & self.far_rows[usize::from(position.white_to_move)];
        Move {
            from: from.trailing_zeros() as usize,
            to: to.trailing_zeros() as usize,
            captured,
            converts: captured != 0 || position.kings & from == 0,
            result: position.after([from, to], captured, crowned),
        }
    }
}
