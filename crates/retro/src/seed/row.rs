//! Puts one row's seeds together from its men's moves and its captures.

use crownhead_core::SquareSet;
use crownhead_system::vector::{Cpu, Lane};

use super::words;
use crate::score::{Scores, WDL_PLANES};
use crate::side::Columns;

/// What a row is made from.
pub(super) struct Row<'a, const V: usize, const P: usize> {
    pub(super) columns: &'a Columns,
    /// The mover's pieces.
    pub(super) occupied: SquareSet,
    /// The solved rows that its men's moves lead to.
    pub(super) steps: &'a [&'a [u64]],
    /// The squares on which a man is crowned into a material that the build leaves out.
    pub(super) ways_out: SquareSet,
    pub(super) captures: &'a [Scores<P>],
    /// Every position without a capture is a draw by rule. Seeded so, none can be lost, and so none
    /// can be won.
    pub(super) is_drawn: bool,
}

/// `N` words from a place in a plane.
#[inline(always)]
fn lane_at<const N: usize, L: Lane<N>>(cpu: L::Cpu, words: &[u64], place: usize) -> L {
    L::load(
        cpu,
        words[place..]
            .first_chunk()
            .expect("the lane is in the row"),
    )
}

/// [`score::raise`](crate::score::raise), a lane at a time.
#[inline(always)]
fn raise<const N: usize, L: Lane<N>, const V: usize>(
    cpu: L::Cpu,
    best: &mut [L; V],
    other: &[L; V],
) {
    let mut greater = L::splat(cpu, 0);
    for plane in 0..V {
        greater = greater.xor(greater.xor(other[plane]).and(best[plane].xor(other[plane])));
    }
    for plane in 0..V {
        let changed = if V == WDL_PLANES {
            other[plane].without(best[plane])
        } else {
            best[plane].xor(other[plane]).and(greater)
        };
        best[plane] = best[plane].xor(changed);
    }
}

impl<const V: usize, const P: usize> Row<'_, V, P> {
    /// Writes the row's score planes and flag planes.
    #[inline(always)]
    pub(super) fn write<C: Cpu>(&self, cpu: C, scores: &mut [u64], flags: &mut [u64]) {
        let words = self.columns.words;
        if words < 4 {
            for word in 0..words {
                self.write_lane::<1, C::Narrow>(cpu, word, scores, flags);
            }
        } else {
            // The last lane may overlap the one before, which does no harm.
            for lane in 0..words.div_ceil(4) {
                self.write_lane::<4, C::Medium>(cpu, (4 * lane).min(words - 4), scores, flags);
            }
        }
    }

    #[inline(always)]
    fn write_lane<const N: usize, L: Lane<N>>(
        &self,
        cpu: L::Cpu,
        word: usize,
        scores: &mut [u64],
        flags: &mut [u64],
    ) {
        let (words, none) = (self.columns.words, L::splat(cpu, 0));
        let mut valid = L::splat(cpu, u64::MAX);
        for square in self.occupied {
            valid = valid.and(lane_at(cpu, self.columns.empty(square), word));
        }
        let mut best = [none; V];
        for step in self.steps {
            let mut other = [none; V];
            for plane in 0..V {
                other[plane] = lane_at(cpu, step, plane * words + word);
            }
            raise(cpu, &mut best, &other);
        }
        for square in self.ways_out {
            best[0] = best[0].or(lane_at(cpu, self.columns.empty(square), word));
        }
        if self.is_drawn {
            best = [none; V];
            best[V - 1] = valid;
        }
        let captures: &[Scores<P>; N] = self.captures[word..]
            .first_chunk()
            .expect("the lane is in the row");
        let (mut exist, mut planes) = ([0; N], [[0; N]; V]);
        for place in 0..N {
            exist[place] = words::exist::<V, P>(&captures[place]);
            for plane in 0..V {
                planes[plane][place] = captures[place][plane];
            }
        }
        let quiet = valid.without(L::load(cpu, &exist));
        for plane in 0..V {
            let score = best[plane]
                .and(quiet)
                .or(L::load(cpu, &planes[plane]).and(valid));
            scores[plane * words + word..][..N].copy_from_slice(&score.words());
        }
        flags[word..][..N].copy_from_slice(&quiet.words());
        flags[words + word..][..N].copy_from_slice(&valid.words());
    }
}
