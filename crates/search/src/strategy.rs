//! Reads proofs out of the graph: for a certificate, and to tell what must be kept.

use crownhead_core::{Move, Position};
use crownhead_proof::{Claim, Node, Strategy, StrategyWriter};

use crate::Error;
use crate::graph::{Graph, GraphEntry, Key, MAX_WORK, Reason, Status};

/// The strategy of whichever side the search for `claim` has shown to be right at `root`.
/// It tells `each` of every position in the strategy once.
pub(crate) fn extract(
    graph: &Graph,
    claim: Claim,
    root: &Position,
    mut each: impl FnMut(&Position, Reason),
) -> Result<Strategy, Error> {
    let mut writer = StrategyWriter::new();
    mark_proof(graph, claim, root, |played, node, (position, reason)| {
        if let Some(played) = played {
            writer.step(played.into());
        }
        writer.node(node);
        if node != Node::Seen {
            each(position, reason);
        }
    })?;
    Ok(writer.finish())
}

/// Marks the proof of a settled position, depth first, and tells `visit` each move, its node, and
/// the position that it reaches.
pub(crate) fn mark_proof(
    graph: &Graph,
    claim: Claim,
    root: &Position,
    mut visit: impl FnMut(Option<Move>, Node, (&Position, Reason)),
) -> Result<(), Error> {
    let mut pending = vec![(None, *root, Key::new(root, claim))];
    while let Some((played, position, key)) = pending.pop() {
        let gap = || Error::Gap(position.fen());
        let entry = graph.get(key).ok_or_else(gap)?;
        let Status::Settled { reason, .. } = entry.status() else {
            return Err(gap());
        };
        let mut visit = |node| visit(played, node, (&position, reason));
        if entry.is_marked() {
            visit(Node::Seen);
            continue;
        }
        graph.update(key, GraphEntry::marked);
        if reason == Reason::Table {
            visit(Node::Table);
            continue;
        }
        let all = position.moves();
        let moves = match reason {
            Reason::Move(index) => {
                std::slice::from_ref(all.get(usize::from(index)).ok_or_else(gap)?)
            }
            _ => &all,
        };
        visit(if moves.is_empty() {
            Node::End
        } else {
            Node::Moves(moves.len() as u32)
        });
        for &chosen in moves.iter().rev() {
            let next = position.play(chosen);
            let key = Key::new(&next, claim);
            graph.touch(key);
            pending.push((Some(chosen), next, key));
        }
    }
    Ok(())
}

/// Drops what is least worth keeping. At most `open_limit` open positions stay, those with the most
/// work behind them, and with them the whole proofs of their settled successors.
pub(crate) fn prune(
    graph: &mut Graph,
    claims: &[Claim],
    root: &Position,
    open_limit: usize,
) -> Result<(), Error> {
    let open = graph.iter().filter(|(_, entry)| !entry.is_settled());
    let least_work = least_work_kept(open, open_limit);
    for &claim in claims {
        let mut pending = vec![*root];
        while let Some(position) = pending.pop() {
            let key = Key::new(&position, claim);
            let Some(entry) = graph.get(key).filter(|entry| !entry.is_marked()) else {
                continue;
            };
            if entry.is_settled() {
                mark_proof(graph, claim, &position, |_, _, _| {})?;
            } else if entry.work() >= least_work || position == *root {
                graph.update(key, GraphEntry::marked);
                pending.extend(position.moves().iter().map(|&chosen| position.play(chosen)));
            }
        }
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
    fn a_proof_with_a_missing_successor_is_a_gap_and_no_strategy() {
        let (root, claim) = (Position::start(Variant::English), CLAIMS[0]);
        let (graph, reason) = (Graph::with_capacity(64).unwrap(), Reason::Move(0));
        let settled = GraphEntry::VACANT.with_status(Status::Settled {
            is_true: true,
            reason,
        });
        graph.insert(Key::new(&root, claim), settled);
        let missing = root.play(root.moves()[0]).fen();
        let extracted = extract(&graph, claim, &root, |_, _| {});
        assert!(matches!(extracted, Err(Error::Gap(fen)) if fen == missing));
    }
}
