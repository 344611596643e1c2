//! Chooses the positions to hand out for a claim.

use std::collections::{BinaryHeap, HashSet};

use crownhead_certificate::Claim;
use crownhead_core::Position;

use crate::Error;
use crate::facing::{facing, searched};
use crate::graph::Status;
use crate::leaf::{Appraiser, Context};

/// Forced lines and cycles add no leaves, so the splitting has limits of its own.
const SPLITS_A_JOB: usize = 64;
const MAX_PLIES: usize = 400;

/// The lines from `root` to at most `count` open positions, all of which the cheapest proof of the
/// claim needs. The dearest leaf is split until there are enough, and the dearest are returned.
pub(crate) fn frontier(
    context: &Context,
    claim: Claim,
    root: &Position,
    count: usize,
) -> Result<Vec<Vec<Position>>, Error> {
    let (mut appraiser, root) = (Appraiser::new(context, claim.aim), &facing(root, claim));
    let mut lines = vec![vec![*root]];
    let mut seen = HashSet::from([*root]);
    // Costs are not negative, so their bits sort as they do.
    let mut leaves = BinaryHeap::from([(0, 0)]);
    // The leaves from which every open move goes back to a position already reached.
    let mut unsplit = Vec::new();
    for _ in 0..count.saturating_mul(SPLITS_A_JOB) {
        let Some(&(_, dearest)) = leaves.peek() else {
            break;
        };
        let line = lines[dearest].clone();
        if leaves.len() + unsplit.len() >= count || line.len() > MAX_PLIES {
            break;
        }
        let leaf = leaves.pop();
        let position = line[line.len() - 1];
        let mut open = Vec::new();
        for next in appraiser.successors(&position) {
            if let Status::Open(cost) = appraiser.entry(&next)?.status()
                && !seen.contains(&next.position)
            {
                open.push(((cost * f64::from(next.factor)).to_bits(), next.position));
            }
        }
        if open.is_empty() {
            unsplit.extend(leaf);
        }
        if position.turn() == searched(claim.aim).side {
            open = Vec::from_iter(open.into_iter().min_by_key(|&(cost, _)| cost));
        }
        for (cost, next) in open.into_iter().filter(|&(_, next)| seen.insert(next)) {
            leaves.push((cost, lines.len()));
            lines.push([&line[..], &[next]].concat());
        }
    }
    leaves.extend(unsplit);
    let dearest = leaves.into_sorted_vec().into_iter().rev().take(count);
    Ok(dearest
        .map(|(_, leaf)| Vec::from_iter(lines[leaf].iter().map(|it| facing(it, claim))))
        .collect())
}
