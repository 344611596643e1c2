//! Move generation, by walking the grid.

use crate::grid::{Cell, Content, Direction, Grid, step};
use crate::playfield::Playfield;
use crate::position::{Position, squares_of};
use crate::rules::{FarRow, King, Layout, Priority};

pub(crate) const DIAGONALS: [Direction; 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const ORTHOGONALS: [Direction; 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];

/// A legal move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The square that the piece leaves.
    pub from: usize,
    /// The square on which it ends.
    pub to: usize,
    /// The set of pieces that it captures.
    pub captured: u64,
    /// Whether the move can never be undone: a capture, or a man's step forward. A Turkish man's
    /// step sideways is not a conversion.
    pub converts: bool,
    /// The position after the move.
    pub result: Position,
}

/// One piece's journey, finished or under way.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Journey {
    from: Cell,
    at: Cell,
    began_as_king: bool,
    is_king: bool,
    /// In the order of capture, with whether each was a king.
    victims: Vec<(Cell, bool)>,
}

pub(crate) fn grid_of(field: &Playfield, position: &Position) -> Grid {
    let mut grid = Grid::empty(field.rules.size);
    for square in squares_of(position.white | position.black) {
        let content = if position.mover() >> square & 1 == 1 {
            Content::Blocked
        } else if position.kings >> square & 1 == 1 {
            Content::EnemyKing
        } else {
            Content::EnemyMan
        };
        grid.put(field.cells[square], content);
    }
    grid
}

pub(crate) fn quiet_moves(field: &Playfield, position: &Position, grid: &Grid) -> Vec<Move> {
    let mover = Mover { field, position };
    let mut moves = Vec::with_capacity(16);
    for piece in mover.pieces() {
        let reach = if mover.flies(&piece) { usize::MAX } else { 1 };
        for direction in mover.directions(piece.is_king) {
            for at in grid.free_run(piece.at, direction).take(reach) {
                moves.push(mover.play(&Journey {
                    at,
                    ..piece.clone()
                }));
            }
        }
    }
    moves
}

pub(crate) fn can_step(field: &Playfield, position: &Position, grid: &Grid) -> bool {
    let mover = Mover { field, position };
    mover.pieces().any(|piece| {
        let mut directions = mover.directions(piece.is_king);
        directions.any(|direction| grid.at(step(piece.at, direction)) == Content::Empty)
    })
}

pub(crate) fn captures(field: &Playfield, position: &Position, grid: &Grid) -> Vec<Move> {
    let mover = Mover { field, position };
    let mut finished = Vec::new();
    for piece in mover.pieces() {
        let mut lifted = *grid;
        lifted.put(piece.from, Content::Empty);
        mover.jump_on(&lifted, &piece, None, &mut finished);
    }
    // A straight run over two pieces is one move, whichever square between them it touches.
    finished.sort();
    finished.dedup();
    let best = finished.iter().map(|journey| mover.rank(journey)).max();
    finished.retain(|journey| Some(mover.rank(journey)) == best);
    finished.iter().map(|journey| mover.play(journey)).collect()
}

/// The side to move in a position.
struct Mover<'a> {
    field: &'a Playfield,
    position: &'a Position,
}

