//! The proof graph: one entry for each claim and position, shared by all solvers. Its edges are
//! the legal moves, and are not stored.
//!
//! It is a hash table with linear probing. While solvers run, entries are only added and updated;
//! the manager grows or prunes it between rounds.

mod entry;
mod file;
mod key;

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crownhead_system::Zeroed;
use rayon::prelude::*;

pub(crate) use self::entry::{GraphEntry, MAX_WORK, Reason, Status};
pub(crate) use self::file::{GraphFile, Subject};
pub(crate) use self::key::{Key, KeyMap, mix, place_of};
use crate::Error;

pub(crate) const SLOT_BYTES: usize = size_of::<Slot>();
/// The slots that one thread moves at a time.
const GROWTH_CHUNK: usize = 1 << 18;

#[derive(bytemuck::Zeroable)]
#[repr(C)]
struct Slot {
    key: AtomicU64,
    entry: AtomicU64,
}

type Slots = Zeroed<Slot>;

fn empty_slots(count: usize) -> Result<Slots, Error> {
    let slots = Slots::new(count).map_err(Error::Allocation)?;
    Ok(slots.with_huge_pages_from(0))
}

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
            slots: empty_slots(slots)?,
            len: AtomicUsize::new(0),
        })
    }

    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub fn is_crowded(&self) -> bool {
        !self.has_room_for(0)
    }

    pub fn has_room_for(&self, entries: usize) -> bool {
        self.len() + entries <= self.capacity() / 4 * 3
    }

    pub fn count_insertions(&self, count: usize) {
        self.len.fetch_add(count, Relaxed);
    }

    /// Starts to fetch a key's slot, so that the lookups of several keys overlap.
    #[inline]
    pub fn touch(&self, key: Key) {
        crownhead_system::vector::prefetch(&self.slots[self.home(key)]);
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<GraphEntry> {
        let entry = GraphEntry(self.find(key).ok()?.entry.load(Acquire));
        (entry != GraphEntry::VACANT).then_some(entry)
    }

    /// Adds an entry, to be [counted](Self::count_insertions) by the caller. If another solver was
    /// first, its entry stands.
    #[inline]
    pub fn insert(&self, key: Key, entry: GraphEntry) -> GraphEntry {
        loop {
            let slot = match self.find(key) {
                Ok(slot) => slot,
                Err(free)
                    if free
                        .key
                        .compare_exchange(0, key.0, Relaxed, Relaxed)
                        .is_ok() =>
                {
                    free
                }
                Err(_) => continue,
            };
            return slot
                .entry
                .compare_exchange(GraphEntry::VACANT.0, entry.0, AcqRel, Acquire)
                .map_or_else(GraphEntry, |_| entry);
        }
    }

    /// Changes an entry that is there.
    #[inline]
    pub fn update(&self, key: Key, change: impl Fn(GraphEntry) -> GraphEntry) {
        if let Ok(slot) = self.find(key) {
            let _ = slot
                .entry
                .fetch_update(AcqRel, Acquire, |word| Some(change(GraphEntry(word)).0));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, GraphEntry)> {
        entries(&self.slots)
    }

    pub fn resize(&mut self, slots: usize) -> Result<(), Error> {
        let resized = Graph::with_capacity(slots)?;
        // Most of the time goes to the first touch of each page, which threads can share.
        self.slots.par_chunks(GROWTH_CHUNK).for_each(|slots| {
            for (key, entry) in entries(slots) {
                resized.insert(key, entry);
            }
        });
        resized.count_insertions(self.len());
        *self = resized;
        Ok(())
    }

    pub fn unmark(&mut self) {
        for slot in self.slots.iter() {
            slot.entry
                .store(GraphEntry(slot.entry.load(Relaxed)).at_rest().0, Relaxed);
        }
    }

    pub fn clear(&mut self) {
        for slot in self.slots.iter() {
            slot.key.store(0, Relaxed);
            slot.entry.store(GraphEntry::VACANT.0, Relaxed);
        }
        self.len.store(0, Relaxed);
    }

    /// Drops the entries that are neither kept nor in a marked proof.
    pub fn sweep(&mut self) {
        self.retain(|entry| (entry.is_kept() || entry.is_marked()).then(|| entry.at_rest()));
    }

    /// Drops the entries that are not kept, once the proofs of those that are have gone to the store.
    pub fn sweep_stored(&mut self) {
        self.retain(|entry| match (entry.is_kept(), entry.is_settled()) {
            (false, _) => None,
            (true, false) => Some(entry.at_rest()),
            (true, true) => Some(entry.stored().at_rest()),
        });
    }

    /// Drops the entries that are only estimates, and can be made again.
    pub fn forget_leaves(&mut self) {
        self.retain(|entry| (!entry.is_estimate()).then_some(entry));
    }

    fn retain(&mut self, keep: impl Fn(GraphEntry) -> Option<GraphEntry>) {
        // Starting at a free slot, each entry moves only towards its home, over slots already swept.
        let start = self
            .slots
            .iter()
            .position(|slot| slot.key.load(Relaxed) == 0)
            .unwrap_or(0);
        let mut kept = 0;
        for slot in self.slots[start..].iter().chain(&self.slots[..start]) {
            let key = Key(slot.key.load(Relaxed));
            let entry = GraphEntry(slot.entry.load(Relaxed));
            slot.key.store(0, Relaxed);
            slot.entry.store(GraphEntry::VACANT.0, Relaxed);
            if let Some(entry) = keep(entry) {
                self.put(key, entry);
                kept += 1;
            }
        }
        self.len.store(kept, Relaxed);
    }

    /// Inserts while no solver runs.
    fn put(&self, key: Key, entry: GraphEntry) {
        let (Ok(slot) | Err(slot)) = self.find(key);
        slot.key.store(key.0, Relaxed);
        slot.entry.store(entry.0, Relaxed);
    }

    #[inline]
    fn home(&self, key: Key) -> usize {
        place_of(key.0, self.capacity())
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
