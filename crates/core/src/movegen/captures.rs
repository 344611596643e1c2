//! The search for complete capture sequences.

use super::View;
use crate::{Crowning, Direction, KingRange, Move, Square, SquareSet};

/// A side never has more than 20 pieces to lose, so a route has at most 21 squares.
const LONGEST_ROUTE: usize = 32;

/// A capture in progress.
#[derive(Clone, Copy)]
struct FlyingJump {
    at: Square,
    is_king: bool,
    captured: SquareSet,
    victims: u32,
    king_victims: u64,
    /// The direction of the last jump.
    heading: Option<Direction>,
    /// The piece flew on past the square behind its victim. A further jump straight ahead was
    /// already found from that square.
    overshot: bool,
}

/// Follows every capture of one piece to its end.
pub(super) struct Capturer<'a, Report> {
    view: View,
    started_as_king: bool,
    route: [Square; LONGEST_ROUTE],
    report: &'a mut Report,
}

impl<Report: FnMut(Move, u64, &[Square])> Capturer<'_, Report> {
    /// Reports each route of each of the `capturers`, with its move and its priority rank.
    pub(super) fn each_capture(view: View, capturers: SquareSet, report: &mut Report) {
        for from in capturers {
            let is_king = view.kings.contains(from);
            let view = View {
                empty: view.empty | from.set(),
                ..view
            };
            let route = [from; LONGEST_ROUTE];
            Capturer {
                view,
                started_as_king: is_king,
                route,
                report,
            }
            .jump_on(FlyingJump {
                at: from,
                is_king,
                captured: SquareSet::EMPTY,
                victims: 0,
                king_victims: 0,
                heading: None,
                overshot: false,
            });
        }
    }

    /// Plays every next jump, and tells whether there was one.
    fn jump_on(&mut self, flight: FlyingJump) -> bool {
        let (board, rules) = (self.view.variant.board(), self.view.variant.rules());
        let lifted = if rules.victims_leave_at_once {
            flight.captured
        } else {
            SquareSet::EMPTY
        };
        let empty = self.view.empty | lifted;
        let prey = if flight.is_king {
            self.view.enemies
        } else {
            self.view.victims_of_men()
        };
        let mut jumped = false;
        for direction in Direction::ALL {
            if !(flight.is_king || self.view.men_capture(direction))
                || flight.heading == Some(direction.reverse())
                || flight.overshot && flight.heading == Some(direction)
            {
                continue;
            }
            let mut next = board.neighbour(flight.at, direction);
            while let Some(square) = next
                && flight.is_king
                && rules.kings_fly()
                && empty.contains(square)
            {
                next = board.neighbour(square, direction);
            }
            if let Some(victim) = next
                && (prey & !flight.captured).contains(victim)
                && let Some(behind) = board.neighbour(victim, direction)
                && empty.contains(behind)
            {
                jumped = true;
                let takes_king = self.view.enemy_kings.contains(victim);
                let landed = FlyingJump {
                    at: behind,
                    is_king: flight.is_king,
                    captured: flight.captured | victim.set(),
                    victims: flight.victims + 1,
                    king_victims: flight.king_victims << 1 | u64::from(takes_king),
                    heading: Some(direction),
                    overshot: false,
                };
                if flight.is_king && rules.king_range == KingRange::Flying {
                    self.land_flying(landed, direction, empty);
                } else {
                    self.land(landed);
                }
            }
        }
        jumped
    }

    fn land(&mut self, mut flight: FlyingJump) {
        let variant = self.view.variant;
        self.route[flight.victims as usize] = flight.at;
        if !flight.is_king
            && variant
                .board()
                .crowning_row(self.view.color)
                .contains(flight.at)
        {
            match variant.rules().crowning {
                Crowning::Stops => return self.finish(flight),
                Crowning::ContinuesAsKing => flight.is_king = true,
                Crowning::AtMoveEnd => {}
            }
        }
        if !self.jump_on(flight) {
            self.finish(flight);
        }
    }

    /// A flying king may stop behind its victim only if no landing square lets it capture again.
    fn land_flying(&mut self, first: FlyingJump, direction: Direction, empty: SquareSet) {
        let board = self.view.variant.board();
        let further = |flight: &FlyingJump| {
            let at = board
                .neighbour(flight.at, direction)
                .filter(|&at| empty.contains(at))?;
            Some(FlyingJump {
                at,
                overshot: true,
                ..*flight
            })
        };
        let mut must_go_on = false;
        for flight in std::iter::successors(Some(first), further) {
            self.route[flight.victims as usize] = flight.at;
            must_go_on |= self.jump_on(flight);
        }
        if !must_go_on {
            for flight in std::iter::successors(Some(first), further) {
                self.route[flight.victims as usize] = flight.at;
                self.finish(flight);
            }
        }
    }

    fn finish(&mut self, flight: FlyingJump) {
        let variant = self.view.variant;
        let on_far_row = variant
            .board()
            .crowning_row(self.view.color)
            .contains(flight.at);
        let crowns = !self.started_as_king && (flight.is_king || on_far_row);
        let capture = Move {
            captured: flight.captured,
            from: self.route[0],
            to: flight.at,
            crowns,
        };
        let priority = variant.rules().priority;
        let rank = priority.rank(self.started_as_king, flight.victims, flight.king_victims);
        (self.report)(capture, rank, &self.route[..=flight.victims as usize]);
    }
}
