//! What the network is told about a position, always from the mover's end of the board.

use crownhead_core::{Board, Color, Direction, Position, SquareSet, Variant};

/// Every board is scaled to the 32 squares of the English one.
const SQUARES: usize = 32;
const MEN: usize = 13;
const KINGS: usize = 6;
const BALANCES: usize = 7;
const EXCESSES: usize = 12;
const SAFE_STEPS: usize = 10;
const OFFERS: usize = 3;
const TABLE_SIZES: usize = 5;
const OPPOSITIONS: usize = 3;
const VARIANTS: usize = 16;

const PIECE_ROWS: usize = 0;
const FORCE_ROWS: usize = PIECE_ROWS + 4 * SQUARES;
const MATERIAL_ROWS: usize = FORCE_ROWS + 2 * MEN * KINGS;
const FREEDOM_ROWS: usize = MATERIAL_ROWS + BALANCES * EXCESSES;
const TABLE_ROWS: usize = FREEDOM_ROWS + 3 * SAFE_STEPS * OFFERS;
const VARIANT_ROWS: usize = TABLE_ROWS + TABLE_SIZES * OPPOSITIONS;
/// The number of features.
pub(crate) const FEATURES: usize = VARIANT_ROWS + VARIANTS;
/// The number of ways to place two pieces, which on a scaled board may share a square.
pub(crate) const PAIRS: usize = FORCE_ROWS * (FORCE_ROWS + 1) / 2;
const OTHER_FEATURES: usize = 7;

/// The features that a position has: one for each piece, and then a few for the whole.
pub(crate) struct Features {
    rows: [u16; 64 + OTHER_FEATURES],
    len: usize,
}

impl Features {
    #[inline(always)]
    pub fn rows(&self) -> &[u16] {
        &self.rows[..self.len]
    }

