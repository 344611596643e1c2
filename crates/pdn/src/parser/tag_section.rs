//! Where the tags of a record end, when neither a move nor a result tells.

use std::collections::HashMap;

use super::ParserPlace;
use crate::Tag;
use crate::position_tags::is_same_position;

/// The tags of a record so far.
#[derive(Default)]
pub(super) struct TagSection<'a> {
    /// The first value of each name, in small letters.
    values: HashMap<String, String>,
    first_name: String,
    /// The first repeated name after the FEN tag.
    first_repeat: Option<ParserPlace<'a>>,
    /// Since then, the first tag or the event has come again with another value.
    has_new_heading: bool,
    has_blank_lines: bool,
}

impl<'a> TagSection<'a> {
    /// Notes a tag, and gives the place at which the next record began, if this tag is in it.
    ///
    /// Some files repeat a tag within one record, even the FEN. So a repeat starts a new record
    /// only if a blank line sets it apart, or if it leads up to the FEN of another problem.
    pub(super) fn end_before(
        &mut self,
        tag: &Tag,
        here: ParserPlace<'a>,
        after_blank: bool,
    ) -> Option<ParserPlace<'a>> {
        let name = tag.name.to_ascii_lowercase();
        let stands_apart = after_blank && !self.has_blank_lines;
        self.has_blank_lines |= after_blank && !self.values.is_empty();
        if self.values.is_empty() {
            self.first_name.clone_from(&name);
        }
        let is_first_name = name == self.first_name;
        let Some(earlier) = self.values.get(&name) else {
            self.values.insert(name, tag.value.clone());
            return None;
        };
        if name == "fen" {
            if is_same_position(earlier, &tag.value) {
                return self.first_repeat.filter(|_| self.has_new_heading);
            }
            let is_another = stands_apart || is_first_name && earlier.contains(':');
            return self.first_repeat.or(is_another.then_some(here));
        }
        // It goes with each FEN, and is repeated with it.
        if name == "setup" && !is_first_name {
            return None;
        }
        if self.values.contains_key("fen") {
            self.first_repeat.get_or_insert(here);
            self.has_new_heading |= (is_first_name || name == "event") && *earlier != tag.value;
        }
        stands_apart.then_some(here)
    }
}
