//! Follows one line of a would-be proof down to the tables, searching a little on the way, and
//! records the costs that the searches back up.

use crownhead_core::{Color, Position};
use crownhead_proof::{Claim, Goal};
use crownhead_tables::Tables;
use fastrand::Rng;

use super::Recorder;
use super::games::pick;
use crate::Error;
use crate::eval::{Evaluator, MOVE_FACTOR, claim_head, ease};
use crate::graph::{Graph, Key, KeyMap, ProofNumber, Reason, Status};
use crate::leaf::{Context, LeafInitialiser};
use crate::solver::ClaimSolver;
use crate::store::LemmaStore;
use crate::tuning::Tuning;

/// Little slack keeps a short search near its root, where it improves the root's cost most.
const TUNING: Tuning = Tuning {
    one_plus_epsilon: 4.0,
    reply_slack: 16.0,
    threshold_step: ProofNumber::INFINITY,
    engine_depth: 0,
    move_factor: MOVE_FACTOR,
    explores: false,
};
const SEARCHES: usize = 10;
const NODES_A_SEARCH: u64 = 48;
const PLIES_BETWEEN_SEARCHES: usize = 5;
/// The claimant sometimes plays at random, or moves that look bad would never be corrected.
const RANDOM_MOVE_CHANCE: f32 = 0.1;
/// Replies are followed in proportion to this power of their cost, which is nearer the real work.
const REPLY_POWER: ProofNumber = 0.3;
/// Even a claim that looks false is tried now and then.
const LEAST_INTEREST: f32 = 0.01;
pub(super) const GRAPH_SLOTS: usize = 1 << 14;

pub(super) fn run(
    graph: &mut Graph,
    tables: &Tables,
    evaluator: &Evaluator<'_>,
    root: Position,
    rng: &mut Rng,
    record: &mut Recorder<'_>,
) -> Result<(), Error> {
    let hold = Claim {
        side: pick(&Color::ALL, rng),
        goal: Goal::Hold,
    };
    let [to_hold, to_win] =
        [hold, hold.opposite()].map(|claim| ease(evaluator.cost(&root, claim)) + LEAST_INTEREST);
    let claim = if rng.f32() * (to_hold + to_win) < to_hold {
        hold
    } else {
        hold.opposite()
    };

    graph.sweep();
    let context = Context {
        graph,
        tables,
        store: &LemmaStore::new(tables.variant(), None),
        evaluator,
    };
    let mut solver = ClaimSolver::new(claim, TUNING, usize::MAX);
    let mut line = vec![root];
    for _ in 0..SEARCHES {
        let searched = solver.search(context, &line[line.len() - 1], NODES_A_SEARCH)?;
        solver.retreat(graph);
        if searched < NODES_A_SEARCH {
            break;
        }
        for _ in 0..PLIES_BETWEEN_SEARCHES {
            line.extend(follow(context, claim, &line[line.len() - 1], rng)?);
        }
    }
    let mut totals = Totals {
        context,
        claim,
        known: KeyMap::default(),
        record,
    };
    line.iter().for_each(|position| _ = totals.of(position));
    Ok(())
}

/// An open successor that the proof would have to deal with.
fn follow(
    context: Context<'_>,
    claim: Claim,
    position: &Position,
    rng: &mut Rng,
) -> Result<Option<Position>, Error> {
    let mut initialiser = LeafInitialiser::new(context, claim);
    let is_claimant = position.turn() == claim.side;
    let explores = is_claimant && rng.f32() < RANDOM_MOVE_CHANCE;
    let mut best = (ProofNumber::INFINITY, None);
    for chosen in &position.moves() {
        let next = position.play(chosen);
        if !context.graph.is_crowded()
            && let Status::Open(cost) = initialiser.entry(&next, Key::new(&next, claim))?.status()
        {
            // The first of several exponential clocks to ring is each in proportion to its rate.
            let clock = -(1.0 - rng.f64()).ln();
            let rank = if explores {
                clock
            } else if is_claimant {
                cost
            } else {
                clock / cost.powf(REPLY_POWER)
            };
            if rank < best.0 {
                best = (rank, Some(next));
            }
        }
    }
    Ok(best.1)
}

/// The graph holds the cost that remains. The network must learn the whole, proved parts included.
struct Totals<'a, 'b> {
    context: Context<'a>,
    claim: Claim,
    known: KeyMap<ProofNumber>,
    record: &'a mut Recorder<'b>,
}

impl Totals<'_, '_> {
    fn of(&mut self, position: &Position) -> ProofNumber {
        let key = Key::new(position, self.claim);
        let estimate = || self.context.evaluator.cost(position, self.claim);
        let Some(entry) = self.context.graph.get(key) else {
            return estimate();
        };
        let is_quiet = !position.can_capture(position.turn());
        match entry.status() {
            Status::Settled { is_true, reason }
                if is_quiet && (entry.work() == 0 || reason == Reason::Table) =>
            {
                return if is_true { 1.0 } else { ProofNumber::INFINITY };
            }
            Status::Open(cost) if is_quiet && entry.work() == 0 => return cost,
            _ => {}
        }
        if let Some(&total) = self.known.get(&key) {
            return total;
        }
        // A cycle comes back to the estimate: what a repetition saves belongs to the path.
        self.known.insert(key, estimate());
        let total = self.backed_up(position, entry.status());
        self.known.insert(key, total);
        if is_quiet {
            (self.record)(*position, claim_head(position, self.claim), ease(total));
        }
        total
    }

    fn backed_up(&mut self, position: &Position, status: Status) -> ProofNumber {
        let successors: Vec<Position> = position
            .moves()
            .iter()
            .map(|&chosen| position.play(chosen))
            .collect();
        let totals: Vec<ProofNumber> = successors.iter().map(|next| self.of(next)).collect();
        match status {
            Status::Settled { is_true: false, .. } => ProofNumber::INFINITY,
            Status::Settled {
                reason: Reason::Move(index),
                ..
            } => MOVE_FACTOR * totals[usize::from(index)],
            Status::Open(_) if position.turn() == self.claim.side => {
                MOVE_FACTOR * self.as_chosen(&successors, &totals)
            }
            _ => totals.iter().sum::<ProofNumber>(),
        }
    }

    /// The cost of the move that was searched most, unless another is much cheaper. The plain least
    /// of several noisy estimates is too low, and that error would grow from ply to ply.
    fn as_chosen(&self, successors: &[Position], totals: &[ProofNumber]) -> ProofNumber {
        let work = |next: &Position| {
            self.context
                .graph
                .get(Key::new(next, self.claim))
                .map_or(0, |entry| entry.work())
        };
        let by_work = successors
            .iter()
            .map(work)
            .zip(totals)
            .min_by(|one, other| other.0.cmp(&one.0).then(one.1.total_cmp(other.1)));
        let least = totals
            .iter()
            .copied()
            .fold(ProofNumber::INFINITY, ProofNumber::min);
        by_work.map_or(least, |(_, total)| {
            total.min(least * TUNING.one_plus_epsilon)
        })
    }
}
