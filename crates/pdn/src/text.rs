//! Keeps text from a file inert.

/// The character to keep in place of one from a file. Nothing that comes out can steer a terminal
/// or reorder the text around it, and the only line end is `\n`.
pub(crate) fn inert(character: char) -> char {
    match character {
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
        // Padding, page breaks, the DOS end-of-file mark and the byte-order marks of joined files.
        '\t' | '\0' | '\u{b}' | '\u{c}' | '\u{1a}' | '\u{a0}' | '\u{200b}' | '\u{feff}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// The start of some text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let mut characters = text.chars().map(inert);
    let mut start: String = characters.by_ref().take(LENGTH).collect();
    if characters.next().is_some() {
        start.push_str("...");
    }
    start.replace('\n', " ")
}

/// The runs of letters in some text.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
}
