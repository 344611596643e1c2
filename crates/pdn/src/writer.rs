//! Writes a record in the writing grammar of PDN 3.0, so that no text in it can leave its place.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crownhead_core::Variant;
use crownhead_core::scan::leading_move;

use crate::lexer::UNREAD_MOVE;
use crate::text::inert;
use crate::{Item, PrintedResult, Record, WrittenMove};

const LINE_WIDTH: usize = 79;
/// Other programs find these tags only in this spelling.
const KNOWN_TAGS: [&str; 11] = [
    "Event",
    "Site",
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "GameType",
    "FEN",
    "Variant",
    "Termination",
];

/// The record as PDN, ending with a blank line. Braces in comments become parentheses, and control
/// characters are replaced. What depends on the rules of its game is left to
/// [`Record::standardize`].
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = self.variant().ok().flatten();
        // PDN 3.0 ends every record with `*`, so a result behind the moves needs a tag.
        let is_tagged = |score| {
            self.tags_named("Result")
                .any(|tag| PrintedResult::parse(&tag.value) == Some(score))
        };
        let result = self.terminator.filter(|&score| !is_tagged(score));
        for tag in &self.tags {
            if tag.is_named("FEN") {
                write_tag(f, &tag.name, without_final_dot(&tag.value))?;
            } else if result.is_none() || tag.is_given() || !tag.is_named("Result") {
                write_tag(f, &tag.name, &tag.value)?;
            }
        }
        if let Some(score) = result {
            write_tag(f, "Result", score.text_in(variant.unwrap_or_default()))?;
        }
        if !self.tags.is_empty() || result.is_some() {
            f.write_char('\n')?;
        }
        let mut words = Vec::new();
        push_words(&mut words, &self.body, variant);
        words.push("*".to_owned());
        write_wrapped(f, &words)?;
        f.write_str("\n\n")
    }
}

/// Some items on one line, as a comment can hold them.
pub(crate) fn plain_text(items: &[Item]) -> String {
    let mut words = Vec::new();
    push_words(&mut words, items, None);
    words.join(" ").replace('{', "(").replace('}', ")")
}

fn without_final_dot(fen: &str) -> &str {
    match fen.contains(':') {
        true => fen.trim_end_matches(['.', ' ']),
        false => fen,
    }
}

/// A tag's name as an identifier, which begins with a capital.
fn identifier(name: &str) -> Cow<'_, str> {
    if let Some(known) = KNOWN_TAGS
        .iter()
        .find(|known| known.eq_ignore_ascii_case(name))
    {
        return Cow::Borrowed(known);
    }
    let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    match name.starts_with(char::is_alphabetic) {
        true => name[..1].make_ascii_uppercase(),
        false => name.insert(0, 'X'),
    }
    Cow::Owned(name)
}

fn write_tag(f: &mut fmt::Formatter<'_>, name: &str, value: &str) -> fmt::Result {
    write!(f, "[{} \"", identifier(name))?;
    let is_quote = |character| matches!(character, '"' | '“' | '”');
    let mut characters = value.chars().map(inert).peekable();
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

/// Adds the pieces of text between which a line may break. Behind each move come its glyphs, then
/// its comments and then its variations, since some importers take no other order.
fn push_words(words: &mut Vec<String>, items: &[Item], variant: Option<Variant>) {
    for group in items.split_inclusive(Item::is_play) {
        let mut number = None;
        let mut sorted: Vec<_> = group.iter().collect();
        sorted.sort_by_key(|item| match item {
            Item::Glyph(_) => 0,
            Item::Comment(_) => 1,
            Item::Variation(_) => 2,
            _ => 3,
        });
        for item in sorted {
            match item {
                &Item::Number(printed) => number = Some(printed),
                Item::Move(written) => words.push(match (regular_text(written, variant), number) {
                    (Some(text), Some(number)) => format!("{number} {text}{}", written.strength()),
                    (Some(text), None) => text + written.strength(),
                    (None, _) => comment(&format!("{UNREAD_MOVE}{written}")),
                }),
                Item::Glyph(glyph) => words.push(format!("${glyph}")),
                // Prose must not read back as a move.
                Item::Comment(text) if text.trim_start().starts_with(UNREAD_MOVE) => {
                    words.push(comment(&text.replacen('u', "U", 1)));
                }
                Item::Comment(text) => words.push(comment(text)),
                Item::Setup { fen, .. } => {
                    // Dropping a stray character could turn a damaged FEN into another position.
                    let fen: String = without_final_dot(fen).chars().map(inert).collect();
                    let fen = fen.replace('\n', " ").replace('/', "?").replace('"', "'");
                    words.push(format!("/FEN \"{fen}\"/"));
                }
                Item::Variation(items) => {
                    let first = words.len();
                    push_words(words, items, variant);
                    if let Some(last) = words[first..].last_mut() {
                        last.push(')');
                        words[first].insert(0, '(');
                    }
                }
            }
        }
    }
}

/// A move with no leading zeros and one kind of separator, if it has whole squares.
fn regular_text(written: &WrittenMove, variant: Option<Variant>) -> Option<String> {
    let (text, "") = leading_move(written.text())? else {
        return None;
    };
    let squares = text.split(['-', 'x', ':']).map(|square| {
        let number = square.trim_start_matches(char::is_alphabetic);
        let file = &square[..square.len() - number.len()];
        let number = number.trim_start_matches('0');
        (!number.is_empty()).then(|| format!("{file}{number}"))
    });
    let squares: Vec<_> = squares.collect::<Option<_>>()?;
    let separator = match variant {
        _ if squares.len() == 2 && text.contains('-') => "-",
        Some(Variant::Russian) => ":",
        // All that may tell this record from an English one.
        None if written.is_russian_capture() => ":",
        _ => "x",
    };
    let text = squares.join(separator);
    PrintedResult::from_points(&text).is_none().then_some(text)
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
