//! Turns what the sweeps left open into values, and counts them.

use crownhead_system::vector::Cpu;
use crownhead_system::vectorised;
use crownhead_tables::Counts;

use super::half::{Half, Plane, Shape, parts};
use super::release::seeded_wins;
use crate::bits::broadcast;
use crate::score::WDL_PLANES;

/// The values in one half of a tile, for the side of its rows to move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) counts: Counts,
    pub(crate) no_capture: Counts,
    /// With distances: the plies of the longest win, and the row and column of the first such.
    pub(crate) longest_win: Option<(u32, usize, usize)>,
}

/// Sets [`Plane::Wins`] and [`Plane::Holds`] to their final meaning.
pub(super) fn settle<C: Cpu>(cpu: C, half: &mut Half<'_>, last_winning_round: u32) -> Tally {
    let shape = half.shape;
    let settle_strip = |number: usize, strip: &mut [u64]| {
        let mut tally = vectorised!(cpu, settle, || settle_strip(&shape, strip));
        if shape.planes != WDL_PLANES {
            let found = first_win_of_round(&shape, strip, last_winning_round);
            tally.longest_win = found.map(|(row, column)| {
                (
                    2 * last_winning_round - 1,
                    row,
                    64 * number * shape.lane + column,
                )
            });
        }
        tally
    };
    half.each_strip(settle_strip, |mut first, second| {
        first.counts += second.counts;
        first.no_capture += second.no_capture;
        first.longest_win = first.longest_win.or(second.longest_win);
        first
    })
}

#[inline(always)]
fn settle_strip(shape: &Shape, strip: &mut [u64]) -> Tally {
    if shape.planes != WDL_PLANES {
        // The distances in the seeds are spent, so the lowest plane can stand for "wins".
        for word in 0..shape.plane_words() {
            strip[shape.plane(Plane::Seed(0)).start + word] = seeded_wins(shape, strip, word);
        }
    }
    let planes = [
        Plane::Valid,
        Plane::Quiet,
        Plane::Seed(0),
        Plane::Seed(shape.planes - 1),
        Plane::Wins,
        Plane::Holds,
    ];
    let [valid, quiet, seeded_wins, seeded_holds, wins, holds] =
        parts(strip, planes.map(|plane| shape.plane(plane)));
    let mut sums = [[0; 4]; 2];
    let seeds = seeded_wins.iter().zip(&*seeded_holds);
    for (((valid, quiet), (seeded_win, seeded_hold)), (win, hold)) in valid
        .iter()
        .zip(&*quiet)
        .zip(seeds)
        .zip(wins.iter_mut().zip(holds))
    {
        *win = quiet & !*win | seeded_win;
        *hold |= seeded_hold;
        for (sums, cells) in sums.iter_mut().zip([valid, quiet]) {
            for (sum, bits) in sums.iter_mut().zip([
                *win & *hold & cells,
                *hold & cells,
                *win & !*hold & cells,
                *cells,
            ]) {
                *sum += u64::from(bits.count_ones());
            }
        }
    }
    let [counts, no_capture] = sums.map(|[wins, holds, unknown, all]| Counts {
        wins,
        draws: holds - wins,
        losses: all - holds - unknown,
        unknown,
    });
    Tally {
        counts,
        no_capture,
        longest_win: None,
    }
}

/// The row and the column within the strip of the first cell won in a round.
fn first_win_of_round(shape: &Shape, strip: &[u64], round: u32) -> Option<(usize, usize)> {
    strip[shape.plane(Plane::Wins)]
        .iter()
        .enumerate()
        .find_map(|(word, &wins)| {
            let differs =
                |bit| strip[shape.plane(Plane::Distance(bit)).start + word] ^ broadcast(round, bit);
            let found = (0..shape.planes - 1).fold(wins, |found, bit| found & !differs(bit));
            (found != 0).then(|| {
                (
                    word / shape.lane,
                    word % shape.lane * 64 + found.trailing_zeros() as usize,
                )
            })
        })
}
