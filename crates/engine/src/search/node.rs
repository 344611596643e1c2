//! Principal-variation search, and at its leaves the playing out of captures.

use crownhead_core::{Move, MoveList, Position, Value};

use super::ordering::{MoveCode, MoveOrder};
use super::probe::ScoreRange;
use super::tuning::*;
use super::worker::{Node, Worker};
use crate::hash_table::{HashEntry, MAX_DEPTH, ScoreBound};
use crate::score::{INFINITE, WIN, is_decided};

/// A side with more pieces is so seldom blocked that a leaf does not look.
const BLOCKABLE_PIECES: u32 = 4;

fn score_without_moves(node: &Node) -> i32 {
    match node.position.value_without_moves() {
        Value::Draw => 0,
        _ => node.ply as i32 - WIN,
    }
}

#[inline]
fn is_threatened(position: &Position) -> bool {
    position.can_capture(!position.turn())
}

impl Worker<'_, '_> {
    /// The mover's score, or a bound on it beyond the window. Only a `PV` node has a window wider
    /// than a point, and it leaves its best line in `lines`.
    #[inline]
    pub(super) fn search<const PV: bool>(
        &mut self,
        node: &Node,
        depth: i32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if PV {
            self.memory.lines[node.ply].clear();
        }
        match depth > 0 {
            true => self.search_inner::<PV>(node, depth, alpha, beta),
            false => self.quiesce(node, alpha, beta),
        }
    }

    fn search_inner<const PV: bool>(
        &mut self,
        node: &Node,
        mut depth: i32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        let (table, position) = (self.shared.table, &node.position);
        table.prefetch(node.key);
        if let Some(score) = self.enter(node) {
            return score;
        }
        let must_capture = position.can_capture(position.turn());
        let stored = table.get(node.key, node.ply);
        if !PV
            && let Some(entry) = stored.filter(|entry| entry.depth >= depth)
            && entry.bound
                != if entry.score >= beta {
                    ScoreBound::Upper
                } else {
                    ScoreBound::Lower
                }
            && node.plies_to_draw > MOVE_LIMIT_MARGIN
        {
            return entry.score;
        }
        let range = match must_capture {
            true => ScoreRange::ANY,
            false => self.probe(node, depth),
        };
        if let Some(score) = range.cutoff(alpha, beta) {
            if range.floor == range.ceiling && !self.is_stopped {
                let (bound, depth, best) = (ScoreBound::Exact, MAX_DEPTH, None);
                table.put(
                    node.key,
                    node.ply,
                    HashEntry {
                        score,
                        bound,
                        depth,
                        best,
                    },
                );
            }
            return score;
        }

        let mut futile_score = None;
        if !PV && !must_capture && !is_decided(beta) {
            let evaluation = (!is_threatened(position)).then(|| range.leaf(self.evaluate(node)));
            if let Some(score) = self.prune(node, depth, beta, evaluation) {
                return range.clamp(score);
            }
            futile_score = evaluation
                .map(|evaluation| evaluation + FUTILITY_MARGIN_A_PLY * depth)
                .filter(|&hope| depth <= FUTILITY_DEPTH && hope <= alpha);
        }
        let hinted = stored.and_then(|entry| entry.best);
        if hinted.is_none() && depth >= UNHINTED_DEPTH && !must_capture {
            depth -= 1;
        }

        let (score, best) =
            self.search_moves::<PV>(node, depth, [alpha, beta], hinted, futile_score);
        let score = range.clamp(score);
        let bound = match score {
            _ if score >= beta => ScoreBound::Lower,
            _ if score <= alpha => ScoreBound::Upper,
            _ => ScoreBound::Exact,
        };
        if !self.is_stopped {
            table.put(
                node.key,
                node.ply,
                HashEntry {
                    score,
                    bound,
                    depth,
                    best,
                },
            );
        }
        score
    }

    /// A score on one side of beta, if the node is very likely to end up there. A threatened node has
    /// no evaluation that is sure enough.
    #[inline]
    fn prune(
        &mut self,
        node: &Node,
        depth: i32,
        beta: i32,
        evaluation: Option<i32>,
    ) -> Option<i32> {
        let assured = evaluation.map(|evaluation| evaluation - STATIC_CUT_MARGIN_A_PLY * depth);
        if depth <= STATIC_CUT_DEPTH && assured >= Some(beta) && !node.position.is_over() {
            return assured;
        }
        let margin = match (evaluation, probcut_margin(depth)) {
            _ if depth < PROBCUT_DEPTH => return None,
            (Some(evaluation), margin) if evaluation < beta - margin => -margin,
            (Some(evaluation), _) if evaluation < beta => return None,
            (_, margin) => margin,
        };
        let (bar, is_success) = (beta + margin, margin > 0);
        let score = self.search::<false>(node, probcut_depth(depth, is_success), bar - 1, bar);
        ((score >= bar) == is_success).then(|| match is_decided(score) {
            true => score,
            false => score - margin,
        })
    }

