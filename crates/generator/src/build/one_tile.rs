//! Solves just enough to give the distances to conversion around one position.

use std::sync::OnceLock;

use crownhead_core::{Force, Position};
use crownhead_tables::Metric;
use crownhead_tables::internal::Placement;

use super::budget::Budget;
use super::plan::Plan;
use super::schedule::{Run, Sink};
use super::scratch::Scratch;
use crate::matrix::ShardId;
use crate::solver::{Solved, TileRequest, Wanted};
use crate::unit::Unit;
use crate::{Conversions, Error, Event, Goal, Options};

impl Sink for TileRequest {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        if shard == self.shard {
            Wanted::Conversions(self)
        } else {
            Wanted::Nothing
        }
    }

    fn accept(&self, _: Solved<'_>, _: bool) -> Result<(), Error> {
        Ok(())
    }
}

/// Solves a position's tile for its distances to conversion. It needs no tables.
///
/// The tile's captures and men's moves must be solved first, so this can take as long as building the
/// position's [`Goal`], with scratch files in the system's temporary directory. That suits endings of
/// mostly kings, whose tiles are too large to search.
///
/// It gives `None` if the game is over or a side is a lone man, whose every move is a conversion.
///
/// # Errors
/// If it cannot fit the memory ceiling, or write its scratch files.
pub fn conversions(
    position: &Position,
    options: &Options,
    observer: &(dyn Fn(Event<'_>) + Sync),
) -> Result<Option<Conversions>, Error> {
    let (goal, material, metric) = (Goal::position(position)?, position.material(), Metric::Wdl);
    if goal.all_materials().is_empty()
        || [material.mover, material.opponent].contains(&Force::new(1, 0))
    {
        return Ok(None);
    }
    let catalogue = &goal.catalogue();
    let [(columns, mover_frame), (rows, other_frame)] = [
        (material.mover, position.turn()),
        (material.opponent, !position.turn()),
    ]
    .map(|(force, color)| {
        let side = catalogue.side(force);
        let (level, frame) = side.index.locate(Placement::of(position, color).men);
        (side.id(level).expect("a frame's level exists"), frame)
    });
    let shard = ShardId { rows, columns };
    let unit = Unit::of(shard);
    let frames = if unit.0[0] == rows {
        [other_frame, mover_frame]
    } else {
        [mover_frame, other_frame]
    };
    let sink = TileRequest {
        shard,
        frames,
        halves: OnceLock::new(),
    };
    let plan = &Plan::new(catalogue, goal.all_materials(), |it| it == shard, |_| false);
    let distance_bytes = unit.tile_cells(catalogue).saturating_mul(2);
    let budget = Budget::new(catalogue, plan, metric, options, distance_bytes);
    budget.check()?;
    let directory =
        tempfile::tempdir().map_err(Error::io("create a directory in", &std::env::temp_dir()))?;
    let scratch = &Scratch::at(directory.path());
    Run {
        catalogue,
        metric,
        plan,
        budget,
        scratch,
        sink: &sink,
        observer,
    }
    .execute(options)?;
    Ok(sink.halves.into_inner().map(|halves| Conversions {
        variant: goal.variant,
        halves,
    }))
}
