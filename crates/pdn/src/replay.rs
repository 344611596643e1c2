use crownhead_core::{Color, Move, Position, Value, Variant};

use crate::main_line::MainLine;
use crate::text::excerpt;
use crate::{Cause, Item, Notation, Record, RecordFault, Score};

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
    result_for_white: Option<Value>,
}

/// One move of a [`ReplayedGame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ply {
    /// The position in which it is made.
    pub before: Position,
    /// The move.
    pub played: Move,
    /// Its index in [`Record::body`]; that of its last hop, if each is written as a move.
    pub item: usize,
}

impl ReplayedGame {
    /// The printed result for one side, by the convention of the game.
    pub fn result_for(&self, color: Color) -> Option<Value> {
        let for_side = |value: Value| if color == Color::White { value } else { -value };
        self.result_for_white.map(for_side)
    }
}

impl Record {
    /// Plays the main line through, in the game that the tags name or else in `untagged`. Given
    /// `None`, that is English, unless the notation is Russian. Variations are not examined.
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
        let game = self
            .replay_as(variant)
            .and_then(|game| match self.russian_capture() {
                Some(line) if untagged.is_none() => {
                    Err(RecordFault::new(self, line, Cause::RussianNotation))
                }
                _ => Ok(game),
            });
        game.map_err(|mut fault| {
            fault.replays_as = self.other_games(&fault.cause);
            fault.replays_as.retain(|&other| other != variant);
            fault
        })
    }

    /// The line of the first capture such as `d4:b6`. A short Russian game can be legal in English,
    /// where its result would mean the opposite.
    fn russian_capture(&self) -> Option<u64> {
        let is_russian = |text: &str| text.starts_with(char::is_alphabetic) && text.contains(':');
        self.body.iter().find_map(|item| match item {
            Item::Move(written) if is_russian(written.text()) => Some(written.line()),
            _ => None,
        })
    }

    fn other_games(&self, cause: &Cause) -> Vec<Variant> {
        let mut games = match cause {
            // A mistyped position fits some game by chance, which is no evidence without moves.
            Cause::Fen(error) if self.first_move().is_none() => {
                error.suggested_variant().into_iter().collect()
            }
            _ => Variant::ALL.to_vec(),
        };
        games.retain(|&game| self.replay_as(game).is_ok());
        // A game that uses the record's kind of square is the likelier one.
        games.sort_by_key(|&game| self.notation(game) != Notation::of(game));
        games
    }

    fn replay_as(&self, variant: Variant) -> Result<ReplayedGame, RecordFault> {
        let mut notation = self.notation(variant);
        let mut first_player = variant.first_player();
        let start = match self.set_position(variant)? {
            Some(position) => {
                first_player = self.first_player(variant);
                position
            }
            None => {
                notation.rotated = first_player == Color::Black && self.opens_from_the_bottom();
                Position::start(variant)
            }
        };
        let (plies, end) = MainLine::follow(self, start, notation)?;
        let value = self.score()?.and_then(Score::value);
        let for_white = |value: Value| {
            if first_player == Color::White {
                value
            } else {
                -value
            }
        };
        Ok(ReplayedGame {
            start,
            plies,
            end,
            notation,
            result_for_white: value.map(for_white),
        })
    }

    fn first_play(&self) -> Option<&Item> {
        self.body.iter().find(|item| item.is_play())
    }

    /// The position of a setup command before the first move, or else of the FEN tag.
    fn set_position(&self, variant: Variant) -> Result<Option<Position>, RecordFault> {
        let is_given = |tag: &&crate::Tag| !matches!(tag.value.trim(), "" | "?" | "-");
        let (fen, line) = match (self.first_play(), self.tags_named("FEN").find(is_given)) {
            (Some(Item::Setup { fen, line }), _) => (fen, *line),
            (_, Some(tag)) => (&tag.value, tag.line),
            _ => return Ok(None),
        };
        let position = Position::from_fen(variant, fen);
        (position.map(Some)).map_err(|error| RecordFault::new(self, line, Cause::Fen(error)))
    }

    fn first_move(&self) -> Option<&str> {
        self.body.iter().find_map(|item| match item {
            Item::Move(written) => Some(written.text()),
            _ => None,
        })
    }

    fn notation(&self, variant: Variant) -> Notation {
        let is_algebraic = |text: &str| text.starts_with(char::is_alphabetic);
        Notation {
            algebraic: self
                .first_move()
                .map_or(variant.is_algebraic(), is_algebraic),
            rotated: false,
        }
    }

    /// Whether the first mover is at the bottom of the board, whatever its colour.
    fn opens_from_the_bottom(&self) -> bool {
        let start = self.first_move().map(str::as_bytes);
        matches!(start, Some([b'a'..=b'h', b'2' | b'3', ..]))
    }

    /// The result on which the Result tags and the terminator agree.
    fn score(&self) -> Result<Option<Score>, RecordFault> {
        let mut agreed = self.terminator;
        for tag in self.tags_named("Result") {
            let cause = match (Score::parse(&tag.value), agreed) {
                (None, _) if matches!(tag.value.trim(), "" | "*" | "?" | "-") => continue,
                (None, _) => Cause::UnknownResult(excerpt(&tag.value)),
                (Some(one), Some(other)) if one != other => Cause::TwoResults(one, other),
                (score, _) => {
                    agreed = score;
                    continue;
                }
            };
            return Err(RecordFault::new(self, tag.line, cause));
        }
        Ok(agreed)
    }
}
