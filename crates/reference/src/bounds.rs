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

/// The most pieces of each kind of material that is solved. Above the last there are only men.
#[derive(Clone, Copy, Debug)]
pub struct Layers {
    /// Those that are solved exactly.
    pub exact: usize,
    /// Those in which both sides have kings.
    pub two_sided: usize,
    /// Those in which one side has. With just so many pieces, that side is not behind.
    pub one_sided: usize,
    /// The most plain kings of a side, unless the material is solved exactly.
    pub max_kings: usize,
}

impl Layers {
    /// Whether a position of so many pieces may have as many sides with kings as a material.
    fn allows(self, pieces: usize, material: Material) -> bool {
        let crowned = material.sides().iter().filter(|side| side.0 > 0).count();
        pieces <= [usize::MAX, self.one_sided, self.two_sided][crowned]
    }

    /// Whether a side with `own` of so many pieces must do without a king.
    fn denies_kings(self, own: usize, pieces: usize) -> bool {
        pieces > self.two_sided && pieces == self.one_sided && 2 * own < pieces
    }

    fn is_bounded(self, material: Material) -> bool {
        let pieces = material.pieces();
        let fits = |(kings, own): (usize, usize)| match self.denies_kings(own, pieces) {
            true => kings == 0,
            false => kings <= self.max_kings,
        };
        pieces > self.exact
            && self.allows(pieces, material)
            && material.sides().into_iter().all(fits)
    }
}

/// Exact values of up to a few pieces, and above them the largest sets that each side can stay in.
///
/// A side holds if it can keep play among the solved materials for ever, or reach an exact value
/// that is no loss. Nobody holds a position of any other material, even one with no move, or one that
/// a move has given more sides with kings than were allowed before it.
pub struct BoundSolution {
    game: Rulebook,
    layers: Layers,
    exact: Solution,
    tables: BTreeMap<Material, Vec<Holders>>,
}

impl BoundSolution {
    /// Solves the materials of up to `pieces` pieces that lie in the layers.
    pub fn new(game: &Rulebook, pieces: usize, layers: Layers) -> BoundSolution {
        let mut solution = BoundSolution {
            game: game.clone(),
            layers,
            exact: Solution::new(game, layers.exact),
            tables: BTreeMap::new(),
        };
        for material in Material::up_to(game, pieces) {
            if layers.is_bounded(material) && !solution.tables.contains_key(&material) {
                solution.solve_both_turns(material);
            }
        }
        solution
    }

    /// Who holds a position that is reached from one of so many pieces.
    fn after_move(&self, pieces: usize, position: &Position) -> Holders {
        let royals = if self.game.field.rules.royals {
            position.royals
        } else {
            u64::MAX
        };
        if position.mover() & royals == 0 {
            return Holders::of(Value::Loss);
        }
        let material = Material::of(position);
        let (kings, own) = material.sides()[usize::from(position.white_to_move)];
        if !self.layers.allows(pieces, material)
            || kings > 0 && self.layers.denies_kings(own, pieces)
        {
            return Holders::both(false);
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
                    let known = self.after_move(turns[0].pieces(), next);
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
