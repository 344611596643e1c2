//! A variant: its board, its start and the ways in which it ends.

use crate::grid::Grid;
use crate::moves::{self, Move};
use crate::playfield::Playfield;
use crate::position::{Position, Value};
use crate::rules::Rules;

/// The board and rules of one variant.
#[derive(Clone, Debug)]
pub struct Rulebook {
    pub(crate) field: Playfield,
}

impl Rulebook {
    /// The game with this name, if there is one.
    pub fn named(name: &str) -> Option<Rulebook> {
        let field = Playfield::new(Rules::named(name)?);
        Some(Rulebook { field })
    }

    /// The number of playable squares.
    pub fn squares(&self) -> usize {
        self.field.cells.len()
    }

    /// The position in which the game begins.
    pub fn start(&self) -> Position {
        let (first, last) = self.field.rules.home_rows;
        let (edge, middle) = (self.field.rules.size - 1, self.field.rules.size / 2);
        let royals = if self.field.rules.royals {
            self.field.set_of((0, middle)) | self.field.set_of((edge, middle))
        } else {
            0
        };
        Position {
            white_to_move: self.field.rules.white_starts,
            white: (first..=last).map(|row| self.field.row(edge - row)).sum(),
            black: (first..=last).map(|row| self.field.row(row)).sum(),
            kings: royals,
            royals,
        }
    }

    /// Whether the sets describe a position: pieces on distinct squares of the board, no man on
    /// its crowning row, and at most one royal a side, in the game that has them.
    pub fn is_valid(&self, position: &Position) -> bool {
        let Position {
            white,
            black,
            kings,
            royals,
            ..
        } = *position;
        let board = u64::MAX >> (64 - self.squares());
        let crowned = white & self.field.row(0) | black & self.field.row(self.field.rules.size - 1);
        let royals_a_side = u32::from(self.field.rules.royals);
        white & black == 0
            && (white | black) & !board == 0
            && kings & !(white | black) == 0
            && royals & !kings == 0
            && crowned & !kings == 0
            && (white & royals).count_ones() <= royals_a_side
            && (black & royals).count_ones() <= royals_a_side
    }

    /// Every legal move of a [valid](Rulebook::is_valid) position, once for each order of capture.
    pub fn moves(&self, position: &Position) -> Vec<Move> {
        let grid = moves::grid_of(&self.field, position);
        self.forced_on(position, &grid)
            .unwrap_or_else(|| moves::quiet_moves(&self.field, position, &grid))
    }

    /// The same [moves](Rulebook::moves) if they are captures or the game is over, and None if they are quiet.
    pub fn forced_moves(&self, position: &Position) -> Option<Vec<Move>> {
        self.forced_on(position, &moves::grid_of(&self.field, position))
    }

    fn forced_on(&self, position: &Position, grid: &Grid) -> Option<Vec<Move>> {
        if self.field.rules.royals && position.mover() & position.royals == 0 {
            return Some(Vec::new());
        }
        let captures = moves::captures(&self.field, position, grid);
        let is_forced = !captures.is_empty()
            || self.is_one_against_one(position)
            || !moves::can_step(&self.field, position, grid);
        is_forced.then_some(captures)
    }

    /// The distinct positions after one legal move, in ascending order.
    pub fn successors(&self, position: &Position) -> Vec<Position> {
        let mut successors: Vec<Position> = self
            .moves(position)
            .iter()
            .map(|legal| legal.result)
            .collect();
        successors.sort_unstable();
        successors.dedup();
        successors
    }

    /// The value of a position that has no legal move: a loss, but for Turkish one against one.
    pub fn value_without_moves(&self, position: &Position) -> Value {
        if self.is_one_against_one(position) {
            Value::Draw
        } else {
            Value::Loss
        }
    }

    /// The same position with the board turned round and the colours exchanged.
    pub fn flipped(&self, position: &Position) -> Position {
        let turn = |set: u64| set.reverse_bits() >> (64 - self.squares());
        Position {
            white_to_move: !position.white_to_move,
            white: turn(position.black),
            black: turn(position.white),
            kings: turn(position.kings),
            royals: turn(position.royals),
        }
    }

    /// The position itself, or [flipped](Rulebook::flipped) if Black is to move.
    pub(crate) fn with_white_to_move(&self, position: &Position) -> Position {
        match position.white_to_move {
            true => *position,
            false => self.flipped(position),
        }
    }

    fn is_one_against_one(&self, position: &Position) -> bool {
        self.field.rules.one_against_one_is_drawn
            && position.white.count_ones() == 1
            && position.black.count_ones() == 1
    }
}
