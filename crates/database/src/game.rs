//! A game as a user plays it.

use crownhead_core::{Move, MoveCountRule, Position};
use crownhead_engine::GameEnd;

use crate::{Error, ErrorKind};

/// A first position and the moves played from it. Repetitions and the move-count rules need both.
#[derive(Clone, Debug)]
pub struct Game(pub(crate) crownhead_engine::Game);

impl Game {
    /// A game in which no move has been played yet.
    pub fn new(start: Position) -> Game {
        Game(start.into())
    }

    /// Plays a move. Play may go on after a draw by repetition or by the move count.
    ///
    /// # Errors
    /// If the move is not legal.
    pub fn play(&mut self, played: Move) -> Result<(), Error> {
        let refuse = |error| ErrorKind::BadPosition.because(error);
        self.0.play(played).map_err(refuse)
    }

    /// The first position.
    pub fn start(&self) -> Position {
        self.0.start()
    }

    /// The current position.
    pub fn position(&self) -> Position {
        self.0.position()
    }

    /// The moves played.
    pub fn moves(&self) -> &[Move] {
        self.0.moves()
    }

    /// Why the game is over in its current position, if it is.
    pub fn end(&self) -> Option<GameEnd> {
        self.0.end()
    }

    /// The move-count rule whose moves have all been made, if any.
    pub fn reached_rule(&self) -> Option<MoveCountRule> {
        self.0.reached_rule()
    }
}

impl From<Position> for Game {
    fn from(start: Position) -> Game {
        Game::new(start)
    }
}

impl From<&Position> for Game {
    fn from(start: &Position) -> Game {
        Game::new(*start)
    }
}
