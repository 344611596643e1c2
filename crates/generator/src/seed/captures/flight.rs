//! A capture in progress.

use crownhead_core::{Crowning, Rules, Square, SquareSet};

use crate::side::{Jump, Kind};

/// What all the rows that follow a route share.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub(super) at: Square,
    pub(super) is_king: bool,
    /// A man was crowned in a game where that ends the move.
    pub(super) must_stop: bool,
    /// The victims that are still on the board.
    pub(super) blocked: SquareSet,
    /// The squares that this piece's next jump must not cross: those, and the way straight back.
    pub(super) barred: SquareSet,
    pub(super) victims: u32,
    pub(super) king_victims: u64,
}

impl Flight {
    #[inline(always)]
    pub(super) fn start(at: Square, piece: Kind) -> Flight {
        Flight {
            at,
            is_king: piece != Kind::Man,
            must_stop: false,
            blocked: SquareSet::EMPTY,
            barred: SquareSet::EMPTY,
            victims: 0,
            king_victims: 0,
        }
    }

    /// The flight on the square behind a jump's victim, which is not counted yet.
    #[inline(always)]
    pub(super) fn after(&self, jump: &Jump, rules: &Rules, crowning_row: SquareSet) -> Flight {
        let barred = self.blocked | jump.victim.set();
        let crowned = !self.is_king && crowning_row.contains(jump.behind);
        Flight {
            at: jump.behind,
            is_king: self.is_king | crowned & (rules.crowning == Crowning::ContinuesAsKing),
            must_stop: crowned & (rules.crowning == Crowning::Stops),
            blocked: if rules.victims_leave_at_once {
                self.blocked
            } else {
                barred
            },
            barred,
            ..*self
        }
    }

    #[inline(always)]
    pub(super) fn with_victim(&self, victim: Kind) -> Flight {
        Flight {
            victims: self.victims + 1,
            king_victims: self.king_victims << 1 | u64::from(victim != Kind::Man),
            ..*self
        }
    }
}
