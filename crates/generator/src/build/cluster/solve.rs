//! The job that solves a batch of units.

use std::collections::{BTreeSet, HashSet};

use crownhead_core::Force;
use crownhead_tables::Metric;

use super::site::Site;
use super::survey::Survey;
use crate::build::budget::{Budget, limits};
use crate::build::inputs::inputs;
use crate::build::part::Part;
use crate::build::plan::{Plan, positions_in, stepped_into};
use crate::build::schedule::{Run, Sink};
use crate::build::scratch::{Payload, ShardFile, Store};
use crate::matrix::ShardId;
use crate::options::Observer;
use crate::side::Catalogue;
use crate::solver::{Solved, Wanted};
use crate::unit::Unit;
use crate::{Error, Options};

/// The job's layout, its survey and the records of its inputs, for each pair of levels.
const BYTES_PER_LEVEL_PAIR: u64 = 48;

struct PartWriter<'a> {
    site: &'a Site<'a>,
    lacking: HashSet<ShardId>,
}

impl Sink for PartWriter<'_> {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        if self.lacking.contains(&shard) {
            Wanted::Encoded
        } else {
            Wanted::Nothing
        }
    }

    fn accept(&self, solved: Solved<'_>, _: bool) -> Result<(), Error> {
        let record = Part::encode(&solved.census, solved.bytes);
        self.site
            .write(ShardFile::Part, solved.id, Payload::Part(&record))
            .map(drop)
    }
}

/// Counts the lists of only those forces that the units have, or that a capture leaves of them.
pub(super) fn budget(
    catalogue: &Catalogue,
    units: &[Unit],
    metric: Metric,
    limits: (u64, usize),
) -> Budget {
    let levels = units.iter().flat_map(|unit| unit.0);
    let forces: BTreeSet<_> = levels.map(|id| catalogue.force(id)).collect();
    let is_used = |part: Force| {
        let mut wholes = forces.iter();
        wholes.any(|whole| part.men <= whole.men && part.kings <= whole.kings)
    };
    let records = BYTES_PER_LEVEL_PAIR * catalogue.level_count().pow(2) as u64;
    let lasting = catalogue.lasting_bytes(is_used).saturating_add(records);
    Budget::saving_all(catalogue, units.iter().copied(), metric, limits, lasting)
}

/// Solves those of the units that are pending, and returns about how many positions that was.
pub(super) fn solve(
    site: &Site<'_>,
    units: &[Unit],
    options: &Options,
    observer: Observer<'_>,
) -> Result<u64, Error> {
    if site.unpublished().is_none() {
        return Ok(0);
    }
    site.check_started()?;
    let (catalogue, metric) = (site.catalogue, site.metric);
    let shards: Vec<_> = units.iter().flat_map(|unit| unit.shards()).collect();
    site.weed(&shards)?;
    let mut survey = Survey::new(site);
    let mut pending = units.to_vec();
    pending.retain(|&unit| survey.is_pending(unit));
    if pending.is_empty() {
        return Ok(0);
    }
    let positions: f64 = pending
        .iter()
        .map(|&unit| positions_in(catalogue, unit))
        .sum();
    let budget = budget(catalogue, &pending, metric, limits(options));
    budget.check()?;
    let lacking = shards
        .iter()
        .copied()
        .filter(|&shard| survey.lacks_part(shard));
    let sink = PartWriter {
        site,
        lacking: lacking.collect(),
    };
    let inherited = inputs(catalogue, &pending);
    let plan = Plan::of_units(catalogue, pending, inherited, |shard| survey.is_read(shard));
    let run = Run {
        catalogue,
        metric,
        plan: &plan,
        budget,
        scratch: site,
        sink: &sink,
        observer,
    };
    run.execute(options)?;
    let read = units.iter().flat_map(|&unit| stepped_into(catalogue, unit));
    remove_spent(site, read.chain(shards));
    Ok(positions.round() as u64)
}

/// Each reader of a matrix looks after it has saved its own results, so the last one sees them all.
pub(super) fn remove_spent(site: &Site<'_>, candidates: impl Iterator<Item = ShardId>) {
    let mut survey = Survey::new(site);
    for shard in candidates {
        if site.path(ShardFile::Matrix, shard).exists() && !survey.is_read(shard) {
            site.scratch.release(site.catalogue, shard);
        }
    }
}
