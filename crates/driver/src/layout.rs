//! The two ways in which an engine may hold a position.

use std::ffi::c_int;

use crownhead_boundary::reversed_rows;
use crownhead_database::{Bitboards, Error, ErrorKind, Variant};

#[derive(Clone, Copy)]
pub struct Layout {
    /// Black's men and kings, then White's. Otherwise Black's pieces, White's, and the kings.
    has_four_words: bool,
    /// Each row runs the other way than the numbers of its squares.
    is_reversed: bool,
}

impl Layout {
    pub fn new(number: c_int, game: Variant) -> Result<Layout, Error> {
        if !(0..=1).contains(&number) {
            let cause = format!("the layout is {number}, but must be 0 or 1");
            return Err(ErrorKind::BadRequest.because(cause));
        }
        Ok(Layout {
            has_four_words: number == 1,
            // Kingsrow mirrors the Italian board into the English one, which turns each row round.
            is_reversed: (number == 1) != (game == Variant::Italian),
        })
    }

    /// # Safety
    /// There must be as many words as the layout has.
    #[inline]
    pub unsafe fn read(self, words: *const u32, color: c_int) -> Bitboards {
        // SAFETY: the caller's promise.
        let word = |place| unsafe { words.add(place).read() };
        let sets = match self.has_four_words {
            true => {
                let [black_men, black_kings, white_men, white_kings] = [0, 1, 2, 3].map(word);
                // A square with both a man and a king goes to both sides, which the probe refuses.
                let clashes = black_men & black_kings | white_men & white_kings;
                [
                    black_men | black_kings | clashes,
                    white_men | white_kings | clashes,
                    black_kings | white_kings,
                ]
            }
            false => [0, 1, 2].map(word),
        };
        let sets = if self.is_reversed {
            sets.map(reversed_rows)
        } else {
            sets
        };
        let [black, white, kings] = sets.map(u64::from);
        Bitboards {
            white,
            black,
            kings,
            royals: 0,
            white_to_move: (color as u32).into(),
        }
    }
}
