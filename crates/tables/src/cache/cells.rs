//! Decoded values, 64 neighbouring cells at a time. A hit reads one line of memory and writes nothing.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};

use crownhead_system::Zeroed;

pub(crate) const WORD_CELLS: u64 = 64;

/// A version above a table, then an address, then the low and the high bit of each cell. The version
/// is odd while the entry is written, and zero if it never was.
type CellEntry = [AtomicU64; 4];
const VERSION: u64 = 1 << 32;
const SET_BYTES: usize = 2 * size_of::<CellEntry>();
/// The cache starts with so many sets and grows as they fill, so that a short job touches little memory.
const FIRST_SETS: usize = 1 << 14;
const GROWTH: usize = 4;
/// Beyond so many sets it forgets as it grows, since to move them would hold an engine up on its clock.
const MOST_MOVED_SETS: usize = 1 << 16;
/// One insertion in so many is counted, so that threads seldom write the same word.
const COUNTED_EVERY: usize = 64;

/// Whether an entry was written, and stayed so between two readings of its first word.
#[inline(always)]
fn is_whole(before: u64, after: u64) -> bool {
    (before >= VERSION) & (before & VERSION == 0) & (after == before)
}

/// What `read` makes of the words of the entry with this key. It takes no branch, since a hit is as
/// likely in either way.
#[inline(always)]
fn find<T>(set: &[CellEntry; 2], key: CellKey, read: impl Fn([u64; 2]) -> T) -> Option<T> {
    let mut found = None;
    for [head, address, low, high] in set {
        let before = head.load(Acquire);
        let is_match = (before as u32 == key.table) & (address.load(Relaxed) == key.address);
        let content = read([low.load(Relaxed), high.load(Relaxed)]);
        fence(Acquire);
        let is_hit = is_match & is_whole(before, head.load(Relaxed));
        found = std::hint::select_unpredictable(is_hit, Some(content), found);
    }
    found
}

/// Names 64 cells exactly, so nothing rests on a hash.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CellKey {
    /// The table, the shard, and whether the mover is inner.
    table: u32,
    /// The page, and the word of cells in it.
    address: u64,
}

impl CellKey {
    /// A set has under 2^15 tables, a table under 2^16 shards, and a shard under 2^62 cells.
    #[inline]
    pub(crate) fn new(table: usize, shard: usize, mover_is_inner: bool, address: u64) -> CellKey {
        let table = (table as u32) << 17 | (shard as u32) << 1 | u32::from(mover_is_inner);
        CellKey { table, address }
    }

    /// A key of a cache that holds something else in place of cells.
    #[inline]
    pub(super) fn of_words(table: u32, address: u64) -> CellKey {
        CellKey { table, address }
    }

    /// The key of the span of cells that starts so many words before these.
    #[inline]
    pub(crate) fn of_span(self, words_before: u64) -> CellKey {
        CellKey {
            address: 1 << 62 | (self.address - words_before),
            ..self
        }
    }

    #[inline]
    fn hash(self) -> u64 {
        let mixed = (self.address ^ u64::from(self.table).rotate_right(29))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    }
}

pub(crate) struct CellCache {
    most_sets: usize,
    /// While this grows, an entry may be missed or kept twice. Whatever is found is still right.
    sets: AtomicUsize,
    insertions: AtomicUsize,
    /// Mapped at the first miss. If the system refuses, nothing is kept.
    words: OnceLock<Option<Zeroed<AtomicU64>>>,
}

impl CellCache {
    pub(crate) fn new(bytes: usize) -> CellCache {
        let most_sets = bytes / SET_BYTES;
        CellCache {
            most_sets,
            sets: most_sets.min(FIRST_SETS).into(),
            insertions: 0.into(),
            words: OnceLock::new(),
        }
    }

    #[inline]
    fn set(&self, key: CellKey) -> Option<&[CellEntry; 2]> {
        let sets = self.words.get()?.as_ref()?.as_chunks().0.as_chunks().0;
        let in_use = self.sets.load(Relaxed) as u128;
        sets.get(((u128::from(key.hash()) * in_use) >> 64) as usize)
    }

    fn grow_if_filling(&self, key: CellKey) {
        let sets = self.sets.load(Relaxed);
        if sets < self.most_sets
            && ((key.hash() >> 20) as usize).is_multiple_of(COUNTED_EVERY)
            && self.insertions.fetch_add(COUNTED_EVERY, Relaxed) > sets
            && self
                .sets
                .fetch_max(self.most_sets.min(GROWTH * sets), Relaxed)
                == sets
            && sets <= MOST_MOVED_SETS
        {
            self.move_entries(sets);
        }
    }

