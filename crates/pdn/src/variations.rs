//! Plays the variations of a record, each from the move that it replaces.

use crownhead_core::Position;

use crate::readings::{FollowedLine, Readings};
use crate::{Item, MoveNumber, Notation, Ply, Record, RecordFault, ReplayedGame};

/// How many plies back the number of a variation may point.
const FURTHEST_BACK: usize = 8;

/// A variation, as legal moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayedVariation {
    /// Its index in [`Record::body`], and then in each variation in which it is nested.
    pub path: Vec<usize>,
    /// The ply of the main line, from 1, at which it or the variation around it branches off.
    pub main_ply: usize,
    /// Its moves, up to any fault.
    pub plies: Vec<Ply>,
    /// Why it cannot be played to its end. The fault's ply is counted within the variation.
    pub fault: Option<RecordFault>,
}

/// A variation of some line.
pub(crate) struct Sideline<'a> {
    /// Its index among the items of that line.
    pub(crate) item: usize,
    /// The index of the ply that it replaces, or the number of plies if it goes on from the last.
    pub(crate) replaces: usize,
    pub(crate) items: &'a [Item],
    pub(crate) line: FollowedLine,
}

impl Record {
    /// Every variation of the record that gave this game, each before those nested in it. One that
    /// stands behind the fault of another is left out.
    pub fn variations(&self, game: &ReplayedGame) -> Vec<ReplayedVariation> {
        let main = FollowedLine {
            plies: game.plies.clone(),
            end: game.end,
            items: self.body.len(),
            fault: None,
        };
        let mut found = Vec::new();
        for sideline in self.sidelines(&self.body, &main, game.notation) {
            let main_ply = sideline.replaces + 1;
            self.collect(sideline, &[], main_ply, game.notation, &mut found);
        }
        found
    }

    fn collect(
        &self,
        sideline: Sideline<'_>,
        parent: &[usize],
        main_ply: usize,
        notation: Notation,
        found: &mut Vec<ReplayedVariation>,
    ) {
        let nested = self.sidelines(sideline.items, &sideline.line, notation);
        let path = [parent, &[sideline.item]].concat();
        found.push(ReplayedVariation {
            path: path.clone(),
            main_ply,
            plies: sideline.line.plies,
            fault: sideline.line.fault,
        });
        for sideline in nested {
            self.collect(sideline, &path, main_ply, notation, found);
        }
    }

    /// The variations in the part of a line that could be followed.
    pub(crate) fn sidelines<'a>(
        &self,
        items: &'a [Item],
        line: &FollowedLine,
        notation: Notation,
    ) -> Vec<Sideline<'a>> {
        let variations = items[..line.items]
            .iter()
            .enumerate()
            .filter_map(|(item, variation)| match variation {
                Item::Variation(items) => Some(self.sideline(item, items, line, notation)),
                _ => None,
            });
        variations.collect()
    }

    /// A variation replaces the move before it. If it cannot, books also let it go on from the end
    /// of a line, or from the place nearby that its move number names.
    fn sideline<'a>(
        &self,
        item: usize,
        items: &'a [Item],
        parent: &FollowedLine,
        notation: Notation,
    ) -> Sideline<'a> {
        let from = |replaces: usize| {
            let (start, number) = place(parent, replaces);
            let line = Readings::follow(self, items, start, number, notation);
            Sideline {
                item,
                replaces,
                items,
                line,
            }
        };
        let played = parent.plies.partition_point(|ply| ply.item < item);
        let usual = from(played.saturating_sub(1));
        if usual.line.fault.is_none() || !usual.line.plies.is_empty() {
            return usual;
        }
        let mut opening = items.iter().take_while(|item| !item.is_play());
        let printed = opening.find_map(|item| match *item {
            Item::Number(number) => Some(number),
            _ => None,
        });
        let is_meant = |&replaces: &usize| match printed {
            Some(number) => place(parent, replaces).1 == number,
            None => replaces == parent.plies.len(),
        };
        let meant = (played.saturating_sub(FURTHEST_BACK)..=played).rfind(is_meant);
        let other = meant.map(from).filter(|other| !other.line.plies.is_empty());
        other.unwrap_or(usual)
    }
}

/// The position and the move number before a ply of a line, or at its end.
fn place(line: &FollowedLine, index: usize) -> (Position, MoveNumber) {
    match (line.plies.get(index), line.plies.last()) {
        (Some(ply), _) => (ply.before, ply.number),
        (None, Some(last)) => (line.end, last.number.next()),
        (None, None) => (
            line.end,
            MoveNumber::first(&line.end, line.end.variant().first_player()),
        ),
    }
}
