//! Gives a position its first entry: settled by the tables, or open with an estimated cost.

use crownhead_core::Position;
use crownhead_proof::{Claim, Goal};
use crownhead_tables::{Stored, Tables};

use crate::Error;
use crate::eval::{Evaluator, MOVE_FACTOR};
use crate::graph::{Cost, Graph, GraphEntry, Key, MAX_COST, Reason, Status};

/// Captures are played out before a position is estimated, up to this many in a row.
const MAX_CAPTURES: u32 = 8;

/// What all the solvers of a proof share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub graph: &'a Graph,
    pub tables: &'a Tables,
    pub evaluator: &'a Evaluator<'a>,
}

pub(crate) struct Appraiser<'a> {
    pub context: Context<'a>,
    claim: Claim,
    /// Entries added and not yet reported to the graph.
    added: usize,
    /// The positions that the tables leave out, on the way to the one in hand.
    holes: Vec<Position>,
}

impl<'a> Appraiser<'a> {
    pub fn new(context: Context<'a>, claim: Claim) -> Appraiser<'a> {
        Appraiser {
            context,
            claim,
            added: 0,
            holes: Vec::new(),
        }
    }

    /// The entry of a position, made now if it has none.
    #[inline]
    pub fn entry(&mut self, position: &Position, key: Key) -> Result<GraphEntry, Error> {
        self.entry_after(position, key, 0)
    }

    #[inline]
    fn entry_after(
        &mut self,
        position: &Position,
        key: Key,
        captures: u32,
    ) -> Result<GraphEntry, Error> {
        if let Some(entry) = self.context.graph.get(key) {
            return Ok(entry);
        }
        let status = self.appraise(position, captures)?;
        self.added += 1;
        if self.added == 64 {
            self.context
                .graph
                .count_insertions(std::mem::take(&mut self.added));
        }
        Ok(self
            .context
            .graph
            .insert(key, GraphEntry::VACANT.with_status(status)))
    }

    fn appraise(&mut self, position: &Position, captures: u32) -> Result<Status, Error> {
        let turn = position.turn();
        if position.can_capture(turn) {
            // Each level may multiply the entries, and the graph's spare room is finite.
            if captures < MAX_CAPTURES && !self.context.graph.is_crowded() {
                return self.play_captures(position, captures + 1);
            }
        } else if is_wiped_out(position) {
            return Ok(Status::Settled {
                is_true: turn != self.claim.side,
                reason: Reason::AllMoves,
            });
        } else if position.occupied().len() <= self.context.tables.max_pieces()
            && let Some(is_true) = self.by_tables(position)?
        {
            return Ok(Status::Settled {
                is_true,
                reason: Reason::Table,
            });
        }
        Ok(Status::Open(
            self.context.evaluator.cost(position, self.claim),
        ))
    }

    fn play_captures(&mut self, position: &Position, captures: u32) -> Result<Status, Error> {
        let is_claimant = position.turn() == self.claim.side;
        let mut cost: Option<Cost> = None;
        for (capture, index) in position.moves().iter().zip(0..) {
            let next = position.play(*capture);
            match self
                .entry_after(&next, Key::new(&next, self.claim), captures)?
                .status()
            {
                Status::Settled { is_true, .. } if is_true == is_claimant => {
                    return Ok(Status::Settled {
                        is_true,
                        reason: Reason::Move(index),
                    });
                }
                Status::Settled { .. } => {}
                Status::Open(more) if is_claimant => {
                    cost = Some((MOVE_FACTOR * more).min(cost.unwrap_or(MAX_COST)))
                }
                Status::Open(more) => cost = Some(more + cost.unwrap_or(0.0)),
            }
        }
        Ok(cost.map_or(
            Status::Settled {
                is_true: !is_claimant,
                reason: Reason::AllMoves,
            },
            Status::Open,
        ))
    }

    /// Whether the claim is true, if the tables settle it. Where they leave a position out, one
    /// good move answers this, while an exact value would need them all.
    fn by_tables(&mut self, position: &Position) -> Result<Option<bool>, Error> {
        let (claim, turn) = (self.claim, position.turn());
        match self.context.tables.probe_raw(position)? {
            Stored::Value(value) => return Ok(Some(claim.is_met_by(turn, value))),
            Stored::NoTable if !position.can_capture(turn) && !is_wiped_out(position) => {
                return Ok(None);
            }
            _ if self.holes.contains(position) => return Ok(Some(claim.goal == Goal::Hold)),
            _ => {}
        }
        let moves = position.moves();
        if moves.is_empty() {
            return Ok(Some(claim.is_met_by(turn, position.value_without_moves())));
        }
        let is_claimant = turn == claim.side;
        let mut answer = Some(!is_claimant);
        self.holes.push(*position);
        for chosen in &moves {
            let reply = self.by_tables(&position.play(chosen))?;
            if reply != Some(!is_claimant) {
                answer = reply;
            }
            if reply == Some(is_claimant) {
                break;
            }
        }
        self.holes.pop();
        Ok(answer)
    }
}

impl Drop for Appraiser<'_> {
    fn drop(&mut self) {
        self.context.graph.count_insertions(self.added);
    }
}

/// Whether the mover has lost its last piece, or its royal.
#[inline]
fn is_wiped_out(position: &Position) -> bool {
    let own = position.pieces(position.turn());
    own.is_empty() || !position.royals().is_empty() && !own.intersects(position.royals())
}
