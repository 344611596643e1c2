//! A variant: its board, its start and the ways in which it ends.

use crate::grid::Cell;
use crate::moves::{self, Move};
use crate::position::{Position, Value};
use crate::rules::{Layout, Rules};

/// The board and rules of one variant.
#[derive(Clone, Debug)]
pub struct Game {
    pub(crate) rules: Rules,
    /// The playable cells in reading order.
    pub(crate) cells: Vec<Cell>,
    /// For each row and column, the set that holds just that square; empty if it is not playable.
    sets: Vec<Vec<u64>>,
}

impl Game {
    /// The game with this `--variant` name, if there is one.
    pub fn named(name: &str) -> Option<Game> {
        let rules = Rules::named(name)?;
        let cells: Vec<Cell> = (0..rules.size)
            .flat_map(|row| (0..rules.size).map(move |column| (row, column)))
            .filter(|(row, column)| match rules.layout {
                Layout::OffCorner => (row + column) % 2 == 1,
                Layout::OnCorner => (row + column) % 2 == 0,
                Layout::Orthogonal => true,
            })
            .collect();
        let mut sets = vec![vec![0; rules.size as usize]; rules.size as usize];
        for (square, &(row, column)) in cells.iter().enumerate() {
            sets[row as usize][column as usize] = 1 << square;
        }
        Some(Game { rules, cells, sets })
    }

    /// The number of playable squares.
    pub fn squares(&self) -> usize {
        self.cells.len()
    }

    /// The position in which the game begins.
    pub fn start(&self) -> Position {
        let (first, last) = self.rules.home_rows;
        let (edge, middle) = (self.rules.size - 1, self.rules.size / 2);
        let royals = if self.rules.royals {
            self.set_of((0, middle)) | self.set_of((edge, middle))
        } else {
            0
        };
        Position {
            white_to_move: self.rules.white_starts,
            white: (first..=last).map(|row| self.row(edge - row)).sum(),
            black: (first..=last).map(|row| self.row(row)).sum(),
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
        let crowned = white & self.row(0) | black & self.row(self.rules.size - 1);
        let royals_a_side = u32::from(self.rules.royals);
        white & black == 0
            && (white | black) & !board == 0
            && kings & !(white | black) == 0
            && royals & !kings == 0
            && crowned & !kings == 0
            && (white & royals).count_ones() <= royals_a_side
            && (black & royals).count_ones() <= royals_a_side
    }

    /// Every legal move of a [valid](Game::is_valid) position, once for each order of capture.
    pub fn moves(&self, position: &Position) -> Vec<Move> {
        if self.rules.royals && position.mover() & position.royals == 0 {
            return Vec::new();
        }
        let grid = moves::grid_of(self, position);
        let captures = moves::captures(self, position, &grid);
        if !captures.is_empty() || self.is_one_against_one(position) {
            return captures;
        }
        moves::quiet_moves(self, position, &grid)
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

    pub(crate) fn set_of(&self, (row, column): Cell) -> u64 {
        self.sets[row as usize][column as usize]
    }

    fn row(&self, row: i32) -> u64 {
        self.sets[row as usize].iter().sum()
    }

    fn is_one_against_one(&self, position: &Position) -> bool {
        self.rules.one_against_one_is_drawn
            && position.white.count_ones() == 1
            && position.black.count_ones() == 1
    }
}
