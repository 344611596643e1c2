//! The decoded runs of spans that are read often, in a ring where the newest overwrite the oldest. A
//! look-up takes no lock and writes nothing.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64, fence};
use std::sync::{Mutex, OnceLock};

use crownhead_system::Zeroed;
use crownhead_system::vector::prefetch;

/// A run is its first cell in the span, above the two bits of its value.
pub(crate) const SPAN_CELLS: u64 = 1 << 14;
const VALUE_BITS: u32 = 2;
/// A span may overhang the end of the ring by all its runs.
const OVERHANG: u64 = SPAN_CELLS;
/// One part in so many of the ring is given up at a time, so that readers seldom see that word change.
const PARTS: u64 = 16;
/// What a short job uses, in small pages.
const FIRST_BYTES: usize = 2 << 20;
const RUNS_A_LINE: usize = 32;
/// So many lines of a span are asked for at once, since a binary search would wait for each in turn.
const FETCHED_LINES: usize = 8;

/// Where the runs of a span are: how many runs were kept before them, and their number.
pub(crate) type SpanPlace = [u64; 2];

/// It has a line of memory to itself, since each writer takes that away from all readers.
#[repr(align(64))]
struct Written(Mutex<u64>);

pub(crate) struct SpanCache {
    capacity: u64,
    /// Mapped at the first span. If the system refuses, nothing is kept.
    ring: OnceLock<Option<Zeroed<AtomicU16>>>,
    /// The spans that start before this may have been overwritten.
    oldest: AtomicU64,
    /// The runs that were ever kept. With two writers at once, a slow one could spoil a later span.
    written: Written,
}

/// The run that has this value from a cell of its span on.
#[inline]
pub(crate) fn run_of(first_cell: u64, value: u16) -> u16 {
    (first_cell as u16) << VALUE_BITS | value
}

impl SpanCache {
    pub(crate) fn new(bytes: usize) -> SpanCache {
        SpanCache {
            capacity: ((bytes / size_of::<u16>()) as u64).saturating_sub(OVERHANG),
            ring: OnceLock::new(),
            oldest: 0.into(),
            written: Written(Mutex::new(0)),
        }
    }

    #[inline]
    fn runs(&self, [start, count]: SpanPlace) -> Option<&[AtomicU16]> {
        let first = start.checked_rem(self.capacity)? as usize;
        (self.ring.get()?.as_ref()?).get(first..first + count as usize)
    }

    /// The value of a span's cell, unless the span has been overwritten.
    #[inline]
    pub(crate) fn cell(&self, place: SpanPlace, cell: u64) -> Option<u16> {
        let (runs, mask) = (self.runs(place)?, (1 << VALUE_BITS) - 1);
        let step = RUNS_A_LINE.max(runs.len() / FETCHED_LINES);
        runs.iter().step_by(step).for_each(prefetch);
        let begun = runs.partition_point(|run| run.load(Relaxed) <= run_of(cell, mask));
        let run = runs.get(begun.wrapping_sub(1))?.load(Relaxed);
        fence(Acquire);
        (place[0] >= self.oldest.load(Relaxed)).then_some(run & mask)
    }

    /// Keeps the runs of a span, unless another thread is keeping some. The place must reach its readers
    /// by a release.
    pub(crate) fn keep(&self, runs: &[u16]) -> Option<SpanPlace> {
        let count = Some(runs.len() as u64).filter(|&count| count <= self.capacity / PARTS)?;
        self.ring.get_or_init(|| {
            let ring = Zeroed::new((self.capacity + OVERHANG) as usize).ok()?;
            Some(ring.with_huge_pages_from(FIRST_BYTES))
        });
        let mut written = self.written.0.try_lock().ok()?;
        let place = [*written, count];
        let room = self.runs(place)?;
        *written += count;
        if *written > self.oldest.load(Relaxed) + self.capacity {
            let oldest = *written - self.capacity + self.capacity / PARTS;
            self.oldest.store(oldest, Relaxed);
        }
        fence(Release);
        (room.iter().zip(runs)).for_each(|(slot, &run)| slot.store(run, Relaxed));
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each cell's value follows from the span's number and the cell's own.
    fn value(span: u64, cell: u64) -> u16 {
        ((span + cell / (20 + span % 500)) % 4) as u16
    }

    #[test]
    fn threads_that_lap_the_ring_read_the_right_value_or_none() {
        let cache = SpanCache::new(2 * (OVERHANG + 16_000) as usize);
        let work = |seed| {
            let (mut rng, mut kept, mut found) =
                (fastrand::Rng::with_seed(seed), Vec::new(), [0; 2]);
            for span in (0..20_000).map(|nth| 4 * nth + seed) {
                let firsts = (0..SPAN_CELLS).step_by(20 + span as usize % 500);
                let runs = Vec::from_iter(firsts.map(|first| run_of(first, value(span, first))));
                kept.extend(cache.keep(&runs).map(|place| (span, place)));
                for &(span, place) in kept.iter().rev().step_by(16).take(16) {
                    let cell = rng.u64(..SPAN_CELLS);
                    let read = cache.cell(place, cell);
                    assert!(read.is_none_or(|read| read == value(span, cell)));
                    found[usize::from(read.is_some())] += 1;
                }
            }
            found
        };
        std::thread::scope(|scope| (1..4).for_each(|seed| drop(scope.spawn(move || work(seed)))));
        let [overwritten, right] = work(0);
        assert!(
            overwritten > 10_000 && right > 10_000,
            "{overwritten}, {right}"
        );
    }
}
