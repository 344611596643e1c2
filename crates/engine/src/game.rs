//! A game so far, and the rules that end one.

use std::fmt;

use crownhead_core::{Move, MoveCountRule, MoveCounts, Position, Value};
use serde::Serialize;

/// A game is drawn when a position stands for this many times.
const REPETITIONS: usize = 3;

/// A first position and the moves played from it. Repetitions and the move-count rules need both.
#[derive(Clone, Debug)]
pub struct Game {
    /// One more than there are moves.
    positions: Vec<Position>,
    moves: Vec<Move>,
    counts: MoveCounts,
}

/// Why a game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GameEnd {
    /// The side to move has no move, and has lost.
    NoMoves,
    /// One piece stands against one, in a game where that is a draw.
    OneAgainstOne,
    /// The position stands for the third time, with the same side to move.
    Repetition,
    /// Each side has made as many moves as a move-count rule allows.
    MoveLimit,
}

/// A move that the position does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the move is not legal in {0}")]
pub struct IllegalMove(Position);

impl Game {
    /// A game in which no move has been played yet.
    pub fn new(start: Position) -> Game {
        Game {
            positions: vec![start],
            moves: Vec::new(),
            counts: MoveCounts::default(),
        }
    }

    /// Plays a move. Play may go on after a draw by repetition or by the move count.
    ///
    /// # Errors
    /// If the move is not legal.
    pub fn play(&mut self, played: Move) -> Result<(), IllegalMove> {
        let position = self.position();
        if !position.moves().contains(&played) {
            return Err(IllegalMove(position));
        }
        self.counts = self.counts.after(&position, played);
        self.positions.push(position.play(played));
        self.moves.push(played);
        Ok(())
    }

    /// The first position.
    pub fn start(&self) -> Position {
        self.positions[0]
    }

    /// The current position.
    pub fn position(&self) -> Position {
        self.positions[self.moves.len()]
    }

    /// The moves played.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The plies since the last capture or man's move, or since the first position.
    pub fn quiet_plies(&self) -> u32 {
        self.counts.quiet_plies()
    }

    /// What counts towards the move-count rules from here on.
    pub fn counts(&self) -> MoveCounts {
        self.counts.playing_on(&self.position())
    }

    /// The move-count rule that the game has reached, if any.
    pub fn reached_rule(&self) -> Option<MoveCountRule> {
        self.counts.reached(&self.position())
    }

    /// Why the game is over in its current position, if it is.
    pub fn end(&self) -> Option<GameEnd> {
        let position = self.position();
        let times = self.repeatable().iter().filter(|&&it| it == position);
        if position.is_over() {
            Some(match position.value_without_moves() {
                Value::Draw => GameEnd::OneAgainstOne,
                _ => GameEnd::NoMoves,
            })
        } else if times.count() >= REPETITIONS {
            Some(GameEnd::Repetition)
        } else {
            self.reached_rule().map(|_| GameEnd::MoveLimit)
        }
    }

    /// The positions that could stand again. The current one is the last.
    pub(crate) fn repeatable(&self) -> &[Position] {
        &self.positions[self.moves.len() - self.quiet_plies() as usize..]
    }
}

impl From<Position> for Game {
    fn from(start: Position) -> Game {
        Game::new(start)
    }
}

impl GameEnd {
    /// The result for the side to move.
    pub fn value(self) -> Value {
        match self {
            GameEnd::NoMoves => Value::Loss,
            _ => Value::Draw,
        }
    }
}

impl fmt::Display for GameEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            GameEnd::NoMoves => "lost with no move left",
            GameEnd::OneAgainstOne => "drawn with one piece against one",
            GameEnd::Repetition => "drawn by repetition",
            GameEnd::MoveLimit => "drawn by a move-count rule",
        })
    }
}
