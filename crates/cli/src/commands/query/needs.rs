//! Builds the tables that positions lack, if that is quick.

use std::collections::BTreeSet;

use crownhead_core::{Material, Position};
use crownhead_play::materials_needed;
use crownhead_retro::Goal;

use crate::build::build_if_small;
use crate::failure::Failure;
use crate::globals::Globals;

/// Builds the tables of those positions for which that is quick, and tells whether there were any.
pub fn build(positions: &[Position], globals: &Globals) -> Result<bool, Failure> {
    let needs: BTreeSet<_> = positions.iter().filter_map(materials_needed).collect();
    let build = |materials: &[Material]| match Goal::materials(globals.variant(), materials) {
        Ok(goal) => build_if_small(globals, &goal),
        Err(_) => Ok(false),
    };
    // One build shares the smaller tables, which several would each have to read again.
    if !needs.is_empty() && build(&needs.iter().flatten().copied().collect::<Vec<_>>())? {
        return Ok(true);
    }
    let mut built = false;
    for materials in &needs {
        built |= build(materials)?;
    }
    Ok(built)
}
