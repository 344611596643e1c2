//! Appraises a position that no solver has entered: settled by the tables or the store, or open with an
//! estimated cost. Such positions are several times the others, and quick to appraise again, so the
//! graph does not keep them.

use crownhead_certificate::Aim;
use crownhead_core::{Move, MoveList, Position};
use crownhead_tables::{Metric, Tables};
use smallvec::SmallVec;

use crate::Error;
use crate::eval::{Estimator, ProofEvaluator};
use crate::facing::{DEFENDER, searched};
use crate::graph::{Graph, GraphEntry, Key, Status};
use crate::proof_number::{MAX_PROOF_NUMBER, ProofNumber};
use crate::recent::RecentAppraisals;
use crate::store::LemmaStore;
use crate::tuning::{MAX_CAPTURES, MOVE_FACTOR};

/// What all the solvers of a proof share.
pub(crate) struct Context<'a> {
    pub graph: Graph,
    pub tables: &'a Tables,
    pub store: LemmaStore,
    pub recent: RecentAppraisals,
    pub evaluator: ProofEvaluator<'a>,
}

/// Where a move leads, once the captures that leave no choice are played. Either side may be to move.
#[derive(Clone, Copy)]
pub(crate) struct Successor {
    pub position: Position,
    pub key: Key,
    /// What the claimant's captures on the way multiply its cost by.
    pub factor: f32,
    pub is_quiet: bool,
    /// Whether the move can be undone.
    pub is_reversible: bool,
}

impl Successor {
    /// The position itself, with nothing played.
    pub fn at(position: &Position, aim: Aim) -> Successor {
        Successor {
            position: *position,
            key: Key::new(position, aim),
            factor: 1.0,
            is_quiet: !position.can_capture(position.turn()),
            is_reversible: false,
        }
    }
}

pub(crate) struct Appraiser<'a> {
    pub context: &'a Context<'a>,
    pub aim: Aim,
    pub estimator: Estimator<'a>,
    /// For the opposite claim.
    pub opposite: Estimator<'a>,
    moves: MoveList,
    captures: MoveList,
}

