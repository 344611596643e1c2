//! Clients give only the moves since the last capture or man's move, but the limits on endings count
//! from further back. So the engine remembers the game.

use crownhead::{Game, Move, Position};

/// A game with its past, if it begins right after a man's move of an earlier game, or of one that is at
/// most two plies longer. After a ponder that missed, the last ply of the earlier game was never played.
pub fn with_past(earlier: &Game, game: &Game) -> Option<Game> {
    if game.start().variant().rules().ending_limits.is_empty() {
        return None;
    }
    let positions = earlier.start().positions_along(earlier.moves());
    let join = |(known, from): (usize, &Position)| {
        let bridge = bridge(from, &game.start())?;
        Some([&earlier.moves()[..known], &bridge, game.moves()].concat())
    };
    let moves = positions.iter().enumerate().rev().find_map(join)?;
    let mut whole = Game::new(earlier.start());
    moves
        .into_iter()
        .try_for_each(|played| whole.play(played))
        .ok()?;
    Some(whole)
}

/// One or two plies from one position to the other, of which the last is a conversion.
fn bridge(from: &Position, to: &Position) -> Option<Vec<Move>> {
    let last_ply = |before: &Position| {
        let arrives = |&played: &Move| before.is_conversion(played) && before.play(played) == *to;
        before.moves().into_iter().find(arrives)
    };
    let two_plies = |first| Some(vec![first, last_ply(&from.play(first))?]);
    let one_ply = last_ply(from).map(|played| vec![played]);
    one_ply.or_else(|| from.moves().into_iter().find_map(two_plies))
}
