//! How freely each side can move, judged by single steps and jumps whatever the rules.

use crownhead_core::{Board, Color, Direction, Position, SquareSet, Variant};

/// One side's steps.
#[derive(Clone, Copy)]
pub(super) struct Freedom {
    /// Those after which the piece cannot be taken.
    pub safe_steps: u32,
    pub unsafe_steps: u32,
    /// The squares on which it can give a piece and take one back.
    pub offers: u32,
    /// Whether the other side could take a piece now.
    pub is_threatened: bool,
}

/// The mover's, and then its opponent's.
#[inline(always)]
pub(super) fn of_both(position: &Position) -> [Freedom; 2] {
    // Constants let the board's shifts fold into the code.
    match (position.variant(), position.turn()) {
        (Variant::English, Color::White) => {
            on_board(position, Variant::English.board(), Color::White)
        }
        (Variant::English, Color::Black) => {
            on_board(position, Variant::English.board(), Color::Black)
        }
        (variant, turn) => on_board(position, variant.board(), turn),
    }
}

#[inline(always)]
fn on_board(position: &Position, board: &Board, turn: Color) -> [Freedom; 2] {
    let empty = board.squares() & !position.occupied();
    let own = SideFreedom::new(position, board, turn);
    let other = SideFreedom::new(position, board, !turn);
    [
        own.freedom(board, empty, &other),
        other.freedom(board, empty, &own),
    ]
}

struct SideFreedom {
    pieces: SquareSet,
    /// For each direction, the squares that its pieces reach in a single step.
    reach: [SquareSet; 4],
    /// Where it could jump an enemy.
    guard: SquareSet,
}

impl SideFreedom {
    #[inline(always)]
    fn new(position: &Position, board: &Board, color: Color) -> SideFreedom {
        let pieces = position.pieces(color);
        let empty = board.squares() & !position.occupied();
        let reach = each_direction(
            #[inline(always)]
            |_, direction| match board.is_backward(direction, color) {
                true => board.step(pieces & position.kings(), direction),
                false => board.step(pieces, direction),
            },
        );
        let guard = union(each_direction(
            #[inline(always)]
            |way, direction| reach[way] & board.step(empty, direction.reverse()),
        ));
        SideFreedom {
            pieces,
            reach,
            guard,
        }
    }

    #[inline(always)]
    fn freedom(&self, board: &Board, empty: SquareSet, enemy: &SideFreedom) -> Freedom {
        let retaken = union(each_direction(
            #[inline(always)]
            |way, direction| enemy.reach[way] & board.step(self.guard & empty, direction.reverse()),
        ));
        let [a, b, c, d] = each_direction(
            #[inline(always)]
            |way, direction| {
                let steps = self.reach[way] & empty;
                // An enemy that faces the step lands on the square that it leaves.
                let faced = steps & enemy.reach[3 - way];
                let risky = faced | steps & enemy.guard;
                let offers = risky & retaken | faced & board.step(self.guard, direction);
                ((steps & !risky).len(), risky.len(), offers)
            },
        );
        Freedom {
            safe_steps: a.0 + b.0 + c.0 + d.0,
            unsafe_steps: a.1 + b.1 + c.1 + d.1,
            offers: union([a.2, b.2, c.2, d.2]).len(),
            is_threatened: enemy.guard.intersects(self.pieces),
        }
    }
}

#[inline(always)]
fn each_direction<T>(f: impl Fn(usize, Direction) -> T) -> [T; 4] {
    let [a, b, c, d] = Direction::ALL;
    [f(0, a), f(1, b), f(2, c), f(3, d)]
}

#[inline(always)]
fn union([a, b, c, d]: [SquareSet; 4]) -> SquareSet {
    a | b | c | d
}
