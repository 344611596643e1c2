//! Leaves in the tables. A position that a table leaves out is played on by the reference rules.

use std::collections::BTreeSet;

use crownhead_core::Material;
use crownhead_reference::Position;
use crownhead_tables::{Stored, Tables};

use super::referee::Referee;
use crate::{Aim, Claim, Error};

/// What the tables say about a claim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeafTruth {
    True,
    False,
    /// It depends on a table that is missing, or on a bound table that does not tell.
    Unknown,
}

pub(super) struct Leaves<'a> {
    referee: &'a Referee<'a>,
    tables: &'a Tables,
    claim: Claim,
    uses_bounds: bool,
    /// The left-out positions between the leaf and the position in hand.
    path: Vec<Position>,
    /// The tables from which a value was read, some of them several times.
    pub materials: Vec<Material>,
    /// The exact tables that were asked for, and are not there.
    pub missing: BTreeSet<Material>,
}

impl<'a> Leaves<'a> {
    pub fn new(
        referee: &'a Referee,
        tables: &'a Tables,
        claim: Claim,
        uses_bounds: bool,
    ) -> Leaves<'a> {
        Leaves {
            referee,
            tables,
            claim,
            uses_bounds,
            path: Vec::new(),
            materials: Vec::new(),
            missing: BTreeSet::new(),
        }
    }

    /// Nothing found on one path is kept for another, so a repetition is simply endless play.
    pub fn answer(&mut self, position: &Position) -> Result<LeafTruth, Error> {
        let exported = self.referee.export(position);
        let stored = self.tables.probe_raw(&exported)?;
        if let Stored::Value(value) = stored {
            self.materials.push(exported.material());
            return Ok(LeafTruth::of(self.claim.is_met_by(exported.turn(), value)));
        }
        // A bound table shows that a side holds, and never that it wins.
        let is_bounded = self.uses_bounds
            && self.claim.aim == Aim::Hold
            && self.tables.has_bounds(exported.material());
        if is_bounded && let Some(bounds) = self.tables.probe_raw_bounds(&exported)? {
            if [bounds.least, bounds.most]
                .iter()
                .all(|&value| self.claim.is_met_by(exported.turn(), value))
            {
                self.materials.push(exported.material());
                return Ok(LeafTruth::True);
            }
            return Ok(LeafTruth::Unknown);
        }
        let moves = self.referee.moves(position)?;
        let Some(first) = moves.first() else {
            return Ok(LeafTruth::of(
                self.referee.ends_as_claimed(position, self.claim),
            ));
        };
        if stored == Stored::NoTable && !is_bounded && first.captured == 0 {
            self.missing.insert(exported.material());
            return Ok(LeafTruth::Unknown);
        }
        // A hole is played out only because its table is there, so that table is needed again.
        if self.uses_bounds && first.captured == 0 {
            self.materials.push(exported.material());
        }
        if self.path.contains(position) {
            return Ok(LeafTruth::of(self.claim.aim == Aim::Hold));
        }

        // One good move decides for the claimant, one bad move against.
        let is_claimant = exported.turn() == self.claim.side;
        let (decisive, mut answer) = (LeafTruth::of(is_claimant), LeafTruth::of(!is_claimant));
        self.path.push(*position);
        for legal in &moves {
            let reply = self.answer(&legal.result)?;
            if reply == decisive {
                answer = reply;
                break;
            }
            if reply == LeafTruth::Unknown {
                answer = reply;
                // Among lemmas only a "yes" is of use, and one doubtful reply rules that out.
                if self.uses_bounds && !is_claimant {
                    break;
                }
            }
        }
        self.path.pop();
        Ok(answer)
    }
}

impl LeafTruth {
    fn of(truth: bool) -> LeafTruth {
        if truth {
            LeafTruth::True
        } else {
            LeafTruth::False
        }
    }
}
