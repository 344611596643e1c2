//! The proof graph: one entry for each position that a search has entered, shared by all solvers. Its
//! edges are the legal moves, and are not stored.
//!
//! It is a hash table with linear probing. While solvers run, entries are only added and updated;
//! the manager grows it or sheds entries between rounds.

mod entry;
mod file;
mod key;
mod upgrade;

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crownhead_system::Zeroed;
use rayon::prelude::*;

use self::entry::MAX_WORK;
pub(crate) use self::entry::{GraphEntry, Rank, Status};
pub(crate) use self::file::{GraphFile, Saved, Subject};
pub(crate) use self::key::{Key, KeyMap, mix};
use crate::Error;
use crate::tuning::OPEN_BONUS;

pub(crate) const SLOT_BYTES: usize = size_of::<Slot>();
/// The slots that one thread goes through at a time.
const CHUNK: usize = 1 << 16;
/// As many as a look-up that fails reads, on average, in a crowded graph.
const TOUCHED_SLOTS: usize = 4;

#[derive(bytemuck::Zeroable)]
#[repr(C)]
struct Slot {
    key: AtomicU64,
    entry: AtomicU64,
}

impl Slot {
    #[inline]
    fn change(&self, change: impl Fn(GraphEntry) -> GraphEntry) {
        let change = |word| Some(change(GraphEntry(word)).0);
        let _ = self.entry.fetch_update(AcqRel, Acquire, change);
    }

    /// Empties the slot while no solver runs.
    fn take(&self) -> Option<(Key, GraphEntry)> {
        let taken = entries(std::slice::from_ref(self)).next();
        self.key.store(0, Relaxed);
        self.entry.store(GraphEntry::VACANT.0, Relaxed);
        taken
    }
}

type Slots = Zeroed<Slot>;

pub(crate) struct Graph {
    slots: Slots,
    /// Solvers report their insertions in batches, so this lags a little while they run.
    len: AtomicUsize,
}

fn entries(slots: &[Slot]) -> impl Iterator<Item = (Key, GraphEntry)> {
    let read = |slot: &Slot| {
        (
            Key(slot.key.load(Relaxed)),
            GraphEntry(slot.entry.load(Relaxed)),
        )
    };
    slots.iter().map(read).filter(|(key, _)| key.0 != 0)
}

impl Graph {
    pub fn with_capacity(slots: usize) -> Result<Graph, Error> {
        Ok(Graph {
            slots: (Slots::new(slots).map_err(Error::Allocation)?).with_huge_pages_from(0),
            len: AtomicUsize::new(0),
        })
    }

    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// Most look-ups fail, and in a fuller table those would read many slots.
    pub fn is_crowded(&self) -> bool {
        self.len() > self.capacity() / 8 * 5
    }

    pub fn count_insertions(&self, count: usize) {
        self.len.fetch_add(count, Relaxed);
    }

