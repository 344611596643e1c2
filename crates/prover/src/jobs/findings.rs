//! What a job returns beside its lemmas: the costs of the positions on which it worked most, as
//! entries of a graph. They only steer the manager, so none of them is taken as settled.

use std::path::Path;

use crate::Error;
use crate::graph::{Graph, GraphEntry, GraphFile, Key, KeyMap, Status};
use crate::proof_number::MAX_PROOF_NUMBER;
use crate::strategy;

const MAX_COSTS: usize = 1 << 12;

fn costs(graph: &Graph) -> impl Iterator<Item = (Key, GraphEntry)> {
    let least_work = strategy::least_work_kept(graph.iter(), MAX_COSTS);
    let kept = graph.iter().filter(move |(_, it)| it.work() >= least_work);
    kept.map(|(key, entry)| {
        let cost = match entry.status() {
            Status::Open(cost) => cost,
            Status::Settled { is_true: true, .. } => 1.0,
            Status::Settled { is_true: false, .. } => MAX_PROOF_NUMBER,
        };
        let open = GraphEntry::VACANT.with_status(Status::Open(cost));
        (key, open.with_more_work(entry.nodes()))
    })
}

pub(crate) fn save_costs(file: &GraphFile, draft: &Path, graph: &Graph) -> Result<(), Error> {
    file.save_entries(draft, || costs(graph))
}

/// None if the job is not done. A file of more than `most` entries is refused.
pub(crate) fn load_costs(
    file: &GraphFile,
    most: usize,
) -> Result<Option<KeyMap<GraphEntry>>, Error> {
    let returned = file.load(|entries| most.min(entries.saturating_mul(2)) + 64)?;
    Ok(returned.map(|graph| costs(&graph).collect()))
}
