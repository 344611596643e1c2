//! Follows the reference rules from one position to lemmas and into the tables.
//!
//! The search is short: whatever the claimant plays, its opponent must then capture, or is to move in
//! a quiet position, where only a lemma or a table will do. Sacrifices can follow each other for long,
//! and are seldom the answer, so the search deepens by one quiet move of the claimant at a time.

use crownhead_reference::{Move, Position};
use crownhead_tables::Tables;

use super::leaf::{LeafTruth, Leaves};
use super::parts::Passed;
use super::referee::Referee;
use crate::lemmas::{Found, LemmaIndex, Placement};
use crate::{Aim, Claim, Error, Flaw, FlawSite};

/// The rank of a root, which may rest on any lemma.
pub(crate) const ABOVE_ALL: u64 = u64::MAX;

/// Why a claim is true of a position.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ground {
    /// The tables, or the end of the game.
    Leaf,
    /// The claimant moves to this position.
    Reply(Position),
    /// All of the opponent's moves.
    AllMoves,
    /// A lemma.
    Lemma(Found),
}

/// The lemmas that a closure may rest on. A plain check needs only `first_of`. The other methods record
/// the way that was found, and cannot change an answer.
pub(crate) trait Lemmas {
    /// One of these positions that is a lemma of a rank below the one given, by its index.
    fn first_of(
        &self,
        placements: impl Iterator<Item = Placement>,
        below: u64,
    ) -> Option<(usize, Found)>;

    /// Records a step, and gives a mark by which it and all later steps can be retracted.
    fn note(&mut self, _: &Position, _: Ground) -> usize {
        0
    }

    fn retract(&mut self, _mark: usize) {}
}

impl Lemmas for &LemmaIndex {
    fn first_of(
        &self,
        placements: impl Iterator<Item = Placement>,
        below: u64,
    ) -> Option<(usize, Found)> {
        let mut placements = placements.enumerate();
        placements.find_map(|(index, placement)| Some((index, self.find(placement, below)?)))
    }
}

pub(crate) struct Closure<'a, L> {
    referee: &'a Referee<'a>,
    claim: Claim,
    pub lemmas: L,
    leaves: Leaves<'a>,
    table_pieces: u32,
    /// Only lemmas of a lower rank count.
    rank: u64,
    /// Whether a deeper search would try more moves.
    was_cut_short: bool,
    pub passed: Passed,
}

impl<'a, L: Lemmas> Closure<'a, L> {
    pub fn new(referee: &'a Referee, tables: &'a Tables, claim: Claim, lemmas: L) -> Self {
        Closure {
            referee,
            claim,
            lemmas,
            leaves: Leaves::new(referee, tables, claim, true),
            table_pieces: tables.max_bounded_pieces(),
            rank: ABOVE_ALL,
            was_cut_short: false,
            passed: Passed::default(),
        }
    }

    /// Why the claim does not follow in a position from the lemmas below a rank, if it does not.
    pub fn flaw_at(&mut self, position: &Position, rank: u64) -> Result<Option<Flaw>, Error> {
        self.begin(rank);
        Ok((!self.shows_at_any_depth(position)?).then_some(Flaw::NotClosed(None)))
    }

    /// Why a lemma does not follow from the others, if it does not.
    pub fn flaw_of_lemma(&mut self, position: &Position, rank: u64) -> Result<Option<Flaw>, Error> {
        self.begin(rank);
        let moves = self.referee.moves(position)?;
        if moves.is_empty() && !self.referee.ends_as_claimed(position, self.claim) {
            return Ok(Some(Flaw::FalseEnd));
        }
        for legal in &moves {
            if !self.shows_at_any_depth(&legal.result)? {
                let unanswered = self.referee.text(Referee::step(position, legal));
                return Ok(Some(Flaw::NotClosed(Some(unanswered))));
            }
        }
        self.passed.positions += 1;
        Ok(None)
    }

