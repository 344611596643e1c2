//! The name and the value of a tag, with the stray quotes and backslashes of real files.

/// Straight quotes, and those that word processors put in their place.
pub(super) const QUOTES: [char; 3] = ['"', '“', '”'];

pub(super) fn spaces(text: &str) -> &str {
    text.trim_start_matches(' ')
}

/// The name in `[Name "`, or in `[Name ` if only that name could be meant, and the text after it.
pub(super) fn tag_name(text: &str) -> Option<(&str, &str)> {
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