    /// Visits the number of each pair of pieces.
    #[inline(always)]
    pub fn for_each_pair(&self, mut visit: impl FnMut(usize)) {
        let pieces = &self.rows[..self.len - OTHER_FEATURES];
        for (index, &one) in pieces.iter().enumerate() {
            for &other in &pieces[..index] {
                let (high, low) = (usize::from(one.max(other)), usize::from(one.min(other)));
                visit(high * (high + 1) / 2 + low);
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, row: usize) {
        self.rows[self.len] = row as u16;
        self.len += 1;
    }
}

/// Finds features for one game and one size of tables.
#[derive(Clone)]
pub(crate) struct FeatureExtractor {
    /// For each colour to move, where each square lies on the scaled board, seen from its end.
    scaled: [[u8; 64]; 2],
    odd_rows: SquareSet,
    table_pieces: usize,
}

impl FeatureExtractor {
    pub fn new(variant: Variant, table_pieces: u32) -> FeatureExtractor {
        let board = variant.board();
        let last = board.size() - 1;
        let scale = |line: u32| (line * 7 + last / 2) / last;
        let is_mirrored = board.square_at(last as i32, 0).is_none();
        let mut scaled = [[0; 64]; 2];
        for square in board.squares() {
            let column = if is_mirrored {
                last - board.column(square)
            } else {
                board.column(square)
            };
            let index = (4 * scale(board.row(square)) + scale(column) / 2) as u8;
            scaled[Color::White as usize][square.index()] = index;
            scaled[Color::Black as usize][square.index()] = SQUARES as u8 - 1 - index;
        }
        let odd_rows = board
            .squares()
            .into_iter()
            .filter(|&square| board.row(square) % 2 == 1)
            .collect();
        FeatureExtractor {
            scaled,
            odd_rows,
            table_pieces: table_pieces as usize,
        }
    }

    #[inline(always)]
    pub fn features(&self, position: &Position) -> Features {
        let mut features = Features {
            rows: [0; _],
            len: 0,
        };
        let turn = position.turn();
        let sides = [position.pieces(turn), position.pieces(!turn)];
        for (side, pieces) in sides.into_iter().enumerate() {
            let kings = pieces & position.kings();
            for square in pieces {
                let kind = 2 * side + usize::from(kings.contains(square));
                features.push(
                    PIECE_ROWS
                        + kind * SQUARES
                        + usize::from(self.scaled[turn as usize][square.index()]),
                );
            }
        }
        for (side, pieces) in sides.into_iter().enumerate() {
            let (men, kings) = (
                count(pieces & !position.kings(), MEN),
                count(pieces & position.kings(), KINGS),
            );
            features.push(FORCE_ROWS + (side * MEN + men) * KINGS + kings);
        }

        let [own, other] = sides.map(|pieces| pieces.len() as usize);
        let balance = (own + BALANCES / 2).saturating_sub(other).min(BALANCES - 1);
        let excess = (own + other + 1)
            .saturating_sub(self.table_pieces)
            .min(EXCESSES - 1);
        features.push(MATERIAL_ROWS + balance * EXCESSES + excess);

        // Who has "the move" decides many level endings, and a sum of weights cannot find a parity.
        let opposition = if own == other {
            (position.occupied() & self.odd_rows).len() as usize % 2
        } else {
            2
        };
        let table_size = self.table_pieces.saturating_sub(4).min(TABLE_SIZES - 1);
        features.push(TABLE_ROWS + table_size * OPPOSITIONS + opposition);
        features.push(VARIANT_ROWS + position.variant() as usize % VARIANTS);

        // Constants let the board's shifts fold into the code.
        let [mover, opponent] = match (position.variant(), turn) {
            (Variant::English, Color::White) => {
                freedom_rows(position, Variant::English.board(), Color::White)
            }
            (Variant::English, Color::Black) => {
                freedom_rows(position, Variant::English.board(), Color::Black)
            }
            (variant, _) => freedom_rows(position, variant.board(), turn),
        };
        features.push(mover);
        features.push(opponent);
        features
    }
}

#[inline(always)]
fn count(squares: SquareSet, choices: usize) -> usize {
    (squares.len() as usize).min(choices - 1)
}

/// For each direction, the squares that one side's pieces reach in a single step.
type Reach = [SquareSet; 4];

#[inline(always)]
fn each_direction<T>(f: impl Fn(usize, Direction) -> T) -> [T; 4] {
    let [a, b, c, d] = Direction::ALL;
    [f(0, a), f(1, b), f(2, c), f(3, d)]
}

#[inline(always)]
fn union([a, b, c, d]: [SquareSet; 4]) -> SquareSet {
    a | b | c | d
}

/// How freely each side can move, judged by single steps and jumps whatever the rules.
#[inline(always)]
fn freedom_rows(position: &Position, board: &Board, turn: Color) -> [usize; 2] {
    let empty = board.squares() & !position.occupied();
    let (own, other) = (reach(position, board, turn), reach(position, board, !turn));
    let room_behind = each_direction(
        #[inline(always)]
        |_, direction| board.step(empty, direction.reverse()),
    );
    let own_guard = union(each_direction(|way, _| own[way] & room_behind[way]));
    let other_guard = union(each_direction(|way, _| other[way] & room_behind[way]));
    let is_threatened = other_guard.intersects(position.pieces(turn));
    let mover = freedom(board, empty, &own, own_guard, &other, other_guard);
    let opponent = freedom(board, empty, &other, other_guard, &own, own_guard);
    [
        FREEDOM_ROWS + 3 * mover + usize::from(is_threatened),
        FREEDOM_ROWS + 3 * opponent + 2,
    ]
}

#[inline(always)]
fn reach(position: &Position, board: &Board, color: Color) -> Reach {
    let pieces = position.pieces(color);
    each_direction(
        #[inline(always)]
        |_, direction| {
            board.step(
                if board.is_backward(direction, color) {
                    pieces & position.kings()
                } else {
                    pieces
                },
                direction,
            )
        },
    )
}

/// Counts a side's safe steps, and its offers: steps that give a piece and take one back. A side's
/// guard is where it could jump an enemy.
#[inline(always)]
fn freedom(
    board: &Board,
    empty: SquareSet,
    own: &Reach,
    guard: SquareSet,
    enemy: &Reach,
    enemy_guard: SquareSet,
) -> usize {
    let retaken = union(each_direction(
        #[inline(always)]
        |way, direction| enemy[way] & board.step(guard & empty, direction.reverse()),
    ));
    let steps = each_direction(
        #[inline(always)]
        |way, direction| {
            // An enemy that faces the step lands on the square that it leaves.
            let faced = own[way] & empty & enemy[3 - way];
            let unsafe_steps = faced | own[way] & empty & enemy_guard;
            let offers = unsafe_steps & retaken | faced & board.step(guard, direction);
            ((own[way] & empty & !unsafe_steps).len(), offers)
        },
    );
    let safe: u32 = steps.iter().map(|&(safe, _)| safe).sum();
    (safe as usize).min(SAFE_STEPS - 1) * OFFERS
        + count(union(steps.map(|(_, offers)| offers)), OFFERS)
}
