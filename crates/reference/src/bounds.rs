//! Who is proved to hold, when only the materials with few kings are solved.

use std::collections::BTreeMap;

use crate::material::{Material, positions_of};
use crate::position::{Position, Value};
use crate::rulebook::Rulebook;
use crate::solution::Solution;

/// The sides that are proved not to lose a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holders {
    /// The side to move.
    pub mover: bool,
    /// The other side.
    pub opponent: bool,
}

impl Holders {
    fn both(hold: bool) -> Holders {
        Holders {
            mover: hold,
            opponent: hold,
        }
    }

    fn of(value: Value) -> Holders {
        Holders {
            mover: value != Value::Loss,
            opponent: value != Value::Win,
        }
    }
}

/// Exact values of up to a few pieces, and above them the largest sets that each side can stay in.
///
/// A side holds if it can keep play among the solved materials for ever, or reach an exact value
/// that is no loss. Nobody holds a position of any other material, even one with no move.
pub struct BoundSolution {
    game: Rulebook,
    exact: Solution,
    tables: BTreeMap<Material, Vec<Holders>>,
}

impl BoundSolution {
    /// Solves all positions of up to `exact_pieces`, and then those of up to `pieces` in which neither
    /// side has more than `max_kings` plain kings.
    pub fn new(
        game: &Rulebook,
        pieces: usize,
        max_kings: usize,
        exact_pieces: usize,
    ) -> BoundSolution {
        let mut solution = BoundSolution {
            game: game.clone(),
            exact: Solution::new(game, exact_pieces),
            tables: BTreeMap::new(),
        };
        for material in Material::up_to(game, pieces) {
            let is_bounded = material.pieces() > exact_pieces && material.most_kings() <= max_kings;
            if is_bounded && !solution.tables.contains_key(&material) {
                solution.solve_both_turns(material);
            }
        }
        solution
    }

    /// Who holds a valid position, with either side to move.
    pub fn get(&self, position: &Position) -> Holders {
        let royals = if self.game.field.rules.royals {
            position.royals
        } else {
            u64::MAX
        };
        if position.mover() & royals == 0 {
            return Holders::of(Value::Loss);
        }
        if let Some(outcome) = self.exact.get(position) {
            return Holders::of(outcome.value);
        }
        let (material, slot) = self.place(position);
        let table = self.tables.get(&material);
        table.map_or(Holders::both(false), |table| table[slot])
    }

    /// Every position that is solved only for bounds, with White to move.
    pub fn iter(&self) -> impl Iterator<Item = (Position, Holders)> {
        positions_of(&self.game, &self.tables)
    }

    fn place(&self, position: &Position) -> (Material, usize) {
        let position = self.game.with_white_to_move(position);
        let slot = Material::slot(&self.game, &position);
        (Material::of(&position), slot)
    }

    /// Starts with both sides holding everything, and strikes out what the moves do not bear out
    /// until nothing changes.
    fn solve_both_turns(&mut self, material: Material) {
        let mut turns = vec![material, material.flipped()];
        turns.dedup();
        let slots = material.slots(&self.game);
        // After the nodes come the four things that a move to another material can lead to.
        let nodes = slots * turns.len();
        let mut holders = vec![Holders::both(true); nodes];
        holders.extend(
            [false, true]
                .into_iter()
                .flat_map(|mover| [false, true].map(|opponent| Holders { mover, opponent })),
        );
        let node_of = |next: &Position| {
            let (material, slot) = self.place(next);
            match turns.iter().position(|&turn| turn == material) {
                Some(turn) => turn * slots + slot,
                None => {
                    let known = self.get(next);
                    nodes + 2 * usize::from(known.mover) + usize::from(known.opponent)
                }
            }
        };
        let mut open = Vec::new();
        for (node, holders) in holders[..nodes].iter_mut().enumerate() {
            let Some(position) = turns[node / slots].position(&self.game, node % slots) else {
                continue;
            };
            let successors: Vec<usize> = self
                .game
                .successors(&position)
                .iter()
                .map(node_of)
                .collect();
            if successors.is_empty() {
                *holders = Holders::of(self.game.value_without_moves(&position));
            } else {
                open.push((node, successors));
            }
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (node, successors) in &open {
                let borne_out = Holders {
                    mover: successors.iter().any(|&next| holders[next].opponent),
                    opponent: successors.iter().all(|&next| holders[next].mover),
                };
                has_changed |= std::mem::replace(&mut holders[*node], borne_out) != borne_out;
            }
        }
        for (turn, table) in turns.into_iter().zip(holders.chunks(slots)) {
            self.tables.insert(turn, table.to_vec());
        }
    }
}
