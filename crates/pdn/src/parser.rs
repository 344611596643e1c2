//! Gathers tokens into one record.

use std::collections::HashSet;

use crate::lexer::{Lexer, Token};
use crate::{Cause, Item, MAX_NESTING, Record, Tag, WrittenMove};

/// A record as far as it could be read, and its first fault with that fault's line.
pub(crate) struct Parsed {
    pub(crate) record: Record,
    pub(crate) fault: Option<(u64, Cause)>,
}

/// A place to which the parser can return.
#[derive(Clone, Copy)]
struct Mark<'a> {
    lexer: Lexer<'a>,
    tags: usize,
    items: usize,
    has_fault: bool,
}

/// What tells where the tags of a record end, when neither a move nor a result does.
#[derive(Default)]
struct TagSection<'a> {
    names: HashSet<String>,
    /// The first repeated name after the FEN tag.
    first_repeat: Option<Mark<'a>>,
    has_blank_lines: bool,
}

pub(crate) struct Parser<'a> {
    pub(crate) lexer: Lexer<'a>,
    record: Record,
    header: TagSection<'a>,
    fault: Option<(u64, Cause)>,
    has_moves: bool,
    /// The line of the last token, if that was a word of prose.
    prose_line: Option<u64>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(lexer: Lexer<'a>) -> Parser<'a> {
        Parser {
            lexer,
            record: Record::default(),
            header: TagSection::default(),
            fault: None,
            has_moves: false,
            prose_line: None,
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
        self.take_closing_remarks(is_last_text);
        Some(Parsed {
            record: std::mem::take(&mut self.record),
            fault: self.fault.take(),
        })
    }

    /// Takes the comments on the line of the result, and any prose that no record follows.
    fn take_closing_remarks(&mut self, is_last_text: bool) {
        let mut ahead = self.lexer;
        while ahead.skip_space() == 0
            && let Token::Comment(text) = ahead.next_token()
        {
            self.record.body.push(Item::Comment(text.to_owned()));
            self.lexer = ahead;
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

    /// Reads one token of the record's top level, and tells whether the record goes on.
    fn step(&mut self) -> bool {
        let line_ends = self.lexer.skip_space();
        let mark = self.mark();
        let line = self.lexer.line;
        let continues_prose = self.prose_line.take() == Some(line);
        if !self.has_begun() {
            self.record.line = line;
        }
        match self.lexer.next_token() {
            Token::End => return false,
            Token::Tag(..) | Token::Damaged(_, Cause::MalformedTag) if self.has_moves => {
                self.lexer = mark.lexer;
                return false;
            }
            Token::Tag(name, value) => {
                if let Some(end) = self.end_of_header(name, mark, line_ends > 1) {
                    self.return_to(end);
                    return false;
                }
                let name = name.to_owned();
                self.record.tags.push(Tag { name, value, line });
            }
            Token::Terminator(score) if self.has_begun() => {
                self.record.terminator = score;
                return false;
            }
            Token::Terminator(_) => {}
            Token::Damaged(text, cause) => {
                let goes_on = cause != Cause::UnclosedComment;
                self.fail(line, cause, text);
                return goes_on;
            }
            Token::Open => match self.parentheses(1) {
                Ok(item) => self.record.body.push(item),
                Err(cause) => {
                    self.lexer = mark.lexer;
                    let text = self.lexer.take_until_tags();
                    self.fail(line, cause, text);
                    return false;
                }
            },
            Token::Close => self.fail(line, Cause::UnopenedVariation, ")"),
            Token::Word(word) => self.word(word, line, continues_prose),
            token => {
                self.has_moves |= matches!(token, Token::Move { .. } | Token::Setup(_));
                push_item(&mut self.record.body, token, line);
            }
        }
        true
    }

    fn mark(&self) -> Mark<'a> {
        Mark {
            lexer: self.lexer,
            tags: self.record.tags.len(),
            items: self.record.body.len(),
            has_fault: self.fault.is_some(),
        }
    }

    fn return_to(&mut self, mark: Mark<'a>) {
        self.lexer = mark.lexer;
        self.record.tags.truncate(mark.tags);
        self.record.body.truncate(mark.items);
        self.fault = self.fault.take().filter(|_| mark.has_fault);
    }

    fn fail(&mut self, line: u64, cause: Cause, text: &str) {
        self.fault.get_or_insert((line, cause));
        self.record.body.push(Item::Comment(text.trim().to_owned()));
    }

    /// Some files repeat a tag within one record, so a repeat starts a new record only if a second
    /// FEN follows, or if a blank line sets it apart.
    fn end_of_header(&mut self, name: &str, here: Mark<'a>, after_blank: bool) -> Option<Mark<'a>> {
        let header = &mut self.header;
        let stands_apart = after_blank && !header.has_blank_lines;
        header.has_blank_lines |= after_blank && !header.names.is_empty();
        if header.names.insert(name.to_ascii_lowercase()) {
            return None;
        }
        if stands_apart {
            return Some(here);
        }
        if header.names.contains("fen") {
            header.first_repeat.get_or_insert(here);
        }
        header
            .first_repeat
            .filter(|_| name.eq_ignore_ascii_case("FEN"))
    }

    /// Prose becomes a comment. What may be a mistyped move stays a move, for replay to refuse.
    fn word(&mut self, word: &str, line: u64, continues_prose: bool) {
        let is_title = !self.has_begun() && !starts_like_a_move(word);
        let body = &mut self.record.body;
        if is_title {
            let title = format!("{word}{}", self.lexer.take_line().trim_end());
            body.push(Item::Comment(title));
        } else if let Some(Item::Comment(prose)) = body.last_mut().filter(|_| continues_prose) {
            prose.extend([" ", word]);
            self.prose_line = Some(line);
        } else if word.starts_with(|first: char| first.is_ascii_digit()) || starts_like_a_move(word)
        {
            body.push(Item::Move(WrittenMove::new(word.to_owned(), "", line)));
            self.has_moves = true;
        } else {
            body.push(Item::Comment(word.to_owned()));
            self.prose_line = Some(line);
        }
    }

    /// Reads on from `(`: a variation if it holds nothing but PDN, and otherwise a comment.
    fn parentheses(&mut self, depth: usize) -> Result<Item, Cause> {
        if depth > MAX_NESTING {
            return Err(Cause::TooDeep);
        }
        let start = self.lexer.rest;
        let mut items = Vec::new();
        loop {
            self.lexer.skip_space();
            let before = self.lexer;
            match self.lexer.next_token() {
                Token::Close if items.iter().any(Item::is_play) => {
                    return Ok(Item::Variation(items));
                }
                Token::Close => break,
                Token::Open => items.push(self.parentheses(depth + 1)?),
                Token::Terminator(score) => {
                    items.extend(score.map(|score| Item::Comment(score.to_string())));
                }
                Token::End | Token::Tag(..) => return Err(Cause::UnclosedVariation),
                Token::Damaged(_, cause) => return Err(cause),
                Token::Word(_) => {
                    self.lexer = before;
                    if !self.lexer.take_until_close() {
                        return Err(Cause::UnclosedVariation);
                    }
                    break;
                }
                token => push_item(&mut items, token, before.line),
            }
        }
        let prose = &start[..start.len() - self.lexer.rest.len() - 1];
        Ok(Item::Comment(prose.trim().to_owned()))
    }
}

/// Whether a word has a square's shape before a separator, as `11-l5` has.
fn starts_like_a_move(word: &str) -> bool {
    word.split_once(['-', 'x']).is_some_and(|(square, _)| {
        square.len() <= 2 && square.contains(|digit: char| digit.is_ascii_digit())
    })
}

/// Adds a token that means the same in the main line and in a variation.
fn push_item(items: &mut Vec<Item>, token: Token<'_>, line: u64) {
    match token {
        Token::Comment(text) => items.push(Item::Comment(text.to_owned())),
        Token::Number { number, second } => items.push(Item::Number { number, second }),
        Token::Glyph(glyph) => items.push(Item::Glyph(glyph)),
        Token::Move { text, strength } => {
            items.push(Item::Move(WrittenMove::new(text, strength, line)));
        }
        Token::Setup(fen) => items.push(Item::Setup {
            fen: fen.to_owned(),
            line,
        }),
        Token::Ellipsis => {
            if let Some(Item::Number { second, .. }) = items.last_mut() {
                *second = true;
            }
        }
        _ => {}
    }
}
