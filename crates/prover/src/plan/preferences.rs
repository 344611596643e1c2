//! The moves that the user's line and earlier pieces have chosen. They steer, and prove nothing.

use std::collections::HashMap;

use crownhead_certificate::{Claim, Piece};
use crownhead_core::{Move, Position};

use crate::Options;

pub(crate) struct Preferences {
    /// The root, and the positions along the user's line.
    line: Vec<Position>,
    /// The move of the side that holds on the way to a piece. The latest piece decides.
    choices: HashMap<Position, Move>,
}

impl Preferences {
    pub fn new(root: &Position, options: &Options) -> Preferences {
        let mut pieces = Vec::from_iter(options.pieces.iter().map(|piece| &**piece));
        pieces.extend(&options.record);
        pieces.sort_by_key(|piece| piece.entry().finished);
        Preferences {
            line: [&[*root], &options.seed[..]].concat(),
            choices: pieces.into_iter().flat_map(Piece::choices).collect(),
        }
    }

    pub fn is_on_line(&self, position: &Position) -> bool {
        self.line.contains(position)
    }

    pub fn has_pieces_below(&self, position: &Position, claim: Claim) -> bool {
        position.turn() == claim.side && self.choices.contains_key(position)
    }

    /// The move of the side to move, if that is to hold.
    pub fn choice(&self, position: &Position) -> Option<Move> {
        (self.move_on_line(position)).or_else(|| self.choices.get(position).copied())
    }

    pub fn move_on_line(&self, position: &Position) -> Option<Move> {
        let next = (self.line.windows(2)).find(|pair| pair[0] == *position && pair[1] != *position);
        let moves = position.moves();
        next.and_then(|pair| {
            moves
                .into_iter()
                .find(|&played| position.play(played) == pair[1])
        })
    }
}
