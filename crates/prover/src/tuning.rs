//! The prover's tuned constants, each beside its reason. None of them bears on what is true, and
//! `a_search_on_one_thread_visits_a_pinned_number_of_nodes` notices a change to most.

use crownhead_certificate::Aim;

use crate::Options;
use crate::proof_number::ProofNumber;

// Which successor a solver searches, and for how long.

/// How a solver divides its attention. None of it bears on what is true.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The 1+ε of df-pn: the claimant keeps to a move until its proof number is this many times the next
    /// lowest, so that it seldom walks the same path down again.
    pub one_plus_epsilon: ProofNumber,
    /// A reply is left for later once it costs this many times less than another.
    pub reply_slack: ProofNumber,
    /// The same for a reply that can be undone. To leave it withdraws the cycles that it was closing.
    pub reversible_reply_slack: ProofNumber,
    /// Each pass postpones the positions that cost this many times less than the root.
    pub threshold_step: ProofNumber,
    /// Each move of the claimant multiplies the cost by this. Without it a line that makes no
    /// progress looks no dearer than one that does, and kings wander.
    pub move_factor: ProofNumber,
    /// The same for a move that can be undone. In a hold, a king's wandering may be the proof.
    pub waiting_factor: ProofNumber,
    /// In a win, a position that only led back to an ancestor costs at least this many times as much.
    /// That is true to its size, which training needs, but a search takes a sixth fewer nodes with 0.
    pub withdrawn_factor: ProofNumber,
    /// Whether to try moves that look too dear for a win, and replies that look too cheap to matter.
    pub explores: bool,
}

impl Tuning {
    pub fn of(options: &Options, aim: Aim) -> Tuning {
        // A hold is smaller for keeping to one short plan. A win is found a little sooner if it is
        // quicker to change its plan, and takes the factor that the network has learned.
        let (one_plus_epsilon, move_factor, waiting_factor) = match aim {
            Aim::Hold => (3.0, 4.0, 2.0),
            Aim::Win => (2.0, LEARNED_MOVE_FACTOR, LEARNED_MOVE_FACTOR),
        };
        Tuning {
            one_plus_epsilon,
            reply_slack: 64.0,
            reversible_reply_slack: 65536.0,
            threshold_step: if options.thresholds {
                64.0
            } else {
                ProofNumber::INFINITY
            },
            move_factor,
            waiting_factor,
            withdrawn_factor: 0.0,
            explores: options.exploration,
        }
    }

    /// For a graph that spills. What is postponed would be forgotten and searched again, while what is
    /// finished goes to the store, so each reply is finished before the next. That takes a third more
    /// time where everything fits, and a third to two thirds as much once the graph has filled many times.
    pub fn without_postponing(self) -> Tuning {
        Tuning {
            reply_slack: ProofNumber::INFINITY,
            reversible_reply_slack: ProofNumber::INFINITY,
            threshold_step: ProofNumber::INFINITY,
            ..self
        }
    }
}

/// The move factor in the costs that the evaluation learns.
pub const LEARNED_MOVE_FACTOR: ProofNumber = 3.0;

/// A bound is at least this factor away from a cost, so that rounding cannot make a solver enter and
/// leave a position for ever with nothing changed.
pub const LEAST_GROWTH: ProofNumber = 1.01;

/// A path cut short makes its end at most this much dearer, since more memory may reopen it.
pub const DEAD_END_FACTOR: ProofNumber = (1u64 << 32) as ProofNumber;

/// An estimate of a hold with more binary digits than this for each piece is mostly of cycles, in which
/// a tree grows without end and a proof does not.
pub const CREDIBLE_LOG2: f32 = 3.0;
/// What each digit beyond those counts for.
pub const TEMPERED_DIGIT: f32 = 0.3;

/// Captures are played out before a position is estimated, up to this many in a row.
pub const MAX_CAPTURES: u32 = 8;

// Exploration: the nodes for moves that look too dear, and for replies that look too cheap.

/// A move as cheap as the cheapest is due at most this share of that one's nodes.
pub const EXPLORATION_SHARE: f64 = 0.35;
/// The share falls with this power of the ratio of their sizes.
pub const EXPLORATION_FALL: i32 = 2;
/// Added to the digits of a cost, so that very small costs do not look infinitely better.
pub const LOG2_OFFSET: f64 = 8.0;
/// Each open reply gets one part in this many of the nodes of the most searched. From 8 to 32 it makes
/// little difference, and 2.5 costs a tenth more nodes.
pub const REPLY_PART: u64 = 16;
/// A shorter visit would say little about a move.
pub const LEAST_VISIT_NODES: u64 = 16;
/// Where a defence looks dearer than this many digits, any sound move will do, and trying them all
/// at every turn of a long win would multiply its cost.
pub const HOPELESS_LOG2: f64 = 40.0;
pub const HOPELESS_FALL: i32 = 4;

