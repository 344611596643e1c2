//! Cuts a file between its records, so that it can be read a part at a time.

use crate::lexer::starts_tag_line;

/// The length of the beginning of some UTF-8 that holds only whole records, where the file goes on
/// behind them. [`Reader::resuming`](crate::Reader::resuming) reads on from there.
///
/// The cut is before the last block of tags. With none, it is at the last empty line, or else at the
/// last line end. Bytes that have none of these are not cut.
pub fn whole_records(bytes: &[u8]) -> usize {
    let ascii = |&byte: &u8| if byte.is_ascii() { byte.into() } else { '?' };
    let outline: String = bytes.iter().map(ascii).collect();
    let line_end = if outline.contains('\n') { '\n' } else { '\r' };
    let (mut tags, mut gap, mut line_start) = (None, None, None);
    let (mut offset, mut follows_moves, mut has_tags) = (0, false, false);
    let mut is_in_comment = false;
    for line in outline.split_inclusive(line_end) {
        let (is_tag, is_empty) = (starts_tag_line(line), line.trim().is_empty());
        if is_tag && follows_moves && has_tags {
            tags = Some(offset);
        }
        if offset > 0 && !is_in_comment {
            line_start = Some(offset);
            gap = line_start.filter(|_| is_empty).or(gap);
        }
        if !is_empty {
            // Tags and moves may share a line.
            follows_moves = !is_tag || !line.trim_end().ends_with(']');
        }
        has_tags |= is_tag;
        let brace = line.rfind(['{', '}']).filter(|_| !is_tag);
        is_in_comment = brace.map_or(is_in_comment && !is_tag, |at| line[at..].starts_with('{'));
        offset += line.len();
    }
    tags.or(gap).or(line_start).unwrap_or(bytes.len())
}
