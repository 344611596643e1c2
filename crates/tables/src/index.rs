//! Where a position lies in its table. `docs/internals/format.md` gives the same rules in words.
//!
//! Each side is indexed alone, seen from its own end. Its men choose a *level* and a *frame* within
//! that level, and its kings a slot within the frame. One level of each side makes a *shard*, which
//! is cut into *pages* along whole frames.

mod kings;
mod page;
mod shard;
mod side;
#[cfg(test)]
mod tests;

pub use kings::KingIndex;
pub use page::{Chunking, PageOrder};
pub use shard::PageGrid;
pub use side::{Placement, SideIndex};
