//! Overlapping patterns of men, as in Scan, Kingsrow and Cake. Each window of 4x4 squares has a
//! weight for every way to put men on its eight dark squares, early in a game and late.

use crownhead_core::{Position, SquareSet, Variant};

/// Each dark square of a window is empty, or has a man of either side.
const PLACEMENTS: usize = 3_usize.pow(8);
/// What the shares of a pattern's two weights add up to.
pub(crate) const WHOLE_SHARE: i32 = 64;

/// Eight bits as the digits of a number in base 3.
const TERNARY: [u16; 256] = {
    let (mut numbers, mut bits) = ([0; 256], 1);
    while bits < 256 {
        numbers[bits] = 3 * numbers[bits >> 1] + (bits & 1) as u16;
        bits += 1;
    }
    numbers
};

/// The windows of a board, two ranks and two files apart.
#[derive(Clone)]
pub(crate) struct Windows {
    /// The first square of each.
    corners: Vec<u32>,
    /// The squares of a row.
    width: u32,
    is_mirrored: bool,
    /// For each number of pieces, the share of the early weight.
    early_shares: [u8; 65],
}

impl Windows {
    /// Only boards whose rows are alike, half dark, and of at least four dark squares have any.
    pub fn new(variant: Variant) -> Windows {
        let board = variant.board();
        let (size, width) = (board.size(), board.size() / 2);
        let rows = (0..size - 3).step_by(2);
        let corners = rows.flat_map(|row| (0..width - 1).map(move |column| row * width + column));
        let everybody = 2 * variant.pieces_per_side() as usize;
        let share = |pieces: usize| pieces.min(everybody) * WHOLE_SHARE as usize / everybody;
        Windows {
            corners: Vec::from_iter(
                corners.filter(|_| width >= 4 && board.squares().len() == size * width),
            ),
            width,
            is_mirrored: board.square_at(size as i32 - 1, 0).is_none(),
            early_shares: std::array::from_fn(|pieces| share(pieces) as u8),
        }
    }

    pub fn pattern_count(&self) -> usize {
        self.corners.len() * PLACEMENTS
    }

    /// The shares of the early weight and of the late one.
    #[inline(always)]
    pub fn shares(&self, position: &Position) -> [i32; 2] {
        let early = self.early_shares[position.occupied().len() as usize].into();
        [early, WHOLE_SHARE - early]
    }

    /// The pattern in each window, as the mover sees it from the bottom, with a1 played on.
    #[inline(always)]
    pub fn patterns(&self, position: &Position) -> impl Iterator<Item = usize> {
        let men = |side| self.upright(position, position.pieces(side) & !position.kings());
        let (own, other, width) = (men(position.turn()), men(!position.turn()), self.width);
        let pairs = 3 * (1 + (1 << width)) * (1 + (1 << (2 * width)));
        let in_both_halves = |mask: u64| mask << 32 | mask;
        (self.corners.iter().enumerate()).map(move |(window, &corner)| {
            // Four pairs of bits are drawn together into a byte, for both sides at once.
            let both = (own >> corner & pairs) << 32 | other >> corner & pairs;
            let fours = (both | both >> (width - 2)) & in_both_halves(15 | 15 << (2 * width));
            let bytes = fours | fours >> (2 * width - 4);
            let [own, other] = [bytes >> 32, bytes].map(|byte| TERNARY[usize::from(byte as u8)]);
            window * PLACEMENTS + usize::from(own + 2 * other)
        })
    }

    #[inline(always)]
    fn upright(&self, position: &Position, squares: SquareSet) -> u64 {
        let squares = match position.turn() {
            crownhead_core::Color::White => squares.0,
            crownhead_core::Color::Black => position.variant().board().rotate(squares).0,
        };
        if !self.is_mirrored {
            return squares;
        }
        // A mirrored board has four squares in each row.
        let swapped = (squares & 0x5555_5555) << 1 | squares >> 1 & 0x5555_5555;
        (swapped & 0x3333_3333) << 2 | swapped >> 2 & 0x3333_3333
    }
}

#[cfg(test)]
mod tests {
    use crownhead_core::{Color, random};

    use super::*;

    #[test]
    fn a_pattern_is_the_men_of_its_window_in_base_three() {
        let mut rng = fastrand::Rng::with_seed(1);
        assert_eq!(Windows::new(Variant::English6x6).pattern_count(), 0);
        for variant in [Variant::English, Variant::International] {
            let windows = Windows::new(variant);
            let game = random::game(Position::start(variant), 60, &mut rng);
            for position in game.iter().filter(|it| it.turn() == Color::White) {
                let digit = |square: u32| {
                    let has = |side| (position.pieces(side) & !position.kings()).0 >> square & 1;
                    (has(Color::White) + 2 * has(Color::Black)) as usize
                };
                let slow = |(window, corner): (usize, &u32)| {
                    let squares = (0..8)
                        .rev()
                        .map(|it| corner + it / 2 * windows.width + it % 2);
                    squares.fold(window, |number, square| 3 * number + digit(square))
                };
                let expected = windows.corners.iter().enumerate().map(slow);
                assert!(windows.patterns(position).eq(expected), "{position}");
            }
        }
    }

    #[test]
    fn a_mirrored_board_has_the_patterns_of_its_reflection() {
        let patterns = |variant, fen| {
            let position = Position::from_fen(variant, fen).unwrap();
            Vec::from_iter(Windows::new(variant).patterns(&position))
        };
        assert_eq!(
            patterns(Variant::Italian, "B:Wh1,d3,e4:Ba8,b5"),
            patterns(Variant::English, "B:Wa1,e3,d4:Bh8,g5")
        );
    }
}
