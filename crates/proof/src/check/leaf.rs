//! Leaves in the tables. A position that a table leaves out is played on by the reference rules.

use std::collections::BTreeSet;

use crownhead_core::Material;
use crownhead_reference::Position;
use crownhead_tables::{Error, Stored, Tables};

use super::board::Board;
use crate::{Claim, Goal};

/// What the tables say about a claim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    True,
    False,
    /// It depends on this missing table.
    Needs(Material),
}

pub(super) struct Leaves<'a> {
    board: &'a Board,
    tables: &'a Tables,
    claim: Claim,
    /// The left-out positions between the leaf and the position in hand.
    path: Vec<Position>,
    /// The tables from which a value was read.
    pub materials: BTreeSet<Material>,
}

impl<'a> Leaves<'a> {
    pub fn new(board: &'a Board, tables: &'a Tables, claim: Claim) -> Leaves<'a> {
        Leaves {
            board,
            tables,
            claim,
            path: Vec::new(),
            materials: BTreeSet::new(),
        }
    }

    /// Nothing found on one path is kept for another, so a repetition is simply endless play.
    pub fn answer(&mut self, position: &Position) -> Result<Answer, Error> {
        let exported = self.board.export(position);
        let stored = self.tables.probe_raw(&exported)?;
        if let Stored::Value(value) = stored {
            self.materials.insert(exported.material());
            return Ok(Answer::of(self.claim.is_met_by(exported.turn(), value)));
        }
        let moves = self.board.moves(position);
        let Some(first) = moves.first() else {
            return Ok(Answer::of(self.board.ends_as_claimed(position, self.claim)));
        };
        if stored == Stored::NoTable && first.captured == 0 {
            return Ok(Answer::Needs(exported.material()));
        }
        if self.path.contains(position) {
            return Ok(Answer::of(self.claim.goal == Goal::Hold));
        }

        // One good move decides for the claimant, one bad move against.
        let is_claimant = exported.turn() == self.claim.side;
        let (decisive, mut answer) = (Answer::of(is_claimant), Answer::of(!is_claimant));
        self.path.push(*position);
        for legal in &moves {
            let reply = self.answer(&legal.result)?;
            if reply == decisive {
                answer = reply;
                break;
            }
            if let Answer::Needs(_) = reply {
                answer = reply;
            }
        }
        self.path.pop();
        Ok(answer)
    }
}

impl Answer {
    fn of(truth: bool) -> Answer {
        if truth { Answer::True } else { Answer::False }
    }
}
