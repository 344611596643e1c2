//! Dutch columns print the second player's moves in brackets, which PDN keeps for variations.

use crownhead_core::Variant;

use crate::{Item, Record};

/// Puts the bracketed moves into the main line, if play then goes on further.
pub(super) fn play(record: &mut Record) {
    let is_written = |item: &&Item| item.is_play() || matches!(item, Item::Variation(_));
    let opens_so = record
        .body
        .iter()
        .filter(is_written)
        .take(2)
        .any(|item| reply(item).is_some());
    if !opens_so || record.moves().next().is_none() {
        return;
    }
    let as_written = reach(record);
    if as_written == u32::MAX {
        return;
    }
    let opened = |item| reply(item).unwrap_or(std::slice::from_ref(item));
    let unbracketed = Record {
        body: record.body.iter().flat_map(opened).cloned().collect(),
        ..record.clone()
    };
    if reach(&unbracketed) > as_written.saturating_add(1) {
        *record = unbracketed;
    }
}

/// The items in brackets that hold one move.
fn reply(item: &Item) -> Option<&[Item]> {
    let Item::Variation(items) = item else {
        return None;
    };
    (items.iter().filter(|item| item.is_play()).count() == 1).then_some(items)
}

/// The ply of the first fault, in the game in which it comes latest.
fn reach(record: &Record) -> u32 {
    let (named, mut furthest) = (record.variant().ok().flatten(), 0);
    for &game in Variant::ALL
        .iter()
        .filter(|&&game| named.unwrap_or(game) == game)
    {
        match record.replay_as(game) {
            Ok(_) => return u32::MAX,
            Err(fault) => furthest = furthest.max(fault.ply.unwrap_or(0)),
        }
    }
    furthest
}
