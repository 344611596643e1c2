//! Gathers tokens into one record.

mod bare_positions;
mod bracketed_replies;
mod ending;
mod parentheses;
mod sentence;
mod tag_section;

use crownhead_core::scan::leading_fen;

use self::tag_section::TagSection;
use crate::lexer::{Lexer, Token, UNREAD_MOVE};
use crate::{Cause, Item, MoveNumber, Record, Tag, WrittenMove, prose};

/// A record as far as it could be read, and its first fault with that fault's line.
pub(crate) struct Parsed {
    pub(crate) record: Record,
    pub(crate) fault: Option<(u64, Cause)>,
}

/// A place to which the parser can return.
#[derive(Clone, Copy)]
struct ParserPlace<'a> {
    lexer: Lexer<'a>,
    tags: usize,
    items: usize,
    has_fault: bool,
}

#[derive(Default)]
pub(crate) struct Parser<'a> {
    pub(crate) lexer: Lexer<'a>,
    record: Record,
    tag_section: TagSection<'a>,
    fault: Option<(u64, Cause)>,
    has_moves: bool,
    /// The first position stood in no tag.
    has_bare_fen: bool,
    /// It ends with a star or with points, so its last move is no score.
    has_ending: bool,
    last_number: u32,
    /// The line on which the last token began.
    last_line: Option<u64>,
    /// The line of the last token, if that was a word of prose.
    prose_line: Option<u64>,
    /// The last comment is prose in the open, and at most a move number has come since.
    follows_prose: bool,
    /// The start of the current line, while that has had no move, position or tag, and if the record
    /// began before it.
    line_start: Option<ParserPlace<'a>>,
    /// The record's one line, if it is an entry in a list.
    only_line: Option<u64>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(lexer: Lexer<'a>) -> Parser<'a> {
        Parser {
            lexer,
            ..Parser::default()
        }
    }

    /// Whether there is more than prose, such as a file's title, which joins the record after it.
    fn has_begun(&self) -> bool {
        self.has_moves || !self.record.tags.is_empty() || self.fault.is_some()
    }

    /// Reads one record. `is_last_text` tells that the file ends where the text does.
    pub(crate) fn record(&mut self, is_last_text: bool) -> Option<Parsed> {
        self.record.line = self.lexer.line;
        while self.step() {}
        if !self.has_begun() {
            return None;
        }
        self.find_score_among_moves();
        self.take_closing_remarks(is_last_text);
        bracketed_replies::play(&mut self.record);
        Some(Parsed {
            record: std::mem::take(&mut self.record),
            fault: self.fault.take(),
        })
    }

    /// Reads one token of the record's top level, and tells whether the record goes on.
    fn step(&mut self) -> bool {
        let line_ends = self.lexer.skip_space();
        let (mark, line) = (self.mark(), self.lexer.line);
        if self.only_line.is_some_and(|only| only < line) {
            return false;
        }
        if self.last_line.replace(line) != Some(line) {
            self.line_start = self.has_begun().then_some(mark);
            if !self.has_begun() && !self.lexer.rest.starts_with(['[', '{', '%']) {
                self.only_line = prose::is_listed_opening(self.lexer.rest).then_some(line);
            }
            if prose::is_worded_position(self.lexer.rest) && self.may_begin_problem() {
                if !self.has_begun() {
                    self.record.line = line;
                }
                return self.worded_position();
            }
        }
        let continues_prose = self.prose_line.take() == Some(line);
        if !self.has_begun() {
            self.record.line = line;
        }
        if !continues_prose && self.take_label() {
            return true;
        }
        let token = self.lexer.next_token();
        let follows_prose = std::mem::take(&mut self.follows_prose) && line_ends < 2;
        self.follows_prose = follows_prose && matches!(token, Token::Number(_) | Token::Ellipsis);
        match token {
            Token::End => return false,
            Token::Move { text, .. } if follows_prose && self.is_in_sentence(continues_prose) => {
                self.fail(line, Cause::MoveInProse(text.clone()), &text);
                (self.has_moves, self.line_start) = (true, None);
            }
            Token::Tag(..) | Token::Damaged(_, Cause::MalformedTag) if self.has_moves => {
                self.lexer = mark.lexer;
                return false;
            }
            Token::Tag(..) if self.has_bare_fen && line_ends > 1 => {
                self.lexer = mark.lexer;
                return false;
            }
            Token::Tag(name, value) => {
                let tag = Tag {
                    name: name.to_owned(),
                    value,
                    line,
                };
                if let Some(end) = self.tag_section.end_before(&tag, mark, line_ends > 1) {
                    self.return_to(end);
                    return false;
                }
                self.record.tags.push(tag);
                self.line_start = None;
            }
            Token::Fen(fen) => return self.bare_fen(fen, mark),
            Token::Terminator(score) if self.has_begun() => {
                (self.record.terminator, self.has_ending) = (score, score.is_none());
                return false;
            }
            Token::Points(text) if self.has_begun() => {
                self.end_with_points(text);
                return false;
            }
            Token::Terminator(_) | Token::Points(_) => {}
            Token::Damaged(text, cause) => {
                let goes_on = cause != Cause::UnclosedComment;
                self.fail(line, cause, text);
                return goes_on;
            }
            Token::Open => match parentheses::read(&mut self.lexer, 1) {
                Ok(item) => match lone_position(&item).filter(|_| !self.has_moves) {
                    Some(fen) => return self.bare_fen(fen, mark),
                    None => self.record.body.push(item),
                },
                Err(cause) => {
                    self.lexer = mark.lexer;
                    let text = self.lexer.take_until_tags();
                    self.fail(line, cause, text);
                    return false;
                }
            },
            // It closes a label, as in `Problem 3)`.
            Token::Close if continues_prose && !self.has_begun() => self.word(")", mark, true),
            Token::Close => self.fail(line, Cause::UnopenedVariation, ")"),
            Token::Word(word) => self.word(word, mark, continues_prose),
            // A number may end a sentence.
            Token::Number(_)
                if continues_prose
                    && !self.lexer.is_before_move()
                    && !prose::starts_unjoined_moves(self.lexer.rest, true) =>
            {
                let text = mark.lexer.rest;
                self.word(&text[..text.len() - self.lexer.rest.len()], mark, true);
            }
            token => self.push(token, line),
        }
        true
    }

    /// Whether the record has nothing yet, or is a problem that has had its moves.
    fn may_begin_problem(&self) -> bool {
        !self.has_begun() || self.has_moves && self.record.tags.iter().any(Tag::gives_position)
    }

    /// Whether the prose before the move just read may only mention it. `is_adjacent` tells that
    /// neither a line end nor a number parts them.
    fn is_in_sentence(&self, is_adjacent: bool) -> bool {
        let before = self.record.body.iter().rev().find_map(Item::comment);
        let before = before.unwrap_or_default();
        // Before a record has begun, words may be the name of an opening.
        let is_surrounded =
            || self.has_begun() && sentence::surrounds_move(before, self.lexer.rest);
        (is_adjacent || self.has_begun()) && sentence::breaks_off(before)
            || is_adjacent && (sentence::is_hedged(before) || is_surrounded())
    }

    fn push(&mut self, token: Token<'_>, line: u64) {
        if let Token::Number(printed) = token {
            self.last_number = printed.number;
        }
        push_item(&mut self.record.body, token, line);
        if self.record.body.last().is_some_and(Item::is_play) {
            (self.has_moves, self.line_start) = (true, None);
        }
    }

    /// Takes a number with no dot, if it is that of a list's entry or of the next move.
    fn take_label(&mut self) -> bool {
        let mut ahead = self.lexer;
        let Some((number, text)) = ahead.take_label() else {
            return false;
        };
        if self.only_line.is_some() || leading_fen(ahead.rest.trim_start()).is_some() {
            self.record.body.push(Item::Comment(text.to_owned()));
        } else if !self.has_moves || number == self.last_number + 1 {
            let second = false;
            self.push(Token::Number(MoveNumber { number, second }), ahead.line);
        } else {
            return false;
        }
        self.lexer = ahead;
        true
    }

    fn end_with_points(&mut self, text: &str) {
        let result = self.record.given_tags("Result").next();
        match result.map(|tag| is_same_text(&tag.value, text)) {
            None => self.record.set_tag("Result", text),
            Some(false) => self.record.body.push(Item::Comment(text.to_owned())),
            Some(true) => {}
        }
        self.has_ending = true;
    }

    fn mark(&self) -> ParserPlace<'a> {
        ParserPlace {
            lexer: self.lexer,
            tags: self.record.tags.len(),
            items: self.record.body.len(),
            has_fault: self.fault.is_some(),
        }
    }

    fn return_to(&mut self, mark: ParserPlace<'a>) {
        self.lexer = mark.lexer;
        self.record.tags.truncate(mark.tags);
        self.record.body.truncate(mark.items);
        self.fault = self.fault.take().filter(|_| mark.has_fault);
    }

    fn fail(&mut self, line: u64, cause: Cause, text: &str) {
        self.fault.get_or_insert((line, cause));
        self.record.body.push(Item::Comment(text.trim().to_owned()));
    }

    /// Prose becomes a comment. What may be a mistyped move stays a move, for replay to refuse.
    fn word(&mut self, word: &str, here: ParserPlace<'a>, continues_prose: bool) {
        let (line, has_begun) = (here.lexer.line, self.has_begun());
        let body = &mut self.record.body;
        let is_numbered = matches!(body.last(), Some(Item::Number(_)));
        let is_move = match (continues_prose, has_begun) {
            (true, _) => prose::looks_like_a_move(word, true),
            (_, true) => {
                word.starts_with(char::is_numeric) || prose::looks_like_a_move(word, false)
            }
            // A title may begin with a date, or with a name such as `A1`.
            (_, false) => {
                prose::opens_like_a_move(word)
                    || prose::starts_unjoined_moves(here.lexer.rest, is_numbered)
                    || is_numbered && prose::looks_like_a_move(word, false)
            }
        };
        let is_split = !continues_prose && prose::starts_split_move(here.lexer.rest);
        if is_move || is_split || is_numbered && prose::fills_a_move(word) {
            body.push(Item::Move(WrittenMove::new(word.to_owned(), "", line)));
            self.has_moves = true;
        } else if let Some(Item::Comment(prose)) = body.last_mut().filter(|_| continues_prose) {
            if !prose::is_filler(word) {
                prose.extend([" ", word]);
            }
            (self.prose_line, self.follows_prose) = (Some(line), true);
        } else if !has_begun && !prose::is_filler(word) && prose::is_title(here.lexer.rest) {
            let title = format!("{word}{}", self.lexer.take_line().trim_end());
            body.push(Item::Comment(title));
            self.only_line = None;
        } else if !prose::is_filler(word) {
            body.push(Item::Comment(word.to_owned()));
            (self.prose_line, self.follows_prose) = (Some(line), true);
        }
    }
}

