//! `verify --deep`: a position's value must follow from those of its successors, which come from
//! the reference rules and not from the move generator that the tables were built with.

use std::fmt::Debug;
use std::iter::Sum;

use crownhead_core::{Color, Material, Position, Setup, SquareSet, Value};
use crownhead_reference as reference;
use crownhead_tables::{Distance, Error, Metric, Tables};
use fastrand::Rng;
use rayon::prelude::*;
use serde::Serialize;

use super::sample;
use crate::failure::Failure;

/// Samples are drawn in runs with a seed each, so that they do not depend on the threads.
const RUN: u64 = 500;

/// Which positions `--deep` checks.
#[derive(clap::Args)]
pub struct Sampling {
    /// With --deep, the positions to check in each table. At least half have a capture
    #[arg(long, value_name = "N", default_value_t = 2000, requires = "deep", value_parser = clap::value_parser!(u64).range(1..))]
    samples: u64,
    /// With --deep, check only positions in which the mover must capture
    #[arg(long, requires = "deep")]
    captures_only: bool,
    /// With --deep, draw other samples
    #[arg(long, value_name = "N", default_value_t = 0, requires = "deep")]
    seed: u64,
}

/// How many positions were checked.
#[derive(Clone, Copy, Default, Serialize)]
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
trait Score: Copy + Ord + Debug {
    const METRIC: Metric;
    fn probe(tables: &Tables, position: &Position) -> Result<Option<Self>, Error>;
    fn at_end(is_draw: bool) -> Self;
    fn before_move(self) -> Self;
}

impl Score for Value {
    const METRIC: Metric = Metric::Wdl;

    fn probe(tables: &Tables, position: &Position) -> Result<Option<Value>, Error> {
        tables.probe(position)
    }

    fn at_end(is_draw: bool) -> Value {
        Distance::at_end(is_draw).value()
    }

    fn before_move(self) -> Value {
        -self
    }
}

impl Score for Distance {
    const METRIC: Metric = Metric::Dtw;

    fn probe(tables: &Tables, position: &Position) -> Result<Option<Distance>, Error> {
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
) -> Result<Sampled, Failure> {
    let variant = tables.variant();
    let rules = reference::Game::named(variant.name())
        .ok_or_else(|| Failure::fault(format!("there are no reference rules for {variant}")))?;
    let judge = Judge { tables, rules };
    let has_captures = sample::with_capture(variant, material, &mut Rng::with_seed(0)).is_some();
    let check_run = |run: u64| -> Result<Sampled, Failure> {
        let mut rng = Rng::with_seed(Rng::with_seed(sampling.seed).u64(..) ^ run);
        let draw = |number: u64| match (sampling.captures_only, has_captures) {
            (true, false) => None,
            (only, true) if only || number.is_multiple_of(2) => {
                sample::with_capture(variant, material, &mut rng)
            }
            _ => sample::any(variant, material, &mut rng),
        };
        let positions = (0..RUN.min(sampling.samples - run * RUN)).filter_map(draw);
        positions.map(|p| judge.check(&p, metric)).sum()
    };
    let runs = (0..sampling.samples.div_ceil(RUN)).into_par_iter();
    let sampled: Result<Sampled, Failure> = runs.map(check_run).sum();
    sampled.map_err(|failure| failure.at(format!("{variant}/{material}.{metric}")))
}

struct Judge<'a> {
    tables: &'a Tables,
    rules: reference::Game,
}

impl Judge<'_> {
    fn check(&self, position: &Position, metric: Metric) -> Result<Sampled, Failure> {
        if metric == Metric::Dtw {
            let value = self.consistent::<Distance>(position)?.value();
            if let Some(other) = self.tables.probe(position)?.filter(|&other| other != value) {
                let fault = format!("{position} is a {value} here, but a {other} in the wdl table");
                return Err(wrong_values(&fault));
            }
        } else {
            self.consistent::<Value>(position)?;
        }
        Ok(Sampled {
            samples: 1,
            captures: position.can_capture(position.turn()).into(),
        })
    }

    /// The score of a position, if it is that of its best move.
    fn consistent<S: Score>(&self, position: &Position) -> Result<S, Failure> {
        let plain = to_reference(position);
        let mut best = None;
        for successor in self.rules.successors(&plain) {
            let reply: S = self.settled(&from_reference(position, &successor)?)?;
            best = best.max(Some(reply.before_move()));
        }
        let is_draw = self.rules.value_without_moves(&plain) == reference::Value::Draw;
        let (stored, best) = (self.settled(position)?, best.unwrap_or(S::at_end(is_draw)));
        if stored != best {
            let fault = format!("{position} has {stored:?}, but its moves give {best:?}");
            return Err(wrong_values(&fault));
        }
        Ok(stored)
    }

    fn settled<S: Score>(&self, position: &Position) -> Result<S, Failure> {
        S::probe(self.tables, position)?.ok_or_else(|| {
            Failure::fault(format!(
                "it leads to {position}, which the {} tables do not settle; a table that it needs \
                 is missing, and `crownhead generate` restores it",
                S::METRIC
            ))
        })
    }
}

/// Sound checksums over wrong values leave no way to tell which file is to blame.
fn wrong_values(fault: &str) -> Failure {
    Failure::fault(format!(
        "{fault}; delete this game's tables and generate them again"
    ))
}

fn to_reference(position: &Position) -> reference::Position {
    reference::Position {
        white_to_move: position.turn() == Color::White,
        white: position.pieces(Color::White).0,
        black: position.pieces(Color::Black).0,
        kings: position.kings().0,
        royals: position.royals().0,
    }
}

fn from_reference(parent: &Position, next: &reference::Position) -> Result<Position, Failure> {
    let mut setup = Setup::empty(parent.variant(), !parent.turn());
    [setup.white, setup.black, setup.kings, setup.royals] =
        [next.white, next.black, next.kings, next.royals].map(SquareSet);
    let invalid = |error| Failure::fault(format!("a successor of {parent} is invalid: {error}"));
    setup.position().map_err(invalid)
}
