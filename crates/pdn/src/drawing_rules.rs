//! The rules that end a game as a draw whatever its position is worth. Values ignore them.

use crownhead_core::{Color, Position};

use crate::{Disclaimer, Ply, ReplayedGame};

/// The games whose rules here have no count are played under several. This is the shortest of them.
const SHORTEST_MOVE_LIMIT: u32 = 15;

impl ReplayedGame {
    /// The move-count rule of the game, if the last moves fulfil it.
    pub fn draw_by_move_limit(&self) -> Option<Disclaimer> {
        let limit = self.end.variant().rules().move_limit?;
        self.ends_with(limit, is_quiet)
            .then_some(Disclaimer::MoveLimit(limit))
    }

    /// Any rule that may have ended the game: a count of moves, or a third repetition.
    pub fn draw_by_rule(&self) -> Option<Disclaimer> {
        let has_no_limit = self.end.variant().rules().move_limit.is_none();
        let is_long = has_no_limit && self.ends_with(SHORTEST_MOVE_LIMIT, is_quiet);
        let holds_out = moves_against_a_lone_king(&self.end)
            .is_some_and(|moves| self.ends_with(moves, |ply| !ply.played.is_capture()));
        let repeats = self
            .plies
            .iter()
            .filter(|ply| ply.before == self.end)
            .count()
            > 1;
        (self.draw_by_move_limit())
            .or(repeats.then_some(Disclaimer::Repetition))
            .or((is_long || holds_out).then_some(Disclaimer::LongEnding))
    }

    fn ends_with(&self, moves: u32, counts: impl Fn(&Ply) -> bool) -> bool {
        let last = self.plies.iter().rev().take_while(|ply| counts(ply));
        last.count() >= 2 * moves as usize
    }
}

fn is_quiet(ply: &Ply) -> bool {
    !ply.before.is_conversion(ply.played)
}

/// The fewest moves that a federation gives a king and up to two more pieces to catch a flying king.
fn moves_against_a_lone_king(position: &Position) -> Option<u32> {
    let mut sides = Color::ALL.map(|side| position.pieces(side));
    sides.sort_by_key(|pieces| pieces.len());
    let have_kings = sides
        .iter()
        .all(|&pieces| !(pieces & position.kings()).is_empty());
    match sides.map(|pieces| pieces.len()) {
        _ if !have_kings || !position.variant().rules().kings_fly() => None,
        [1, 1 | 2] => Some(5),
        [1, 3] => Some(13),
        _ => None,
    }
}
