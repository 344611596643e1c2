//! Keeps a hold that the record has given, once play has passed its frontier.

use std::sync::Arc;
use std::time::Duration;

use crownhead_certificate::{Aim, Claim, Guide};
use crownhead_core::{Bounds, Position};
use crownhead_tables::Tables;

use crate::{Database, Error, Game, Given, Monitor, ProveOptions};

/// With less time for a move, a proof would seldom be found.
const LEAST_TIME: Duration = Duration::from_secs(1);

impl Database {
    /// Where the record has shown the mover to hold earlier in a game, and nothing known gives it a move
    /// now, tries for half of the time to prove that it still does.
    pub(super) fn prove_on(
        &self,
        game: &Game,
        tables: &Arc<Tables>,
        known: &[Arc<Guide>],
        time: Option<Duration>,
        monitor: &Monitor,
    ) -> Result<Option<Arc<Guide>>, Error> {
        let position = game.position();
        let (side, aim) = (position.turn(), Aim::Hold);
        let holds = |guide: &Guide, at: &Position| {
            let proved = guide.conclusion(at).map_or(Bounds::UNKNOWN, Bounds::from);
            Claim { side, aim }.truth(proved, at.turn()) == Some(true)
        };
        let mut earlier = game.moves().iter().scan(game.start(), |at, &played| {
            Some(std::mem::replace(at, at.play(played)))
        });
        let (record, time) = (
            known.iter().find(|it| it.is_record()),
            time.filter(|&it| it >= LEAST_TIME),
        );
        let Some((record, time)) = record.zip(time) else {
            return Ok(None);
        };
        if known.iter().any(|guide| holds(guide, &position))
            || tables.holds(&position, side)?
            || !earlier.any(|at| holds(record, &at))
        {
            return Ok(None);
        }
        let options = ProveOptions {
            time: Some(time / 2),
            claim: Some(Claim { side, aim }),
            in_memory: true,
            ..ProveOptions::default()
        };
        let quiet = Monitor::default().with_cancel(monitor.cancel().clone());
        let proof = self
            .search(&position, tables, &options, Given::default(), &quiet)?
            .outcome
            .proof;
        Ok(proof.map(|proof| Guide::new(&proof, Arc::clone(tables)).into()))
    }
}
