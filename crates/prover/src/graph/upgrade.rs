//! Reads a graph that was saved in version 1.
//!
//! That version keyed each of the four claims by itself, and kept its proofs in the graph: a settled
//! entry says whether its claim is true, and which moves show that. So the proofs are walked from the
//! root, and written out as lemmas.

use std::ops::Range;

use crownhead_core::Position;

use super::file::Saved;
use super::{Graph, GraphEntry, Key, Rank, Status};
use crate::Error;
use crate::facing::{DEFENDER, facing, searched};
use crate::schedule::CLAIMS;

/// Above a settled entry's low half is the index of the move that shows it, or one of these.
const BY_A_TABLE_OR_THE_STORE: u64 = 1 << 16;
const BY_ALL_MOVES: u64 = 2 << 16;
/// The spare bit of an entry.
const WALKED: u64 = 1 << 2;

/// The indices of the moves that an entry rests on.
fn grounds(entry: GraphEntry, moves: usize) -> Range<usize> {
    match entry.0 >> 32 {
        _ if !entry.is_settled() => 0..moves,
        BY_A_TABLE_OR_THE_STORE => 0..0,
        BY_ALL_MOVES => 0..moves,
        index => moves.min(index as usize)..moves.min(index as usize + 1),
    }
}

/// Tells `each` of every position after all that it rests on. The lemmas of wins are ranked above `rank`.
pub(super) fn upgrade(
    old: &Graph,
    root: &Position,
    mut rank: Rank,
    each: &mut dyn FnMut(Saved) -> Result<(), Error>,
) -> Result<(), Error> {
    for claim in CLAIMS {
        let unwalked = |position: Position| {
            let key = Key::salted(&position, claim);
            let entry = old.get(key).filter(|entry| entry.0 & WALKED == 0)?;
            old.update(key, |entry| GraphEntry(entry.0 | WALKED));
            Some((position, entry, grounds(entry, position.moves().len())))
        };
        let mut path = Vec::from_iter(unwalked(*root));
        while let Some((position, entry, grounds)) = path.last_mut() {
            if let Some(index) = grounds.next() {
                let next = position.play(position.moves()[index]);
                path.extend(unwalked(next));
                continue;
            }
            let position = facing(position, claim);
            let defender_claims = searched(claim.aim).side == DEFENDER;
            // The tag of a true claim is that of a held position now.
            let status = match entry.status() {
                open @ Status::Open(_) => open,
                tag if (tag == Status::Held) == defender_claims => Status::Held,
                _ => {
                    rank = rank.saturating_add(1);
                    Status::Lost(rank)
                }
            };
            if entry.is_settled() && grounds.end > 0 && !position.can_capture(position.turn()) {
                each(Saved::Settled(position, status))?;
            }
            let entry = GraphEntry::from(status).with_more_work(entry.nodes());
            each(Saved::Entry(Key::new(&position, claim.aim), entry))?;
            path.pop();
        }
    }
    Ok(())
}
