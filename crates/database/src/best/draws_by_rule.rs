//! Draws by repetition and by the move count. They depend on a game's past, of which tables and
//! certificates know nothing.

use crownhead_core::{Move, Value};

use crate::{Answer, Game, GameEnd};

fn after(game: &Game, played: Move) -> Game {
    let mut next = game.clone();
    next.play(played)
        .expect("the move is one of the position's");
    next
}

fn is_drawn(game: &Game) -> bool {
    game.end().map(GameEnd::value) == Some(Value::Draw)
}

/// A move that ends a game as a draw at once.
fn drawing_move(game: &Game) -> Option<Move> {
    let moves = game.position().moves();
    moves
        .into_iter()
        .find(|&played| is_drawn(&after(game, played)))
}

/// Such a move, in a game that is otherwise lost.
pub(super) fn escape(game: &Game, answer: &Answer) -> Option<Move> {
    let is_lost = answer.worth.bounds.most == Value::Loss && game.end().is_none();
    is_lost.then(|| drawing_move(game))?
}

pub(super) fn reaches_limit(game: &Game, played: Move) -> bool {
    after(game, played).end() == Some(GameEnd::MoveLimit)
}

/// Whether a move in a won game draws it, or lets the opponent's reply do so.
pub(super) fn wastes_win(game: &Game, answer: &Answer, played: Move) -> bool {
    let is_won = answer.worth.bounds.least == Value::Win && game.end().is_none();
    is_won && {
        let next = after(game, played);
        is_drawn(&next) || drawing_move(&next).is_some()
    }
}