/// The FEN of a variation that has nothing else.
fn lone_position(item: &Item) -> Option<&str> {
    let Item::Variation(items) = item else {
        return None;
    };
    match &items[..] {
        [Item::Setup { fen, .. }] => Some(fen),
        _ => None,
    }
}

fn is_same_text(one: &str, other: &str) -> bool {
    let plain = |text: &str| text.replace(' ', "").replace([':', '–', '—'], "-");
    plain(one) == plain(other)
}

/// Adds a token that means the same in the main line and in a variation.
fn push_item(items: &mut Vec<Item>, token: Token<'_>, line: u64) {
    match token {
        Token::Comment(text) => items.push(match text.strip_prefix(UNREAD_MOVE) {
            Some(word) => Item::Move(unread_move(word, line)),
            None => Item::Comment(text.to_owned()),
        }),
        Token::Number(number) => items.push(Item::Number(number)),
        Token::Glyph(glyph) => items.push(Item::Glyph(glyph)),
        Token::Move { text, strength } => {
            items.push(Item::Move(WrittenMove::new(text, strength, line)));
        }
        Token::Setup(fen) | Token::Fen(fen) => items.push(Item::Setup {
            fen: fen.to_owned(),
            line,
        }),
        Token::Ellipsis => {
            if let Some(Item::Number(MoveNumber { second, .. })) = items.last_mut() {
                *second = true;
            }
        }
        _ => {}
    }
}

fn unread_move(word: &str, line: u64) -> WrittenMove {
    let mut lexer = Lexer::new(word, line);
    match lexer.next_token() {
        Token::Move { text, strength } if lexer.rest.is_empty() => {
            WrittenMove::new(text, strength, line)
        }
        _ => WrittenMove::new(word.replace('\n', " "), "", line),
    }
}
