//! Checked lemmas, to be followed move by move. Each answer is found as the checker would find it.

use std::sync::Arc;

use crownhead_core::{Move, Position, Variant};
use crownhead_system::Cancel;
use crownhead_tables::Tables;

use crate::check::{ABOVE_ALL, Allowance, Closure, Ground, Referee};
use crate::follow::{Trail, move_to};
use crate::lemmas::{LemmaIndex, LemmaSet};
use crate::{Aim, CheckedPiece, Claim, Conclusion, Piece, Proof};

/// The filter in front of the many sets of pieces takes at most so many bytes.
const FILTER_BYTES: u64 = 64 << 20;

/// What a certificate or the record proves of any position from which its lemmas are in reach. Only a
/// valid certificate has one.
pub struct Guide {
    tables: Arc<Tables>,
    /// Each serves the other colour too, with the board turned round.
    indexes: Vec<LemmaIndex>,
    /// If set, it says nothing of what the tables alone show, nor of a position with fewer pieces.
    least_pieces: Option<u32>,
    is_record: bool,
    positions: u64,
}

impl Guide {
    /// The guide to a proof that was checked with these tables.
    pub fn new(proof: &Proof, tables: Arc<Tables>) -> Guide {
        let index = |set: &LemmaSet| LemmaIndex::new(set.topic(), std::slice::from_ref(set), 0);
        Guide {
            tables,
            indexes: proof.sets.iter().map(index).collect(),
            least_pieces: None,
            is_record: false,
            positions: proof.report.positions,
        }
    }

    /// The guide to the tops of some pieces, all of whose lemmas and premises are taken on trust.
    pub fn of_record(tops: &[Piece], tables: Arc<Tables>) -> Guide {
        let sets = tops.iter().flat_map(|top| [top.lemmas(), top.premises()]);
        Guide {
            is_record: true,
            ..Guide::of_holds(Vec::from_iter(sets.cloned()), tables)
        }
    }

    /// The guide to pieces that prove each other's premises.
    pub fn of_pieces(pieces: &[CheckedPiece], tables: Arc<Tables>) -> Guide {
        Guide::of_holds(
            pieces.iter().map(|it| it.lemmas().clone()).collect(),
            tables,
        )
    }

    fn of_holds(sets: Vec<LemmaSet>, tables: Arc<Tables>) -> Guide {
        let topic = Piece::topic(tables.variant());
        let index = LemmaIndex::new(topic, &sets, FILTER_BYTES);
        let guide = Guide {
            tables,
            positions: index.len(),
            indexes: vec![index],
            least_pieces: None,
            is_record: false,
        };
        guide.only_near_lemmas()
    }

    /// For a guide that nobody asked for: it speaks only where play reaches one of its lemmas.
    #[must_use]
    pub fn only_near_lemmas(self) -> Guide {
        let firsts = self.sets().filter_map(|set| set.iter().next());
        let least = firsts.map(|lemma| lemma.key.pieces()).min();
        Guide {
            least_pieces: Some(least.unwrap_or(u32::MAX)),
            ..self
        }
    }

    fn sets(&self) -> impl Iterator<Item = &LemmaSet> {
        self.indexes.iter().flat_map(LemmaIndex::sets)
    }

    /// Each claim with its lemmas. Those that need the board turned round come last.
    fn claims(&self) -> impl Iterator<Item = (Claim, &LemmaIndex)> {
        let own = self.indexes.iter().map(|it| (it.topic().claim, it));
        let turned = own.clone().map(|(Claim { side, aim }, index)| {
            let side = !side;
            (Claim { side, aim }, index)
        });
        own.chain(turned)
    }

    /// The game of its positions.
    pub fn variant(&self) -> Variant {
        self.tables.variant()
    }

    /// Whether it rests on the record, and not on a check that was made here.
    pub fn is_record(&self) -> bool {
        self.is_record
    }

    /// The size of its certificate, as a check counts it.
    pub fn positions(&self) -> u64 {
        self.positions
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        let held = self.sets().filter(|set| !set.is_mapped());
        held.map(|set| set.bytes().len() as u64).sum()
    }

    /// False if it is sure to say nothing of a position, or of any that follows it.
    pub fn may_reach(&self, position: &Position) -> bool {
        position.variant() == self.variant()
            && position.occupied().len() >= self.least_pieces.unwrap_or(0)
    }

    /// What is proved of a position.
    pub fn conclusion(&self, position: &Position) -> Option<Conclusion> {
        let is_shown =
            |&entry: &(Claim, &LemmaIndex)| self.follow(entry, position, ABOVE_ALL).is_some();
        let proved = Vec::from_iter(self.claims().filter(is_shown).map(|entry| entry.0));
        Conclusion::strongest(position.turn(), |claim| proved.contains(&claim))
    }

    /// The move that the mover's own proof plays in a position. Following a win reaches the tables or
    /// the end of the game, since each move leads to the lowest rank that it can.
    pub fn choice(&self, position: &Position) -> Option<Move> {
        let (own, mut played) = (self.claims())
            .filter(|(claim, _)| claim.side == position.turn())
            .find_map(|own| Some((own, self.follow(own, position, ABOVE_ALL)?)))?;
        let (mut fails, mut does) = (0, ABOVE_ALL);
        while own.0.aim == Aim::Win && fails < does {
            let middle = fails + (does - fails) / 2;
            match self.follow(own, position, middle) {
                Some(sooner) => (played, does) = (sooner, middle),
                None => fails = middle + 1,
            }
        }
        played
    }

    /// None unless the claim follows from the lemmas below a rank, and then the claimant's move if it has
    /// one. A damaged table proves nothing here, and is reported by whoever probes it.
    fn follow(
        &self,
        (claim, index): (Claim, &LemmaIndex),
        position: &Position,
        rank: u64,
    ) -> Option<Option<Move>> {
        if !self.may_reach(position) {
            return None;
        }
        let topic = index.topic();
        let facing = |position: Position| match topic.claim == claim {
            true => position,
            false => position.mirrored(),
        };
        let allowance = Allowance::for_bytes(0, &Cancel::default());
        let referee = Referee::new(topic.variant, &allowance);
        let mut closure = Closure::new(&referee, &self.tables, topic.claim, Trail::through(index));
        let flaw = closure.flaw_at(&Referee::import(&facing(*position)), rank);
        let steps = closure.lemmas.steps;
        let is_near = steps.iter().any(|step| matches!(step.1, Ground::Lemma(_)));
        let was_asked_for = self.least_pieces.is_none() && topic.claim == claim;
        (flaw.ok()?.is_none() && (is_near || was_asked_for)).then(|| match steps[0].1 {
            Ground::Reply(next) => move_to(position, &facing(referee.export(&next))),
            _ => None,
        })
    }
}

impl std::fmt::Debug for Guide {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.sets()).finish()
    }
}
