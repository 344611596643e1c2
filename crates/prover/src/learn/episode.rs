//! Follows one line of a would-be proof down to the tables, searching on the way until a proof is
//! finished, and records the costs that the searches back up.

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Position};
use crownhead_tables::Tables;
use fastrand::Rng;

use super::roots::pick;
use crate::Error;
use crate::eval::features::Head;
use crate::eval::{Estimator, ProofEvaluator, ease};
use crate::graph::{Graph, GraphEntry, Key, KeyMap, Reason, Status};
use crate::leaf::{Context, LeafInitialiser};
use crate::proof_number::ProofNumber;
use crate::solver::ClaimSolver;
use crate::store::LemmaStore;
use crate::tuning::{LEARNED_MOVE_FACTOR, Tuning};

/// Little slack keeps a short search near its root, where it improves the root's cost most.
const ONE_PLUS_EPSILON: ProofNumber = 4.0;
const REPLY_SLACK: ProofNumber = 16.0;
/// The nodes of a search. Short ones give the most variety, and long ones the truest costs.
const SEARCH_NODES: [u64; 4] = [16, 16, 64, 256];
const MOST_SEARCHES: usize = 16;
const PLIES_BETWEEN_SEARCHES: usize = 5;
/// The graph has so many slots for each node of a search, and some to spare.
const SLOTS_A_NODE: usize = 8 * MOST_SEARCHES;
const SPARE_SLOTS: usize = 1 << 12;
/// The claimant sometimes plays at random, or moves that look bad would never be corrected.
const RANDOM_MOVE_CHANCE: f32 = 0.08;
/// Replies are followed in proportion to this power of their cost, which is nearer the real work.
const REPLY_POWER: ProofNumber = 0.3;
/// A line is given up once its ease is this many times less than at its root.
const HOPELESS: f32 = 4.0;
/// Even a claim that looks false is tried so often.
const LEAST_CHANCE: f32 = 0.06;

/// Takes a position, a head and its target.
type Recorder<'a> = dyn FnMut(Position, Head, f32) + 'a;

/// Runs episodes whose searches are all of one length.
pub(super) struct EpisodeSearch<'a> {
    tables: &'a Tables,
    evaluator: &'a ProofEvaluator<'a>,
    graph: Graph,
    store: LemmaStore,
    nodes: u64,
}

impl<'a> EpisodeSearch<'a> {
    pub fn new(
        tables: &'a Tables,
        evaluator: &'a ProofEvaluator<'a>,
        rng: &mut Rng,
    ) -> Result<EpisodeSearch<'a>, Error> {
        let nodes = pick(&SEARCH_NODES, rng);
        Ok(EpisodeSearch {
            tables,
            evaluator,
            graph: Graph::with_capacity(nodes as usize * SLOTS_A_NODE + SPARE_SLOTS)?,
            store: LemmaStore::new(tables.variant(), None, 0),
            nodes,
        })
    }

    pub fn run(
        &mut self,
        root: Position,
        rng: &mut Rng,
        record: &mut Recorder<'_>,
    ) -> Result<(), Error> {
        self.graph.clear();
        let EpisodeSearch {
            tables,
            evaluator,
            ref graph,
            ref store,
            nodes,
        } = *self;
        let context = Context {
            graph,
            tables,
            store,
            evaluator,
        };
        let claim = self.likely_claim(&root, rng);
        let tuning = Tuning {
            one_plus_epsilon: ONE_PLUS_EPSILON,
            reply_slack: REPLY_SLACK,
            reversible_reply_slack: REPLY_SLACK,
            threshold_step: ProofNumber::INFINITY,
            move_factor: LEARNED_MOVE_FACTOR,
            waiting_factor: LEARNED_MOVE_FACTOR,
            withdrawn_factor: 2.0,
            explores: false,
        };
        let (mut solver, mut line) = (ClaimSolver::new(claim, tuning, usize::MAX), vec![root]);
        let ease_of = |position: &Position| match graph
            .get(Key::new(position, claim))
            .map(GraphEntry::status)
        {
            Some(Status::Open(cost)) => ease(cost),
            _ => 0.0,
        };
        let mut least_ease = None;
        for _ in 0..MOST_SEARCHES {
            let from = line[line.len() - 1];
            let searched = solver.search(context, &from, nodes)?;
            solver.retreat(graph);
            if searched < nodes
                || ease_of(&from) <= *least_ease.get_or_insert(ease_of(&from) / HOPELESS)
            {
                break;
            }
            let mut initialiser = LeafInitialiser::new(context, claim);
            for _ in 0..PLIES_BETWEEN_SEARCHES {
                line.extend(follow(&mut initialiser, claim, &line[line.len() - 1], rng)?);
            }
        }
        let mut totals = Totals {
            graph,
            claim,
            estimator: Estimator::new(evaluator, claim),
            known: KeyMap::default(),
            record,
        };
        line.iter().for_each(|position| _ = totals.of(position));
        Ok(())
    }

    /// One side's hold or the other's win, by their ease.
    fn likely_claim(&self, root: &Position, rng: &mut Rng) -> Claim {
        let hold = Claim {
            side: pick(&Color::ALL, rng),
            aim: Aim::Hold,
        };
        let [to_hold, to_win] = [hold, hold.opposite()]
            .map(|claim| ease(Estimator::new(self.evaluator, claim).cost(root)));
        let chance = (to_hold.powi(2) / (to_hold.powi(2) + to_win.powi(2)))
            .clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
        if rng.f32() < chance {
            hold
        } else {
            hold.opposite()
        }
    }
}