impl Mover<'_> {
    fn pieces(&self) -> impl Iterator<Item = Journey> {
        squares_of(self.position.mover()).map(|square| {
            let from = self.field.cells[square];
            let is_king = self.position.kings >> square & 1 == 1;
            Journey {
                from,
                at: from,
                began_as_king: is_king,
                is_king,
                victims: Vec::new(),
            }
        })
    }

    fn directions(&self, backwards_too: bool) -> impl Iterator<Item = Direction> {
        let backwards = if self.position.white_to_move { 1 } else { -1 };
        let all = if self.field.rules.layout == Layout::Orthogonal {
            ORTHOGONALS
        } else {
            DIAGONALS
        };
        all.into_iter()
            .filter(move |&(rows, _)| backwards_too || rows != backwards)
    }

    fn flies(&self, journey: &Journey) -> bool {
        journey.is_king && self.field.rules.king != King::Short
    }

    fn is_far_row(&self, (row, _): Cell) -> bool {
        row == if self.position.white_to_move {
            0
        } else {
            self.field.rules.size - 1
        }
    }

    /// Adds every way of finishing `journey` with at least one more jump.
    fn jump_on(
        &self,
        grid: &Grid,
        journey: &Journey,
        came: Option<Direction>,
        finished: &mut Vec<Journey>,
    ) {
        let rules = &self.field.rules;
        for direction in self.directions(journey.is_king || rules.men_capture_backwards) {
            if rules.victims_leave_at_once && came == Some((-direction.0, -direction.1)) {
                continue;
            }
            let run_up = if self.flies(journey) {
                grid.free_run(journey.at, direction).last()
            } else {
                None
            };
            let victim = step(run_up.unwrap_or(journey.at), direction);
            let may_take = match grid.at(victim) {
                Content::EnemyMan => true,
                Content::EnemyKing => journey.is_king || rules.men_capture_kings,
                Content::Empty | Content::Blocked => false,
            };
            if may_take {
                self.jump_over(grid, journey, victim, direction, finished);
            }
        }
    }

    /// Adds every way of finishing `journey` whose next jump is over `victim`.
    fn jump_over(
        &self,
        grid: &Grid,
        journey: &Journey,
        victim: Cell,
        direction: Direction,
        finished: &mut Vec<Journey>,
    ) {
        let rules = &self.field.rules;
        let reach = if journey.is_king && rules.king == King::Flying {
            usize::MAX
        } else {
            1
        };
        let mut after = *grid;
        after.put(
            victim,
            if rules.victims_leave_at_once {
                Content::Empty
            } else {
                Content::Blocked
            },
        );

        let finished_before = finished.len();
        let mut landings = Vec::new();
        for at in grid.free_run(victim, direction).take(reach) {
            let mut landed = Journey {
                at,
                ..journey.clone()
            };
            landed
                .victims
                .push((victim, grid.at(victim) == Content::EnemyKing));
            let arrives = !journey.is_king && self.is_far_row(at);
            landed.is_king |= arrives && rules.far_row == FarRow::GoesOnAsKing;
            if !(arrives && rules.far_row == FarRow::Stops) {
                self.jump_on(&after, &landed, Some(direction), finished);
            }
            landings.push(landed);
        }
        // The piece may stop only if no landing square lets it capture again.
        if finished.len() == finished_before {
            finished.append(&mut landings);
        }
    }

    /// Only the captures of the greatest rank are legal.
    fn rank(&self, journey: &Journey) -> (usize, bool, usize, Vec<bool>) {
        let pieces = journey.victims.len();
        let crowns = journey.victims.iter().map(|&(_, is_king)| is_king);
        let kings = crowns.clone().filter(|&is_king| is_king).count();
        match self.field.rules.priority {
            Priority::Any => (0, false, 0, Vec::new()),
            Priority::KingCaptures => (0, journey.began_as_king, 0, Vec::new()),
            Priority::MostPieces => (pieces, false, 0, Vec::new()),
            Priority::MostPiecesThenKings => (pieces, false, kings, Vec::new()),
            Priority::Italian => (pieces, journey.began_as_king, kings, crowns.collect()),
        }
    }

    fn play(&self, journey: &Journey) -> Move {
        let from = self.field.set_of(journey.from);
        let to = self.field.set_of(journey.at);
        let captured: u64 = journey
            .victims
            .iter()
            .map(|&(cell, _)| self.field.set_of(cell))
            .sum();
        let crowned = if journey.is_king || self.is_far_row(journey.at) {
            to
        } else {
            0
        };
        Move {
            from: from.trailing_zeros() as usize,
            to: to.trailing_zeros() as usize,
            captured,
            converts: captured != 0 || (!journey.began_as_king && journey.from.0 != journey.at.0),
            result: self.position.after([from, to], captured, crowned),
        }
    }
}