    /// Starts to fetch a key's first slots, so that the lookups of several keys overlap. One that fails
    /// often goes on into the next line of memory.
    #[inline]
    pub fn touch(&self, key: Key) {
        let slots = self.slots[self.home(key)..]
            .iter()
            .step_by(TOUCHED_SLOTS - 1);
        slots.take(2).for_each(crownhead_system::vector::prefetch);
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<GraphEntry> {
        let entry = GraphEntry(self.find(key).ok()?.entry.load(Acquire));
        (entry != GraphEntry::VACANT).then_some(entry)
    }

    /// Changes an entry, which may be [vacant](GraphEntry::VACANT). If it is new, the answer is true, and
    /// the caller must [count](Self::count_insertions) it.
    #[inline]
    pub fn upsert(&self, key: Key, change: impl Fn(GraphEntry) -> GraphEntry) -> bool {
        let is_taken = |free: &Slot| free.key.compare_exchange(0, key.0, Relaxed, Relaxed);
        let (slot, is_new) = loop {
            match self.find(key) {
                Ok(slot) => break (slot, false),
                Err(free) if is_taken(free).is_ok() => break (free, true),
                Err(_) => {}
            }
        };
        slot.change(change);
        is_new
    }

    /// Changes an entry that is there.
    #[inline]
    pub fn update(&self, key: Key, change: impl Fn(GraphEntry) -> GraphEntry) {
        if let Ok(slot) = self.find(key) {
            slot.change(change);
        }
    }

    pub fn resize(&mut self, slots: usize) -> Result<(), Error> {
        let resized = Graph::with_capacity(slots)?;
        self.slots.par_chunks(CHUNK).for_each(|slots| {
            entries(slots).for_each(|(key, entry)| _ = resized.upsert(key, |_| entry));
        });
        resized.count_insertions(self.len());
        *self = resized;
        Ok(())
    }

    pub fn clear(&mut self) {
        self.slots.iter().for_each(|slot| _ = slot.take());
        self.len.store(0, Relaxed);
    }

    /// The entries of some keys and of the solvers' paths, and at most so many others: those with the most work.
    pub fn most_worked(&self, count: usize, keys: &[Key]) -> Vec<(Key, GraphEntry)> {
        let is_kept = self.keeper(count, keys);
        let chunks = self.slots.par_chunks(CHUNK);
        (chunks.flat_map_iter(|slots| entries(slots).filter(&is_kept))).collect()
    }

    /// Drops all entries but the [most worked](Self::most_worked).
    pub fn shed(&mut self, count: usize, keys: &[Key]) {
        let (is_kept, size) = (self.keeper(count, keys), self.capacity());
        // An entry moves only towards its home, and never across a free slot, so threads part ways at those.
        let is_free = |&index: &usize| self.slots[index % size].key.load(Relaxed) == 0;
        let starts = (0..size).step_by(CHUNK).flat_map(|at| (at..).find(is_free));
        let mut starts = Vec::from_iter(starts);
        starts.push(starts[0] + size);
        let sweep = |ends: &[usize]| {
            let (before, after) = (
                ends[0].min(size)..ends[1].min(size),
                ends[0].max(size) - size..ends[1].max(size) - size,
            );
            let taken = self.slots[before]
                .iter()
                .chain(&self.slots[after])
                .filter_map(Slot::take);
            taken
                .filter(&is_kept)
                .map(|(key, entry)| self.put(key, entry))
                .count()
        };
        let kept = starts.par_windows(2).map(sweep).sum();
        self.len.store(kept, Relaxed);
    }

    fn keeper<'k>(
        &self,
        count: usize,
        keys: &'k [Key],
    ) -> impl Fn(&(Key, GraphEntry)) -> bool + Sync + use<'k> {
        const WORTHS: usize = (MAX_WORK + OPEN_BONUS) as usize + 1;
        let worth = |entry: GraphEntry| {
            (entry.work() + OPEN_BONUS * u32::from(!entry.is_settled())) as usize
        };
        let counts = [const { AtomicUsize::new(0) }; WORTHS];
        self.slots.par_chunks(CHUNK).for_each(|slots| {
            let mut own = [0; WORTHS];
            entries(slots).for_each(|(_, entry)| own[worth(entry)] += 1);
            for (total, own) in counts.iter().zip(own) {
                total.fetch_add(own, Relaxed);
            }
        });
        let counts = counts.map(AtomicUsize::into_inner);
        let fits = |&least: &usize| counts[least..].iter().sum::<usize>() <= count;
        let least = (0..WORTHS).find(fits).unwrap_or(WORTHS);
        move |&(key, entry)| worth(entry) >= least || entry.visitors() > 0 || keys.contains(&key)
    }

    /// Inserts while no solver runs.
    fn put(&self, key: Key, entry: GraphEntry) {
        let (Ok(slot) | Err(slot)) = self.find(key);
        slot.key.store(key.0, Relaxed);
        slot.entry.store(entry.0, Relaxed);
    }

    #[inline]
    fn home(&self, key: Key) -> usize {
        key.place_among(self.capacity())
    }

    /// The slot that has a key, or else the free slot where it belongs.
    #[inline]
    fn find(&self, key: Key) -> Result<&Slot, &Slot> {
        let (slots, mut index) = (&*self.slots, self.home(key));
        for _ in 0..slots.len() {
            match slots[index].key.load(Relaxed) {
                0 => return Err(&slots[index]),
                found if found == key.0 => return Ok(&slots[index]),
                _ => {
                    index = if index + 1 == slots.len() {
                        0
                    } else {
                        index + 1
                    }
                }
            }
        }
        unreachable!("solvers stop while a quarter of the slots is free")
    }
}
