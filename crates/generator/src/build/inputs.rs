//! Which matrices a batch of units reads. Every one is checked, so it pays to name few.

use std::collections::BTreeSet;

use crownhead_core::Force;

use super::plan::stepped_into;
use crate::forces;
use crate::matrix::ShardId;
use crate::side::{Catalogue, LevelId, Side};
use crate::unit::Unit;

/// The matrices that some units may read, other than their own.
pub(super) fn inputs(catalogue: &Catalogue, units: &[Unit]) -> Vec<ShardId> {
    let mut inputs = Vec::new();
    for &unit in units {
        inputs.extend(stepped_into(catalogue, unit));
        for shard in unit.shards() {
            let (victims, pieces) = (
                catalogue.force(shard.columns),
                shard.material(catalogue).pieces(),
            );
            let is_used = |it: &ShardId| catalogue.leads_into(pieces, it.material(catalogue));
            for left in forces::remainders(victims) {
                let landings = landings(catalogue, shard.rows, victims.pieces() - left.pieces());
                for columns in remainders(catalogue, shard.columns, left) {
                    let smaller = landings.iter().map(|&rows| ShardId { rows, columns });
                    inputs.extend(smaller.filter(is_used));
                }
            }
        }
    }
    inputs.sort_unstable();
    inputs.dedup();
    let own: BTreeSet<_> = units.iter().flat_map(|unit| unit.shards()).collect();
    inputs.retain(|shard| !own.contains(shard));
    inputs
}

/// The levels on which a side can stand after some jumps. A man's jump crosses two rows or none.
fn landings(catalogue: &Catalogue, id: LevelId, jumps: u32) -> Vec<LevelId> {
    let (side, level) = catalogue.level(id);
    let Some(crowned) = catalogue.crowned(side) else {
        return vec![id];
    };
    let distances = (2..catalogue.variant.board().size())
        .step_by(2)
        .take(jumps as usize);
    let forward = distances.clone().filter_map(|rows| level.checked_sub(rows));
    let backward = distances
        .filter(|_| catalogue.variant.rules().men_capture_backward)
        .map(|rows| level + rows);
    let as_man = forward.clone().chain([level]).chain(backward);
    [ids(side, as_man), ids(crowned, forward)].concat()
}

/// The levels on which a capture can leave this much of a side. Each man takes its row from the level.
fn remainders(catalogue: &Catalogue, id: LevelId, left: Force) -> Vec<LevelId> {
    let ((side, level), board) = (catalogue.level(id), catalogue.variant.board());
    // Only a sideways jump takes a man on the back row.
    let last_row = board.size() - if board.is_orthogonal() { 1 } else { 2 };
    let men = u32::from(side.force().men - left.men);
    let levels = (men..=men * last_row).filter_map(|rows| level.checked_sub(rows));
    ids(catalogue.side(left), levels)
}

fn ids(side: &Side, levels: impl Iterator<Item = u32>) -> Vec<LevelId> {
    if side.index.has_single_level() {
        side.ids().collect()
    } else {
        levels.filter_map(|level| side.id(level)).collect()
    }
}
