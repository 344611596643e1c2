//! Grows a tree from a record.

use crownhead_core::{Color, Position, Variant};

use super::GameTree;
use crate::readings::FollowedLine;
use crate::variations::Sideline;
use crate::writer::plain_text;
use crate::{Cause, Item, Notation, Record, RecordFault};

/// Begins the comment that keeps the part of a variation that cannot be played.
const UNPLAYABLE: &str = "Cannot be played: ";

impl GameTree {
    /// The tree of a record, in the game that its tags name or else in `untagged`. What cannot be
    /// played of a variation is kept as a comment.
    ///
    /// # Errors
    /// As [`Record::replay`], and if the main line goes on from a position that it sets up.
    pub fn read(record: &Record, untagged: Variant) -> Result<GameTree, RecordFault> {
        let game = record.replay(untagged)?;
        let (mut record, variant) = (record.clone(), game.start.variant());
        if record.variant()?.is_none() {
            record.set_variant(variant);
        }
        record.standardize(variant);
        let beginning = record.beginning(variant)?;
        let (line, _) = record.main_line(&beginning);
        if !is_whole(&line, game.start) {
            return Err(RecordFault::new(&record, record.line, Cause::MidGameSetup));
        }
        let number = line.plies.first().map(|ply| ply.number);
        let number = number.unwrap_or(beginning.number());
        let pairs_before = number.number.saturating_sub(1);
        let mut tree = GameTree::new(game.start);
        tree.plies_before = pairs_before.saturating_mul(2) | u32::from(number.second);
        tree.result = game.result_for(Color::White);
        let tags = record.tags.iter();
        tree.tags = Vec::from_iter(tags.map(|tag| (tag.name.clone(), tag.value.clone())));

        let mut grafter = Grafter {
            tree: &mut tree,
            record: &record,
            notation: beginning.notation,
        };
        let last = grafter.line(&record.body, &line, vec![0], true);
        // Moves that are tried later must not carry the game past its result.
        tree.nodes[last].notes.ends_line |= last > 0 && tree.result.is_some();
        Ok(tree)
    }
}

/// How many plies of a line follow from one another, and the position behind them.
fn joined(line: &FollowedLine, mut position: Position) -> (usize, Position) {
    for (count, ply) in line.plies.iter().enumerate() {
        if ply.before != position {
            return (count, position);
        }
        position = position.play(ply.played);
    }
    (line.plies.len(), position)
}

fn is_whole(line: &FollowedLine, start: Position) -> bool {
    line.fault.is_none() && joined(line, start) == (line.plies.len(), line.end)
}

struct Grafter<'a> {
    tree: &'a mut GameTree,
    record: &'a Record,
    notation: Notation,
}

impl Grafter<'_> {
    /// Adds a line with its variations, and gives its last node. `path` has the node from which it
    /// starts, and those of its moves that the tree has already.
    fn line(
        &mut self,
        items: &[Item],
        line: &FollowedLine,
        mut path: Vec<usize>,
        is_main: bool,
    ) -> usize {
        let start = self.tree.nodes[path[0]].position;
        let plies = &line.plies[..joined(line, start).0];
        for ply in plies.iter().skip(path.len() - 1) {
            path.push(self.tree.push(path[path.len() - 1], ply.played));
        }
        let last = path[path.len() - 1];
        let playable = match is_whole(line, start) {
            true => items.len(),
            false => next_play(items, plies.last().map_or(0, |ply| ply.item + 1)),
        };
        let played_before = |index| plies.partition_point(|ply| ply.item < index);
        for (index, item) in items[..playable].iter().enumerate() {
            let played = played_before(index) + usize::from(matches!(item, Item::Move(_)));
            let is_preface = played == 0 && !is_main;
            let node = path[(played + usize::from(is_preface)).min(path.len() - 1)];
            let notes = &mut self.tree.nodes[node].notes;
            match item {
                Item::Move(hop) if !hop.strength().is_empty() => {
                    notes.mark = hop.strength().to_owned();
                }
                Item::Glyph(glyph) => notes.glyphs.push(*glyph),
                Item::Comment(text) if is_preface => notes.preface.push(text.clone()),
                Item::Comment(text) => notes.comments.push(text.clone()),
                _ => {}
            }
        }
        for sideline in self.record.sidelines(items, line, self.notation) {
            if sideline.item < playable {
                self.sideline(&sideline, &path, path[played_before(sideline.item)]);
            }
        }
        self.keep_as_comment(&items[playable..], last);
        let end = &mut self.tree.nodes[last];
        end.notes.ends_line |= !end.children.is_empty();
        last
    }

    /// Adds a variation of the line whose nodes are `path`. It stands behind the node `behind`.
    fn sideline(&mut self, sideline: &Sideline<'_>, path: &[usize], behind: usize) {
        let (from, last) = (path[sideline.replaces], path[path.len() - 1]);
        let (playable, _) = joined(&sideline.line, self.tree.nodes[from].position);
        if playable == 0 {
            return self.keep_as_comment(sideline.items, behind);
        }
        // The standard lets a variation go on from the end of a line only by repeating its last move.
        let first = sideline.line.plies[0];
        let is_bare =
            matches!(&sideline.items[first.item], Item::Move(hop) if hop.strength().is_empty());
        let is_repeat = self.tree.nodes[last].origin == Some((from, first.played));
        let known = match is_repeat && is_bare && playable > 1 {
            true => vec![from, last],
            false => vec![from],
        };
        self.line(sideline.items, &sideline.line, known, false);
    }

    fn keep_as_comment(&mut self, items: &[Item], node: usize) {
        let (text, node) = (plain_text(items), &mut self.tree.nodes[node]);
        let label = match items.iter().any(Item::is_play) {
            true => UNPLAYABLE,
            false => "",
        };
        let comment = (!text.is_empty()).then(|| format!("{label}{text}"));
        node.notes.comments.extend(comment);
    }
}

/// The index of the next move or setup from `index` on, or of the number before it.
fn next_play(items: &[Item], index: usize) -> usize {
    let is_next = |item: &Item| item.is_play() || matches!(item, Item::Number(_));
    let skipped = items[index..].iter().position(is_next);
    skipped.map_or(items.len(), |skipped| index + skipped)
}
