//! What a build is to leave, and its jobs on a cluster.

use crownhead_core::{Material, Position, Variant};
use crownhead_generator::{self as generator, JobGraph, PlannedJob};
use crownhead_tables::{BoundLimits, Metric};

use crate::{Error, ErrorKind};

/// The tables that a build is to leave: some materials, and every one that play leads to from them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal {
    pub(crate) inner: generator::Goal,
    named: Vec<Material>,
}

impl Goal {
    /// The usual size of the exact tables under bound tables. Every split of so many pieces fits a
    /// small machine, and of one more does not.
    pub const DEFAULT_EXACT_PIECES: u8 = 8;

    /// Every material of up to `pieces` pieces, with at most `max_per_side` on either side.
    ///
    /// # Errors
    /// If that is no material at all, or more pieces than a table holds.
    pub fn pieces(variant: Variant, pieces: u32, max_per_side: Option<u32>) -> Result<Goal, Error> {
        Ok(Goal {
            inner: generator::Goal::pieces(variant, pieces, max_per_side)?,
            named: Vec::new(),
        })
    }

    /// The tables that the whole game is proved with. They take about an hour to build.
    ///
    /// # Errors
    /// If the game is not English checkers.
    pub fn for_proofs(variant: Variant) -> Result<Goal, Error> {
        Ok(Goal {
            inner: generator::Goal::for_proofs(variant)?,
            named: Vec::new(),
        })
    }

    /// These materials with either side to move. In a game with royal pieces, those are added.
    ///
    /// # Errors
    /// If a side has no piece or more than the game gives it, or a table cannot hold so many.
    pub fn materials(variant: Variant, materials: &[Material]) -> Result<Goal, Error> {
        Ok(Goal {
            inner: generator::Goal::materials(variant, materials)?,
            named: materials.to_vec(),
        })
    }

    /// The tables that settle a position and all play from it. A finished game needs none.
    ///
    /// # Errors
    /// If it has more pieces than a table holds.
    pub fn position(position: &Position) -> Result<Goal, Error> {
        Ok(Goal {
            inner: generator::Goal::position(position)?,
            named: vec![position.material()],
        })
    }

    /// Asks for this metric. Distance tables come with the win/draw/loss tables of the same materials.
    #[must_use]
    pub fn with_metric(mut self, metric: Metric) -> Goal {
        self.inner = self.inner.with_metric(metric);
        self
    }

    /// Asks for exact tables only up to the limits' pieces. Above that, the materials with few enough
    /// kings get bound tables, and the others are left out.
    #[must_use]
    pub fn with_bounds(mut self, limits: BoundLimits) -> Goal {
        self.inner = self.inner.with_bounds(limits);
        self
    }

    /// As [`with_bounds`](Self::with_bounds), for limits as a user gives them: the most kings a side, and
    /// the pieces at which the exact, the two-sided and the one-sided tables end.
    ///
    /// # Errors
    /// If a layer ends below the one before it, or a material that was named is left out.
    pub fn with_layers(self, max_kings: u8, ends: [Option<u8>; 3]) -> Result<Goal, Error> {
        let limits = Goal::limits(max_kings, ends)?;
        let is_left_out = |it: &&Material| !limits.covers(it.in_variant(self.variant()));
        match self.named.iter().find(is_left_out) {
            None => Ok(self.with_bounds(limits)),
            Some(material) => Err(ErrorKind::BadRequest.because(format!(
                "material {material} has too many kings for its pieces under {limits}; raise one of them"
            ))),
        }
    }

    fn limits(max_kings: u8, [exact, two, one]: [Option<u8>; 3]) -> Result<BoundLimits, Error> {
        let exact = exact.unwrap_or(Goal::DEFAULT_EXACT_PIECES);
        let mut below = ("exact", exact);
        for (layer, end) in [("two-sided", two), ("one-sided", one)] {
            let Some(end) = end else { continue };
            if end < below.1 {
                return Err(ErrorKind::BadRequest.because(format!(
                    "the {layer} tables cannot end at {end} pieces, since the {} ones go up to {}",
                    below.0, below.1
                )));
            }
            below = (layer, end);
        }
        Ok(BoundLimits::new(max_kings, exact).with_layers(two, one))
    }

    /// Its game.
    pub fn variant(&self) -> Variant {
        self.inner.variant()
    }

    /// The materials that it was made from, or that of its position.
    pub fn named_materials(&self) -> &[Material] {
        &self.named
    }

    /// Every material, fewest pieces first.
    pub fn all_materials(&self) -> &[Material] {
        self.inner.all_materials()
    }
}

/// A build that is cut into jobs for many machines. [`Database::build_job`](crate::Database::build_job)
/// does one of them.
pub struct BuildPlan(pub(crate) JobGraph);

impl BuildPlan {
    /// The usual size of a job.
    pub const DEFAULT_JOB_POSITIONS: u64 = JobGraph::DEFAULT_JOB_POSITIONS;

    /// Cuts a goal into jobs that solve about so many positions, where the work can be cut so fine.
    pub fn new(goal: &Goal, job_positions: u64) -> BuildPlan {
        BuildPlan(JobGraph::new(&goal.inner, job_positions))
    }

    /// The jobs, each behind those that it needs, with their memory on so many threads.
    pub fn jobs(&self, threads: usize) -> impl Iterator<Item = PlannedJob> {
        self.0.jobs(threads)
    }
}
