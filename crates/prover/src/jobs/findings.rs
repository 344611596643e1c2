//! What a job returns beside its lemmas: the costs of the positions on which it worked most, as
//! entries of a graph. They only steer the manager, so none of them is taken as settled.

use crate::Error;
use crate::graph::{GraphEntry, GraphFile, KeyMap, Saved, Status};

pub(crate) const MAX_COSTS: usize = 1 << 12;

/// None if the job is not done. A settled position looks cheap, so a solver soon finds its lemmas.
pub(crate) fn load_costs(file: &GraphFile) -> Result<Option<KeyMap<GraphEntry>>, Error> {
    let mut costs = KeyMap::default();
    let read = file.read(&[], &mut |saved| {
        if let Saved::Entry(key, entry) = saved
            && costs.len() < 2 * MAX_COSTS
        {
            let cheap = GraphEntry::from(Status::Open(1.0)).with_more_work(entry.nodes());
            costs.insert(key, if entry.is_settled() { cheap } else { entry });
        }
        Ok(())
    });
    Ok(read?.map(|_| costs))
}