    /// Puts the entries of the first sets where they now belong, which is never further forward.
    #[cold]
    fn move_entries(&self, sets: usize) {
        let Some(Some(words)) = self.words.get() else {
            return;
        };
        let entries: &[CellEntry] = words.as_chunks().0;
        for [head, address, low, high] in entries[..2 * sets].iter().rev() {
            let before = head.load(Acquire);
            let [address, low, high] = [address, low, high].map(|word| word.load(Relaxed));
            fence(Acquire);
            if is_whole(before, head.load(Relaxed)) {
                let table = before as u32;
                self.write(CellKey { table, address }, [low, high]);
            }
        }
    }

    /// Looks for the cell that has either key, each with its place among the 64. Both lines of
    /// memory are asked for before either is waited for.
    #[inline]
    pub(crate) fn get(&self, keys: [(CellKey, u64); 2]) -> Option<u16> {
        let sets = [self.set(keys[0].0)?, self.set(keys[1].0)?];
        let [first, second] = [0, 1].map(|order| {
            let (key, bit) = keys[order];
            find(sets[order], key, |[low, high]| {
                (low >> bit & 1 | (high >> bit & 1) << 1) as u16
            })
        });
        std::hint::select_unpredictable(first.is_some(), first, second)
    }

    /// The two words that are kept under a key.
    #[inline]
    pub(crate) fn words(&self, key: CellKey) -> Option<[u64; 2]> {
        find(self.set(key)?, key, |words| words)
    }

    #[inline]
    fn entry_of(&self, key: CellKey) -> Option<&CellEntry> {
        let is_match = |[head, address, ..]: &&CellEntry| {
            head.load(Relaxed) as u32 == key.table && address.load(Relaxed) == key.address
        };
        self.set(key)?.iter().find(is_match)
    }

    pub(crate) fn insert(&self, key: CellKey, planes: [u64; 2]) {
        self.words.get_or_init(|| {
            let words = Zeroed::new(self.most_sets * SET_BYTES / 8).ok()?;
            // The first sets are all that a short job uses.
            Some(words.with_huge_pages_from(FIRST_SETS * SET_BYTES))
        });
        self.grow_if_filling(key);
        self.write(key, planes);
    }

    /// Takes the place of the entry with this key, or else of the one in its set that was written less
    /// often, unless another thread is writing that.
    fn write(&self, key: CellKey, [low_bits, high_bits]: [u64; 2]) {
        let Some(set) = self.set(key) else {
            return;
        };
        let heads = [set[0][0].load(Relaxed), set[1][0].load(Relaxed)];
        let way = match self.entry_of(key) {
            Some(entry) => usize::from(std::ptr::eq(entry, &set[1])),
            None => usize::from(heads[1] / VERSION < heads[0] / VERSION),
        };
        let ([head, address, low, high], version) = (&set[way], heads[way] & !(VERSION - 1));
        if version & VERSION != 0
            || head
                .compare_exchange(heads[way], version + VERSION, Acquire, Relaxed)
                .is_err()
        {
            return;
        }
        fence(Release);
        address.store(key.address, Relaxed);
        low.store(low_bits, Relaxed);
        high.store(high_bits, Relaxed);
        head.store(
            version.wrapping_add(2 * VERSION) | u64::from(key.table),
            Release,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_to_hold_what_is_asked_for_and_no_further() {
        let cache = CellCache::new(32 * FIRST_SETS * SET_BYTES);
        let words = FIRST_SETS as u64;
        let pass = |words: u64| {
            let is_hit = |&word: &u64| {
                let key = CellKey::new(1, 2, true, word);
                let found = cache.get([(key, 0); 2]);
                match found {
                    Some(cell) => assert_eq!(u64::from(cell), word % 4),
                    None => cache.insert(key, [word & 1, word >> 1 & 1]),
                }
                found.is_some()
            };
            (0..words).filter(is_hit).count() as u64
        };
        pass(words / 2);
        assert_eq!(cache.sets.load(Relaxed), FIRST_SETS);
        let hits = [(); 3].map(|()| pass(6 * words));
        assert!(hits[1] > 4 * words && hits[2] > 5 * words, "{hits:?}");
        pass(100 * words);
        assert_eq!(cache.sets.load(Relaxed), 32 * FIRST_SETS);
    }

    #[test]
    fn threads_that_fight_over_one_set_never_read_a_mixture() {
        let (cache, hits) = (CellCache::new(SET_BYTES), AtomicU64::new(0));
        let key = |value: u64| CellKey::new(value as usize / 2, 0, false, value % 2);
        let absent = (CellKey::new(9, 0, true, 0), 0);
        let work = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            for value in (0..200_000).map(|_| random.u64(..4)) {
                match cache.get([absent, (key(value), 63)]) {
                    Some(cell) => {
                        assert_eq!(u64::from(cell), value);
                        hits.fetch_add(1, Relaxed);
                    }
                    None => {
                        cache.insert(key(value), [value & 1, value >> 1].map(u64::wrapping_neg))
                    }
                }
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || work(seed)))));
        assert!(hits.into_inner() > 100_000);
    }
}
