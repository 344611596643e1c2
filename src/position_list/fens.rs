//! Finds a FEN by its shape, however faulty it is, among the words of a cell.

use crownhead_core::scan::leading_fen;

use super::move_lines::{has_move, line_within, starts_with_word, without_name};

/// Whether a line of tags has a FEN tag, however faulty, or a FEN in another.
pub fn has_fen(tags: &str) -> bool {
    tags.to_ascii_lowercase().contains("[fen") || is_fen_like(tags)
}

/// Whether text has a side to move or, failing that, a list of White's pieces.
pub fn is_fen_like(text: &str) -> bool {
    let lists_white = |field: &str| {
        let field = field.trim_start();
        field.starts_with(['W', 'w']) && !starts_with_word(&field[1..])
    };
    let is_turnless = text.contains(':') && text.split(':').any(lists_white);
    fen_start(text).is_some()
        || leading_fen(text).is_some()
        || is_turnless && text.contains(|c: char| c.is_ascii_digit())
}

/// Where a lone letter for the side to move stands before a colon.
fn fen_start(text: &str) -> Option<usize> {
    text.match_indices(':').find_map(|(colon, _)| {
        let before = text[..colon].trim_end();
        let before = before.strip_suffix(['W', 'w', 'B', 'b', 'R', 'r', '?'])?;
        let is_alone = !before.ends_with(|c: char| c.is_alphanumeric() || c == ':');
        // The longest run of letters in a FEN is a colour, a rank and a file, as in `WKa1`.
        let after = text[colon + 1..].trim_start().chars().take(4);
        let is_prose = after.filter(|c| c.is_alphabetic()).count() == 4;
        (is_alone && !is_prose).then_some(before.len())
    })
}

/// The FEN or the moves of a cell, without a name or number before them, or words after them.
pub fn position_within(cell: &str) -> &str {
    let Some(start) = fen_start(cell) else {
        return line_within(cell)
            .filter(|_| !is_fen_like(cell))
            .unwrap_or(cell);
    };
    let fen = &cell[start..];
    let is_remark = |rest: &str| {
        let is_typed_king = rest
            .get(..4)
            .is_some_and(|s| s.eq_ignore_ascii_case("king"));
        rest.starts_with(['#', '{', '(', '[', '"']) || starts_with_word(rest) && !is_typed_king
    };
    let mut gaps = fen.match_indices(|c: char| c == ',' || c.is_whitespace());
    let has_both_lists = |at: usize| {
        fen.match_indices(':')
            .nth(1)
            .is_some_and(|(colon, _)| colon + 1 < at)
    };
    let end = gaps.find(|&(at, gap)| is_remark(&fen[at + gap.len()..]) && has_both_lists(at));
    let before_remark = end.map_or(fen, |(at, _)| &fen[..at]);
    match leading_fen(before_remark) {
        // A comment among the moves must not cut them short.
        Some((_, moves)) if has_move(moves) => without_name(fen),
        _ => before_remark,
    }
}
