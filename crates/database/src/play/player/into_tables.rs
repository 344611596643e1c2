//! Best play from a position that is beyond the tables, but whose moves settle it.

use crownhead_core::{Position, Value};

use super::{Player, winner};
use crate::play::{BestPlay, LineMove, Measure};
use crate::{Error, ErrorKind};

impl Player<'_> {
    /// The line that begins with a move which is known to win, or with the best if all are known.
    pub(super) fn play_into_tables(
        &mut self,
        position: &Position,
    ) -> Result<Option<BestPlay>, Error> {
        let values = self.valued_moves(position)?;
        let is_settled = values.iter().all(|rated| rated.value.is_some());
        let best = values.iter().filter_map(|rated| rated.value).max();
        let Some(value) = best.filter(|&best| best == Value::Win || is_settled) else {
            return Ok(None);
        };
        match self.lead_in(position, value, is_settled) {
            // With the position's own table missing, play may lead back to it.
            Err(error) if error.kind() == ErrorKind::MissingTable => Ok(None),
            play => play.map(Some),
        }
    }

    fn lead_in(
        &mut self,
        position: &Position,
        value: Value,
        is_settled: bool,
    ) -> Result<BestPlay, Error> {
        let moves = self.ranked_moves(position, Measure::ToConversion)?;
        let (best, after) = (moves[0], position.play(moves[0].played));
        let (mut line, ending) = self.line(&after, -value, self.measure(&after)?)?;
        let exceeds_move_limit = self.exceeds_move_limit(&line, winner(position.turn(), value))?;
        let is_alone = moves.get(1).is_some_and(|next| next.value != best.value);
        let first = LineMove {
            before: *position,
            played: best.played,
            is_only_move: is_settled && is_alone,
        };
        line.insert(0, first);
        let mut play = BestPlay {
            value,
            measure: Measure::ToConversion,
            // A move that is not settled may be quicker.
            plies: best.plies.filter(|&plies| is_settled || plies == 1),
            moves,
            line,
            ending,
            exceeds_move_limit,
            line_in_time: Vec::new(),
        };
        self.obey_the_rules(&mut play)?;
        Ok(play)
    }
}
