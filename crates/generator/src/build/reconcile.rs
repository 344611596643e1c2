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
    let (present, mut crossing) = (Tables::open(db, goal.variant)?, Vec::new());
    for &material in goal.all_materials() {
        // A damaged table is simply built again.
        if let Some(wanted) = limits.of(material)
            && let Ok(Some(info)) = present.info(material, Metric::Wdl)
            && let Some(own) = info.limits
            && !own.includes(wanted)
            && !wanted.includes(own)
        {
            crossing.push([own, wanted].map(|limits| (material, Some(limits))));
        }
    }
    let materials = Vec::from_iter(crossing.iter().map(|&[(material, _), _]| material));
    Ok((!materials.is_empty()).then(|| (materials, BoundLimits::narrowest(crossing.concat()))))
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
