use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::Error;
use crate::codec::Block;

/// What the allocator and the cache spend on a block beyond its bytes.
const OVERHEAD_BYTES: u64 = 96;
const TYPICAL_BLOCK_BYTES: usize = 2048;

#[derive(Clone)]
struct BySize;

impl Weighter<u64, Block> for BySize {
    fn weight(&self, _: &u64, block: &Block) -> u64 {
        block.size() as u64 + OVERHEAD_BYTES
    }
}

/// Decoded blocks, shared by all threads, within a set size.
pub(crate) struct BlockCache(Cache<u64, Block, BySize>);

impl BlockCache {
    pub(crate) fn new(bytes: usize) -> BlockCache {
        let expected = (bytes / TYPICAL_BLOCK_BYTES).clamp(1, 1 << 20);
        BlockCache(Cache::with_weighter(expected, bytes as u64, BySize))
    }

    /// Reads from the block with this key, which `decode` supplies if it is not here.
    #[inline]
    pub(crate) fn read(
        &self,
        key: u64,
        decode: impl FnOnce() -> Result<Block, Error>,
        read: impl FnOnce(&Block) -> u16,
    ) -> Result<u16, Error> {
        if let Some(block) = self.0.get(&key) {
            return Ok(read(&block));
        }
        let block = decode()?;
        let cell = read(&block);
        self.0.insert(key, block);
        Ok(cell)
    }
}
