//! The board as rows and columns. Row 0 is the top, where White's men are crowned.

/// The side of the largest board.
const MAX_SIZE: usize = 10;

/// A row and a column, possibly off the board.
pub(crate) type Cell = (i32, i32);

/// A change of row and of column.
pub(crate) type Direction = (i32, i32);

pub(crate) fn step(cell: Cell, direction: Direction) -> Cell {
    (cell.0 + direction.0, cell.1 + direction.1)
}

/// What stands on a cell, seen by the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Empty,
    EnemyMan,
    EnemyKing,
    /// The mover's own piece, a piece already jumped, or the outside of the board.
    Blocked,
}

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    size: i32,
    cells: [[Content; MAX_SIZE]; MAX_SIZE],
}

impl Grid {
    pub fn empty(size: i32) -> Grid {
        Grid {
            size,
            cells: [[Content::Empty; MAX_SIZE]; MAX_SIZE],
        }
    }

    pub fn at(&self, (row, column): Cell) -> Content {
        if (0..self.size).contains(&row) && (0..self.size).contains(&column) {
            self.cells[row as usize][column as usize]
        } else {
            Content::Blocked
        }
    }

    pub fn put(&mut self, (row, column): Cell, content: Content) {
        self.cells[row as usize][column as usize] = content;
    }

    /// The empty cells that follow `from` in a straight line, up to the first obstacle.
    pub fn free_run(&self, from: Cell, direction: Direction) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(step(from, direction)), move |&cell| {
            Some(step(cell, direction))
        })
        .take_while(|&cell| self.at(cell) == Content::Empty)
    }
}
