//! Numbers the positions of a material from 0, with no gaps.
//!
//! A number has one digit for each kind of piece: the rank of its squares among those still free. Men
//! come first and kings last, so that neighbouring numbers lie in the same block of a table.

use std::ops::Range;

use crownhead_core::{Color, Material, Position, Setup, SquareSet, Variant};
use crownhead_tables::MAX_PIECES;

/// White's men on its back row, White's other men, Black's men, each side's royal, each side's kings.
const KINDS: usize = 7;

/// `BINOMIALS[k][n]` is the number of ways to choose `k` of `n`.
static BINOMIALS: [[u64; 65]; MAX_PIECES as usize + 1] = {
    let mut rows = [[0; 65]; MAX_PIECES as usize + 1];
    let mut cell = 0;
    while cell < rows.len() * 65 {
        let (k, n) = (cell / 65, cell % 65);
        rows[k][n] = match (k, n) {
            (0, _) => 1,
            (_, 0) => 0,
            _ => rows[k][n - 1] + rows[k - 1][n - 1],
        };
        cell += 1;
    }
    rows
};

/// The pieces of one kind.
#[derive(Clone, Copy)]
struct Digit {
    allowed: u64,
    pieces: usize,
    /// The ways to place them, wherever the earlier kinds stand.
    radix: u64,
}

/// The positions with a given number of White's men on its back row. Black's men never stand there,
/// so that number fixes how many squares they have left.
struct Stratum {
    numbers: Range<u64>,
    digits: [Digit; KINDS],
}

/// The positions of one material with White to move.
pub struct PositionNumbering {
    variant: Variant,
    strata: Vec<Stratum>,
}

impl PositionNumbering {
    /// For a material that fits a table.
    pub fn new(variant: Variant, Material { mover, opponent }: Material) -> PositionNumbering {
        let board = variant.board();
        let all = board.squares().0;
        let [top, bottom] = Color::ALL.map(|color| board.crowning_row(color).0);
        let (mut strata, mut start) = (Vec::new(), 0);
        for at_home in 0..=mover.men {
            let (advanced, men) = (mover.men - at_home, mover.men + opponent.men);
            let royals = mover.royals + opponent.royals;
            let digit = |allowed: u64, pieces: u8, taken: u8| {
                let free = allowed.count_ones().saturating_sub(taken.into());
                let pieces = usize::from(pieces);
                Digit {
                    allowed,
                    pieces,
                    radix: BINOMIALS[pieces][free as usize],
                }
            };
            let digits = [
                digit(bottom, at_home, 0),
                digit(all & !top & !bottom, advanced, 0),
                digit(all & !bottom, opponent.men, advanced),
                digit(all, mover.royals, men),
                digit(all, opponent.royals, men + mover.royals),
                digit(all, mover.kings, men + royals),
                digit(all, opponent.kings, men + royals + mover.kings),
            ];
            let end = start + digits.iter().map(|digit| digit.radix).product::<u64>();
            strata.push(Stratum {
                numbers: start..end,
                digits,
            });
            start = end;
        }
        PositionNumbering { variant, strata }
    }

    /// The number of positions.
    pub fn count(&self) -> u64 {
        self.strata.last().map_or(0, |last| last.numbers.end)
    }

    /// The position with a number below [`count`](Self::count).
    pub fn position(&self, number: u64) -> Position {
        self.assemble(self.unrank(number).0)
    }

    /// The positions with some numbers, in order.
    pub fn positions(&self, numbers: Range<u64>) -> impl Iterator<Item = (u64, Position)> {
        let (mut sets, mut last_kind, mut free) = ([0; KINDS], 0, 0);
        numbers.map(move |number| {
            // Most steps change only the last digit.
            match next_subset(sets[last_kind], free) {
                Some(next) => sets[last_kind] = next,
                None => (sets, last_kind, free) = self.unrank(number),
            }
            (number, self.assemble(sets))
        })
    }

    /// The squares of each kind, then the last kind that has a piece, and the squares open to it.
    fn unrank(&self, number: u64) -> ([u64; KINDS], usize, u64) {
        let earlier = |stratum: &Stratum| stratum.numbers.end <= number;
        let Stratum { numbers, digits } = &self.strata[self.strata.partition_point(earlier)];
        let present = || digits.iter().enumerate().filter(|(_, it)| it.pieces > 0);
        let (mut sets, mut rest) = ([0; KINDS], number - numbers.start);
        for (kind, digit) in present().rev() {
            (sets[kind], rest) = (rest % digit.radix, rest / digit.radix);
        }
        let (mut occupied, mut last_kind, mut free) = (0, 0, 0);
        for (kind, digit) in present() {
            (last_kind, free) = (kind, digit.allowed & !occupied);
            sets[kind] = nth_subset(sets[kind], digit.pieces, free);
            occupied |= sets[kind];
        }
        (sets, last_kind, free)
    }

    fn assemble(&self, sets: [u64; KINDS]) -> Position {
        let [home, advanced, men, royal, other_royal, kings, other_kings] = sets.map(SquareSet);
        let mut setup = Setup::empty(self.variant, Color::White);
        setup.white = home | advanced | royal | kings;
        setup.black = men | other_royal | other_kings;
        (setup.kings, setup.royals) = (kings | other_kings, royal | other_royal);
        setup
            .position()
            .expect("each piece is on a free square that its kind allows")
    }
}

fn without_lowest(set: u64, count: u32) -> u64 {
    (0..count).fold(set, |rest, _| rest & rest.wrapping_sub(1))
}

/// The subset of `free` with this rank among those of its size, in rising order.
fn nth_subset(mut rank: u64, size: usize, free: u64) -> u64 {
    let mut subset = 0;
    for binomials in BINOMIALS[1..=size].iter().rev() {
        let place = binomials.partition_point(|&below| below <= rank) - 1;
        rank -= binomials[place];
        subset |= 1 << without_lowest(free, place as u32).trailing_zeros();
    }
    subset
}

/// The next greater subset of `free` of the same size: Gosper's step, carried over the other bits.
fn next_subset(subset: u64, free: u64) -> Option<u64> {
    let lowest = Some(subset & subset.wrapping_neg()).filter(|&bit| bit != 0)?;
    let carried = (subset | !free).checked_add(lowest)? & free;
    let dropped = subset.count_ones() - carried.count_ones();
    Some(carried | free & !without_lowest(free, dropped))
}

#[cfg(test)]
mod tests {
    use crownhead_tables::position_count;

    use super::*;

    #[test]
    fn large_materials_are_counted_and_stepped_through_on_every_board() {
        for &variant in Variant::ALL {
            for label in ["6060", "0606", "3333", "5010", "1041", "2112"] {
                let material = label.parse::<Material>().unwrap().in_variant(variant);
                if material.pieces() > MAX_PIECES {
                    continue;
                }
                let numbering = PositionNumbering::new(variant, material);
                let count = numbering.count();
                assert_eq!(u128::from(count), position_count(variant, material));
                let starts = numbering.strata.iter().map(|stratum| stratum.numbers.start);
                for edge in starts.chain([count]) {
                    let around = edge.saturating_sub(200)..count.min(edge + 200);
                    for (number, position) in numbering.positions(around) {
                        assert_eq!(position, numbering.position(number));
                        assert_eq!(position.material(), material);
                    }
                }
            }
        }
    }
}
