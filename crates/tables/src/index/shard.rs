use super::{Chunking, PageOrder, SideIndex};
use crate::codec::STRETCH_CELLS;

/// The pages of a shard. Every pair gives the mover's part first.
#[derive(Clone, Copy, Debug)]
pub struct PageGrid {
    /// The chunks of each side.
    pub chunkings: [Chunking; 2],
}

impl PageGrid {
    /// The grid of one level of each side.
    #[inline]
    pub fn new(sides: [&SideIndex; 2], levels: [u32; 2]) -> PageGrid {
        let chunking = |own: usize| {
            Chunking::new(
                sides[own],
                levels[own],
                sides[1 - own].slots(levels[1 - own]),
            )
        };
        PageGrid {
            chunkings: [chunking(0), chunking(1)],
        }
    }

    /// The chunks of every page, in order.
    pub(crate) fn pages(&self) -> impl Iterator<Item = [u64; 2]> + use<> {
        let [movers, opponents] = self.chunkings.map(|chunking| chunking.count());
        (0..movers).flat_map(move |mover| (0..opponents).map(move |opponent| [mover, opponent]))
    }

    pub(crate) fn page_count(&self) -> u64 {
        self.chunkings[0].count() * self.chunkings[1].count()
    }

    #[inline]
    pub(crate) fn page_number(&self, [mover, opponent]: [u64; 2]) -> u64 {
        mover * self.chunkings[1].count() + opponent
    }

    /// The order of a page's cells.
    #[inline]
    pub fn order(&self, chunks: [u64; 2], mover_is_inner: bool) -> PageOrder {
        let (outer, inner) = (usize::from(mover_is_inner), usize::from(!mover_is_inner));
        PageOrder::new(
            (&self.chunkings[outer], chunks[outer]),
            (&self.chunkings[inner], chunks[inner]),
        )
    }

    /// The stride of a page's inner side.
    #[inline]
    pub fn inner_stride(&self, mover_is_inner: bool) -> u64 {
        self.chunkings[usize::from(!mover_is_inner)].stride()
    }

    /// The most cells that any page has in either order.
    #[inline]
    pub(crate) fn page_room(&self) -> u64 {
        self.order([0, 0], false)
            .cells()
            .max(self.order([0, 0], true).cells())
    }

    /// The most stretches that any page has.
    #[inline]
    pub(crate) fn page_stretches(&self) -> u64 {
        self.page_room().div_ceil(STRETCH_CELLS)
    }
}
