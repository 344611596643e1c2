//! Splits text into the tokens of PDN. Every scan consumes what it examines, or nearly so, which
//! keeps reading linear on any input.

use crate::{Cause, Score};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Tag(&'a str, String),
    Comment(&'a str),
    Open,
    Close,
    Number {
        number: u32,
        second: bool,
    },
    Ellipsis,
    Move {
        text: String,
        strength: &'a str,
    },
    Glyph(u32),
    Setup(&'a str),
    /// A result, or `*`.
    Terminator(Option<Score>),
    /// Anything else, up to a space or a bracket.
    Word(&'a str),
    /// Text that cannot be read, and why.
    Damaged(&'a str, Cause),
    End,
}

/// The glyph for an only move, which books write as a star.
const ONLY_MOVE: u32 = 7;

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub(crate) rest: &'a str,
    /// The line on which `rest` starts.
    pub(crate) line: u64,
    /// Whether `rest` starts right behind a move.
    behind_move: bool,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, line: u64) -> Lexer<'a> {
        Lexer {
            rest: text,
            line,
            behind_move: false,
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
            _ => (self.draw())
                .or_else(|| self.move_number())
                .or_else(|| self.move_or_score()),
        };
        token.unwrap_or_else(|| self.word(first))
    }

    fn single(&mut self, token: Token<'a>) -> Token<'a> {
        self.take(1);
        token
    }

    fn word(&mut self, first: char) -> Token<'a> {
        let ends = |character: char| character.is_whitespace() || "()[{".contains(character);
        let tail = self.rest[first.len_utf8()..].trim_start_matches(|character| !ends(character));
        Token::Word(self.take_until(tail))
    }

    /// A star right behind a move marks an only move, unless a new record follows.
    fn star(&mut self) -> Token<'a> {
        let next = self.rest[1..].trim_start();
        let is_first_move = next.starts_with("1.") && !next.starts_with("1..");
        let ends_record = next.is_empty() || next.starts_with('[') || is_first_move;
        self.single(match self.behind_move && !ends_record {
            true => Token::Glyph(ONLY_MOVE),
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

    fn draw(&mut self) -> Option<Token<'a>> {
        let half = |text: &'a str| ["1/2", "½"].iter().find_map(|half| text.strip_prefix(half));
        let first = half(self.rest)?;
        let both = separator(first).and_then(|(_, rest)| half(rest));
        self.take_until(both.unwrap_or(first));
        Some(Token::Terminator(Some(Score::Draw)))
    }

    fn move_number(&mut self) -> Option<Token<'a>> {
        let (number, rest) = number(self.rest, 9)?;
        let after = rest.trim_start_matches(['.', '…']);
        let dots = rest.len() - after.len();
        (dots > 0).then(|| {
            self.take_until(after);
            let second = dots > 1;
            Token::Number { number, second }
        })
    }

    fn move_or_score(&mut self) -> Option<Token<'a>> {
        let (first, mut rest) = square(self.rest)?;
        let mut text = first.to_ascii_lowercase();
        while let Some((mark, next, after)) = hop(rest) {
            text.push(mark);
            text.push_str(&next.to_ascii_lowercase());
            rest = after;
        }
        if text.len() == first.len() {
            return None;
        }
        if let Some(score) = Score::from_points(&text) {
            self.take_until(rest);
            return Some(Token::Terminator(Some(score)));
        }
        let (strength, rest) = strength(rest);
        self.take_until(rest);
        self.behind_move = true;
        Some(Token::Move { text, strength })
    }
}

pub(crate) fn count_lines(text: &str) -> u64 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u64
}

/// Straight quotes, and those that word processors put in their place.
const QUOTES: [char; 3] = ['"', '“', '”'];

fn spaces(text: &str) -> &str {
    text.trim_start_matches(' ')
}

/// The name in `[Name "`, or in `[Name ` if only that name could be meant, and the text after it.
fn tag_name(text: &str) -> Option<(&str, &str)> {
    let text = spaces(text.strip_prefix('[')?);
    let rest =
        text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    let (name, rest) = (&text[..text.len() - rest.len()], spaces(rest));
    // Read as prose, one of these would silently change what the record means.
    let matters = |known: &&str| name.eq_ignore_ascii_case(known);
    let is_tag =
        rest.starts_with(QUOTES) || ["FEN", "Result", "GameType", "Variant"].iter().any(matters);
    (is_tag && !name.is_empty()).then_some((name, rest))
}

pub(crate) fn starts_tag_line(text: &str) -> bool {
    tag_name(spaces(text)).is_some()
}

/// A tag's value and the text after the tag, or else the text at which the tag broke off.
///
/// Files leave quotes and backslashes unescaped, so the value ends only at a quote with `]` behind
/// it, and `\"]` ends it if nothing later on the line does.
fn tag_value(text: &str) -> Result<(String, &str), &str> {
    let closed_by =
        |index: usize, quote: char| spaces(&text[index + quote.len_utf8()..]).strip_prefix(']');
    let mut value = String::new();
    let mut escaped_end = None;
    let mut characters = text.char_indices().peekable();
    let mut stop = text.len();
    while let Some((index, character)) = characters.next() {
        let is_escaped = |&(_, next): &(usize, char)| next == '\\' || QUOTES.contains(&next);
        if character == '\\'
            && let Some((index, escaped)) = characters.next_if(is_escaped)
        {
            if let Some(rest) = closed_by(index, escaped).filter(|_| escaped != '\\') {
                escaped_end = Some((value.len(), rest));
            }
            value.push(escaped);
        } else if character == '\n' {
            let next = spaces(&text[index + 1..]);
            if escaped_end.is_some() || next.starts_with(['[', '\n']) {
                stop = index;
                break;
            }
            value.push(' ');
        } else if QUOTES.contains(&character)
            && let Some(rest) = closed_by(index, character)
        {
            return Ok((value, rest));
        } else {
            value.push(character);
        }
    }
    let (length, rest) = escaped_end.ok_or(&text[stop..])?;
    value.truncate(length);
    Ok((value + "\\", rest))
}

/// A number of at most so many digits, and the text after it.
fn number(text: &str, most_digits: usize) -> Option<(u32, &str)> {
    let digits = text.bytes().take(most_digits + 1);
    let length = digits.take_while(u8::is_ascii_digit).count();
    let number = text[..length].parse().ok()?;
    (length <= most_digits).then(|| (number, &text[length..]))
}

fn square(text: &str) -> Option<(&str, &str)> {
    let digits = text.strip_prefix(|file| matches!(file, 'a'..='j' | 'A'..='J'));
    let (_, rest) = number(digits.unwrap_or(text), 2)?;
    Some(text.split_at(text.len() - rest.len()))
}

fn separator(text: &str) -> Option<(char, &str)> {
    let mut characters = spaces(text).chars();
    let mark = match characters.next()? {
        '-' | '\u{2010}'..='\u{2014}' | '\u{2212}' => '-',
        // The last is the Cyrillic letter that looks the same.
        'x' | 'X' | '×' | 'х' => 'x',
        ':' => ':',
        _ => return None,
    };
    Some((mark, characters.as_str().trim_start()))
}

/// A separator and a square. Before an algebraic square the separator may be missing.
fn hop(text: &str) -> Option<(char, &str, &str)> {
    let unseparated = || Some(('-', text)).filter(|_| text.starts_with(char::is_alphabetic));
    let (mark, rest) = separator(text).or_else(unseparated)?;
    let (square, rest) = square(rest)?;
    Some((mark, square, rest))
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
