//! The deep check: a position's value must follow from those of its successors, which come from
//! the reference rules and not from the move generator that the tables were built with.

use std::fmt::Debug;
use std::iter::Sum;

use crownhead_core::{Material, Position, Value, random};
use crownhead_reference as reference;
use crownhead_tables::{Distance, Error as TableError, Metric, Tables};
use fastrand::Rng;
use rayon::prelude::*;
use serde::Serialize;

use super::closed;
use super::successors::{successors, wrong_values};
use crate::{Error, ErrorKind, Monitor, Remedy};

/// Samples are drawn in runs with a seed each, so that they do not depend on the threads.
const RUN: u64 = 500;

/// Enough that a material in which captures are possible practically never goes without.
const ATTEMPTS: usize = 20_000;

/// Which positions the deep check looks at.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// The positions of each table. At least half have a capture, where the material has any.
    pub samples: u64,
    /// Only those in which the mover must capture.
    pub captures_only: bool,
    /// Another seed draws other samples.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Sampling {
        Sampling {
            samples: 2000,
            captures_only: false,
            seed: 0,
        }
    }
}

/// How many positions were checked.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Sampled {
    /// All of them.
    pub samples: u64,
    /// Those in which the mover must capture.
    pub captures: u64,
}

impl Sum for Sampled {
    fn sum<I: Iterator<Item = Sampled>>(parts: I) -> Sampled {
        parts.fold(Sampled::default(), |sum, part| Sampled {
            samples: sum.samples + part.samples,
            captures: sum.captures + part.captures,
        })
    }
}

/// What a table gives for a position. The greater is the better for the mover.
trait TableValue: Copy + Ord + Debug {
    const METRIC: Metric;
    fn probe(tables: &Tables, position: &Position) -> Result<Option<Self>, TableError>;
    fn at_end(is_draw: bool) -> Self;
    fn before_move(self) -> Self;
}

impl TableValue for Value {
    const METRIC: Metric = Metric::Wdl;

    fn probe(tables: &Tables, position: &Position) -> Result<Option<Value>, TableError> {
        tables.probe(position)
    }

    fn at_end(is_draw: bool) -> Value {
        Distance::at_end(is_draw).value()
    }

    fn before_move(self) -> Value {
        -self
    }
}

impl TableValue for Distance {
    const METRIC: Metric = Metric::Dtw;

    fn probe(tables: &Tables, position: &Position) -> Result<Option<Distance>, TableError> {
        tables.probe_distance(position)
    }

    fn at_end(is_draw: bool) -> Distance {
        if is_draw {
            Distance::Draw
        } else {
            Distance::Loss(0)
        }
    }

    fn before_move(self) -> Distance {
        self.one_ply_earlier()
    }
}

/// Checks samples of one table, and fails at the first that disagrees.
pub fn check(
    tables: &Tables,
    material: Material,
    metric: Metric,
    sampling: &Sampling,
    monitor: &Monitor,
) -> Result<Sampled, Error> {
    let variant = tables.variant();
    let rules = reference::Rulebook::named(variant.name()).ok_or_else(|| {
        ErrorKind::Internal.because(format!("there are no reference rules for {variant}"))
    })?;
    let inspector = Inspector {
        tables,
        rules,
        material,
    };
    let sample = |must_capture: bool, rng: &mut Rng| {
        let mut attempts = (0..ATTEMPTS).filter_map(|_| random::placement(variant, material, rng));
        attempts.find(|position| !must_capture || position.can_capture(position.turn()))
    };
    // Italian men against kings have none.
    let has_captures = sample(true, &mut Rng::with_seed(0)).is_some();
    let check_run = |run: u64| -> Result<Sampled, Error> {
        monitor.go_on()?;
        let mut rng = Rng::with_seed(Rng::with_seed(sampling.seed).u64(..) ^ run);
        let draw = |number: u64| match (sampling.captures_only, has_captures) {
            (true, false) => None,
            (only, _) => sample(has_captures && (only || number.is_multiple_of(2)), &mut rng),
        };
        let positions = (0..RUN.min(sampling.samples - run * RUN)).filter_map(draw);
        positions.map(|p| inspector.check(&p, metric)).sum()
    };
    let runs = (0..sampling.samples.div_ceil(RUN)).into_par_iter();
    let supported = if metric == Metric::Wdl {
        closed::require_support(tables, material)
    } else {
        Ok(())
    };
    let sampled: Result<Sampled, Error> = supported.and_then(|()| runs.map(check_run).sum());
    sampled.map_err(|error| error.at(format!("{variant}/{material}.{metric}")))
}

struct Inspector<'a> {
    tables: &'a Tables,
    rules: reference::Rulebook,
    material: Material,
}

impl Inspector<'_> {
    fn check(&self, position: &Position, metric: Metric) -> Result<Sampled, Error> {
        if metric == Metric::Dtw {
            let value = self.consistent::<Distance>(position)?.value();
            if let Some(other) = self.tables.probe(position)?.filter(|&other| other != value) {
                let fault = format!("{position} is a {value} here, but a {other} in the wdl table");
                return Err(wrong_values(&fault));
            }
        } else if self.tables.has_bounds(self.material) {
            closed::check(self.tables, &self.rules, position)?;
        } else {
            self.consistent::<Value>(position)?;
        }
        Ok(Sampled {
            samples: 1,
            captures: position.can_capture(position.turn()).into(),
        })
    }

    /// The score of a position, if it is that of its best move.
    fn consistent<S: TableValue>(&self, position: &Position) -> Result<S, Error> {
        let ((next, is_draw), mut best) = (successors(&self.rules, position)?, None);
        for successor in &next {
            best = best.max(Some(self.settled::<S>(successor)?.before_move()));
        }
        let (stored, best) = (self.settled(position)?, best.unwrap_or(S::at_end(is_draw)));
        if stored != best {
            let fault = format!("{position} has {stored:?}, but its moves give {best:?}");
            return Err(wrong_values(&fault));
        }
        Ok(stored)
    }

    fn settled<S: TableValue>(&self, position: &Position) -> Result<S, Error> {
        S::probe(self.tables, position)?.ok_or_else(|| {
            let lacking = Remedy::BuildMaterials(position.variant(), vec![self.material], S::METRIC);
            let cause = format!(
                "it leads to {position}, which the {} tables do not settle; a table that it needs is missing",
                S::METRIC
            );
            ErrorKind::MissingTable.because(cause).with([lacking])
        })
    }
}