    pub fn invalid(&self, position: &Position, part: Option<u64>, flaw: Flaw) -> Error {
        let place = Box::new(FlawSite {
            claim: self.claim,
            fen: self.referee.export(position).fen(),
            plies: 0,
            part,
        });
        Error::Invalid { place, flaw }
    }

    /// A hold may rest on any lemma, since endless play is a draw.
    fn begin(&mut self, rank: u64) {
        self.rank = match self.claim.aim {
            Aim::Hold => ABOVE_ALL,
            Aim::Win => rank,
        };
        self.referee.start_afresh();
        self.lemmas.retract(0);
    }

    fn shows_at_any_depth(&mut self, position: &Position) -> Result<bool, Error> {
        for depth in 1.. {
            self.was_cut_short = false;
            if self.shows(position, depth)? {
                return Ok(true);
            }
            if !self.was_cut_short {
                break;
            }
        }
        Ok(false)
    }

    /// The claimant may make `depth` quiet moves, and one more into a lemma.
    fn shows(&mut self, position: &Position, depth: u32) -> Result<bool, Error> {
        let own =
            (Referee::turn(position) != self.claim.side).then(|| Referee::placement(position));
        match self.lemmas.first_of(own.into_iter(), self.rank) {
            Some((_, lemma)) => Ok(self.found(position, Ground::Lemma(lemma))),
            None => self.shows_by_play(position, depth),
        }
    }

    fn shows_by_play(&mut self, position: &Position, depth: u32) -> Result<bool, Error> {
        let forced = self.referee.forced_moves(position)?;
        if forced.as_ref().is_some_and(Vec::is_empty) {
            return Ok(self.referee.ends_as_claimed(position, self.claim)
                && self.found(position, Ground::Leaf));
        }
        if forced.is_none() && position.pieces() <= self.table_pieces {
            self.leaves.materials.clear();
            match self.leaves.answer(position)? {
                LeafTruth::True => {
                    self.passed.materials.extend(&self.leaves.materials);
                    self.passed.table_leaves += 1;
                    return Ok(self.found(position, Ground::Leaf));
                }
                LeafTruth::False => return Ok(false),
                LeafTruth::Unknown => {}
            }
        }
        match (Referee::turn(position) == self.claim.side, forced) {
            (true, Some(captures)) => self.has_reply(position, &captures, Some(depth)),
            (true, None) => {
                let moves = self.referee.moves(position)?;
                self.has_reply(position, &moves, depth.checked_sub(1))
            }
            (false, Some(captures)) => self.meets_all(position, &captures, depth),
            (false, None) => Ok(false),
        }
    }

    /// A lemma is far quicker to look up than a move is to follow, so all are tried for that first.
    /// With no `depth` left, that is all.
    fn has_reply(
        &mut self,
        position: &Position,
        moves: &[Move],
        depth: Option<u32>,
    ) -> Result<bool, Error> {
        let placements = moves.iter().map(|legal| Referee::placement(&legal.result));
        if let Some((index, lemma)) = self.lemmas.first_of(placements, self.rank) {
            let (next, lemma) = (moves[index].result, Ground::Lemma(lemma));
            return Ok(self.found(position, Ground::Reply(next)) && self.found(&next, lemma));
        }
        let Some(depth) = depth else {
            self.was_cut_short = true;
            return Ok(false);
        };
        for legal in moves {
            let mark = self.lemmas.note(position, Ground::Reply(legal.result));
            if self.shows_by_play(&legal.result, depth)? {
                return Ok(true);
            }
            self.lemmas.retract(mark);
        }
        Ok(false)
    }

    fn meets_all(
        &mut self,
        position: &Position,
        moves: &[Move],
        depth: u32,
    ) -> Result<bool, Error> {
        let mark = self.lemmas.note(position, Ground::AllMoves);
        for legal in moves {
            if !self.shows(&legal.result, depth)? {
                self.lemmas.retract(mark);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn found(&mut self, position: &Position, ground: Ground) -> bool {
        self.lemmas.note(position, ground);
        true
    }
}
