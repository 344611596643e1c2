//! Writes a record, so that no text in it can leave its place.

use std::fmt::{self, Write};

use crate::lexer::{Lexer, Token};
use crate::text::inert;
use crate::{Item, Record, Score, Tag};

const LINE_WIDTH: usize = 79;

/// The record as PDN, ending with a blank line. Braces in comments become parentheses, and control
/// characters are replaced.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for tag in &self.tags {
            write_tag(f, tag)?;
        }
        let mut words = Vec::new();
        push_words(&mut words, &self.body);
        // PDN 3.0 ends every record with `*`. A result stands there only if no tag holds it.
        let tagged = self.tag("Result").and_then(Score::parse);
        let untagged = self.terminator.filter(|&score| Some(score) != tagged);
        words.push(untagged.map_or("*".to_owned(), |score| score.to_string()));
        if !self.tags.is_empty() {
            f.write_char('\n')?;
        }
        write_wrapped(f, &words)?;
        f.write_str("\n\n")
    }
}

fn write_tag(f: &mut fmt::Formatter<'_>, tag: &Tag) -> fmt::Result {
    let plain = |letter: char| {
        if letter.is_ascii_alphanumeric() {
            letter
        } else {
            '_'
        }
    };
    let name: String = tag.name.chars().map(plain).collect();
    write!(f, "[{} \"", if name.is_empty() { "_" } else { &name })?;
    let is_quote = |character| matches!(character, '"' | '“' | '”');
    let mut characters = tag.value.chars().map(inert).peekable();
    while let Some(character) = characters.next() {
        let next = characters.peek().copied();
        // PDN knows only `\"`, so nothing else is escaped unless it would be misread.
        let is_escaped = match character {
            '"' => true,
            '\\' => next.is_none_or(|next| next == '\\' || is_quote(next)),
            _ if is_quote(character) => {
                characters.clone().find(|next| !matches!(next, ' ' | '\n')) == Some(']')
            }
            _ => false,
        };
        if is_escaped {
            f.write_char('\\')?;
        }
        f.write_char(if character == '\n' { ' ' } else { character })?;
    }
    f.write_str("\"]\n")
}

/// Adds the pieces of text between which a line may break.
fn push_words(words: &mut Vec<String>, items: &[Item]) {
    let mut follows_number = false;
    for (index, item) in items.iter().enumerate() {
        match item {
            Item::Number { number, second } => {
                words.push(format!("{number}{}", if *second { "..." } else { "." }));
            }
            Item::Move(written) => match words.last_mut().filter(|_| follows_number) {
                Some(number) => *number += &format!(" {written}"),
                None => words.push(written.to_string()),
            },
            Item::Glyph(glyph) => words.push(format!("${glyph}")),
            Item::Comment(text) => words.push(comment(text)),
            Item::Setup { fen, .. } => {
                // Dropping a stray character could turn a damaged FEN into another position.
                let fen: String = fen.chars().map(inert).collect();
                let fen = fen.replace('\n', " ").replace('/', "?").replace('"', "'");
                words.push(format!("/FEN \"{fen}\"/"));
            }
            Item::Variation(items) => {
                let first = words.len();
                push_words(words, items);
                if let Some(last) = words[first..].last_mut() {
                    last.push(')');
                    words[first].insert(0, '(');
                }
            }
        }
        // The halves of a broken move must not join into a sound one.
        if is_broken_move(item) && !matches!(items.get(index + 1), Some(Item::Comment(_))) {
            words.push(comment("not a move"));
        }
        follows_number = matches!(item, Item::Number { .. });
    }
}

fn is_broken_move(item: &Item) -> bool {
    let is_move = |text| matches!(Lexer::new(text, 0).next_token(), Token::Move { .. });
    matches!(item, Item::Move(written) if !is_move(written.text()))
}

fn comment(text: &str) -> String {
    let text: String = text.chars().map(inert).collect();
    let text = text.replace('{', "(").replace('}', ")");
    let mut comment = String::from("{");
    for (index, line) in text.trim().split('\n').enumerate() {
        // Programs that read by lines would take such a line for a tag or a line comment.
        let joins = line.trim_start().starts_with(['[', '%']);
        if index > 0 {
            comment.truncate(comment.trim_end_matches(|end| joins && end == '\n').len());
            comment.push(if joins { ' ' } else { '\n' });
        }
        comment.push_str(line.trim_end());
    }
    comment + "}"
}

fn write_wrapped(f: &mut fmt::Formatter<'_>, words: &[String]) -> fmt::Result {
    let mut column = 0;
    for word in words {
        let width = word.chars().count();
        if column > 0 {
            let fits = column + 1 + width <= LINE_WIDTH;
            f.write_char(if fits { ' ' } else { '\n' })?;
            column = if fits { column + 1 } else { 0 };
        }
        f.write_str(word)?;
        column += width;
    }
    Ok(())
}
