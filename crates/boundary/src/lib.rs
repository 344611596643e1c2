//! What the C library, the driver and the CheckerBoard engine share: no panic crosses into C, and each
//! result has one number.

#![allow(unsafe_code, reason = "C passes pointers")]

mod guard;
pub mod native;
mod residence;
mod result;
mod tables;

pub use guard::{caught, null, text};
pub use residence::stay_loaded;
pub use result::CrownheadResult;
pub use tables::{directory_of_all_games, typed_path};

/// An 8x8 bitboard with each row of four bits turned round.
#[inline]
pub fn reversed_rows(squares: u32) -> u32 {
    let bytes_reversed = squares.reverse_bits().swap_bytes();
    (bytes_reversed & 0x0f0f_0f0f) << 4 | bytes_reversed >> 4 & 0x0f0f_0f0f
}
