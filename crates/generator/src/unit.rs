//! The unit of work: one level of each side, with either to move. That is two shards, or one where
//! both sides are the same level.

use crownhead_tables::Metric;
use crownhead_tables::internal::{Chunking, STRETCH_CELLS};

use crate::matrix::ShardId;
use crate::score;
use crate::score::FLAG_PLANES;
use crate::seed::{self};
use crate::side::{Catalogue, LevelId};
use crate::tile::Shape;

/// For each plane of a score. A unit of large tiles may have small ones at its edges.
const LARGEST_SMALL_TILE_BYTES: u64 = 6 << 20;

/// One level of each side, the greater id first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Unit(pub(crate) [LevelId; 2]);

impl Unit {
    /// The unit that solves a shard.
    pub(crate) fn of(shard: ShardId) -> Unit {
        Unit([shard.rows.max(shard.columns), shard.rows.min(shard.columns)])
    }

    /// Its distinct shards. The one at each place has that side as its rows.
    pub(crate) fn shards(self) -> impl Iterator<Item = ShardId> + Clone {
        let [first, second] = self.0;
        let both =
            [[first, second], [second, first]].map(|[rows, columns]| ShardId { rows, columns });
        both.into_iter().take(if first == second { 1 } else { 2 })
    }

    pub(crate) fn chunkings(self, catalogue: &Catalogue) -> [Chunking; 2] {
        [(0, 1), (1, 0)].map(|(own, other)| {
            let (side, level) = catalogue.level(self.0[own]);
            Chunking::new(&side.index, level, catalogue.slots(self.0[other]))
        })
    }

    /// The words of one plane of its shards.
    pub(crate) fn plane_words(self, catalogue: &Catalogue) -> u64 {
        self.shards()
            .map(|shard| shard.plane_words(catalogue))
            .fold(0, u64::saturating_add)
    }

    /// The words of working memory that solving it takes, beyond what each thread keeps.
    pub(crate) fn working_words(self, catalogue: &Catalogue, metric: Metric) -> u64 {
        let planes = score::planes(metric);
        let seeded = self
            .plane_words(catalogue)
            .saturating_mul((planes + FLAG_PLANES) as u64);
        let [first, second] = shapes(&self.chunkings(catalogue), [0, 0], planes);
        let tile = if first.is_large() {
            first.total_words().saturating_add(second.total_words())
        } else {
            0
        };
        let groups = self
            .shards()
            .map(|shard| shard.shape(catalogue, metric).group_words());
        groups.fold(seeded.saturating_add(tile as u64), u64::saturating_add)
    }

    /// The cells of one half of its largest tile.
    pub(crate) fn tile_cells(self, catalogue: &Catalogue) -> u64 {
        let [first, second] = shapes(&self.chunkings(catalogue), [0, 0], score::WDL_PLANES);
        (first.rows as u64).saturating_mul(second.rows as u64)
    }

    /// A bound on what each thread keeps after work on it: a small tile, and the buffers of a stretch.
    pub(crate) fn thread_bytes(self, catalogue: &Catalogue, metric: Metric) -> u64 {
        let [first, second] = shapes(&self.chunkings(catalogue), [0, 0], score::planes(metric));
        let cells = self.tile_cells(catalogue).min(STRETCH_CELLS);
        let tile = if first.is_large() {
            LARGEST_SMALL_TILE_BYTES * score::planes(metric) as u64
        } else {
            8 * (first.total_words() + second.total_words()) as u64
        };
        tile + 4 * cells + (2 << 20) + seed::buffer_bytes(catalogue, self.0, metric)
    }
}

/// The halves of the tile made of one chunk of each side.
pub(crate) fn shapes(chunkings: &[Chunking; 2], chunks: [u64; 2], planes: usize) -> [Shape; 2] {
    let [first, second] = [0, 1]
        .map(|side| chunkings[side].slots_of(chunks[side]))
        .map(|slots| (slots.end - slots.start) as usize);
    [
        Shape::new(first, second, planes),
        Shape::new(second, first, planes),
    ]
}
