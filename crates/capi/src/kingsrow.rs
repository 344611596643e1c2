//! The layouts of the bitboards of Kingsrow's drivers.

/// The squares between two gaps on the 10x10 board.
const DOUBLE_ROW: u32 = 10;

/// Converts an 8x8 bitboard in which each row of four bits runs the other way: Kingsrow's
/// `EGDB_ROW_REVERSED` layout in English checkers, and its `EGDB_NORMAL` layout in Italian.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_from_reversed_rows(squares: u32) -> u64 {
    crownhead_boundary::reversed_rows(squares).into()
}

/// Converts a 10x10 bitboard that skips one bit after every ten squares, as Kingsrow's international
/// driver does. A bit that is no square ends up off the board, so that a probe refuses it.
#[unsafe(no_mangle)]
pub extern "C" fn crownhead_from_gapped_rows(squares: u64) -> u64 {
    let (mut packed, mut stray) = (0, squares);
    for group in 0..5 {
        let mask = ((1 << DOUBLE_ROW) - 1) << (group * (DOUBLE_ROW + 1));
        packed |= (squares & mask) >> group;
        stray &= !mask;
    }
    packed | u64::from(stray != 0) << 63
}