/// An open successor that the proof would have to deal with.
fn follow(
    initialiser: &mut LeafInitialiser<'_>,
    claim: Claim,
    position: &Position,
    rng: &mut Rng,
) -> Result<Option<Position>, Error> {
    let (graph, is_claimant) = (initialiser.context.graph, position.turn() == claim.side);
    let explores = is_claimant && rng.f32() < RANDOM_MOVE_CHANCE;
    let mut best = (ProofNumber::INFINITY, None);
    for chosen in &position.moves() {
        let next = position.play(chosen);
        if graph.is_crowded() {
            return Ok(None);
        }
        if let Status::Open(cost) = initialiser.entry(&next, Key::new(&next, claim))?.status() {
            // The first of several exponential clocks to ring is each in proportion to its rate.
            let clock = -(1.0 - rng.f64()).ln();
            let rank = match (explores, is_claimant) {
                (true, _) => clock,
                (false, true) => clock * cost,
                (false, false) => clock / cost.powf(REPLY_POWER),
            };
            if rank < best.0 {
                best = (rank, Some(next));
            }
        }
    }
    // The position now counts as searched, so that costs are backed up along the whole line.
    graph.update(Key::new(position, claim), |entry| entry.with_more_work(1));
    Ok(best.1)
}

/// The graph holds the cost that remains. The network must learn the whole, proved parts included.
struct Totals<'a, 'b> {
    graph: &'a Graph,
    claim: Claim,
    estimator: Estimator<'a>,
    /// None while a position's successors are being added up.
    known: KeyMap<Option<ProofNumber>>,
    record: &'a mut Recorder<'b>,
}

impl Totals<'_, '_> {
    /// The cost of a position, and the nodes searched from it.
    fn of(&mut self, position: &Position) -> (ProofNumber, u64) {
        let key = Key::new(position, self.claim);
        let Some(entry) = self.graph.get(key) else {
            return (self.estimator.cost(position), 0);
        };
        let is_quiet = !position.can_capture(position.turn());
        match entry.status() {
            Status::Settled { is_true: false, .. } if entry.work() == 0 => {
                return (ProofNumber::INFINITY, 0);
            }
            Status::Settled {
                reason: Reason::Table,
                ..
            } => return (1.0, 0),
            Status::Open(cost) if is_quiet && entry.work() == 0 => return (cost, 0),
            _ => {}
        }
        if let Some(&total) = self.known.get(&key) {
            // A cycle comes back to the estimate: what a repetition saves belongs to the path.
            return (
                total.unwrap_or_else(|| self.estimator.cost(position)),
                entry.nodes(),
            );
        }
        self.known.insert(key, None);
        let total = self.backed_up(position, entry.status());
        self.known.insert(key, Some(total));
        if is_quiet && entry.work() > 0 {
            (self.record)(
                *position,
                Head::of(position.turn(), self.claim),
                ease(total),
            );
        }
        (total, entry.nodes())
    }

    fn backed_up(&mut self, position: &Position, status: Status) -> ProofNumber {
        let (mut sum, mut least, mut most_searched) =
            (0.0, ProofNumber::INFINITY, (0, ProofNumber::INFINITY));
        let mut proved = None;
        for (&chosen, index) in position.moves().iter().zip(0..) {
            let next = position.play(chosen);
            let is_reason = matches!(status, Status::Settled { reason: Reason::Move(reason), .. } if reason == index);
            let is_decided = matches!(
                status,
                Status::Settled {
                    reason: Reason::Move(_),
                    ..
                }
            );
            if is_decided && !is_reason && self.graph.get(Key::new(&next, self.claim)).is_none() {
                continue;
            }
            let (total, nodes) = self.of(&next);
            (sum, least) = (sum + total, least.min(total));
            if nodes > most_searched.0 {
                most_searched = (nodes, total);
            }
            proved = proved.or(is_reason.then_some(total));
        }
        // The plain least of several noisy estimates is too low, and that error would grow from ply
        // to ply. So the move that was searched most counts, unless another is much cheaper.
        let chosen = match most_searched {
            (0, _) => least,
            (_, total) => total.min(least * ONE_PLUS_EPSILON),
        };
        match status {
            Status::Settled { is_true: false, .. } => ProofNumber::INFINITY,
            _ if position.turn() == self.claim.side && sum > 0.0 => {
                LEARNED_MOVE_FACTOR * proved.unwrap_or(chosen)
            }
            _ => sum.max(1.0),
        }
    }
}
