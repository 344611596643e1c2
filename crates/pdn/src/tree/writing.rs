//! Writes a tree as a record.

use crownhead_core::{Color, Position, Value};

use super::{GameTree, TreeError};
use crate::text::excerpt;
use crate::{Item, MAX_NESTING, MoveNumber, Notation, PrintedResult, Record, Tag, WrittenMove};

/// Where in the record a move is written.
#[derive(Clone, Copy)]
struct WritingPlace {
    /// The plies that are counted before it.
    ply: u32,
    nesting: usize,
}

impl WritingPlace {
    fn next(self) -> WritingPlace {
        let ply = self.ply.saturating_add(1);
        WritingPlace { ply, ..self }
    }

    fn nested(self) -> Result<WritingPlace, TreeError> {
        let nesting = self.nesting + 1;
        (nesting <= MAX_NESTING)
            .then_some(WritingPlace { nesting, ..self })
            .ok_or(TreeError::TooDeep)
    }

    fn number(self) -> Item {
        Item::Number(MoveNumber {
            number: self.ply / 2 + 1,
            second: self.ply % 2 == 1,
        })
    }
}

impl GameTree {
    /// The tree as a record in the form of the standard.
    ///
    /// # Errors
    /// If a mark is none, or the variations are nested too deep to be read back.
    pub fn record(&self) -> Result<Record, TreeError> {
        let (mut record, root) = (self.heading(), &self.nodes[0]);
        let place = WritingPlace {
            ply: self.plies_before,
            nesting: 0,
        };
        self.annotate(0, &mut record.body);
        if root.notes.ends_line {
            for &child in &root.children {
                record.body.push(self.variation(child, place)?);
            }
        } else {
            self.go_on(0, place, &mut record.body)?;
        }
        record.standardize(root.position.variant());
        Ok(record)
    }

    /// The tags, of which those that disagree with the tree are replaced.
    fn heading(&self) -> Record {
        let (start, mut record) = (self.nodes[0].position, Record::default());
        let variant = start.variant();
        let tags = self.tags.iter().cloned();
        let tag = |(name, value)| Tag {
            name,
            value,
            line: 0,
        };
        record.tags.extend(tags.map(tag));
        if record.variant() != Ok(Some(variant)) {
            let names_game = |tag: &Tag| tag.is_named("GameType") || tag.is_named("Variant");
            record.tags.retain(|tag| !names_game(tag));
            record.set_variant(variant);
        }
        let mut first_player = variant.first_player();
        if start != Position::start(variant) || record.tags.iter().any(Tag::gives_position) {
            (record.tags).retain(|tag| tag.is_named("FEN") || !tag.gives_position());
            record.set_only_tag("FEN", &start.fen());
            first_player = record.first_player(variant);
        }
        let for_first = |value: Value| match first_player {
            Color::White => value,
            Color::Black => -value,
        };
        let result = self.result.map(for_first);
        // A tag that agrees may say more, as `1-0 (time)` does.
        if record
            .score()
            .map(|score| score.and_then(PrintedResult::value))
            != Ok(result)
        {
            record.set_only_tag("Result", PrintedResult::text_of(result, variant));
        }
        record
    }

    /// Writes the line from a node on, as if it did not end there.
    fn go_on(
        &self,
        mut node: usize,
        mut place: WritingPlace,
        items: &mut Vec<Item>,
    ) -> Result<(), TreeError> {
        while let Some((&next, others)) = self.nodes[node].children.split_first() {
            self.write_move(next, place, items)?;
            for &other in others {
                items.push(self.variation(other, place)?);
            }
            if self.nodes[next].notes.ends_line {
                return self.write_sequel(next, place, items);
            }
            (node, place) = (next, place.next());
        }
        Ok(())
    }

    fn variation(&self, node: usize, place: WritingPlace) -> Result<Item, TreeError> {
        let (place, mut items) = (place.nested()?, Vec::new());
        self.write_move(node, place, &mut items)?;
        match self.nodes[node].notes.ends_line {
            true => self.write_sequel(node, place, &mut items)?,
            false => self.go_on(node, place.next(), &mut items)?,
        }
        Ok(Item::Variation(items))
    }

    /// Writes what follows the end of a line, as a variation that repeats the line's last move.
    fn write_sequel(
        &self,
        last: usize,
        place: WritingPlace,
        items: &mut Vec<Item>,
    ) -> Result<(), TreeError> {
        if !self.nodes[last].children.is_empty() {
            let mut sequel = vec![place.number()];
            sequel.extend(self.move_item(last, ""));
            self.go_on(last, place.nested()?.next(), &mut sequel)?;
            items.push(Item::Variation(sequel));
        }
        Ok(())
    }

    fn write_move(
        &self,
        node: usize,
        place: WritingPlace,
        items: &mut Vec<Item>,
    ) -> Result<(), TreeError> {
        let (notes, mark) = (&self.nodes[node].notes, &*self.nodes[node].notes.mark);
        let inner = mark
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let signs = inner.filter(|inner| !inner.is_empty()).unwrap_or(mark);
        if !signs.chars().all(|sign| "!?".contains(sign)) {
            return Err(TreeError::Mark(excerpt(mark)));
        }
        items.extend(notes.preface.iter().cloned().map(Item::Comment));
        items.push(place.number());
        items.extend(self.move_item(node, mark));
        self.annotate(node, items);
        Ok(())
    }

    fn move_item(&self, node: usize, mark: &str) -> Option<Item> {
        let (parent, played) = self.nodes[node].origin?;
        let before = &self.nodes[parent].position;
        let text = Notation::of(before.variant()).standard_text(before, played);
        Some(Item::Move(WrittenMove::new(text, mark, 0)))
    }

    fn annotate(&self, node: usize, items: &mut Vec<Item>) {
        let notes = &self.nodes[node].notes;
        items.extend(notes.glyphs.iter().copied().map(Item::Glyph));
        items.extend(notes.comments.iter().cloned().map(Item::Comment));
    }
}
