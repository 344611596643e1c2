//! What a set of tables keeps in memory. All of it is within one stated size.

mod answers;
mod cells;
mod spans;

use std::sync::{Arc, OnceLock};

pub(crate) use answers::{AnswerCache, Question};
pub(crate) use cells::{CellCache, CellKey, WORD_CELLS};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
pub(crate) use spans::{SPAN_CELLS, SpanCache, run_of};

use crate::Fault;
use crate::codec::Block;
use crate::file::ListedShard;

/// What the allocator and the cache spend on a part beyond its bytes.
const OVERHEAD_BYTES: u64 = 160;
const TYPICAL_BLOCK_BYTES: usize = 2048;
/// The cache is cut into slices with locks of their own, and a part must fit one.
const LEAST_SLICE_BYTES: usize = 8 << 20;

/// Names what is cached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PartKey {
    /// A table's number, and a shard's.
    Shard(u16, usize),
    /// A table's number, and an offset in its file.
    Block(u16, u64),
}

#[derive(Clone)]
enum CachedPart {
    Block(Block),
    Shard(Arc<ListedShard>),
}

#[derive(Clone)]
struct BySize;

impl Weighter<PartKey, CachedPart> for BySize {
    fn weight(&self, _: &PartKey, part: &CachedPart) -> u64 {
        OVERHEAD_BYTES
            + match part {
                CachedPart::Block(block) => block.size() as u64,
                CachedPart::Shard(shard) => shard.size() as u64,
            }
    }
}

/// The parsed indexes and decoded blocks of listed shards, shared by all threads.
pub(crate) struct BlockCache {
    bytes: usize,
    parts: OnceLock<Cache<PartKey, CachedPart, BySize>>,
    /// Keeps the index of the only shard that is read, and no block.
    only_shard: Option<OnceLock<Arc<ListedShard>>>,
}

impl BlockCache {
    pub(crate) fn new(bytes: usize) -> BlockCache {
        BlockCache {
            bytes,
            parts: OnceLock::new(),
            only_shard: None,
        }
    }

    pub(crate) fn for_one_shard() -> BlockCache {
        BlockCache {
            only_shard: Some(OnceLock::new()),
            ..BlockCache::new(0)
        }
    }

    #[inline]
    fn parts(&self) -> &Cache<PartKey, CachedPart, BySize> {
        self.parts.get_or_init(|| {
            let options = quick_cache::OptionsBuilder::new()
                .shards(1 << (self.bytes / LEAST_SLICE_BYTES).clamp(1, 64).ilog2())
                .estimated_items_capacity((self.bytes / TYPICAL_BLOCK_BYTES).clamp(1, 1 << 20))
                .weight_capacity(self.bytes as u64)
                .build()
                .expect("both capacities are given");
            Cache::with_options(options, BySize, Default::default(), Default::default())
        })
    }

    /// The block with this key, which `decode` supplies if it is not here.
    #[inline]
    pub(crate) fn block(
        &self,
        key: PartKey,
        decode: impl FnOnce() -> Result<Block, Fault>,
    ) -> Result<Block, Fault> {
        if self.only_shard.is_some() {
            return decode();
        }
        match self.parts().get(&key) {
            Some(CachedPart::Block(block)) => Ok(block),
            _ => decode().inspect(|it| self.parts().insert(key, CachedPart::Block(it.clone()))),
        }
    }

    /// The same for the index of a shard.
    #[inline]
    pub(crate) fn shard(
        &self,
        key: PartKey,
        parse: impl FnOnce() -> Result<ListedShard, Fault>,
    ) -> Result<Arc<ListedShard>, Fault> {
        let parse = || parse().map(Arc::new);
        if let Some(only) = &self.only_shard {
            return only.get().cloned().map_or_else(
                || parse().inspect(|shard| drop(only.set(Arc::clone(shard)))),
                Ok,
            );
        }
        match self.parts().get(&key) {
            Some(CachedPart::Shard(shard)) => Ok(shard),
            _ => parse().inspect(|shard| {
                self.parts()
                    .insert(key, CachedPart::Shard(Arc::clone(shard)))
            }),
        }
    }
}
