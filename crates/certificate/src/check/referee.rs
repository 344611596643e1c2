//! The reference rules, and the translation of their positions for tables and messages.

use std::cell::Cell;
use std::sync::LazyLock;

use crownhead_core::{self as core, Color, Setup, Square, SquareSet, Variant};
use crownhead_reference::{Move, Position, QuickRulebook, Rulebook, Value};

use super::allowance::{Allowance, MOVES_AT_ONCE};
use crate::lemmas::Placement;
use crate::strategy::StrategyMove;
use crate::{Claim, Error};

/// Threads share their allowance, so each draws on it only after so many moves.
const MOVES_A_DRAW: u64 = 256;

/// The rules of each of [`Variant::ALL`].
static GAMES: LazyLock<Vec<QuickRulebook>> = LazyLock::new(|| {
    let games = Variant::ALL.iter().map(|it| Rulebook::named(it.name()));
    let games = games.map(|game| game.expect("the reference knows every variant"));
    games.map(QuickRulebook::new).collect()
});

/// The rules for one thread. Every move that it generates counts against the limits of the check.
pub(crate) struct Referee<'a> {
    variant: Variant,
    game: &'static QuickRulebook,
    allowance: &'a Allowance,
    undrawn: Cell<u64>,
    /// The moves since it last [started afresh](Self::start_afresh).
    at_once: Cell<u64>,
}

impl<'a> Referee<'a> {
    pub fn new(variant: Variant, allowance: &'a Allowance) -> Referee<'a> {
        Referee {
            variant,
            game: &GAMES[Variant::ALL.iter().take_while(|&&it| it != variant).count()],
            allowance,
            undrawn: Cell::new(0),
            at_once: Cell::new(0),
        }
    }

    /// Begins the work on another root, lemma or node.
    pub fn start_afresh(&self) {
        self.at_once.set(0);
    }

    #[inline]
    fn count(&self, moves: usize) -> Result<(), Error> {
        for counter in [&self.undrawn, &self.at_once] {
            counter.set(counter.get() + 1 + moves as u64);
        }
        if self.undrawn.get() >= MOVES_A_DRAW {
            self.allowance.spend(self.undrawn.take())?;
        }
        match self.at_once.get() > MOVES_AT_ONCE {
            true => Err(Error::TooManyCaptures(MOVES_AT_ONCE)),
            false => Ok(()),
        }
    }

    pub fn import(position: &core::Position) -> Position {
        let Setup {
            turn,
            white,
            black,
            kings,
            royals,
            ..
        } = position.setup();
        Position {
            white_to_move: turn == Color::White,
            white: white.0,
            black: black.0,
            kings: kings.0,
            royals: royals.0,
        }
    }

    /// The position of a lemma.
    pub fn lemma(placement: Placement, claim: Claim) -> Position {
        let [white, black] = placement.by_colour(claim.side);
        Position {
            white_to_move: claim.side == Color::Black,
            white,
            black,
            kings: placement.kings,
            royals: placement.royals,
        }
    }

    /// The pieces of a position in which the claimant's opponent is to move.
    #[inline]
    pub fn placement(position: &Position) -> Placement {
        let mover = position.mover();
        Placement {
            sides: [(position.white | position.black) & !mover, mover],
            kings: position.kings,
            royals: position.royals,
        }
    }

    pub fn export(&self, position: &Position) -> core::Position {
        let mut setup = Setup::empty(self.variant, Referee::turn(position));
        [setup.white, setup.black, setup.kings, setup.royals] = [
            position.white,
            position.black,
            position.kings,
            position.royals,
        ]
        .map(SquareSet);
        setup
            .position()
            .expect("legal moves lead to valid positions")
    }

    pub fn turn(position: &Position) -> Color {
        if position.white_to_move {
            Color::White
        } else {
            Color::Black
        }
    }

    pub fn moves(&self, position: &Position) -> Result<Vec<Move>, Error> {
        let moves = self.game.moves(position);
        self.count(moves.len()).map(|()| moves)
    }

    /// None in a quiet position that has a move.
    #[inline]
    pub fn forced_moves(&self, position: &Position) -> Result<Option<Vec<Move>>, Error> {
        let moves = self.game.forced_moves(position);
        let count = moves.as_ref().map_or(0, Vec::len);
        self.count(count).map(|()| moves)
    }

    /// Whether a game that is over in this position has ended as the claim says.
    pub fn ends_as_claimed(&self, position: &Position, claim: Claim) -> bool {
        let value = match self.game.plain.value_without_moves(position) {
            Value::Loss => core::Value::Loss,
            Value::Draw => core::Value::Draw,
            Value::Win => core::Value::Win,
        };
        claim.is_met_by(Referee::turn(position), value)
    }

    pub fn step(position: &Position, legal: &Move) -> StrategyMove {
        let crowns =
            position.kings >> legal.from & 1 == 0 && legal.result.kings >> legal.to & 1 == 1;
        StrategyMove {
            from: legal.from as u8,
            to: legal.to as u8,
            captured: SquareSet(legal.captured),
            crowns,
        }
    }

    /// A step by its end squares, which need not be on the board.
    pub fn text(&self, step: StrategyMove) -> String {
        let name = |index: u8| {
            let square = Square::new(index.into())
                .filter(|&square| self.variant.board().squares().contains(square));
            square.map_or("?".into(), |square| {
                self.variant.square_name(square).to_string()
            })
        };
        format!(
            "{}{}{}",
            name(step.from),
            if step.captured.is_empty() { '-' } else { 'x' },
            name(step.to)
        )
    }
}
