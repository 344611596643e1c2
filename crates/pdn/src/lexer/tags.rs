//! The name and the value of a tag, with the stray quotes and backslashes of real files.

/// Straight quotes, and those that word processors put in their place.
pub(super) const QUOTES: [char; 3] = ['"', '“', '”'];

/// Read as prose, one of these would silently change what a record means, or where it begins.
const VITAL: [&str; 6] = [
    "Event",
    "FEN",
    "Result",
    "GameType",
    "Variant",
    "Termination",
];
/// Without quotes these may be prose, as in `[White resigns]`, so they are tags only among others.
const USUAL: [&str; 8] = [
    "Site",
    "Date",
    "Round",
    "White",
    "Black",
    "SetUp",
    "Annotator",
    "Opening",
];

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

pub(super) fn spaces(text: &str) -> &str {
    text.trim_start_matches(' ')
}

/// The word behind an opening bracket, and the text after it.
fn first_word(text: &str) -> Option<(&str, &str)> {
    let text = spaces(text.strip_prefix('[')?);
    let rest =
        text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    Some(text.split_at(text.len() - rest.len())).filter(|(name, _)| !name.is_empty())
}

/// The name in `[Name "`, or in `[Name ` if only that name could be meant, and the text after it.
pub(super) fn tag_name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = first_word(text)?;
    let rest = spaces(rest);
    (rest.starts_with(QUOTES) || is_among(name, &VITAL)).then_some((name, rest))
}

/// The name and the value of a tag such as `[Event Club night]`, and the text after it.
pub(super) fn unquoted_tag(text: &str, follows_tag: bool) -> Option<(&str, &str, &str)> {
    let (name, rest) = first_word(text)?;
    let rest = rest.strip_prefix(' ')?;
    let end = rest.find(|c| matches!(c, ']' | '[' | '\n') || QUOTES.contains(&c))?;
    let (value, rest) = (rest[..end].trim(), rest[end..].strip_prefix(']')?);
    let next = spaces(spaces(rest).strip_prefix('\n').unwrap_or(rest));
    let is_among_tags = follows_tag || next.starts_with('[');
    let is_usual = is_among(name, &USUAL) && is_among_tags && !super::starts_play(value);
    let inner = value
        .strip_prefix('\'')
        .and_then(|it| it.strip_suffix('\''));
    (is_usual || is_among(name, &VITAL)).then_some((name, inner.unwrap_or(value), rest))
}

pub(crate) fn starts_tag_line(text: &str) -> bool {
    tag_name(spaces(text)).is_some()
}

/// A tag's value and the text after the tag, or else the text at which the tag broke off.
///
/// Files leave quotes and backslashes unescaped, so the value ends only at a quote with `]` behind
/// it, and `\"]` ends it if nothing later on the line does.
pub(super) fn tag_value(text: &str) -> Result<(String, &str), &str> {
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
