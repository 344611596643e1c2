//! Solves one tile: a chunk of each side, closed under the moves that the seeds leave out.
//!
//! A tile has two halves, one for each side to move, each with that side's slots as rows. A quiet
//! move then changes only the row, so with `seen` the other half's results, transposed:
//!
//! ```text
//! wins[row]   = open[row] &  OR(opponent_loses[row after move])
//! losses[row] = open[row] & !OR(opponent_does_not_win[row after move])
//! ```
//!
//! One side's wins depend only on the other's losses, and those only on its wins. So each side in
//! turn is the *winner*, and both sets grow until neither changes. What is left is drawn.
//! With the seeds of a bound table the same sets are what a side *may* win and lose, and can overlap.

mod conversion;
mod half;
mod pass;
mod release;
mod rows;
mod sweep;
mod tally;
mod transpose;

use std::sync::atomic::AtomicU64;

pub(crate) use conversion::plies_to_conversion;
pub(crate) use half::{Half, Plane, Shape};
pub(crate) use rows::RowMoves;
pub(crate) use tally::Tally;

use crownhead_system::vector::Cpu;

use self::pass::Role;
use crate::Error;
use crate::score::{DTW_LOW_MASK, WDL_PLANES};

/// Evaluates `$body` with the lane type and width that suit a half's shape, in the CPU's instructions.
macro_rules! with_lane {
    ($cpu:expr, $shape:expr, $function:ident $(::<$($constant:tt),+>)? ($($argument:expr),* $(,)?)) => {
        match $shape.lane {
            1 => crownhead_system::vectorised!($cpu, $function, || $function::<1, C::Narrow $($(, $constant)+)?>($cpu, $($argument),*)),
            4 => crownhead_system::vectorised!($cpu, $function, || $function::<4, C::Medium $($(, $constant)+)?>($cpu, $($argument),*)),
            _ => crownhead_system::vectorised!($cpu, $function, || $function::<8, C::Wide $($(, $constant)+)?>($cpu, $($argument),*)),
        }
    };
}
pub(crate) use with_lane;

/// The part of a seeded matrix that one half of a tile covers.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    /// From the half's first row on: seeds at first, and in the end the solved matrix.
    pub(crate) scores: &'a [AtomicU64],
    /// From the half's first row on.
    pub(crate) flags: &'a [AtomicU64],
    /// The words of one plane of a row.
    pub(crate) row_words: usize,
    /// The half's first word in each plane of a row.
    pub(crate) first_word: usize,
}

/// The two halves of a tile.
pub(crate) struct Tile<'a, C> {
    pub(crate) cpu: C,
    pub(crate) halves: [Half<'a>; 2],
    pub(crate) moves: [&'a RowMoves<'a>; 2],
    /// Both halves have the same rows and columns, so one winner stands for both.
    pub(crate) is_diagonal: bool,
}

impl<C: Cpu> Tile<'_, C> {
    /// Solves the tile in place of its seeds. Returns the tally of each half's side to move.
    pub(crate) fn solve(
        &mut self,
        windows: [Window<'_>; 2],
        stores_threats: bool,
    ) -> Result<[Tally; 2], Error> {
        let (cpu, [first, second]) = (self.cpu, &mut self.halves);
        first.load(cpu, windows[0]);
        second.load(cpu, windows[1]);
        let first_rounds = attract(cpu, (first, self.moves[0]), (second, self.moves[1]))?;
        let second_rounds = if self.is_diagonal {
            first.share_results(second);
            first_rounds
        } else {
            attract(cpu, (second, self.moves[1]), (first, self.moves[0]))?
        };
        let tallies = [
            tally::settle(cpu, first, first_rounds),
            tally::settle(cpu, second, second_rounds),
        ];
        finish(cpu, first, second, windows[0], stores_threats);
        finish(cpu, second, first, windows[1], stores_threats);
        Ok(tallies)
    }
}

/// Grows the winner's wins and the loser's losses until neither changes. Returns the last round
/// with a win.
///
/// For distances, round `j` finds exactly the wins in `2j - 1` plies and the losses in `2j`, since
/// each seed is held back until its round.
fn attract<C: Cpu>(
    cpu: C,
    winner: (&mut Half<'_>, &RowMoves<'_>),
    loser: (&mut Half<'_>, &RowMoves<'_>),
) -> Result<u32, Error> {
    release::begin(cpu, winner.0, Role::Winner);
    release::begin(cpu, loser.0, Role::Loser);
    let mut last_win = 0;
    for round in 0.. {
        let wins = sweep::sweep(cpu, winner.0, winner.1, loser.0, Role::Winner, round);
        let losses = sweep::sweep(cpu, loser.0, loser.1, winner.0, Role::Loser, round);
        if wins.found {
            last_win = round;
        }
        if !(losses.found || losses.seeds_wait || wins.seeds_wait) {
            break;
        }
        if winner.0.shape.planes != WDL_PLANES && round + 1 == DTW_LOW_MASK {
            return Err(Error::DistanceTooLong(2 * round));
        }
    }
    Ok(last_win)
}

/// Brings the other half's results into this one's orientation, and writes its solved matrix.
fn finish<C: Cpu>(
    cpu: C,
    half: &mut Half<'_>,
    other: &mut Half<'_>,
    window: Window<'_>,
    stores_threats: bool,
) {
    transpose::copy(cpu, other, Plane::Quiet, half, Plane::Stored);
    if !stores_threats {
        half.combine(cpu, Plane::Stored, Plane::Quiet);
    }
    if half.shape.planes != WDL_PLANES {
        for bit in 0..half.shape.planes - 1 {
            transpose::copy(cpu, other, Plane::Distance(bit), half, Plane::Seed(bit));
        }
    }
    half.store(cpu, window);
}
