//! Positions and moves as CheckerBoard holds them.

use std::ffi::c_int;

use crownhead_core::{Color, Move, Position, Square, Variant};
use crownhead_database::{Bitboards, Error, ErrorKind};

const WHITE: c_int = 1;
const BLACK: c_int = 2;
const MAN: c_int = 4;
const KING: c_int = 8;
/// Older engines mark an empty square so, and not with 0.
const FREE: c_int = 16;
const MOST_STEPS: usize = 12;

/// The pieces by column and row. Row 0 has the squares 1 to 4.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Board([[c_int; 8]; 8]);

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Coordinates {
    x: c_int,
    y: c_int,
}

pub fn number(square: Square) -> c_int {
    square.index() as c_int + 1
}

impl Coordinates {
    fn of(game: Variant, square: Square) -> Coordinates {
        let (y, place) = ((number(square) - 1) / 4, (number(square) - 1) % 4);
        // CheckerBoard keeps the Italian board mirrored, so that the same cells are playable.
        let pair = if game == Variant::Italian {
            place
        } else {
            3 - place
        };
        Coordinates {
            x: 2 * pair + y % 2,
            y,
        }
    }
}

fn piece_on(position: &Position, square: Square) -> c_int {
    let rank = if position.kings().contains(square) {
        KING
    } else {
        MAN
    };
    rank | if position.pieces(Color::White).contains(square) {
        WHITE
    } else {
        BLACK
    }
}

impl Board {
    pub fn of(position: &Position) -> Board {
        let mut cells = [[0; 8]; 8];
        for square in position.occupied() {
            let Coordinates { x, y } = Coordinates::of(position.variant(), square);
            cells[x as usize][y as usize] = piece_on(position, square);
        }
        Board(cells)
    }

    pub fn position(&self, game: Variant, color: c_int) -> Result<Position, Error> {
        let refuse = |cause: String| Err(ErrorKind::BadPosition.because(cause));
        if color != WHITE && color != BLACK {
            return refuse(format!("the colour is {color}, but must be 1 or 2"));
        }
        let mut sets = Bitboards::from([0, 0, 0, 0, (color == WHITE).into()]);
        for square in game.board().squares() {
            let (Coordinates { x, y }, bit) = (Coordinates::of(game, square), square.set().0);
            let piece = self.0[x as usize][y as usize];
            match (piece & (WHITE | BLACK), piece & !(WHITE | BLACK)) {
                (0, 0 | FREE) => {}
                (WHITE, MAN | KING) => sets.white |= bit,
                (BLACK, MAN | KING) => sets.black |= bit,
                _ => {
                    return refuse(format!(
                        "square {} holds {piece}, which is no piece",
                        number(square)
                    ));
                }
            }
            sets.kings |= if piece & KING != 0 { bit } else { 0 };
        }
        sets.position(game)
    }
}

/// Each landing square of a capture, with the square that is jumped to reach it.
fn jumps(position: &Position, played: Move) -> Vec<(Square, Square)> {
    let at = |square| Coordinates::of(position.variant(), square);
    let jump = |step: &[Square]| {
        let (from, to) = (at(step[0]), at(step[1]));
        let is_between =
            |&taken: &Square| (2 * at(taken).x, 2 * at(taken).y) == (from.x + to.x, from.y + to.y);
        Some((step[1], played.captured().into_iter().find(is_between)?))
    };
    position.routes(played)[0]
        .windows(2)
        .filter_map(jump)
        .collect()
}

/// A move as CheckerBoard animates it.
#[repr(C)]
#[derive(Default)]
pub struct CbMove {
    jumps: c_int,
    new_piece: c_int,
    old_piece: c_int,
    from: Coordinates,
    to: Coordinates,
    /// The first square, and then each landing square.
    path: [Coordinates; MOST_STEPS],
    taken: [Coordinates; MOST_STEPS],
    taken_pieces: [c_int; MOST_STEPS],
}

impl CbMove {
    /// In Italian, CheckerBoard plays the move even if there is none. This one empties a light square.
    pub fn none() -> CbMove {
        let light = Coordinates { x: 1, y: 0 };
        CbMove {
            from: light,
            to: light,
            ..CbMove::default()
        }
    }

    pub fn new(position: &Position, played: Move) -> CbMove {
        let (at, jumps) = (
            |square| Coordinates::of(position.variant(), square),
            jumps(position, played),
        );
        let mut described = CbMove {
            jumps: jumps.len() as c_int,
            new_piece: piece_on(&position.play(played), played.to()),
            old_piece: piece_on(position, played.from()),
            from: at(played.from()),
            to: at(played.to()),
            ..CbMove::default()
        };
        [described.path[0], described.path[1]] = [described.from, described.to];
        // On 32 squares, no piece that does not fly takes more than nine.
        for (nth, (landing, taken)) in jumps.into_iter().enumerate() {
            (described.path[nth + 1], described.taken[nth]) = (at(landing), at(taken));
            described.taken_pieces[nth] = piece_on(position, taken);
        }
        described
    }

    /// # Safety
    /// The pointer must be null, or room for a move.
    pub unsafe fn write_to(self, target: *mut CbMove) {
        if !target.is_null() {
            // SAFETY: the caller's promise.
            unsafe { target.write(self) };
        }
    }
}

/// The reply to `get movelist`.
pub fn move_list(position: &Position) -> String {
    let (moves, mut list) = (position.moves(), String::new());
    for &played in moves.iter() {
        let CbMove {
            jumps: count,
            old_piece,
            new_piece,
            ..
        } = CbMove::new(position, played);
        let mut fields = vec![
            count,
            old_piece,
            new_piece,
            number(played.from()),
            number(played.to()),
        ];
        for (landing, taken) in jumps(position, played) {
            fields.extend([number(landing), number(taken), piece_on(position, taken)]);
        }
        list += if list.is_empty() { "," } else { "" };
        list += &(Vec::from_iter(fields.iter().map(c_int::to_string)).join(",") + ";");
    }
    format!("movelist {}{list}", moves.len())
}