// Habits: the formations that a side that is to hold has used before.

/// Formations that share a counter only blur the advice.
pub const HABIT_COUNTERS: usize = 1 << 16;
/// One position in this many is counted, so that solvers seldom write to each other's cache lines.
pub const HABIT_SAMPLE: u64 = 4;
/// A cost is divided by these powers of the counts, in tenths: of the formation, and of its men.
pub const HABIT_POWERS: [u32; 2] = [7, 3];

// How the four claims share the rounds.

/// The estimates may be wrong, so even an unlikely claim gets this share.
pub const LEAST_SHARE: f64 = 0.02;
/// How sharply the cheaper of two opposite claims is preferred.
pub const SHARPNESS: i32 = 10;

/// A solver looks at the clock after this many nodes, and at the other solvers after so many slices.
pub const SLICE_NODES: u64 = 64;
pub const SLICES_A_SYNC: u64 = 32;
/// Rounds grow with the search, up to this many nodes for each solver.
pub const ROUND_NODES: u64 = 1 << 15;
/// A round has a solver for each this many nodes: waking a thread for fewer costs more than it gains.
pub const NODES_A_SOLVER: u64 = 512;
/// Given lemmas, each claim first gets these nodes to join them to the root.
pub const JOINING_NODES: u64 = 1 << 10;
pub const SEED_NODES: u64 = 1 << 14;

// Forecasts. `scripts/fit-forecast` gives the last three, and must be run again when the search changes.

/// A forecast splits one position for so many nodes done, each in about a node's time.
pub const FORECAST_PART: u64 = 64;
pub const LEAST_FORECAST_SPLITS: u64 = 1 << 12;
/// A split takes about 500 bytes, so one for so many of the graph's slots fits in its spare room.
pub const FORECAST_SLOTS: u64 = 256;
/// Progress has no forecast before so many nodes.
pub const FIRST_FORECAST_NODES: u64 = 1 << 16;
/// The solvers wait for a forecast, so they then get this many times as long as it took.
pub const FORECAST_PAUSE: u32 = 100;
/// A leaf's work is at most this to the power of its pieces. Without a limit, one leaf whose proof number
/// has grown in cycles can outweigh all the others.
pub const LEAF_GROWTH: f64 = 2.0;
/// The nodes still to come are the first, times the sum of the open work to the power of the second, and
/// that third share of the nodes done. That share is for the hard positions that look easy to the last.
pub const FORECAST_FIT: [f64; 3] = [1.24, 1.1, 0.03];
/// The range reaches this factor to either side of that: one and a half standard deviations.
pub const FORECAST_SPREAD: f64 = 6.0;
/// What a node adds to a certificate, in the middle four fifths of proofs.
pub const BYTES_A_NODE: [f64; 2] = [0.13, 0.93];

// How the memory is divided.

/// Each solver may overshoot a crowded graph by a few hundred entries, and needs that much room.
pub const SLOTS_A_SOLVER: usize = 1 << 12;
/// The solvers' paths and habits get one part in this many of the memory.
pub const SOLVERS_PART: usize = 8;
/// With less memory each, solvers cannot hold the paths of ordinary proofs, so fewer are used.
pub const LEAST_PATH_BYTES: usize = 320 << 10;
/// The graph grows by this factor, from no fewer slots than that.
pub const GROWTH: usize = 2;
pub const FIRST_SLOTS: usize = 1 << 14;
/// From this size on, new memory costs more than estimating some positions a second time.
pub const THRIFTY_SLOTS: usize = 1 << 20;
/// A full graph keeps open positions in one part in so many of its slots, or failing that in the next.
/// Each may keep several settled successors too. With a quarter, it fills again too soon.
pub const OPEN_PARTS: [usize; 3] = [8, 32, 512];
/// The lemmas of each claim are sorted in one part in this many of the memory. Four such fit in the
/// room that the graph needs only while it grows.
pub const SORTER_PART: usize = 16;
/// What the disk has refused may take one part in this many of the memory, and then the search stops.
pub const STRANDED_PART: u64 = 16;
/// The filters of the store get one part in this many of the memory.
pub const FILTERS_PART: usize = 32;
/// With so many bits for each lemma, a filter stops over 95% of the look-ups that would fail.
pub const FILTER_BITS: u64 = 12;
/// With fewer it would stop under half of them, and the set has none.
pub const LEAST_FILTER_BITS: u64 = 2;
/// A stored set is merged with newer ones once it is at most this many times their size. A look-up
/// searches every set, and a lemma is written again at each merge.
pub const MERGE_RATIO: u64 = 4;
