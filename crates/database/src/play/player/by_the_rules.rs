//! Best play in the games whose endings may last only so long, such as International and Russian.

use crownhead_core::{Color, Move, MoveCounts, Position, Value};

use super::{Player, winner};
use crate::play::best_play::is_cut_short;
use crate::play::in_time::InTimeSearch;
use crate::play::{BestPlay, LineMove, Measure};
use crate::{Cancel, Error};

/// The positions that are searched to end the present stage in time. They take some seconds, and at most
/// 200 MB.
const STAGE_NODES: u64 = 1 << 21;
/// Those for the later stages.
const LOOKAHEAD_NODES: u64 = 1 << 17;
/// Those for a line that no rule cuts short, and for each later move of a line that is in time.
const BRIEF_NODES: u64 = 1 << 14;

impl<'a> Player<'a> {
    pub(crate) fn has_ending_limits(&self) -> bool {
        !self.tables.variant().rules().ending_limits.is_empty()
    }

    fn in_time_search(&self, winner: Color) -> InTimeSearch<'a> {
        let job = self.search.job.as_ref();
        let cancel = job.map_or_else(Cancel::default, |job| job.monitor.cancel().clone());
        InTimeSearch::new(self.tables, winner, cancel)
    }

    /// The move for a game that has come to these counts, in place of the `usual` one of
    /// [`best_move`](Self::best_move): a win that is in time, or a defence that reaches a draw by rule.
    /// If its job is cancelled, it gives the best that it has. It also tells whether that draw is certain.
    pub(crate) fn move_by_the_rules(
        &mut self,
        position: &Position,
        counts: MoveCounts,
        usual: Move,
        most_nodes: Option<u64>,
    ) -> Result<(Move, bool), Error> {
        let value = self.tables.probe(position)?.unwrap_or(Value::Draw);
        let Some(winner) = winner(position.turn(), value).filter(|_| self.has_ending_limits())
        else {
            return Ok((usual, false));
        };
        let insists = self.measure(position)? == Measure::ToWin;
        let mut search = self.in_time_search(winner);
        let nodes = [STAGE_NODES, LOOKAHEAD_NODES].map(|it| it.min(most_nodes.unwrap_or(it)));
        let found = search.examine((position, counts), (usual, insists), nodes)?;
        Ok((found.choice.unwrap_or(usual), found.is_too_slow))
    }

    /// Flags a win that a rule draws. If only the line is too slow, it adds one that is not.
    pub(super) fn obey_the_rules(&mut self, play: &mut BestPlay) -> Result<(), Error> {
        let Some(&first) = play.line.first().filter(|_| self.has_ending_limits()) else {
            return Ok(());
        };
        let Some(winner) = winner(first.before.turn(), play.value) else {
            return Ok(());
        };
        let (mut search, is_slow) = (
            self.in_time_search(winner),
            is_cut_short(MoveCounts::default(), &play.line),
        );
        let start = (&first.before, MoveCounts::default());
        let nodes = if is_slow {
            [STAGE_NODES; 2]
        } else {
            [BRIEF_NODES; 2]
        };
        let found = search.examine(start, (first.played, false), nodes)?;
        play.exceeds_move_limit = found.is_too_slow || is_slow;
        if is_slow && !found.is_too_slow {
            play.line_in_time = self.timely_line(&mut search, first.before, play.value)?;
        }
        Ok(())
    }

    /// A line in which the winner hurries to restart the counts and the loser holds out. It is empty
    /// unless it wins.
    fn timely_line(
        &mut self,
        search: &mut InTimeSearch,
        mut position: Position,
        mut value: Value,
    ) -> Result<Vec<LineMove>, Error> {
        let (mut line, mut counts) = (Vec::new(), MoveCounts::default());
        while let Some(step) = self.next_step(&position, value, self.measure(&position)?, &[])? {
            let found = search.examine(
                (&position, counts),
                (step.played, false),
                [STAGE_NODES, BRIEF_NODES],
            )?;
            if found.is_too_slow || counts.reached(&position).is_some() {
                return Ok(Vec::new());
            }
            let played = found.choice.unwrap_or(step.played);
            line.push(LineMove { played, ..step });
            counts = counts.after(&position, played);
            (position, value) = (position.play(played), -value);
        }
        Ok(line)
    }
}
