//! Iterative deepening, and the search of the root's moves.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use super::probe::ScoreRange;
use super::tuning::*;
use super::worker::Worker;
use super::{Findings, RootMove};
use crate::Score;
use crate::score::{INFINITE, MAX_EVALUATION};

/// The last iteration. The rest of the longest line is left to forced moves.
const LAST_DEPTH: u32 = 100;
/// A move that is certain is searched this far, to have a reply to expect.
const CERTAIN_DEPTH: u32 = 2;

impl Worker<'_, '_> {
    /// The first thread's search, which decides when all end.
    pub(super) fn lead(&mut self, report: &mut dyn FnMut(&Findings)) -> Findings {
        let (request, mut moves) = (self.shared.request, self.root_moves());
        let wanted = self.wanted(&moves);
        let is_certain = request.stop_when_certain
            && wanted == 1
            && moves
                .get(1)
                .is_none_or(|second| second.tier != moves[0].tier);
        let last_depth = match wanted {
            0 => 0,
            _ if is_certain => CERTAIN_DEPTH,
            _ => LAST_DEPTH,
        };
        let mut findings = Findings {
            moves: moves[..wanted].to_vec(),
            depth: 0,
            nodes: 0,
        };
        for depth in 1..=request.limits.depth.unwrap_or(u32::MAX).min(last_depth) {
            let (played, score) = (moves[0].played, moves[0].score);
            self.iterate(&mut moves, depth);
            // An unfinished iteration counts too: it changes a move only for one that is better.
            findings.moves.clone_from_slice(&moves[..wanted]);
            if self.is_stopped {
                break;
            }
            (findings.depth, findings.nodes) = (depth, self.share_nodes());
            report(&findings);
            let is_final = |found: &RootMove| {
                let plies = found.score.and_then(Score::plies);
                plies.is_some_and(|plies| depth >= plies + CONFIRMING_PLIES)
            };
            let is_steady = moves[0].played == played
                && moves[0].score > score.map(|score| Score(score.0 - WORRYING_FALL));
            let elapsed = self.shared.started.elapsed();
            if findings.moves.iter().all(is_final)
                || !request.limits.has_time_to_deepen(elapsed, is_steady)
            {
                break;
            }
        }
        self.share_nodes();
        findings
    }

    /// The search of another thread. Every second one skips depths, so that they do not keep step.
    pub(super) fn help(&mut self, number: usize) {
        let mut moves = self.root_moves();
        for depth in (1..=LAST_DEPTH).step_by(1 + number % 2) {
            if !self.is_stopped {
                self.iterate(&mut moves, depth);
            }
        }
        self.share_nodes();
    }

    fn root_moves(&self) -> Vec<RootMove> {
        let mut moves = self.shared.request.moves.clone();
        if moves.is_empty() {
            let legal = self.shared.game.position().moves();
            moves.extend(legal.into_iter().map(RootMove::new));
        }
        moves.sort_by_key(|root| root.tier);
        moves
    }

    fn wanted(&self, moves: &[RootMove]) -> usize {
        let multipv = self.shared.request.multipv;
        multipv.map_or(1, NonZeroUsize::get).min(moves.len())
    }

    /// Finds the best move, then the best of the rest, and so on.
    fn iterate(&mut self, moves: &mut [RootMove], depth: u32) {
        let wanted = self.wanted(moves);
        for first in 0..wanted {
            let rest = &mut moves[first..];
            let rivals = rest.partition_point(|root| root.tier == rest[0].tier);
            self.aspire(&mut rest[..rivals], depth as i32);
            if self.is_stopped {
                break;
            }
        }
        moves[..wanted].sort_by_key(|root| (root.tier, Reverse(root.score)));
    }

    /// Searches in a window around the last score, and widens it until the new score is inside.
    fn aspire(&mut self, moves: &mut [RootMove], depth: i32) {
        let mut width = ASPIRATION_WINDOW;
        let (mut alpha, mut beta) = match moves[0].score {
            Some(Score(last)) if depth >= ASPIRATION_DEPTH && last.abs() < MAX_EVALUATION => {
                (last - width, last + width)
            }
            _ => (-INFINITE, INFINITE),
        };
        loop {
            let score = self.search_root(moves, depth, alpha, beta);
            width = (2 * width).min(INFINITE);
            if self.is_stopped || alpha < score && score < beta {
                return;
            } else if score <= alpha {
                alpha = (score - width).max(-INFINITE);
            } else {
                beta = (score + width).min(INFINITE);
            }
        }
    }

    /// Each move that raises alpha gets its score and line, and goes to the front.
    fn search_root(
        &mut self,
        moves: &mut [RootMove],
        depth: i32,
        mut alpha: i32,
        beta: i32,
    ) -> i32 {
        let (node, mut best) = (self.root_node(), -INFINITE);
        for tried in 0..moves.len() {
            let root = &mut moves[tried];
            let child = self.child(&node, root.played);
            // What is proved may lift a move that was never searched for its line.
            self.memory.lines[child.ply].clear();
            let score = if tried == 0 {
                -self.search::<true>(&child, depth - 1, -beta, -alpha)
            } else {
                let is_plain = !root.played.is_capture() && !root.played.crowns();
                let reduction = if is_plain {
                    reduction(depth, tried, 0, true)
                } else {
                    0
                };
                self.search_later_move::<true>(&child, depth - 1, reduction, alpha, beta)
            };
            if self.is_stopped {
                break;
            }
            // On the eve of a move-count rule, a king's move plays on only by giving a piece
            // away. That restarts the count but is no progress, so the advantage stays faded.
            let is_last_chance = child.plies_to_draw == 1;
            let score = match is_last_chance && (1..=MAX_EVALUATION).contains(&score) {
                true => faded(score, child.counts.longest()),
                false => score,
            };
            let score = ScoreRange::around_draw(root.proved).clamp(score);
            best = best.max(score);
            if score > alpha {
                self.extend_line(node.ply, root.played);
                root.line.clone_from(&self.memory.lines[node.ply]);
                (root.score, alpha) = (Some(Score(score)), score);
                moves[..=tried].rotate_right(1);
            }
            if score >= beta {
                break;
            }
        }
        best
    }
}
