//! The tables that positions lack: built if that is quick, and otherwise named.

use std::collections::{BTreeSet, HashSet};

use crownhead_core::{Material, Position};
use crownhead_retro::Goal;

use crate::build::build_if_small;
use crate::failure::Failure;
use crate::globals::Globals;

/// Tables of more pieces are never quick to build, nor the first thing to suggest.
const MOST_PIECES: u32 = 8;
/// A position with more lines of capture than this is far beyond any tables.
const MOST_CAPTURE_POSITIONS: usize = 1000;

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

/// The materials in which play goes on once the forced captures are over, if they are small.
fn materials_needed(position: &Position) -> Option<Vec<Material>> {
    let (mut materials, mut seen) = (BTreeSet::new(), HashSet::new());
    let mut open = vec![*position];
    while let Some(position) = open.pop() {
        let (moves, material) = (position.moves(), position.material());
        if position.can_capture(position.turn()) {
            let successors = moves.iter().map(|&capture| position.play(capture));
            open.extend(successors.filter(|&next| seen.insert(next)));
        } else if !moves.is_empty() && material.opponent.pieces() > 0 {
            materials.insert(material);
        }
        let is_large = |material: &Material| material.pieces() > MOST_PIECES;
        if seen.len() > MOST_CAPTURE_POSITIONS || materials.iter().any(is_large) {
            return None;
        }
    }
    (!materials.is_empty()).then(|| materials.into_iter().collect())
}

/// The commands that would settle a position that is beyond the tables.
pub fn commands(position: &Position, globals: &Globals) -> Vec<String> {
    let generate = materials_needed(position).map(|materials| {
        if position.occupied().len() <= MOST_PIECES {
            return format!("generate --for {position}");
        }
        let labels: Vec<_> = materials.iter().map(Material::to_string).collect();
        format!("generate --material {}", labels.join(","))
    });
    let commands = generate.into_iter().chain([format!("prove {position}")]);
    commands.map(|line| globals.command_line(line)).collect()
}
