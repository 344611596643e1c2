//! Carries cells from one half of a tile to the other, where rows and columns change places.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crownhead_system::vector::{Cpu, Lane};

use super::half::{Half, Plane, RowSet, Shape};
use super::with_lane;
use crate::arena::shared;
use crate::bits::{count, ones};

/// 64 rows of a strip.
#[repr(align(64))]
pub(super) struct RowBlock<const N: usize>(pub(super) [[u64; N]; 64]);

/// Exchanges the `distance`-bit fields that lie off the diagonal of two rows.
#[inline(always)]
fn exchange<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    upper: L,
    lower: L,
    distance: usize,
) -> (L, L) {
    let low_fields = L::splat(cpu, u64::MAX / ((1 << distance) + 1));
    let difference = upper.shift_down(distance as u32).xor(lower).and(low_fields);
    (
        upper.xor(difference.shift_up(distance as u32)),
        lower.xor(difference),
    )
}

/// Two of the six stages of a transposition, on four rows at a time so that they stay in registers.
#[inline(always)]
fn two_stages<const N: usize, L: Lane<N>>(cpu: L::Cpu, rows: &mut [[u64; N]; 64], step: usize) {
    for group in 0..16 {
        let first = group / step * 4 * step + group % step;
        let (a, b) = exchange(
            cpu,
            L::load(cpu, &rows[first]),
            L::load(cpu, &rows[first + step]),
            step,
        );
        let (c, d) = exchange(
            cpu,
            L::load(cpu, &rows[first + 2 * step]),
            L::load(cpu, &rows[first + 3 * step]),
            step,
        );
        let ((a, c), (b, d)) = (exchange(cpu, a, c, 2 * step), exchange(cpu, b, d, 2 * step));
        (rows[first], rows[first + step]) = (a.words(), b.words());
        (rows[first + 2 * step], rows[first + 3 * step]) = (c.words(), d.words());
    }
}

impl<const N: usize> RowBlock<N> {
    /// Transposes each of its `N` squares of 64 by 64 bits.
    #[inline(always)]
    fn transpose<L: Lane<N>>(&mut self, cpu: L::Cpu) {
        two_stages::<N, L>(cpu, &mut self.0, 1);
        two_stages::<N, L>(cpu, &mut self.0, 4);
        two_stages::<N, L>(cpu, &mut self.0, 16);
    }
}

/// One plane of the other half. Each strip of this half writes only to the rows there that are its
/// own columns, so strips can write at the same time.
#[derive(Clone, Copy)]
pub(super) struct OtherPlane<'a> {
    words: &'a [AtomicU64],
    shape: Shape,
    plane: Plane,
}

impl<'a> OtherPlane<'a> {
    pub(super) fn new(half: &'a mut Half<'_>, plane: Plane) -> OtherPlane<'a> {
        OtherPlane {
            words: shared(half.words),
            shape: half.shape,
            plane,
        }
    }

    /// The words that take one square: those of a block's rows, in one word of the source's columns.
    #[inline(always)]
    fn square(&self, block: usize, word: usize) -> &[AtomicU64] {
        let start = self.shape.plane(self.plane).start + self.shape.place(64 * word, block);
        &self.words[start..][..63 * self.shape.lane + 1]
    }

    /// The words of a strip of the source that are real columns, with their place in the lane.
    #[inline(always)]
    fn words_of<const N: usize>(&self, strip: usize) -> impl Iterator<Item = (usize, usize)> {
        (strip * N..(self.shape.rows / 64).min((strip + 1) * N)).enumerate()
    }

    /// Flips the cells of `fresh`, whose used `rows` are given, marks the rows that this changes,
    /// and clears `fresh`.
    #[inline(always)]
    pub(super) fn flip<const N: usize, L: Lane<N>>(
        &self,
        cpu: L::Cpu,
        strip: usize,
        block: usize,
        rows: u64,
        fresh: &mut RowBlock<N>,
    ) {
        let mut columns = L::splat(cpu, 0);
        for row in ones(rows) {
            columns = columns.or(L::load(cpu, &fresh.0[row]));
        }
        let (columns, lane) = (columns.words(), self.shape.lane);
        let changed = &self.words[block / lane * self.shape.strip_words()..]
            [self.shape.row_set(RowSet::Changed)];
        for (place, word) in self.words_of::<N>(strip) {
            changed[word].store(changed[word].load(Relaxed) | columns[place], Relaxed);
        }
        let toggle = |word: &AtomicU64, bits: u64| word.store(word.load(Relaxed) ^ bits, Relaxed);
        // A few cells are moved faster one by one.
        if rows.count_ones() <= 8 && count(&columns) <= 4 * N {
            for (place, word) in self
                .words_of::<N>(strip)
                .filter(|&(place, _)| columns[place] != 0)
            {
                let square = self.square(block, word);
                for row in ones(rows) {
                    ones(std::mem::take(&mut fresh.0[row][place]))
                        .for_each(|column| toggle(&square[column * lane], 1 << row));
                }
            }
            return;
        }
        fresh.transpose::<L>(cpu);
        for (place, word) in self.words_of::<N>(strip) {
            let square = self.square(block, word);
            for column in ones(columns[place]) {
                toggle(
                    &square[column * lane],
                    std::mem::take(&mut fresh.0[column][place]),
                );
            }
        }
    }
}

/// Sets a plane of `target` to the transpose of a plane of `source`.
pub(super) fn copy<C: Cpu>(
    cpu: C,
    source: &mut Half<'_>,
    from: Plane,
    target: &mut Half<'_>,
    to: Plane,
) {
    let (shape, target) = (source.shape, OtherPlane::new(target, to));
    source.for_each_strip(|number, strip| {
        with_lane!(
            cpu,
            shape,
            copy_strip(&strip[shape.plane(from)], number, &target)
        )
    });
}

#[inline(always)]
fn copy_strip<const N: usize, L: Lane<N>>(
    cpu: L::Cpu,
    plane: &[u64],
    strip: usize,
    target: &OtherPlane<'_>,
) {
    for (block, rows) in plane
        .as_chunks::<N>()
        .0
        .as_chunks::<64>()
        .0
        .iter()
        .enumerate()
    {
        let mut rows = RowBlock(*rows);
        rows.transpose::<L>(cpu);
        for (place, word) in target.words_of::<N>(strip) {
            let square = target.square(block, word);
            for (column, row) in rows.0.iter().enumerate() {
                square[column * target.shape.lane].store(row[place], Relaxed);
            }
        }
    }
}
