//! What the tables say of a node, as scores.

use crownhead_core::{Bounds, Value};
use crownhead_tables::Metric;

use super::tuning::BOUND_PROBE_DEPTH;
use super::worker::{Node, Worker};
use crate::score::{INFINITE, KNOWN_WIN, MAX_EVALUATION, TABLE_WIN};

/// The least and the greatest score that a node can have.
#[derive(Clone, Copy)]
pub(super) struct ScoreRange {
    pub floor: i32,
    pub ceiling: i32,
}

impl ScoreRange {
    pub const ANY: ScoreRange = ScoreRange::new(-INFINITE, INFINITE);
    /// The least score of a position that is known to be won.
    const WON: i32 = KNOWN_WIN - MAX_EVALUATION;

    const fn new(floor: i32, ceiling: i32) -> ScoreRange {
        ScoreRange { floor, ceiling }
    }

    /// Only the side of a draw that a score is on, which leaves the search to find the way.
    pub fn around_draw(Bounds { least, most }: Bounds) -> ScoreRange {
        ScoreRange::new(
            if least >= Value::Draw { 0 } else { -INFINITE },
            if most <= Value::Draw { 0 } else { INFINITE },
        )
    }

    /// The score, if the range leaves nothing to search for within a window.
    #[inline]
    pub fn cutoff(self, alpha: i32, beta: i32) -> Option<i32> {
        if self.floor == self.ceiling || self.floor >= beta {
            Some(self.floor)
        } else {
            (self.ceiling <= alpha).then_some(self.ceiling)
        }
    }

    #[inline]
    pub fn clamp(self, score: i32) -> i32 {
        score.max(self.floor).min(self.ceiling)
    }

    /// The score of a leaf with this evaluation.
    #[inline]
    pub fn leaf(self, evaluation: i32) -> i32 {
        match self {
            ScoreRange { floor: 1.., .. } => evaluation + KNOWN_WIN,
            ScoreRange { ceiling: ..0, .. } => evaluation - KNOWN_WIN,
            _ => self.clamp(evaluation),
        }
    }
}

impl Worker<'_, '_> {
    /// What the tables prove of a node whose mover has no capture.
    #[inline]
    pub(super) fn probe(&mut self, node: &Node, depth: i32) -> ScoreRange {
        let pieces = match depth >= BOUND_PROBE_DEPTH {
            true => self.scope.bounded_pieces,
            false => self.scope.exact_pieces,
        };
        match pieces > 0 && node.position.occupied().len() <= pieces {
            true => self.read_tables(node),
            false => ScoreRange::ANY,
        }
    }

    fn read_tables(&mut self, node: &Node) -> ScoreRange {
        let (tables, position) = (self.shared.tables, &node.position);
        let material = position.material();
        // A threat in a bound table takes a search of its own, and often proves nothing.
        let is_worthwhile = tables.has(material, Metric::Wdl)
            || tables.has_bounds(material) && !position.can_capture(!position.turn());
        if !is_worthwhile {
            return ScoreRange::ANY;
        }
        let probe = || {
            // A probe may wait for the disk, so the next node reads the clock.
            self.poll_at = 0;
            tables.probe_bounds(position)
        };
        let bounds = match tables.recall(position).map_or_else(probe, Ok) {
            Ok(bounds) => bounds,
            Err(error) => {
                self.fail(error);
                return ScoreRange::new(0, 0);
            }
        };
        // Until every count has restarted, a win is no nearer than it was at the root.
        let is_progress = (node.counts.longest() as usize) < node.ply;
        let win = TABLE_WIN - node.ply as i32;
        match (bounds.exact(), is_progress) {
            (Some(Value::Win), true) => ScoreRange::new(win, win),
            (Some(Value::Loss), true) => ScoreRange::new(-win, -win),
            (Some(Value::Win), false) => ScoreRange::new(ScoreRange::WON, INFINITE),
            (Some(Value::Loss), false) => ScoreRange::new(-INFINITE, -ScoreRange::WON),
            _ => ScoreRange::around_draw(bounds),
        }
    }
}
