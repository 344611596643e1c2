//! The rules of a variant, with the cells that it is played on.

use crate::grid::Cell;
use crate::rules::{Layout, Rules};

#[derive(Clone, Debug)]
pub(crate) struct Playfield {
    pub(crate) rules: Rules,
    /// The playable cells in reading order.
    pub(crate) cells: Vec<Cell>,
    /// For each row and column, the set of that one square, or 0 if it is not played on.
    sets: Vec<Vec<u64>>,
}

impl Playfield {
    pub(crate) fn new(rules: Rules) -> Playfield {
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
        Playfield { rules, cells, sets }
    }

    pub(crate) fn set_of(&self, (row, column): Cell) -> u64 {
        self.sets[row as usize][column as usize]
    }

    pub(crate) fn row(&self, row: i32) -> u64 {
        self.sets[row as usize].iter().sum()
    }
}