    /// The best score of the moves, and the place of the move that raised alpha, if one did.
    #[inline]
    fn search_moves<const PV: bool>(
        &mut self,
        node: &Node,
        depth: i32,
        [mut alpha, beta]: [i32; 2],
        hinted: Option<usize>,
        futile_score: Option<i32>,
    ) -> (i32, Option<usize>) {
        let (position, mut moves) = (&node.position, MoveList::default());
        position.fill_moves(&mut moves);
        let moves = &moves[..];
        if moves.is_empty() {
            return (score_without_moves(node), None);
        }
        // A forced move costs no depth.
        let rest = depth - i32::from(moves.len() > 1);
        let mut order =
            MoveOrder::new(position, moves, hinted, node.previous, &self.memory.history);
        let (mut best_score, mut best) = (-INFINITE, None);
        for tried in 0..moves.len() {
            let place = order.pick(tried);
            let (played, child) = (moves[place], self.child(node, moves[place]));
            let is_plain = !played.is_capture() && !played.crowns();
            if let Some(hope) = futile_score.filter(|_| tried > 0 && is_plain)
                && !child.position.can_capture(position.turn())
                && !child.position.can_capture(!position.turn())
            {
                best_score = best_score.max(hope);
                continue;
            }
            let score = if tried == 0 {
                -self.search::<PV>(&child, rest, -beta, -alpha)
            } else {
                let merit = self.memory.history.merit(node.previous, child.previous);
                let reduction = if is_plain {
                    reduction(depth, tried, merit, PV)
                } else {
                    0
                };
                self.search_later_move::<PV>(&child, rest, reduction, alpha, beta)
            };
            if self.is_stopped {
                return (0, None);
            }
            best_score = best_score.max(score);
            // A node that fails low has a line too, since the search may stop before it is searched again.
            if PV && (tried == 0 || score > alpha) {
                self.extend_line(node.ply, played);
            }
            if score > alpha {
                (alpha, best) = (score, Some(place));
            }
            if score >= beta {
                for earlier in order.picked(tried + 1).filter(|_| moves.len() > 1) {
                    let code = MoveCode::new(position, moves[earlier]);
                    self.memory
                        .history
                        .learn(node.previous, code, depth, earlier == place);
                }
                break;
            }
        }
        (best_score, best)
    }

    /// The score of a move that is expected to fail low. It is searched again as far as it does not.
    #[inline]
    pub(super) fn search_later_move<const PV: bool>(
        &mut self,
        child: &Node,
        depth: i32,
        reduction: i32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        let mut score = -self.search::<false>(child, depth - reduction, -alpha - 1, -alpha);
        if score > alpha && reduction > 0 {
            score = -self.search::<false>(child, depth, -alpha - 1, -alpha);
        }
        if PV && score > alpha {
            score = -self.search::<true>(child, depth, -beta, -alpha);
        }
        score
    }

    /// Makes the line of a ply this move, and then the line of the next ply.
    pub(super) fn extend_line(&mut self, ply: usize, played: Move) {
        let (own, later) = self.memory.lines[ply..].split_at_mut(1);
        own[0].clear();
        own[0].push(played);
        own[0].extend_from_slice(&later[0]);
    }

    /// Plays captures out. They are compulsory, so only a side that has none can stand on its
    /// evaluation. The network has learnt what a threat is worth, and to answer it here gains nothing.
    fn quiesce(&mut self, node: &Node, mut alpha: i32, beta: i32) -> i32 {
        if let Some(score) = self.enter(node) {
            return score;
        }
        let position = &node.position;
        if !position.can_capture(position.turn()) {
            let range = self.probe(node, 0);
            let may_be_over = position.pieces(position.turn()).len() <= BLOCKABLE_PIECES
                || position.variant().rules().royal;
            return match range.cutoff(alpha, beta) {
                Some(score) => score,
                None if may_be_over && position.is_over() => score_without_moves(node),
                None => range.leaf(self.evaluate(node)),
            };
        }
        let (mut moves, mut best) = (MoveList::default(), -INFINITE);
        position.fill_moves(&mut moves);
        for &played in moves.iter() {
            best = best.max(-self.quiesce(&self.child(node, played), -beta, -alpha));
            alpha = alpha.max(best);
            if alpha >= beta || self.is_stopped {
                break;
            }
        }
        best
    }
}
