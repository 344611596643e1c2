//! Reads proofs out of the graph: for a certificate, and to tell what must be kept.

use std::ops::Range;

use crownhead_certificate::Claim;
use crownhead_core::Position;

use crate::Error;
use crate::graph::{Graph, GraphEntry, Key, MAX_WORK, Reason, Status};

/// The claim that is true where the search for `claim` has settled a position.
pub(crate) fn proved_claim(graph: &Graph, claim: Claim, position: &Position) -> Option<Claim> {
    match graph.get(Key::new(position, claim))?.status() {
        Status::Settled { is_true, .. } => Some(if is_true { claim } else { claim.opposite() }),
        Status::Open(_) => None,
    }
}

/// Marks the proof of a settled position, and tells `visit` of each lemma once all that it rests on
/// has been told.
pub(crate) fn mark_proof(
    graph: &Graph,
    claim: Claim,
    root: &Position,
    mut visit: impl FnMut(&Position) -> Result<(), Error>,
) -> Result<(), Error> {
    let proved = proved_claim(graph, claim, root).ok_or_else(|| Error::Gap(root.fen()))?;
    // Each unfinished position has the indices of the moves that it has left.
    let (mut path, mut next) = (Vec::<(Position, Range<usize>)>::new(), Some(*root));
    loop {
        if let Some(position) = next.take() {
            let (key, gap) = (Key::new(&position, claim), || Error::Gap(position.fen()));
            let entry = graph.get(key).ok_or_else(gap)?;
            let reason = match entry.status() {
                Status::Settled { is_true, reason } if is_true == (proved == claim) => reason,
                _ => return Err(gap()),
            };
            if !entry.is_marked() && reason != Reason::Table {
                let all = position.moves();
                let indices = match reason {
                    Reason::Move(index) => usize::from(index)..usize::from(index) + 1,
                    _ => 0..all.len(),
                };
                let moves = all.get(indices.clone()).ok_or_else(gap)?;
                moves
                    .iter()
                    .for_each(|&chosen| graph.touch(Key::new(&position.play(chosen), claim)));
                path.extend((!moves.is_empty()).then_some((position, indices)));
            }
            graph.update(key, GraphEntry::marked);
        }
        let Some((position, indices)) = path.last_mut() else {
            return Ok(());
        };
        next = indices
            .next()
            .map(|index| position.play(position.moves()[index]));
        if next.is_none() {
            if position.turn() != proved.side && !position.can_capture(position.turn()) {
                visit(position)?;
            }
            path.pop();
        }
    }
}

/// Keeps the open positions that are worth it, from the root down, and their settled successors. It
/// tells `settled` of each of those once.
pub(crate) fn keep_open(
    graph: &Graph,
    claim: Claim,
    root: &Position,
    is_worth_keeping: impl Fn(Key, GraphEntry) -> bool,
    mut settled: impl FnMut(&Position) -> Result<(), Error>,
) -> Result<(), Error> {
    let root_key = Key::new(root, claim);
    let due = |key| {
        let is_wanted = |entry: GraphEntry| {
            entry.is_settled() || is_worth_keeping(key, entry) || key == root_key
        };
        graph
            .get(key)
            .filter(|&entry| !entry.is_kept() && is_wanted(entry))
    };
    let (mut pending, mut successors) = (vec![(*root, root_key)], Vec::new());
    while let Some((position, key)) = pending.pop() {
        let Some(entry) = due(key) else {
            continue;
        };
        graph.update(key, GraphEntry::kept);
        if entry.is_settled() {
            settled(&position)?;
            continue;
        }
        // The walk waits on memory, so all the successors are fetched before any is read.
        for &chosen in position.moves().iter() {
            let successor = position.play(chosen);
            let key = Key::new(&successor, claim);
            graph.touch(key);
            successors.push((successor, key));
        }
        pending.extend(successors.drain(..).filter(|&(_, key)| due(key).is_some()));
    }
    Ok(())
}

/// The least work that at most `limit` open positions have.
pub(crate) fn least_open_work(graph: &Graph, limit: usize) -> u32 {
    least_work_kept(graph.iter().filter(|(_, entry)| !entry.is_settled()), limit)
}

/// Drops what is least worth keeping. At most `open_limit` open positions stay, those with the most
/// work behind them, and with them the whole proofs of their settled successors.
pub(crate) fn prune(
    graph: &mut Graph,
    claims: &[Claim],
    root: &Position,
    open_limit: usize,
) -> Result<(), Error> {
    let least_work = least_open_work(graph, open_limit);
    for &claim in claims {
        keep_open(
            graph,
            claim,
            root,
            |_, entry| entry.work() >= least_work,
            |settled| mark_proof(graph, claim, settled, |_| Ok(())),
        )?;
    }
    graph.sweep();
    Ok(())
}

/// The least work that at most `limit` of the entries have.
pub(crate) fn least_work_kept(
    entries: impl Iterator<Item = (Key, GraphEntry)>,
    limit: usize,
) -> u32 {
    let mut counts = [0; MAX_WORK as usize + 1];
    for (_, entry) in entries {
        counts[entry.work() as usize] += 1;
    }
    let fits = |&work: &u32| counts[work as usize..].iter().sum::<usize>() <= limit;
    (1..=MAX_WORK).find(fits).unwrap_or(MAX_WORK)
}

#[cfg(test)]
mod tests {
    use crownhead_core::Variant;

    use super::*;
    use crate::schedule::CLAIMS;

    #[test]
    fn a_proof_with_a_missing_successor_is_a_gap() {
        let (root, claim) = (Position::start(Variant::English), CLAIMS[0]);
        let (graph, reason) = (Graph::with_capacity(64).unwrap(), Reason::Move(0));
        let settled = GraphEntry::VACANT.with_status(Status::Settled {
            is_true: true,
            reason,
        });
        graph.insert(Key::new(&root, claim), settled);
        let missing = root.play(root.moves()[0]).fen();
        let extracted = mark_proof(&graph, claim, &root, |_| Ok(()));
        assert!(matches!(extracted, Err(Error::Gap(fen)) if fen == missing));
    }
}
