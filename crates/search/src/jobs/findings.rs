//! What a job returns beside its lemmas: the costs of the positions on which it worked most, as
//! entries of a graph. A job of the first release returned its proofs there too.

use std::path::Path;

use crownhead_core::Position;
use crownhead_proof::{Certificate, Claim, Conclusion, Node, check};
use crownhead_tables::Tables;

use super::Assignment;
use crate::Error;
use crate::graph::{Graph, GraphEntry, GraphFile, Key, KeyMap, SLOT_BYTES, Status};
use crate::proof_number::MAX_PROOF_NUMBER;
use crate::schedule::Standing;
use crate::strategy::{self, Met};

/// Proofs overlap, and each is checked alone, so only those this near the job's position are read.
const PROOF_PLIES: u32 = 2;
const MAX_COSTS: usize = 1 << 12;
/// The bytes that reading takes for each entry: its slots, and its places in growing collections.
const ENTRY_BYTES: usize = 2 * SLOT_BYTES + 96;

/// A position where the job's claim is said to be settled.
struct Settled {
    position: Position,
    /// The job's claim if that is true there, else its opposite.
    true_claim: Claim,
    /// The claim whose entries hold the proof.
    source: Claim,
}

fn settled_near(graph: &Graph, task: &Assignment) -> Vec<Settled> {
    let (mut settled, mut positions) = (Vec::new(), vec![*task.position()]);
    for _ in 0..=PROOF_PLIES {
        for position in std::mem::take(&mut positions) {
            match Standing::new(graph, &position).answer(task.claim) {
                Some((true_claim, source)) => settled.push(Settled {
                    position,
                    true_claim,
                    source,
                }),
                None => positions.extend(position.moves().iter().map(|&next| position.play(next))),
            }
        }
    }
    settled
}

/// Writes the costs in a job's graph.
pub(crate) fn save(file: &GraphFile, draft: &Path, graph: &Graph) -> Result<(), Error> {
    let least_work = strategy::least_work_kept(graph.iter(), MAX_COSTS);
    let finding = |(key, entry): (Key, GraphEntry)| {
        let cost = match entry.status() {
            _ if entry.work() < least_work => return None,
            Status::Open(cost) => cost,
            Status::Settled { is_true: true, .. } => 1.0,
            Status::Settled { is_true: false, .. } => MAX_PROOF_NUMBER,
        };
        let open = GraphEntry::VACANT.with_status(Status::Open(cost));
        Some((key, open.with_more_work(entry.nodes())))
    };
    file.save_entries(draft, || graph.iter().filter_map(finding))
}

/// Entries for the manager's graph. Those that are settled belong to proofs that were checked.
pub(crate) struct Findings(pub KeyMap<GraphEntry>);

impl Findings {
    /// Reads and checks what a job returned, if anything, within `memory` bytes. Proofs of what is
    /// settled in `known` are passed over.
    pub fn examine(
        file: &GraphFile,
        task: &Assignment,
        known: &Graph,
        tables: &Tables,
        memory: u64,
    ) -> Result<Option<Findings>, Error> {
        let max_entries = usize::try_from(memory / 2).unwrap_or(usize::MAX) / ENTRY_BYTES;
        let Some(returned) = file.load(|entries| 2 * entries.min(max_entries) + 64)? else {
            return Ok(None);
        };
        let costs = returned.iter().filter(|(_, entry)| !entry.is_settled());
        let mut entries: KeyMap<GraphEntry> = costs.collect();
        for settled in settled_near(&returned, task) {
            let key = Key::new(&settled.position, task.claim);
            let found = [known.get(key), entries.get(&key).copied()];
            if found.into_iter().flatten().any(GraphEntry::is_settled) {
                continue;
            }
            let is_true = settled.true_claim == task.claim;
            let mut marked = Vec::new();
            let (root, source) = (settled.position, settled.source);
            let strategy = strategy::extract(&returned, source, &root, |met| {
                let Met::Position(_, position, Node::End | Node::Table | Node::Moves(_), reason) =
                    met
                else {
                    return Ok(());
                };
                marked.push(Key::new(position, source));
                // The first reason stands here too, so that no two wins combine into a cycle.
                let entry = entries.entry(Key::new(position, task.claim));
                let entry = entry.or_insert(GraphEntry::VACANT);
                *entry = entry.with_status(Status::Settled { is_true, reason });
                Ok(())
            })?;
            for key in marked {
                returned.update(key, GraphEntry::at_rest);
            }
            let conclusion =
                Conclusion::strongest(root.turn(), |claim| claim == settled.true_claim)
                    .expect("every claim is a conclusion");
            let certificate = Certificate::new(root, conclusion, vec![strategy]);
            check(&certificate, tables, memory / 2).map_err(Error::Check)?;
        }
        Ok(Some(Findings(entries)))
    }
}
