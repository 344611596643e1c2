//! Leaf initialisation. It gives a position its first entry: settled by the tables or the store, or open with an estimated cost.

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{MoveList, Position};
use crownhead_tables::{Metric, Tables};

use crate::Error;
use crate::eval::{Estimator, ProofEvaluator};
use crate::graph::{Graph, GraphEntry, Key, Reason, Status};
use crate::proof_number::{MAX_PROOF_NUMBER, ProofNumber};
use crate::store::LemmaStore;
use crate::tuning::{LEARNED_MOVE_FACTOR, MAX_CAPTURES};

/// What all the solvers of a proof share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub graph: &'a Graph,
    pub tables: &'a Tables,
    pub store: &'a LemmaStore,
    pub evaluator: &'a ProofEvaluator<'a>,
}

pub(crate) struct LeafInitialiser<'a> {
    pub context: Context<'a>,
    claim: Claim,
    estimator: Estimator<'a>,
    /// For the opposite claim.
    pub opposite: Estimator<'a>,
    /// Entries added and not yet reported to the graph.
    added: usize,
}

impl<'a> LeafInitialiser<'a> {
    pub fn new(context: Context<'a>, claim: Claim) -> LeafInitialiser<'a> {
        LeafInitialiser {
            context,
            claim,
            estimator: Estimator::new(context.evaluator, claim),
            opposite: Estimator::new(context.evaluator, claim.opposite()),
            added: 0,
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
            return Ok(self.brought_up_to_date(entry, position, key));
        }
        let status = self.initialise(position, captures)?;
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

    /// Lemmas that came from elsewhere settle an open entry when it is next looked at.
    #[inline]
    fn brought_up_to_date(&self, entry: GraphEntry, position: &Position, key: Key) -> GraphEntry {
        let Context { graph, store, .. } = self.context;
        if store.is_ahead_of_graph
            && !entry.is_settled()
            && !position.can_capture(position.turn())
            && let Some(is_true) = store.truth(position, self.claim)
        {
            let settle = |entry: GraphEntry| {
                entry.with_status(Status::Settled {
                    is_true,
                    reason: Reason::Table,
                })
            };
            graph.update(key, settle);
            return settle(entry);
        }
        entry
    }

    /// Whether the claim is true of a quiet position, if a table or a lemma says.
    fn look_up(&self, position: &Position) -> Result<Option<bool>, Error> {
        let (Context { tables, store, .. }, claim) = (self.context, self.claim);
        if position.occupied().len() <= tables.max_bounded_pieces() {
            let (material, to_hold) = (position.material(), claim.aim == Aim::Hold);
            let truth = if tables.has(material, Metric::Wdl) {
                let value = tables.probe(position)?;
                value.map(|value| claim.is_met_by(position.turn(), value))
            } else if tables.has_bounds(material) {
                // A bound table shows that a side holds, and nothing else.
                let defender = if to_hold { claim.side } else { !claim.side };
                tables.holds(position, defender)?.then_some(to_hold)
            } else {
                None
            };
            if truth.is_some() {
                store.used_tables.note(material);
                return Ok(truth);
            }
        }
        Ok(store.truth(position, claim))
    }

    fn initialise(&mut self, position: &Position, captures: u32) -> Result<Status, Error> {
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
        } else if let Some(is_true) = self.look_up(position)? {
            return Ok(Status::Settled {
                is_true,
                reason: Reason::Table,
            });
        }
        Ok(Status::Open(self.estimator.cost(position)))
    }

    fn play_captures(&mut self, position: &Position, captures: u32) -> Result<Status, Error> {
        let is_claimant = position.turn() == self.claim.side;
        let mut cost: Option<ProofNumber> = None;
        let mut moves = MoveList::default();
        position.fill_moves(&mut moves);
        for (capture, index) in moves.iter().zip(0..) {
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
                    cost = Some((LEARNED_MOVE_FACTOR * more).min(cost.unwrap_or(MAX_PROOF_NUMBER)))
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
}

impl Drop for LeafInitialiser<'_> {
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
