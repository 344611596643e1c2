//! The proofs of a position's moves.

use std::time::{Duration, Instant};

use crownhead_core::{Move, Position};
use crownhead_prover::Stop;
use crownhead_tables::Tables;

use super::search::Searched;
use super::{Given, ProveOptions};
use crate::{Answer, Database, Error, Monitor, QueryOptions};

/// What is proved of each move, and each search of one, in order.
type OfMoves = (Option<Answer>, Vec<(Move, Searched)>);

impl Database {
    /// Searches the moves that the tables do not settle. If they share their time, each gets an equal part
    /// of what is left, and one that runs out has another turn after the rest, with twice as long or more.
    pub(super) fn prove_moves(
        &self,
        position: &Position,
        tables: &Tables,
        options: &ProveOptions,
        given: &Given,
        started: Instant,
        monitor: &Monitor,
    ) -> Result<OfMoves, Error> {
        let mut answer = self.query(position, &QueryOptions::TABLES_ONLY, &Monitor::default())?;
        let (mut searches, mut given) = (Vec::new(), given.clone());
        let mut own = ProveOptions {
            state_by_position: true,
            hand_out: None,
            line: None,
            ..options.clone()
        };
        let is_open = |&place: &usize| answer.moves[place].worth.bounds.exact().is_none();
        let open = (0..answer.moves.len()).filter(is_open);
        let mut turns = std::collections::VecDeque::from_iter(open.map(|it| (it, Duration::ZERO)));
        let shared = options.time.filter(|_| options.shares_time);
        while let Some((place, last_time)) = turns.pop_front()
            && !monitor.cancel().is_cancelled()
        {
            if let Some(left) = shared.map(|time| time.saturating_sub(started.elapsed())) {
                let share = left / (turns.len() as u32 + 1);
                own.time = Some(share.max(2 * last_time).min(left));
            }
            let rated = &mut answer.moves[place];
            let next = position.play(rated.played);
            let searched =
                self.search(&next, tables, &own.since(started), given.clone(), monitor)?;
            let narrowed = rated.worth.bounds.both(-searched.value());
            rated.worth.bounds = narrowed.ok_or_else(|| Error::contradiction(&next))?;
            let has_time = shared.is_some_and(|time| started.elapsed() < time);
            if searched.outcome.stop == Stop::Limit && options.nodes.is_none() && has_time {
                given.proofs.extend(searched.outcome.proof.clone());
                turns.push_back((place, own.time.unwrap_or_default()));
            }
            searches.push((rated.played, searched));
        }
        Ok((Some(answer), searches))
    }
}
