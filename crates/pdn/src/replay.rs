use crownhead_core::{Color, Move, Position, Value, Variant};

use crate::numbering::SquareNumbering;
use crate::readings::{FollowedLine, Readings};
use crate::{Cause, Disclaimer, Item, MoveNumber, Notation, PrintedResult, Record, RecordFault};

/// The main line of a [`Record`], as legal moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayedGame {
    /// The position before the first move.
    pub start: Position,
    /// The moves.
    pub plies: Vec<Ply>,
    /// The position in which the record ends.
    pub end: Position,
    /// How the record writes its moves.
    pub notation: Notation,
    /// Why the printed result, if there is one, claims nothing about the board.
    pub disclaimer: Option<Disclaimer>,
    result_for_white: Option<Value>,
}

/// How a record begins in one game.
#[derive(Clone, Copy)]
pub(crate) struct Beginning {
    pub(crate) start: Position,
    pub(crate) is_set_up: bool,
    pub(crate) notation: Notation,
    /// The side for which `1-0` is a win.
    pub(crate) first_player: Color,
}

impl Beginning {
    pub(crate) fn number(&self) -> MoveNumber {
        MoveNumber::first(&self.start, self.first_player)
    }
}

/// One move of a [`ReplayedGame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ply {
    /// The position in which it is made.
    pub before: Position,
    /// The move.
    pub played: Move,
    /// Its index among the items of its line, such as [`Record::body`]; that of its last hop, if each is written as a move.
    pub item: usize,
    /// Its move number: as printed, or counted on from the last that is.
    pub number: MoveNumber,
}

impl ReplayedGame {
    /// The printed result for one side, by the convention of the game.
    pub fn result_for(&self, color: Color) -> Option<Value> {
        let for_side = |value: Value| if color == Color::White { value } else { -value };
        self.result_for_white.map(for_side)
    }

    /// The printed result for one side, unless it has a [`disclaimer`](Self::disclaimer).
    pub fn claim_for(&self, color: Color) -> Option<Value> {
        self.result_for(color).filter(|_| self.disclaimer.is_none())
    }
}

impl Record {
    /// Plays the main line through, in the game that the tags name or else in `untagged`. Given
    /// `None`, that is English, unless the notation is Russian. [`variations`](Self::variations) plays those.
    ///
    /// # Errors
    /// At the first fault in the tags or the moves. If the tags name no game, the fault lists the
    /// variants in which the record does replay.
    pub fn replay(
        &self,
        untagged: impl Into<Option<Variant>>,
    ) -> Result<ReplayedGame, RecordFault> {
        if let Some(variant) = self.variant()? {
            return self.replay_as(variant);
        }
        let untagged = untagged.into();
        let variant = untagged.unwrap_or_default();
        let game = match untagged {
            Some(variant) => self.replay_as(variant),
            None => self.replay_unnamed(variant),
        };
        game.map_err(|mut fault| {
            fault.replays_as = self.other_games(&fault.cause);
            fault.replays_as.retain(|&other| other != variant);
            fault
        })
    }

    /// Replays in a game that nobody has named. A short Russian game can be legal in English, where
    /// its result would mean the opposite, so its captures rule that out.
    pub(crate) fn replay_unnamed(&self, variant: Variant) -> Result<ReplayedGame, RecordFault> {
        let game = self.replay_as(variant)?;
        let capture = self.moves().find(|written| written.is_russian_capture());
        match capture.filter(|_| variant == Variant::English) {
            Some(written) => Err(RecordFault::new(
                self,
                written.line(),
                Cause::RussianNotation,
            )),
            None => Ok(game),
        }
    }

    pub(crate) fn other_games(&self, cause: &Cause) -> Vec<Variant> {
        let mut games = match cause {
            // A mistyped position fits some game by chance, which is no evidence without moves.
            Cause::Fen(error) if self.moves().next().is_none() => {
                error.suggested_variant().into_iter().collect()
            }
            _ => Variant::ALL.to_vec(),
        };
        games.retain(|&game| self.replay_as(game).is_ok());
        // A game that uses the record's kind of square is the likelier one.
        games.sort_by_key(|&game| self.notation(game) != Notation::of(game));
        games
    }

    pub(crate) fn replay_as(&self, variant: Variant) -> Result<ReplayedGame, RecordFault> {
        let beginning = self.beginning(variant)?;
        let (line, points) = self.main_line(&beginning);
        if let Some(fault) = line.fault {
            return Err(fault);
        }
        let value = self.score()?.and_then(PrintedResult::value);
        let for_white = |value: Value| match beginning.first_player {
            Color::White => value,
            Color::Black => -value,
        };
        let is_blank = !beginning.is_set_up && line.plies.is_empty();
        Ok(ReplayedGame {
            start: beginning.start,
            plies: line.plies,
            end: line.end,
            notation: beginning.notation,
            disclaimer: self.disclaimer(value.is_some(), points, is_blank),
            result_for_white: value.map(for_white),
        })
    }

    /// Files get the numbering of their GameType wrong, so it counts only if the moves bear it out.
    pub(crate) fn beginning(&self, variant: Variant) -> Result<Beginning, RecordFault> {
        let own = self.beginning_in(variant, SquareNumbering::default());
        let Some(numbering) = self.declared_numbering(variant) else {
            return own;
        };
        let declared = self.beginning_in(variant, numbering);
        let [own_reach, reach] =
            [&own, &declared].map(|it| Some(self.main_line(it.as_ref().ok()?).0.items));
        // International draughts has one numbering everywhere, and a large server declares another.
        match reach > own_reach || reach == own_reach && variant != Variant::International {
            true => declared,
            false => own,
        }
    }

    fn beginning_in(
        &self,
        variant: Variant,
        numbering: SquareNumbering,
    ) -> Result<Beginning, RecordFault> {
        let position = self.set_position(variant, numbering)?;
        let mut notation = self.notation(variant);
        notation.numbering = numbering;
        let first_player = match position {
            Some(_) => self.first_player(variant),
            None => variant.first_player(),
        };
        notation.rotated = position.is_none()
            && first_player == Color::Black
            && self.opens_from_the_bottom(variant);
        Ok(Beginning {
            start: position.unwrap_or_else(|| Position::start(variant)),
            is_set_up: position.is_some(),
            notation,
            first_player,
        })
    }

    /// The main line, and its last word if that turns out to be a score.
    pub(crate) fn main_line(&self, beginning: &Beginning) -> (FollowedLine, Option<&str>) {
        let follow = |items| {
            Readings::follow(
                self,
                items,
                beginning.start,
                beginning.number(),
                beginning.notation,
            )
        };
        let line = follow(&self.body);
        match self.body.get(line.items) {
            Some(Item::Move(last)) if last.may_be_score => {
                (follow(&self.body[..line.items]), Some(last.text()))
            }
            _ => (line, None),
        }
    }

    fn notation(&self, variant: Variant) -> Notation {
        let first_move = self.moves().next();
        Notation {
            algebraic: first_move.map_or(variant.is_algebraic(), |first| first.is_lettered()),
            ..Notation::of(variant)
        }
    }

    /// Whether the first mover is at the bottom of the board, whatever its colour.
    fn opens_from_the_bottom(&self, variant: Variant) -> bool {
        let middle = b'0' + variant.board().size() as u8 / 2;
        match self.moves().next().map(|first| first.text().as_bytes()) {
            Some([b'a'..=b'h', b'2' | b'3', ..]) => true,
            Some([b'a'..=b'h', b'-', _, rank]) => *rank == middle,
            _ => false,
        }
    }
}