impl<'a> Appraiser<'a> {
    pub fn new(context: &'a Context<'a>, aim: Aim) -> Appraiser<'a> {
        Appraiser {
            context,
            aim,
            estimator: Estimator::new(&context.evaluator, searched(aim)),
            opposite: Estimator::new(&context.evaluator, searched(aim).opposite()),
            moves: MoveList::default(),
            captures: MoveList::default(),
        }
    }

    /// Gives `each` the successors of a position, and starts to fetch what is known of them.
    #[inline]
    pub fn for_each_successor(&mut self, position: &Position, mut each: impl FnMut(Successor)) {
        position.fill_moves(&mut self.moves);
        for index in 0..self.moves.len() {
            let successor = self.successor(position, self.moves[index]);
            self.context.graph.touch(successor.key);
            self.context.recent.touch(successor.key);
            self.context.store.touch(&successor.position);
            each(successor);
        }
    }

    pub fn successors(&mut self, position: &Position) -> SmallVec<[Successor; 12]> {
        let mut successors = SmallVec::new();
        self.for_each_successor(position, |successor| successors.push(successor));
        successors
    }

    #[inline]
    fn successor(&mut self, parent: &Position, chosen: Move) -> Successor {
        let (mut position, mut factor) = (parent.play(chosen), 1.0);
        let mut is_reversible = !parent.is_conversion(chosen);
        let is_quiet = loop {
            if !position.can_capture(position.turn()) {
                break true;
            }
            position.fill_moves(&mut self.captures);
            let [only] = self.captures[..] else {
                break false;
            };
            if position.turn() == searched(self.aim).side {
                factor *= MOVE_FACTOR as f32;
            }
            (position, is_reversible) = (position.play(only), false);
        };
        Successor {
            position,
            key: Key::new(&position, self.aim),
            factor,
            is_quiet,
            is_reversible,
        }
    }

    /// The entry that a position has, or else would get.
    #[inline]
    pub fn entry(&mut self, at: &Successor) -> Result<GraphEntry, Error> {
        self.entry_after(at, 0)
    }

    fn entry_after(&mut self, at: &Successor, captures: u32) -> Result<GraphEntry, Error> {
        Ok(match self.recall(at) {
            Some(entry) => entry,
            None => match self.resolve_after(at, captures)? {
                Some(status) => status.into(),
                None => self.estimate(at).into(),
            },
        })
    }

    /// What the graph, the store or a recent appraisal says.
    #[inline]
    pub fn recall(&self, at: &Successor) -> Option<GraphEntry> {
        let Context {
            graph,
            store,
            recent,
            ..
        } = self.context;
        match graph.get(at.key) {
            Some(entry) if entry.is_settled() => Some(entry),
            open => (store.status(&at.position).map(Into::into).or(open))
                .or_else(|| recent.get(at.key).map(Into::into)),
        }
    }

    /// A better estimate of a quiet position in which the claimant's opponent is to move, from its
    /// successors. None if one of those refutes it.
    pub fn second_look(&mut self, position: &Position) -> Result<Option<ProofNumber>, Error> {
        let mut total = 0.0;
        for next in &self.successors(position) {
            match self.entry(next)?.status() {
                Status::Open(cost) => total += cost * ProofNumber::from(next.factor),
                status if (status == Status::Held) == (self.aim == Aim::Hold) => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(total))
    }

    /// The status that the rules, the tables or a choice of captures give. None if it takes an estimate.
    #[inline]
    pub fn resolve(&mut self, at: &Successor) -> Result<Option<Status>, Error> {
        self.resolve_after(at, 0)
    }

    #[inline]
    fn resolve_after(&mut self, at: &Successor, captures: u32) -> Result<Option<Status>, Error> {
        let position = &at.position;
        match at.is_quiet {
            true if is_wiped_out(position) => Ok(Some(settled(position.turn() != DEFENDER))),
            true if position.occupied().len() > self.context.tables.max_bounded_pieces() => {
                Ok(None)
            }
            true => Ok((self.look_up(position)?).map(|it| self.context.recent.keep(at.key, it))),
            false if captures < MAX_CAPTURES => self.play_captures(position, captures).map(Some),
            false => Ok(None),
        }
    }

    #[inline]
    pub fn estimate(&mut self, at: &Successor) -> Status {
        let cost = self.estimator.cost(&at.position);
        self.context.recent.keep(at.key, Status::Open(cost))
    }

    fn look_up(&self, position: &Position) -> Result<Option<Status>, Error> {
        let (tables, material) = (self.context.tables, position.material());
        let is_held = if tables.has(material, Metric::Wdl) {
            tables.probe_hold(position, DEFENDER)?
        } else if tables.has_bounds(material) {
            // A bound table shows that a side holds, and nothing else.
            tables.holds(position, DEFENDER)?.then_some(true)
        } else {
            None
        };
        if is_held.is_some() {
            self.context.store.used_tables.note(material);
        }
        Ok(is_held.map(settled))
    }

    fn play_captures(&mut self, position: &Position, captures: u32) -> Result<Status, Error> {
        let defender_moves = position.turn() == DEFENDER;
        let is_claimant = position.turn() == searched(self.aim).side;
        let (mut cost, mut all_fail) = (None::<ProofNumber>, settled(!defender_moves));
        for next in &self.successors(position) {
            match (self.entry_after(next, captures + 1)?.status(), all_fail) {
                (Status::Open(more), _) => {
                    let more = more * ProofNumber::from(next.factor);
                    cost = Some(match is_claimant {
                        true => (MOVE_FACTOR * more).min(cost.unwrap_or(MAX_PROOF_NUMBER)),
                        false => more + cost.unwrap_or(0.0),
                    });
                }
                (Status::Lost(rank), Status::Lost(most)) => all_fail = Status::Lost(most.max(rank)),
                (Status::Held, Status::Held) => {}
                (decisive, _) => return Ok(decisive),
            }
        }
        Ok(cost.map_or(all_fail, Status::Open))
    }
}

/// The status of a position that rests on no lemma.
fn settled(is_held: bool) -> Status {
    match is_held {
        true => Status::Held,
        false => Status::Lost(0),
    }
}

/// Whether the mover has lost its last piece, or its royal.
#[inline]
fn is_wiped_out(position: &Position) -> bool {
    let own = position.pieces(position.turn());
    own.is_empty() || !position.royals().is_empty() && !own.intersects(position.royals())
}
