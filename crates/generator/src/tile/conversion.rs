//! Distances to conversion: the sweeps of a win/draw/loss tile, strictly one ply at a time.

use crownhead_system::vector::Cpu;

use super::half::{Half, Plane, RowSet, parts};
use super::pass::Role;
use super::sweep::sweep;
use super::{RowMoves, release};
use crate::Error;
use crate::bits::ones;

/// The winner's planes that are free for other uses here.
const EARLIER_LOSSES: Plane = Plane::Stored;
const RECORDED: Plane = Plane::Holds;

/// For each cell of the winner's half, row by row with whole words of columns: the plies to a capture,
/// a man's move or the end of the game, or 0 if it is not won. Both halves must be loaded.
///
/// `has_no_move` tells that of a row and column of the loser's half.
pub(crate) fn plies_to_conversion<C: Cpu>(
    cpu: C,
    (winner, winner_moves): (&mut Half<'_>, &RowMoves<'_>),
    (loser, loser_moves): (&mut Half<'_>, &RowMoves<'_>),
    has_no_move: impl Fn(usize, usize) -> bool,
) -> Result<Vec<u8>, Error> {
    let shape = winner.shape;
    let seen = shape.plane(Role::Winner.seen());
    let earlier = shape.plane(EARLIER_LOSSES);
    release::begin(cpu, winner, Role::Winner);
    release::begin(cpu, loser, Role::Loser);
    // The loser runs a ply ahead, so the winner is shown only the losses of before its last sweep.
    let mut losses_are_unseen = sweep(cpu, loser, loser_moves, winner, Role::Loser, 0).found;
    mark_finished_games(winner, loser, has_no_move);
    let mut plies = vec![0; shape.rows * shape.words * 64];
    for ply in 1..=u8::MAX {
        winner.for_each_strip(|_, strip| {
            let [seen, earlier, changed] = parts(
                strip,
                [
                    seen.clone(),
                    earlier.clone(),
                    shape.row_set(RowSet::Changed),
                ],
            );
            seen.swap_with_slice(earlier);
            changed.fill(u64::MAX);
        });
        let wins = sweep(cpu, winner, winner_moves, loser, Role::Winner, 0);
        winner.for_each_strip(|_, strip| strip.copy_within(earlier.clone(), seen.start));
        if wins.found {
            record(winner, ply, &mut plies);
        } else if !losses_are_unseen {
            return Ok(plies);
        }
        losses_are_unseen = sweep(cpu, loser, loser_moves, winner, Role::Loser, 0).found;
    }
    Err(Error::DistanceTooLong(u32::from(u8::MAX) - 1))
}

/// Visits each word of a half's real columns: its row, its first column and its place in a plane.
fn for_each_word(shape: &super::Shape, mut visit: impl FnMut(usize, usize, usize)) {
    for strip in (0..shape.words).step_by(shape.lane) {
        for row in 0..shape.slots {
            for word in strip..shape.words.min(strip + shape.lane) {
                visit(row, 64 * word, shape.place(row, word));
            }
        }
    }
}

/// The loser's first sweep finds its losses in 0 and in 1 ply together. Those in 0 have no move.
fn mark_finished_games(
    winner: &mut Half<'_>,
    loser: &Half<'_>,
    has_no_move: impl Fn(usize, usize) -> bool,
) {
    let shape = winner.shape;
    winner.for_each_strip(|_, strip| {
        strip[shape.plane(EARLIER_LOSSES)].fill(0);
        strip[shape.plane(RECORDED)].fill(0);
    });
    let [quiet, holds, open] = [Plane::Quiet, Plane::Seed(1), Role::Loser.open()]
        .map(|plane| &loser.words[loser.shape.plane(plane).start..]);
    let finished = &mut winner.words[shape.plane(EARLIER_LOSSES).start..];
    for_each_word(&loser.shape, |row, first, place| {
        for column in ones(quiet[place] & !holds[place] & !open[place]).map(|bit| first + bit) {
            finished[shape.place(column, row / 64)] |=
                u64::from(has_no_move(row, column)) << (row % 64);
        }
    });
}

fn record(winner: &mut Half<'_>, ply: u8, plies: &mut [u8]) {
    let (shape, words) = (winner.shape, &mut *winner.words);
    let [seeded, quiet, open, recorded] =
        [Plane::Seed(0), Plane::Quiet, Role::Winner.open(), RECORDED]
            .map(|plane| shape.plane(plane).start);
    for_each_word(&shape, |row, first, place| {
        let won = words[seeded + place] | words[quiet + place] & !words[open + place];
        for bit in ones(won & !std::mem::replace(&mut words[recorded + place], won)) {
            plies[row * shape.words * 64 + first + bit] = ply;
        }
    });
}
