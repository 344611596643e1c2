//! Numbers the positions of one material, with White to move.

use std::collections::BTreeMap;

use crate::position::{Position, squares_of};
use crate::rulebook::Rulebook;

/// How many men, plain kings and royals White has, then Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Material([u8; 6]);

impl Material {
    pub fn of(position: &Position) -> Material {
        Material(groups(position).map(|set| set.count_ones() as u8))
    }

    /// Every material of up to `pieces` pieces, each after all those that it can turn into.
    pub fn up_to(game: &Rulebook, pieces: usize) -> Vec<Material> {
        let royals = usize::from(game.field.rules.royals);
        let sides: Vec<[usize; 3]> = (0..pieces)
            .flat_map(|men| (0..pieces).map(move |kings| [men, kings, royals]))
            .filter(|side| side != &[0, 0, 0])
            .collect();
        let mut all: Vec<Material> = sides
            .iter()
            .flat_map(|&[a, b, c]| {
                sides
                    .iter()
                    .map(move |&[d, e, f]| Material([a, b, c, d, e, f].map(|count| count as u8)))
            })
            .filter(|material| material.pieces() <= pieces)
            .collect();
        all.sort_by_key(|material| (material.pieces(), material.0[0] + material.0[3]));
        all
    }

    pub fn flipped(self) -> Material {
        let [a, b, c, d, e, f] = self.0;
        Material([d, e, f, a, b, c])
    }

    /// How many numbers are in use. Those that put two pieces on a square stand for no position.
    pub fn slots(self, game: &Rulebook) -> usize {
        self.0
            .iter()
            .map(|&count| choose(game.squares(), count.into()))
            .product()
    }

    /// The number of a position within its material: one digit for each kind of piece.
    pub fn slot(game: &Rulebook, position: &Position) -> usize {
        groups(position).iter().fold(0, |slot, &set| {
            let digit: usize = squares_of(set)
                .zip(1..)
                .map(|(square, nth)| choose(square, nth))
                .sum();
            slot * choose(game.squares(), set.count_ones() as usize) + digit
        })
    }

    /// The position with this number, if there is one.
    pub fn position(self, game: &Rulebook, mut slot: usize) -> Option<Position> {
        let mut sets = [0; 6];
        for (set, &count) in sets.iter_mut().zip(&self.0).rev() {
            if count == 0 {
                continue;
            }
            let base = choose(game.squares(), count.into());
            *set = nth_set(slot % base, count.into());
            slot /= base;
        }
        let [a, b, c, d, e, f] = sets;
        let position = Position {
            white_to_move: true,
            white: a | b | c,
            black: d | e | f,
            kings: b | c | e | f,
            royals: c | f,
        };
        (position.pieces() as usize == self.pieces() && game.is_valid(&position))
            .then_some(position)
    }

    /// The plain kings and all the pieces of White, then of Black.
    pub fn sides(self) -> [(usize, usize); 2] {
        let [a, b, c, d, e, f] = self.0.map(usize::from);
        [(b, a + b + c), (e, d + e + f)]
    }

    pub fn pieces(self) -> usize {
        self.0.into_iter().map(usize::from).sum()
    }
}

/// Every position of some tables, with what its slot holds.
pub(crate) fn positions_of<T: Copy>(
    game: &Rulebook,
    tables: &BTreeMap<Material, Vec<T>>,
) -> impl Iterator<Item = (Position, T)> {
    tables.iter().flat_map(move |(material, table)| {
        let slots = table.iter().enumerate();
        slots.filter_map(move |(slot, &held)| Some((material.position(game, slot)?, held)))
    })
}

fn groups(position: &Position) -> [u64; 6] {
    let Position {
        white,
        black,
        kings,
        royals,
        ..
    } = *position;
    let plain = kings & !royals;
    [
        white & !kings,
        white & plain,
        white & royals,
        black & !kings,
        black & plain,
        black & royals,
    ]
}

/// The set of `count` squares, at least one, with this rank in the combinatorial number system.
fn nth_set(mut rank: usize, count: usize) -> u64 {
    let mut set = 0;
    for nth in (2..=count).rev() {
        let mut square = 0;
        while choose(square + 1, nth) <= rank {
            square += 1;
        }
        rank -= choose(square, nth);
        set |= 1 << square;
    }
    // The rank of a single square is the square itself.
    set | 1 << rank
}

fn choose(n: usize, k: usize) -> usize {
    /// Pascal's triangle.
    static TRIANGLE: [[u64; 66]; 66] = {
        let mut rows = [[0; 66]; 66];
        let mut n = 0;
        while n < 66 {
            rows[n][0] = 1;
            let mut k = 1;
            while k <= n {
                rows[n][k] = rows[n - 1][k - 1] + rows[n - 1][k];
                k += 1;
            }
            n += 1;
        }
        rows
    };
    TRIANGLE[n][k] as usize
}
