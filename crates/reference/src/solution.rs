//! Every position of up to a few pieces, solved and held in memory.

use std::collections::BTreeMap;

use crate::material::{Material, positions_of};
use crate::position::{Position, Value};
use crate::retrograde::{Successor, ValueInPlies, settle};
use crate::rulebook::Rulebook;

/// What best play makes of a position. The winner hurries and the loser holds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SolvedValue {
    /// The value for the side to move.
    pub value: Value,
    /// Plies until the loser has no move; `None` for a draw.
    pub plies_to_end: Option<u16>,
    /// Plies up to and including the next [conversion](crate::Move::converts), or until the loser
    /// has no move; `None` for a draw.
    pub plies_to_conversion: Option<u16>,
}

/// The outcomes of all positions in which both sides have a piece (in philosophy, their royal).
pub struct Solution {
    game: Rulebook,
    tables: BTreeMap<Material, Vec<SolvedValue>>,
}

/// A move, as the solver needs it.
#[derive(Clone, Copy)]
enum Edge {
    Within {
        node: u32,
        converts: bool,
    },
    /// To a finished game or another material, which is always a conversion.
    Out(ValueInPlies),
}

impl Solution {
    /// Solves every position of up to `pieces` pieces. Four pieces on 32 squares take seconds;
    /// each further piece takes about thirty times as long, and as much more memory.
    pub fn new(game: &Rulebook, pieces: usize) -> Solution {
        let mut solution = Solution {
            game: game.clone(),
            tables: BTreeMap::new(),
        };
        for material in Material::up_to(game, pieces) {
            if !solution.tables.contains_key(&material) {
                solution.solve_both_turns(material);
            }
        }
        solution
    }

    /// The outcome of a valid position, with either side to move; `None` if it was not solved.
    pub fn get(&self, position: &Position) -> Option<SolvedValue> {
        let position = self.game.with_white_to_move(position);
        let table = self.tables.get(&Material::of(&position))?;
        Some(table[Material::slot(&self.game, &position)])
    }

    /// Every solved position with White to move. [`Rulebook::flipped`] gives the rest.
    pub fn iter(&self) -> impl Iterator<Item = (Position, SolvedValue)> {
        positions_of(&self.game, &self.tables)
    }

    /// Solves a material together with its mirror image, into which its quiet moves lead. The
    /// nodes are the slots of the first, then those of the second.
    fn solve_both_turns(&mut self, material: Material) {
        let mut turns = vec![material, material.flipped()];
        turns.dedup();
        let slots = material.slots(&self.game);
        let (mut edges, mut starts) = (Vec::new(), vec![0]);
        for node in 0..slots * turns.len() {
            if let Some(position) = turns[node / slots].position(&self.game, node % slots) {
                self.add_edges(&position, &turns, slots, &mut edges);
            }
            starts.push(edges.len());
        }
        let edges_of = |node: usize| edges[starts[node]..starts[node + 1]].iter();

        let to_end = settle(starts.len() - 1, |node| {
            edges_of(node).map(|&edge| match edge {
                Edge::Within { node, .. } => Successor::Node(node),
                Edge::Out(distance) => Successor::Known(distance),
            })
        });
        let to_conversion = settle(starts.len() - 1, |node| {
            edges_of(node).map(|&edge| match edge {
                Edge::Within {
                    node,
                    converts: false,
                } => Successor::Node(node),
                Edge::Within {
                    node,
                    converts: true,
                } => Successor::Known((to_end[node as usize].0, 0)),
                Edge::Out((value, _)) => Successor::Known((value, 0)),
            })
        });

        let mut outcomes =
            to_end
                .iter()
                .zip(&to_conversion)
                .map(|(&(value, end), &(again, conversion))| {
                    assert_eq!(value, again, "the value does not depend on the metric");
                    let decisive = value != Value::Draw;
                    SolvedValue {
                        value,
                        plies_to_end: decisive.then_some(end),
                        plies_to_conversion: decisive.then_some(conversion),
                    }
                });
        for turn in turns {
            self.tables
                .insert(turn, outcomes.by_ref().take(slots).collect());
        }
    }

    fn add_edges(
        &self,
        position: &Position,
        turns: &[Material],
        slots: usize,
        edges: &mut Vec<Edge>,
    ) {
        let moves = self.game.moves(position);
        if moves.is_empty() && self.game.value_without_moves(position) == Value::Draw {
            edges.push(Edge::Out((Value::Draw, 0)));
        }
        for legal in moves {
            let next = self.game.with_white_to_move(&legal.result);
            let material = Material::of(&next);
            edges.push(
                if let Some(turn) = turns.iter().position(|&turn| turn == material) {
                    let node = turn * slots + Material::slot(&self.game, &next);
                    Edge::Within {
                        node: u32::try_from(node).expect("a material fits in memory"),
                        converts: legal.converts,
                    }
                } else if let Some(outcome) = self.get(&next) {
                    Edge::Out((outcome.value, outcome.plies_to_end.unwrap_or(0)))
                } else {
                    assert!(
                        self.game.moves(&next).is_empty(),
                        "only finished games have no table"
                    );
                    Edge::Out((Value::Loss, 0))
                },
            );
        }
    }
}
