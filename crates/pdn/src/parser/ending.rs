//! What stands at the end of a record: a score in points, and remarks.

use super::{Parser, is_same_text};
use crate::Item;
use crate::claim::tells_of_forfeit;
use crate::lexer::{Token, UNREAD_MOVE};
use crate::score::may_be_points;

impl Parser<'_> {
    /// Takes the comments on the line of the result, and any prose that no record follows.
    pub(super) fn take_closing_remarks(&mut self, is_last_text: bool) {
        let mut ahead = self.lexer;
        while ahead.skip_space() == 0
            && let Token::Comment(text) = ahead.next_token()
            && !text.starts_with(UNREAD_MOVE)
        {
            self.record.body.push(Item::Comment(text.to_owned()));
            self.lexer = ahead;
        }
        if self.has_ending || self.record.terminator.is_some() {
            self.take_word_of_forfeit();
        }
        if is_last_text {
            let mut after = Parser::new(self.lexer);
            while !after.has_begun() && after.step() {}
            if !after.has_begun() {
                self.record.body.append(&mut after.record.body);
                self.lexer = after.lexer;
            }
        }
    }

    /// Takes the prose behind the result if it tells of a forfeit, unless it heads the next record.
    fn take_word_of_forfeit(&mut self) {
        let mut after = Parser::new(self.lexer);
        let (mut examined, mut is_apart) = (0, false);
        loop {
            let mut ahead = after.lexer;
            let line_ends = ahead.skip_space();
            let ends_line = line_ends > 0 || ahead.rest.starts_with('[');
            if line_ends > 1 || ahead.rest.is_empty() || ends_line && !is_apart {
                let mut remarks = after.record.body[examined..]
                    .iter()
                    .filter_map(Item::comment);
                if remarks.any(tells_of_forfeit) {
                    self.record.body.append(&mut after.record.body);
                    self.lexer = after.lexer;
                    return;
                }
                examined = after.record.body.len();
            }
            if line_ends > 1 && std::mem::replace(&mut is_apart, true)
                || !after.step()
                || after.has_begun()
            {
                return;
            }
        }
    }

    /// A score such as `3-7` has the shape of a move. It is one if it repeats the Result tag and
    /// ends the record. Where that is less sure, replay decides.
    pub(super) fn find_score_among_moves(&mut self) {
        let record = &self.record;
        let Some(index) = record.body.iter().rposition(Item::is_play) else {
            return;
        };
        let (Item::Move(last), None) = (&record.body[index], record.terminator) else {
            return;
        };
        let is_numbered = matches!(record.body[..index].last(), Some(Item::Number(_)));
        let result = record.given_tags("Result").next();
        let is_repeat = result.is_some_and(|tag| is_same_text(&tag.value, last.text()));
        let is_open = !self.has_ending && record.moves().nth(1).is_some();
        let may_be_score = is_repeat || is_open && !is_numbered && may_be_points(last.text());
        if is_repeat && !is_numbered && !self.has_ending {
            self.record.body.remove(index);
        } else if let Item::Move(last) = &mut self.record.body[index] {
            last.may_be_score = may_be_score;
        }
    }
}
