//! Bound tables whose limits neither include a goal's nor lie within them.
//!
//! To replace such a table would lose what it proves, and to keep it would leave the goal's tables
//! without their support. Built with the larger of each limit, it serves both.

use std::path::Path;

use crownhead_core::Material;
use crownhead_tables::{BoundLimits, Metric, Tables};

use crate::{Error, Goal};

/// Those of a goal's tables, and the limits that would include theirs and the goal's.
pub(super) fn crossing_bounds(
    db: &Path,
    goal: &Goal,
) -> Result<Option<(Vec<Material>, BoundLimits)>, Error> {
    let Some(limits) = goal.bound_limits() else {
        return Ok(None);
    };
    let (present, mut materials, mut joined) =
        (Tables::open(db, goal.variant)?, Vec::new(), limits);
    for &material in goal
        .all_materials()
        .iter()
        .filter(|&&material| !limits.is_exact(material))
    {
        // A damaged table is simply built again.
        if let Ok(Some(info)) = present.info(material, Metric::Wdl)
            && let Some(own) = info.limits
            && !own.includes(limits)
            && !limits.includes(own)
        {
            materials.push(material);
            joined = joined.joined(own);
        }
    }
    Ok((!materials.is_empty()).then_some((materials, joined)))
}

/// The goals to build in turn, of which the last is this one.
pub(super) fn with_reconciling_goals(db: &Path, goal: &Goal) -> Result<Vec<Goal>, Error> {
    let mut goals = vec![goal.clone()];
    while let Some((materials, limits)) = crossing_bounds(db, &goals[0])? {
        goals.insert(
            0,
            Goal::materials(goal.variant, &materials)?.with_bounds(limits),
        );
    }
    Ok(goals)
}
