//! The transposition table, which all threads share without locks.
//!
//! An entry is one word, so it is never torn. Only 26 bits of it tell positions apart, which is
//! enough for play: a collision can spoil a score, but never make a move illegal or a value wrong.

use std::io;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crownhead_core::{Color, Position};
use crownhead_system::Zeroed;
use crownhead_system::vector::prefetch;

use crate::score::is_decided;

// From the low end: the score, the move, the depth, the bound, the generation and the check.
const MOVE_SHIFT: u32 = 16;
const DEPTH_SHIFT: u32 = 24;
const BOUND_SHIFT: u32 = 31;
const GENERATION_SHIFT: u32 = 33;
const CHECK_SHIFT: u32 = 38;
const GENERATIONS: u8 = 1 << (CHECK_SHIFT - GENERATION_SHIFT);
const NO_MOVE: u8 = u8::MAX;
/// The greatest depth that an entry can hold.
pub(crate) const MAX_DEPTH: i32 = (1 << (BOUND_SHIFT - DEPTH_SHIFT)) - 1;
/// In the choice of an entry to replace, each search since it was stored counts as so many plies.
const AGE_PLIES: i32 = 4;

/// The entries among which a position may stand: half a cache line.
type Bucket = [AtomicU64; 4];

/// What searches have found, kept so that the next one starts from there. Any thread may use it.
#[derive(Debug)]
pub struct HashTable {
    buckets: Zeroed<Bucket>,
    generation: AtomicU8,
}

/// What a score says about the true one. No bound is 0, so a word of zeros is no entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScoreBound {
    Lower = 1,
    Upper = 2,
    Exact = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HashEntry {
    pub score: i32,
    pub bound: ScoreBound,
    pub depth: i32,
    /// The best move's place among the legal moves. After a collision it may be beyond them.
    pub best: Option<usize>,
}

/// A hash of a position.
#[inline]
pub(crate) fn key_of(position: &Position) -> u64 {
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    let [white, black] = Color::ALL.map(|color| position.pieces(color).0);
    let game = (position.variant() as u64) << 1 | position.turn() as u64;
    // The constants are the fractions of the square roots of the first primes.
    let sides = fold(white ^ 0x6a09_e667_f3bc_c908, black ^ 0xbb67_ae85_84ca_a73b);
    let kinds = fold(
        position.kings().0 ^ 0x3c6e_f372_fe94_f82b,
        position.royals().0 ^ 0xa54f_f53a_5f1d_36f1,
    );
    fold((sides ^ kinds).wrapping_add(game), 0x510e_527f_ade6_82d1)
}

/// The table counts the plies of a decided score from its position, and a search from its root.
#[inline]
fn lengthened(score: i32, plies: i32) -> i32 {
    match is_decided(score) {
        true => score - score.signum() * plies,
        false => score,
    }
}

#[inline]
fn is_of(word: u64, key: u64) -> bool {
    (word ^ key << CHECK_SHIFT) >> CHECK_SHIFT == 0 && word != 0
}

#[inline]
fn depth_of(word: u64) -> i32 {
    (word >> DEPTH_SHIFT) as i32 & MAX_DEPTH
}

impl HashTable {
    /// An empty table of this size. The system provides its pages as they are first used.
    ///
    /// # Errors
    /// If the system refuses the memory.
    pub fn new(bytes: u64) -> io::Result<HashTable> {
        let count = usize::try_from(bytes).map_err(io::Error::other)? / size_of::<Bucket>();
        Ok(HashTable {
            buckets: Zeroed::new(count.max(1))?.with_huge_pages_from(0),
            generation: AtomicU8::new(0),
        })
    }

    /// Its size.
    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.buckets) as u64
    }

    /// Forgets everything.
    pub fn clear(&self) {
        let entries = self.buckets.iter().flatten();
        entries.for_each(|entry| entry.store(0, Relaxed));
        self.generation.store(0, Relaxed);
    }

    /// Makes what is there a little more likely to be replaced.
    pub(crate) fn begin_search(&self) {
        self.generation.fetch_add(1, Relaxed);
    }

    /// The high bits of a key choose the bucket, and the low ones are the check.
    #[inline]
    fn bucket(&self, key: u64) -> &Bucket {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize]
    }

    #[inline]
    pub(crate) fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key));
    }

    #[inline]
    pub(crate) fn get(&self, key: u64, ply: usize) -> Option<HashEntry> {
        let mut words = self.bucket(key).iter().map(|entry| entry.load(Relaxed));
        let word = words.find(|&word| is_of(word, key))?;
        let best = (word >> MOVE_SHIFT) as u8;
        Some(HashEntry {
            score: lengthened((word as i16).into(), ply as i32),
            bound: match word >> BOUND_SHIFT & 3 {
                1 => ScoreBound::Lower,
                2 => ScoreBound::Upper,
                _ => ScoreBound::Exact,
            },
            depth: depth_of(word),
            best: (best != NO_MOVE).then_some(best.into()),
        })
    }

    #[inline]
    pub(crate) fn put(&self, key: u64, ply: usize, entry: HashEntry) {
        let (bucket, generation) = (self.bucket(key), self.generation.load(Relaxed));
        let age =
            |word: u64| generation.wrapping_sub((word >> GENERATION_SHIFT) as u8) % GENERATIONS;
        let mut best = entry.best.and_then(|best| u8::try_from(best).ok());
        let (mut victim, mut least_worth) = (&bucket[0], i32::MAX);
        for slot in bucket {
            let word = slot.load(Relaxed);
            if is_of(word, key) {
                // A reduced search must not wipe out a far deeper one of the same position.
                if entry.bound != ScoreBound::Exact
                    && age(word) == 0
                    && depth_of(word) > entry.depth + 3
                {
                    return;
                }
                (victim, best) = (slot, best.or(Some((word >> MOVE_SHIFT) as u8)));
                break;
            }
            let worth = match word {
                0 => i32::MIN,
                _ => depth_of(word) - AGE_PLIES * i32::from(age(word)),
            };
            if worth < least_worth {
                (victim, least_worth) = (slot, worth);
            }
        }
        let word = u64::from(lengthened(entry.score, -(ply as i32)) as u16)
            | u64::from(best.unwrap_or(NO_MOVE)) << MOVE_SHIFT
            | (entry.depth.clamp(0, MAX_DEPTH) as u64) << DEPTH_SHIFT
            | (entry.bound as u64) << BOUND_SHIFT
            | u64::from(generation % GENERATIONS) << GENERATION_SHIFT
            | key << CHECK_SHIFT;
        victim.store(word, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::WIN;

    #[test]
    fn a_loss_found_at_one_ply_is_as_far_from_its_position_at_another() {
        let table = HashTable::new(1 << 10).unwrap();
        let entry = |score| HashEntry {
            score,
            bound: ScoreBound::Upper,
            depth: 9,
            best: Some(3),
        };
        table.put(7, 4, entry(10 - WIN));
        table.put(8, 4, entry(-35));
        assert_eq!(table.get(7, 6), Some(entry(12 - WIN)));
        assert_eq!(table.get(8, 6), Some(entry(-35)));
        assert_eq!((table.get(9, 0), table.get(0, 0)), (None, None));
        table.clear();
        assert_eq!(table.get(7, 0), None);
    }
}
