use crate::{Color, Square, SquareSet};

/// One of the four directions in which pieces travel on a board: diagonals, or ranks and files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Direction(u8);

impl Direction {
    /// All four directions.
    pub const ALL: [Direction; 4] = [Direction(0), Direction(1), Direction(2), Direction(3)];

    /// The opposite direction.
    #[inline]
    pub const fn reverse(self) -> Direction {
        Direction(3 - self.index() as u8)
    }

    #[inline]
    const fn index(self) -> usize {
        (self.0 & 3) as usize
    }
}

/// Row and column steps, listed so that direction `3 - i` is the reverse of direction `i`.
const DIAGONAL: [(i32, i32); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const ORTHOGONAL: [(i32, i32); 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];

/// Which squares of the grid are played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// The squares of a1's colour, joined diagonally.
    Dark,
    /// The squares of the other colour, joined diagonally.
    Mirrored,
    /// Every square, joined along ranks and files.
    Full,
}

/// The squares of one row parity that can step in a direction, and the rotation that steps them.
#[derive(Clone, Copy, Debug)]
struct RowStep {
    sources: u64,
    rotation: u32,
}

/// The geometry of a board. Rows and columns count from 0 at the top left, as White sees it.
#[derive(Debug)]
pub struct Board {
    size: u8,
    count: u8,
    pattern: Pattern,
    coordinates: [(u8, u8); 64],
    neighbours: [[Option<Square>; 4]; 64],
    shifts: [[RowStep; 2]; 4],
    crowning: [SquareSet; 2],
}

impl Board {
    pub(crate) const fn new(size: u8, pattern: Pattern) -> Board {
        let mut board = Board {
            size,
            count: 0,
            pattern,
            coordinates: [(0, 0); 64],
            neighbours: [[None; 4]; 64],
            shifts: [[RowStep {
                sources: 0,
                rotation: 0,
            }; 2]; 4],
            crowning: [SquareSet::EMPTY; 2],
        };
        let mut cell = 0;
        while cell < size * size {
            let (row, column) = (cell / size, cell % size);
            if board.square_at(row as i32, column as i32).is_some() {
                board.add_square(row, column);
            }
            cell += 1;
        }
        board
    }

    const fn add_square(&mut self, row: u8, column: u8) {
        let index = self.count as usize;
        self.count += 1;
        self.coordinates[index] = (row, column);
        if row == 0 {
            self.crowning[Color::White as usize].0 |= 1 << index;
        } else if row == self.size - 1 {
            self.crowning[Color::Black as usize].0 |= 1 << index;
        }
        let mut direction = 0;
        while direction < 4 {
            let (down, right) = self.offset(Direction::ALL[direction]);
            let neighbour = self.square_at(row as i32 + down, column as i32 + right);
            self.neighbours[index][direction] = neighbour;
            if let Some(to) = neighbour {
                let shift = &mut self.shifts[direction][row as usize % 2];
                shift.sources |= 1 << index;
                shift.rotation = (to.index() + 64 - index) as u32 % 64;
            }
            direction += 1;
        }
    }

    #[inline]
    const fn offset(&self, direction: Direction) -> (i32, i32) {
        if self.is_orthogonal() {
            ORTHOGONAL[direction.index()]
        } else {
            DIAGONAL[direction.index()]
        }
    }

    /// The number of rows, which is also the number of columns.
    #[inline]
    pub const fn size(&self) -> u32 {
        self.size as u32
    }

    /// Every playable square.
    #[inline]
    pub const fn squares(&self) -> SquareSet {
        SquareSet(u64::MAX >> (64 - self.count))
    }

    /// Whether pieces travel along ranks and files, not diagonals.
    #[inline]
    pub const fn is_orthogonal(&self) -> bool {
        matches!(self.pattern, Pattern::Full)
    }

    /// The square at a row and column, if it is on the board and played on.
    pub const fn square_at(&self, row: i32, column: i32) -> Option<Square> {
        let size = self.size as i32;
        if row < 0 || row >= size || column < 0 || column >= size {
            return None;
        }
        let cell = (row * size + column) as u32;
        let is_dark = (size - 1 - row + column) % 2 == 0;
        match self.pattern {
            Pattern::Full => Square::new(cell),
            Pattern::Dark if is_dark => Square::new(cell / 2),
            Pattern::Mirrored if !is_dark => Square::new(cell / 2),
            _ => None,
        }
    }

    /// The row of a square of this board.
    #[inline]
    pub const fn row(&self, square: Square) -> u32 {
        self.coordinates[square.index()].0 as u32
    }

    /// The column of a square of this board.
    #[inline]
    pub const fn column(&self, square: Square) -> u32 {
        self.coordinates[square.index()].1 as u32
    }

    /// The next square in a direction, if the board has one.
    #[inline]
    pub const fn neighbour(&self, square: Square, direction: Direction) -> Option<Square> {
        self.neighbours[square.index()][direction.index()]
    }

    /// The neighbours of a whole set in one direction.
    #[inline(always)]
    pub const fn step(&self, squares: SquareSet, direction: Direction) -> SquareSet {
        let [even, odd] = &self.shifts[direction.index()];
        let even = (squares.0 & even.sources).rotate_left(even.rotation);
        SquareSet(even | (squares.0 & odd.sources).rotate_left(odd.rotation))
    }

    /// Whether a direction leads back towards a colour's own end.
    #[inline(always)]
    pub const fn is_backward(&self, direction: Direction, color: Color) -> bool {
        let (down, _) = self.offset(direction);
        match color {
            Color::White => down > 0,
            Color::Black => down < 0,
        }
    }

    /// The row on which a colour's men are crowned.
    #[inline]
    pub const fn crowning_row(&self, color: Color) -> SquareSet {
        self.crowning[color as usize]
    }

    /// The same squares after the board is turned half way round.
    #[inline]
    pub const fn rotate(&self, squares: SquareSet) -> SquareSet {
        SquareSet(squares.0.reverse_bits() >> (64 - self.count))
    }
}
