//! The positions that a strategy has dealt with, kept whole.

use std::collections::HashSet;

use crownhead_reference::Position;

/// A position without its turn: three bits say what stands on each square.
type Planes = [u64; 3];

/// Many small sets grow one at a time, so growing never holds a second copy of the whole.
const SHARDS: usize = 64;

pub(super) struct Seen {
    /// The first half has Black to move, the second White.
    shards: Vec<HashSet<Planes>>,
    capacity: usize,
    largest_shard: usize,
}

impl Seen {
    pub fn new() -> Seen {
        Seen {
            shards: vec![HashSet::new(); 2 * SHARDS],
            capacity: 0,
            largest_shard: 0,
        }
    }

    pub fn contains(&self, position: &Position) -> bool {
        let (shard, planes) = locate(position);
        self.shards[shard].contains(&planes)
    }

    /// Whether the position is new.
    pub fn insert(&mut self, position: &Position) -> bool {
        let (shard, planes) = locate(position);
        let shard = &mut self.shards[shard];
        let before = shard.capacity();
        let is_new = shard.insert(planes);
        self.capacity += shard.capacity() - before;
        self.largest_shard = self.largest_shard.max(shard.capacity());
        is_new
    }

    /// An upper bound on the bytes held at any time up to the end of the next insertion.
    pub fn bytes(&self) -> u64 {
        // A set keeps one slot in eight free, and one byte of its own for each slot.
        let slots = (self.capacity + 2 * self.largest_shard) as u64 * 8 / 7;
        slots * (size_of::<Planes>() as u64 + 1)
    }
}

fn locate(position: &Position) -> (usize, Planes) {
    let Position {
        white_to_move,
        white,
        black,
        kings,
        royals,
    } = *position;
    // A royal is in both colours' planes, and the third plane tells whose it is.
    let planes = [white | royals, black | royals, kings & !(royals & white)];
    let mixed =
        (white ^ black.rotate_left(32) ^ kings.rotate_left(16)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (
        usize::from(white_to_move) * SHARDS + (mixed >> (64 - SHARDS.ilog2())) as usize,
        planes,
    )
}
