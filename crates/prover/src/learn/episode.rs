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
use crate::facing::{facing, searched};
use crate::graph::{Graph, GraphEntry, KeyMap, Status};
use crate::leaf::{Appraiser, Context, Successor};
use crate::proof_number::ProofNumber;
use crate::recent::RecentAppraisals;
use crate::solver::ClaimSolver;
use crate::store::LemmaStore;
use crate::tuning::{MOVE_FACTOR, Tuning};

/// Little slack keeps a short search near its root, where it improves the root's cost most.
const ONE_PLUS_EPSILON: ProofNumber = 4.0;
const REPLY_SLACK: ProofNumber = 16.0;
/// The nodes of a search. Short ones give the most variety, and long ones the truest costs.
const SEARCH_NODES: [u64; 4] = [16, 16, 64, 256];
const MOST_SEARCHES: usize = 16;
const PLIES_BETWEEN_SEARCHES: usize = 5;
/// The graph has so many slots for each node of a search, and some to spare.
const SLOTS_A_NODE: usize = 2 * MOST_SEARCHES;
const SPARE_SLOTS: usize = 1 << 8;
const RECENT_WORDS: usize = 1 << 15;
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
    context: Context<'a>,
    nodes: u64,
}

impl<'a> EpisodeSearch<'a> {
    pub fn new(
        tables: &'a Tables,
        evaluator: ProofEvaluator<'a>,
        rng: &mut Rng,
    ) -> Result<EpisodeSearch<'a>, Error> {
        let nodes = pick(&SEARCH_NODES, rng);
        let context = Context {
            tables,
            evaluator,
            recent: RecentAppraisals::with_capacity(RECENT_WORDS)?,
            graph: Graph::with_capacity(nodes as usize * SLOTS_A_NODE + SPARE_SLOTS)?,
            store: LemmaStore::new(tables.variant(), None, 0),
        };
        Ok(EpisodeSearch { context, nodes })
    }

    pub fn run(
        &mut self,
        root: Position,
        rng: &mut Rng,
        record: &mut Recorder<'_>,
    ) -> Result<(), Error> {
        self.context.graph.clear();
        self.context.store = LemmaStore::new(root.variant(), None, 0);
        let (context, nodes) = (&self.context, self.nodes);
        let claim = self.likely_claim(&root, rng);
        let tuning = Tuning {
            one_plus_epsilon: ONE_PLUS_EPSILON,
            reply_slack: REPLY_SLACK,
            reversible_reply_slack: REPLY_SLACK,
            waiting_factor: MOVE_FACTOR,
            withdrawn_factor: 2.0,
            explores: false,
            looks_twice: false,
        };
        let mut solver = ClaimSolver::new(claim.aim, tuning, usize::MAX);
        let mut line = vec![Successor::at(&facing(&root, claim), claim.aim)];
        let (mut appraiser, mut least_ease) = (Appraiser::new(context, claim.aim), None);
        for _ in 0..MOST_SEARCHES {
            let from = line[line.len() - 1];
            solver.search(context, &from.position, nodes)?;
            solver.retreat(context)?;
            let Status::Open(cost) = appraiser.entry(&from)?.status() else {
                break;
            };
            if ease(cost) <= *least_ease.get_or_insert(ease(cost) / HOPELESS) {
                break;
            }
            for _ in 0..PLIES_BETWEEN_SEARCHES {
                line.extend(follow(
                    &mut appraiser,
                    claim.aim,
                    line[line.len() - 1],
                    rng,
                )?);
            }
        }
        let mut totals = Totals {
            appraiser,
            claim: searched(claim.aim),
            known: KeyMap::default(),
            record,
        };
        line.iter().try_for_each(|at| totals.of(at).map(drop))
    }

    /// One side's hold or the other's win, by their ease.
    fn likely_claim(&self, root: &Position, rng: &mut Rng) -> Claim {
        let hold = Claim {
            side: pick(&Color::ALL, rng),
            aim: Aim::Hold,
        };
        let [to_hold, to_win] = [hold, hold.opposite()]
            .map(|claim| ease(Estimator::new(&self.context.evaluator, claim).cost(root)));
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
    appraiser: &mut Appraiser<'_>,
    aim: Aim,
    at: Successor,
    rng: &mut Rng,
) -> Result<Option<Successor>, Error> {
    let is_claimant = at.position.turn() == searched(aim).side;
    let explores = is_claimant && rng.f32() < RANDOM_MOVE_CHANCE;
    let mut best = (ProofNumber::INFINITY, None);
    for next in appraiser.successors(&at.position) {
        if let Status::Open(cost) = appraiser.entry(&next)?.status() {
            let cost = cost * ProofNumber::from(next.factor);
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
    let entry = appraiser.entry(&at)?.with_more_work(1);
    appraiser.context.graph.upsert(at.key, |_| entry);
    Ok(best.1)
}

/// The graph holds the cost that remains. The network must learn the whole, proved parts included.
struct Totals<'a, 'b> {
    appraiser: Appraiser<'a>,
    claim: Claim,
    /// None while a position's successors are being added up.
    known: KeyMap<Option<ProofNumber>>,
    record: &'a mut Recorder<'b>,
}

impl Totals<'_, '_> {
    /// The cost of a position, and the nodes searched from it.
    fn of(&mut self, at: &Successor) -> Result<(ProofNumber, GraphEntry), Error> {
        let (entry, position) = (self.appraiser.entry(at)?, &at.position);
        let total = match (entry.status(), self.known.get(&at.key)) {
            (Status::Open(cost), _) if at.is_quiet && entry.work() == 0 => cost,
            (_, _) if self.is_proved(entry) && at.is_quiet && entry.work() == 0 => 1.0,
            (_, _) if entry.is_settled() && !self.is_proved(entry) && entry.work() == 0 => {
                ProofNumber::INFINITY
            }
            // A cycle comes back to the estimate: what a repetition saves belongs to the path.
            (_, Some(total)) => total.unwrap_or_else(|| self.appraiser.estimator.cost(position)),
            (_, None) => {
                self.known.insert(at.key, None);
                let total = self.backed_up(position, entry)?;
                self.known.insert(at.key, Some(total));
                if at.is_quiet {
                    (self.record)(
                        *position,
                        Head::of(position.turn(), self.claim),
                        ease(total),
                    );
                }
                total
            }
        };
        Ok((total * ProofNumber::from(at.factor), entry))
    }

    fn is_proved(&self, entry: GraphEntry) -> bool {
        entry.is_settled() && (entry.status() == Status::Held) == (self.claim.aim == Aim::Hold)
    }

    fn backed_up(&mut self, position: &Position, entry: GraphEntry) -> Result<ProofNumber, Error> {
        let (mut sum, mut least, mut proved) = (0.0, ProofNumber::INFINITY, ProofNumber::INFINITY);
        let mut most_searched = (0, ProofNumber::INFINITY);
        for next in &self.appraiser.successors(position) {
            let (total, own) = self.of(next)?;
            (sum, least) = (sum + total, least.min(total));
            if own.nodes() > most_searched.0 {
                most_searched = (own.nodes(), total);
            }
            if self.is_proved(own) {
                proved = proved.min(total);
            }
        }
        // The plain least of several noisy estimates is too low, and that error would grow from ply
        // to ply. So the move that was searched most counts, unless another is much cheaper.
        let chosen = match most_searched {
            (0, _) => least,
            (_, total) => total.min(least * ONE_PLUS_EPSILON),
        };
        Ok(match position.turn() == self.claim.side && sum > 0.0 {
            _ if entry.is_settled() && !self.is_proved(entry) => ProofNumber::INFINITY,
            true if proved.is_finite() => MOVE_FACTOR * proved,
            true => MOVE_FACTOR * chosen,
            false => sum.max(1.0),
        })
    }
}
