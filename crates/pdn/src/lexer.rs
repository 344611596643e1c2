//! Splits text into the tokens of PDN. Every scan consumes what it examines, or nearly so, which
//! keeps reading linear on any input.

mod mistyped_fen;
mod tags;

use crownhead_core::scan::{leading_fen, leading_move};

use self::mistyped_fen::leading_mistyped_fen;
pub(crate) use self::tags::starts_tag_line;
use self::tags::{QUOTES, spaces, tag_name, tag_value, unquoted_tag};
use crate::score::{PrintedResult, leading_points};
use crate::{Cause, Item, MoveNumber};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Tag(&'a str, String),
    Comment(&'a str),
    Open,
    Close,
    Number(MoveNumber),
    Ellipsis,
    Move {
        text: String,
        strength: &'a str,
    },
    Glyph(u32),
    Setup(&'a str),
    /// A FEN in no tag and no command.
    Fen(&'a str),
    /// A result, or `*`.
    Terminator(Option<PrintedResult>),
    /// A result in points that says nothing certain about the board, such as `1.01-0.99`.
    Points(&'a str),
    /// Anything else, up to a space, a bracket, a move or a FEN.
    Word(&'a str),
    /// Text that cannot be read, and why.
    Damaged(&'a str, Cause),
    End,
}

/// Begins a comment that holds a move for which the writing grammar has no form.
pub(crate) const UNREAD_MOVE: &str = "unread move: ";

#[derive(Clone, Copy, Default)]
pub(crate) struct Lexer<'a> {
    pub(crate) rest: &'a str,
    /// The line on which `rest` starts.
    pub(crate) line: u64,
    /// Whether `rest` starts right behind a move.
    behind_move: bool,
    /// The line on which the last token ended, if that was a tag.
    tag_line: Option<u64>,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, line: u64) -> Lexer<'a> {
        Lexer {
            rest: text,
            line,
            behind_move: false,
            tag_line: None,
        }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += count_lines(taken);
        self.rest = rest;
        self.behind_move &= bytes == 0;
        taken
    }

    fn take_until(&mut self, rest: &str) -> &'a str {
        self.take(self.rest.len() - rest.len())
    }

    /// Skips white space, and tells how many line ends it held.
    pub(crate) fn skip_space(&mut self) -> u64 {
        let line = self.line;
        self.take_until(self.rest.trim_start());
        self.line - line
    }

    pub(crate) fn take_line(&mut self) -> &'a str {
        self.take(self.rest.find('\n').unwrap_or(self.rest.len()))
    }

    /// Takes everything up to the next line that starts with a tag.
    pub(crate) fn take_until_tags(&mut self) -> &'a str {
        let mut line_ends = self.rest.match_indices('\n').map(|(index, _)| index);
        let end = line_ends.find(|&index| starts_tag_line(&self.rest[index + 1..]));
        self.take(end.unwrap_or(self.rest.len()))
    }

    /// Takes prose up to the parenthesis that closes an open one, and tells whether there is one.
    pub(crate) fn take_until_close(&mut self) -> bool {
        let mut depth = 1usize;
        for (index, byte) in self.rest.bytes().enumerate() {
            match byte {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'\n' if starts_tag_line(&self.rest[index + 1..]) => break,
                _ => {}
            }
            if depth == 0 {
                self.take(index + 1);
                return true;
            }
        }
        self.take_until_tags();
        false
    }

    /// Takes a number with no dot, as in `001` or `12)`, if a move or a FEN follows on its line.
    pub(crate) fn take_label(&mut self) -> Option<(u32, &'a str)> {
        let (label, rest) = number(self.rest, 3)?;
        let rest = rest.strip_prefix([')', ':']).unwrap_or(rest);
        let next = spaces(rest.strip_prefix(' ')?);
        let is_label = leading_move(self.rest).is_none() && starts_play(next);
        is_label.then(|| (label, self.take_until(rest)))
    }

    pub(crate) fn is_before_move(&self) -> bool {
        leading_move(self.rest.trim_start()).is_some()
    }

    /// Whether a move number follows that cannot be a record's first.
    pub(crate) fn is_before_later_move(&self) -> bool {
        let numbered = number(self.rest.trim_start(), 3).filter(|&(number, _)| number > 1);
        let rest = numbered.and_then(|(_, rest)| rest.strip_prefix(['.', '…']));
        rest.is_some_and(|rest| leading_move(rest.trim_start_matches(['.', ' '])).is_some())
    }

    pub(crate) fn is_before_first_move(&self) -> bool {
        let next = self.rest.trim_start();
        next.starts_with("1.") && !next.starts_with("1..")
    }

    pub(crate) fn next_token(&mut self) -> Token<'a> {
        self.skip_space();
        let Some(first) = self.rest.chars().next() else {
            return Token::End;
        };
        let token = match first {
            '[' => self.tag(),
            '{' => Some(self.comment()),
            '%' => Some(Token::Comment(self.take_line()[1..].trim())),
            '(' => Some(self.single(Token::Open)),
            ')' => Some(self.single(Token::Close)),
            '*' => Some(self.star()),
            '$' => self.glyph(),
            '/' => self.setup(),
            '.' | '…' => self.ellipsis(),
            _ => (self.points())
                .or_else(|| self.move_number())
                .or_else(|| self.fen(leading_fen))
                .or_else(|| self.move_or_score())
                .or_else(|| self.fen(leading_mistyped_fen)),
        };
        self.tag_line = matches!(token, Some(Token::Tag(..))).then_some(self.line);
        token.unwrap_or_else(|| self.word())
    }

    fn single(&mut self, token: Token<'a>) -> Token<'a> {
        self.take(1);
        token
    }

    fn word(&mut self) -> Token<'a> {
        let (text, mut has_digit) = (self.rest, false);
        let ends = |&(index, character): &(usize, char)| {
            let (before, rest) = text.split_at(index);
            has_digit |= before.ends_with(char::is_numeric);
            character.is_whitespace()
                || "()[{".contains(character)
                || !has_digit && is_glued_play(before, rest)
        };
        let end = text.char_indices().skip(1).find(ends);
        Token::Word(self.take(end.map_or(text.len(), |(index, _)| index)))
    }

    /// A star right behind a move marks an only move, unless a new record follows.
    fn star(&mut self) -> Token<'a> {
        let next = self.rest[1..].trim_start();
        let is_first_move = Lexer::new(next, 0).is_before_first_move();
        let ends_record = next.is_empty() || next.starts_with('[') || is_first_move;
        self.single(match self.behind_move && !ends_record {
            true => Token::Glyph(Item::ONLY_MOVE),
            false => Token::Terminator(None),
        })
    }

    fn glyph(&mut self) -> Option<Token<'a>> {
        let (number, rest) = number(&self.rest[1..], 9)?;
        self.take_until(rest);
        Some(Token::Glyph(number))
    }

    fn ellipsis(&mut self) -> Option<Token<'a>> {
        self.take_until(self.rest.trim_start_matches(['.', '…']));
        Some(Token::Ellipsis)
    }

    fn setup(&mut self) -> Option<Token<'a>> {
        let (name, rest) = self.rest[1..].trim_start().split_at_checked(3)?;
        if !name.eq_ignore_ascii_case("FEN") {
            return None;
        }
        let (fen, rest) = rest.split_at(rest.find(['/', '\n']).unwrap_or(rest.len()));
        let Some(rest) = rest.strip_prefix('/') else {
            return Some(Token::Damaged(self.take_until(rest), Cause::UnclosedSetup));
        };
        self.take_until(rest);
        Some(Token::Setup(
            fen.trim_matches(|edge| edge == ' ' || QUOTES.contains(&edge)),
        ))
    }

    /// A comment runs to the first `}`. If it passes a line of tags and then meets another `{`, its
    /// own `}` is missing, and it must not swallow the records between.
    fn comment(&mut self) -> Token<'a> {
        let mut passed_tags = false;
        for (index, byte) in self.rest.bytes().enumerate() {
            match byte {
                b'}' => return Token::Comment(self.take(index + 1)[1..index].trim()),
                b'{' if passed_tags => break,
                b'\n' => passed_tags |= starts_tag_line(&self.rest[index + 1..]),
                _ => {}
            }
        }
        Token::Damaged(&self.take_until_tags()[1..], Cause::UnclosedComment)
    }

    fn tag(&mut self) -> Option<Token<'a>> {
        let follows_tag = self.tag_line.is_some_and(|line| self.line <= line + 1);
        if let Some((name, value, rest)) = unquoted_tag(self.rest, follows_tag) {
            self.take_until(rest);
            return Some(Token::Tag(name, value.to_owned()));
        }
        let (name, rest) = tag_name(self.rest)?;
        let value = rest.strip_prefix(QUOTES);
        Some(match value.map_or(Err(rest), tag_value) {
            Ok((value, rest)) => {
                self.take_until(rest);
                Token::Tag(name, value)
            }
            Err(rest) => {
                let end = rest.find(['\n', ']']).unwrap_or(rest.len());
                Token::Damaged(self.take_until(&rest[end..]), Cause::MalformedTag)
            }
        })
    }

    fn points(&mut self) -> Option<Token<'a>> {
        let (score, rest) = leading_points(self.rest)?;
        let text = self.take_until(rest);
        Some(score.map_or(Token::Points(text), |score| Token::Terminator(Some(score))))
    }

    fn fen(&mut self, scan: fn(&str) -> Option<(&str, &str)>) -> Option<Token<'a>> {
        let (fen, rest) = scan(self.rest)?;
        self.take_until(rest);
        Some(Token::Fen(fen))
    }

    fn move_number(&mut self) -> Option<Token<'a>> {
        let (number, rest) = number(self.rest, 9)?;
        let after = rest.trim_start_matches(['.', '…']);
        let dots = rest.len() - after.len();
        (dots > 0).then(|| {
            self.take_until(after);
            let second = dots > 1;
            Token::Number(MoveNumber { number, second })
        })
    }

    fn move_or_score(&mut self) -> Option<Token<'a>> {
        let (text, rest) = leading_move(self.rest)?;
        if let Some(score) = PrintedResult::from_points(&text) {
            self.take_until(rest);
            return Some(Token::Terminator(Some(score)));
        }
        let (strength, rest) = strength(rest);
        self.take_until(rest);
        self.behind_move = true;
        Some(Token::Move { text, strength })
    }
}

