//! Positions that stand in no tag.

use crownhead_core::{Position, Variant};

use super::{Parser, ParserPlace};
use crate::lexer::Token;
use crate::position_tags::is_same_position;
use crate::text::excerpt;
use crate::{Cause, Item, Record, Tag};

impl<'a> Parser<'a> {
    /// Reads a FEN that is in no tag, and tells whether the record goes on. A second position
    /// starts another record, unless it is a diagram in the course of a tagged game.
    pub(super) fn bare_fen(&mut self, fen: &str, here: ParserPlace<'a>) -> bool {
        let (line, line_start) = (here.lexer.line, self.line_start.take());
        let is_in_game = self.has_moves && !self.has_bare_fen && !self.record.tags.is_empty();
        let goes_on = is_in_game
            && !self.lexer.is_before_first_move()
            && (self.lexer.is_before_later_move() || self.is_diagram(fen));
        let earlier = self.record.tags.iter().find(|tag| tag.gives_position());
        if goes_on {
            self.push(Token::Setup(fen), line);
        } else if self.has_moves
            || self.has_bare_fen
            || earlier.is_some_and(|tag| !is_same_position(&tag.value, fen))
        {
            self.return_to(line_start.unwrap_or(here));
            return false;
        } else if earlier.is_none() {
            let tag = Tag {
                name: "FEN".to_owned(),
                value: fen.to_owned(),
                line,
            };
            self.tag_section.end_before(&tag, here, false);
            self.record.tags.push(tag);
            self.has_bare_fen = true;
        }
        true
    }

    /// Whether a FEN shows the position that the moves have reached. Only those since the last setup
    /// are replayed, which keeps reading linear.
    fn is_diagram(&mut self, fen: &str) -> bool {
        let body = &self.record.body;
        let setup = body
            .iter()
            .rposition(|item| matches!(item, Item::Setup { .. }));
        let part = Record {
            body: body[setup.unwrap_or(0)..].to_vec(),
            tags: std::mem::take(&mut self.record.tags),
            ..Record::default()
        };
        let is_reached = |&variant: &Variant| {
            Position::from_fen(variant, fen)
                .is_ok_and(|shown| part.replay_as(variant).is_ok_and(|game| game.end == shown))
        };
        let is_diagram = Variant::ALL.iter().any(is_reached);
        self.record.tags = part.tags;
        is_diagram
    }

    /// Reports a line that gives a position in words, and tells whether the record goes on. Behind
    /// the moves of a problem, it begins the next.
    pub(super) fn worded_position(&mut self) -> bool {
        if self.has_moves {
            return false;
        }
        let (line, text) = (self.lexer.line, self.lexer.take_line());
        self.fail(line, Cause::PositionInProse(excerpt(text.trim())), text);
        self.has_bare_fen = true;
        true
    }
}
