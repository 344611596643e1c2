//! The content of a distance block: the low byte of every cell, then, if any cell needs it, the
//! high byte of every cell.

use super::HOLE;

pub(super) const BLOCK_CELLS: usize = 1 << 14;

/// Writes the content of a block, with each hole taking the value before it. Returns the value
/// instead if there is only one.
pub(super) fn write(cells: &[u16], content: &mut Vec<u8>) -> Option<u16> {
    let first = cells
        .iter()
        .copied()
        .find(|&cell| cell != HOLE)
        .unwrap_or(0);
    content.clear();
    content.resize(2 * cells.len(), 0);
    let (low, high) = content.split_at_mut(cells.len());
    let (mut last, mut differences) = (first, 0);
    for ((&cell, low), high) in cells.iter().zip(low).zip(high.iter_mut()) {
        last = std::hint::select_unpredictable(cell == HOLE, last, cell);
        differences |= last ^ first;
        [*low, *high] = last.to_le_bytes();
    }
    if (differences | first) <= 0xff {
        content.truncate(cells.len());
    }
    (differences == 0).then_some(first)
}

pub(super) fn is_sound(content: &[u8], cells: u32) -> bool {
    [cells as usize, 2 * cells as usize].contains(&content.len())
}

#[inline]
pub(super) fn cell(content: &[u8], cell: u32, cells: u32) -> u16 {
    let high = content.get((cells + cell) as usize).copied().unwrap_or(0);
    u16::from_le_bytes([content[cell as usize], high])
}