fn starts_play(text: &str) -> bool {
    leading_move(text).is_some() || leading_fen(text).is_some()
}

/// Whether a move, with or without its number, or a FEN starts in the middle of a word. A single
/// letter before a move is rather a slip in its first square.
fn is_glued_play(before: &str, text: &str) -> bool {
    let letters = before.chars().rev().take(2);
    let may_start = match letters.take_while(|c| c.is_alphabetic()).count() {
        0 => true,
        1 => false,
        _ => text.starts_with(char::is_numeric),
    };
    let numbered = number(text, 3).and_then(|(_, rest)| rest.strip_prefix('.'));
    may_start && starts_play(numbered.unwrap_or(text))
}

pub(crate) fn count_lines(text: &str) -> u64 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u64
}

/// A number of at most so many digits, and the text after it.
fn number(text: &str, most_digits: usize) -> Option<(u32, &str)> {
    let digits = text.bytes().take(most_digits + 1);
    let length = digits.take_while(u8::is_ascii_digit).count();
    let number = text[..length].parse().ok()?;
    (length <= most_digits).then(|| (number, &text[length..]))
}

/// A mark such as `!?` or `(?)` behind a move, and the text after it.
fn strength(text: &str) -> (&str, &str) {
    let start = spaces(text);
    let inner = start.strip_prefix('(');
    let after = inner.unwrap_or(start).trim_start_matches(['!', '?']);
    let has_marks = after.len() < inner.unwrap_or(start).len();
    let rest = inner.map_or(Some(after), |_| after.strip_prefix(')'));
    match rest.filter(|_| has_marks) {
        Some(rest) => start.split_at(start.len() - rest.len()),
        None => ("", text),
    }
}
