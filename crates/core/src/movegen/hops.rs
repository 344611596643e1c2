//! Captures under English rules, where every jump is a short hop and any capture may be chosen.
//!
//! The general search gives the same moves. This one needs no ranks, routes or
//! recursion, so it inlines into code for one board and colour.

use smallvec::SmallVec;

use super::View;
use crate::{Crowning, Direction, Duplicates, Move, MoveList, Priority, Square, SquareSet};

/// Where a capturing piece stands, and what it has taken so far.
#[derive(Clone, Copy)]
struct Hop {
    at: SquareSet,
    captured: SquareSet,
}

impl View {
    /// Whether [`push_hops`](Self::push_hops) serves these rules.
    #[inline(always)]
    pub(super) fn only_hops(&self) -> bool {
        let rules = self.variant.rules();
        !rules.kings_fly()
            && !rules.men_capture_backward
            && !rules.victims_leave_at_once
            && rules.men_capture_kings
            && rules.priority == Priority::Free
            && rules.crowning == Crowning::Stops
    }

    /// Adds every capture of one piece that has any.
    #[inline(always)]
    pub(super) fn push_hops(&self, from: Square, duplicates: Duplicates, moves: &mut MoveList) {
        let is_king = self.kings.contains(from);
        let empty = self.empty | from.set();
        let mut postponed = SmallVec::<[Hop; 8]>::new();
        let mut current = Some(Hop {
            at: from.set(),
            captured: SquareSet::EMPTY,
        });
        while let Some(hop) = current.take().or_else(|| postponed.pop()) {
            // The last direction goes first, because the hop found last is followed first.
            for direction in Direction::ALL {
                if let Some(next) = self.hop_on(hop, direction.reverse(), is_king, empty)
                    && let Some(earlier) = current.replace(next)
                {
                    postponed.push(earlier);
                }
            }
            if let (None, Some(to)) = (current, hop.at.first()) {
                let on_far_row = self.variant.board().crowning_row(self.color).contains(to);
                let capture = Move {
                    captured: hop.captured,
                    from,
                    to,
                    crowns: on_far_row && !is_king,
                };
                if duplicates == Duplicates::Kept || !moves.contains(&capture) {
                    moves.0.push(capture);
                }
            }
        }
    }

    /// A man on the far row has no forward hop, so it stops there without a rule of its own.
    #[inline(always)]
    fn hop_on(
        &self,
        hop: Hop,
        direction: Direction,
        is_king: bool,
        empty: SquareSet,
    ) -> Option<Hop> {
        let board = self.variant.board();
        if !is_king && board.is_backward(direction, self.color) {
            return None;
        }
        let victim = board.step(hop.at, direction) & self.enemies & !hop.captured;
        let at = board.step(victim, direction) & empty;
        let captured = hop.captured | victim;
        (!at.is_empty()).then_some(Hop { at, captured })
    }
}
