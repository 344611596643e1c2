//! Every single jump that a piece could make against one level, listed once so that the search for
//! captures need not consult the rules or the board.

use std::ops::Range;

use crownhead_core::{Color, Direction, Square, SquareSet, Variant};

use super::{Columns, Kind};

/// A jump from a known square over a supposed victim.
#[derive(Debug)]
pub(crate) struct Jump {
    /// The squares that the mover's own pieces and earlier victims must leave free.
    pub(crate) path: SquareSet,
    /// The squares that a flying king crosses before the victim.
    pub(crate) passed: SquareSet,
    pub(crate) victim: Square,
    pub(crate) behind: Square,
    pub(crate) direction: Direction,
    /// The places, among the level's removals, of the victims that this piece may take.
    pub(crate) removals: Range<u32>,
}

/// Four jumps at a last piece, whose level is one word. A short king has no more, so its loop is
/// never mispredicted.
#[derive(Debug, Default)]
pub(crate) struct FinalJumps {
    pub(crate) paths: [SquareSet; 4],
    /// The columns in which each takes the piece.
    pub(crate) columns: [u64; 4],
}

/// The jumps of [`list`], for a side that has one piece.
pub(super) fn finals(jumps: &[[Box<[Jump]>; 2]], columns: &Columns) -> Vec<[Box<[FinalJumps]>; 2]> {
    let empty = |square: Square| columns.empty(square)[0][0];
    let in_fours = |jumps: &[Jump]| {
        let mut fours =
            Vec::from_iter((0..jumps.len().div_ceil(4).max(1)).map(|_| FinalJumps::default()));
        for (place, jump) in jumps.iter().enumerate() {
            let free = jump
                .passed
                .into_iter()
                .fold(empty(jump.behind), |free, square| free & empty(square));
            fours[place / 4].paths[place % 4] = jump.path;
            fours[place / 4].columns[place % 4] = free & !empty(jump.victim);
        }
        fours.into()
    };
    jumps
        .iter()
        .map(|[man, king]| [in_fours(man), in_fours(king)])
        .collect()
}

/// The jumps of a man, then of a king, from each square.
pub(super) fn list(variant: Variant, columns: &Columns) -> Vec<[Box<[Jump]>; 2]> {
    let squares = variant.board().squares().into_iter();
    squares
        .map(|from| [false, true].map(|is_king| from_square(variant, columns, from, is_king)))
        .collect()
}

fn from_square(variant: Variant, columns: &Columns, from: Square, is_king: bool) -> Box<[Jump]> {
    let (board, rules) = (variant.board(), variant.rules());
    let is_allowed =
        |way| is_king || rules.men_capture_backward || !board.is_backward(way, Color::White);
    let reach = if is_king && rules.kings_fly() {
        usize::MAX
    } else {
        1
    };
    let mut jumps = Vec::new();
    for direction in Direction::ALL.into_iter().filter(|&way| is_allowed(way)) {
        let ray: Vec<_> = std::iter::successors(Some(from), |&at| board.neighbour(at, direction))
            .skip(1)
            .collect();
        for (distance, pair) in ray.windows(2).enumerate().take(reach) {
            let (passed, victim, behind): (SquareSet, _, _) =
                (ray[..distance].iter().copied().collect(), pair[0], pair[1]);
            // A square's removals list a man first, so those that a man may make are a prefix.
            let may_take = |kind| is_king || rules.men_capture_kings || kind == Kind::Man;
            let first = columns
                .removals
                .partition_point(|removal| removal.square < victim);
            let takeable = columns.removals[first..]
                .iter()
                .take_while(|removal| removal.square == victim && may_take(removal.victim));
            let removals = first as u32..(first + takeable.count()) as u32;
            if !removals.is_empty() {
                let path = passed | victim.set() | behind.set();
                jumps.push(Jump {
                    path,
                    passed,
                    victim,
                    behind,
                    direction,
                    removals,
                });
            }
        }
    }
    jumps.into()
}
