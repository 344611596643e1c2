//! Finds a FEN by its lists of pieces, when its colons are mistyped or missing.

use crownhead_core::scan::leading_move;

/// More fields than the largest board has pieces.
const MOST_FIELDS: usize = 128;
const GAPS: [char; 10] = [' ', ',', ';', ':', '.', '-', '|', '/', '_', '='];

/// The text such as `W;WK6,K9;BK14` with which some text starts, and what follows it.
pub(super) fn leading_mistyped_fen(text: &str) -> Option<(&str, &str)> {
    let (mut end, mut fields) = (0, 0);
    let (mut has_white, mut has_black) = (false, false);
    while fields < MOST_FIELDS {
        let gap = text[end..].chars().take(3).take_while(|c| GAPS.contains(c));
        let start = end + gap.count();
        let rest = &text[start..];
        let field = &rest[..rest
            .bytes()
            .take(6)
            .take_while(u8::is_ascii_alphanumeric)
            .count()];
        let lists = |sides: &[char]| field.strip_prefix(sides).is_some_and(is_piece);
        let (white, black) = (lists(&['W', 'w']), lists(&['B', 'b', 'R', 'r']));
        let is_side = fields == 0 && field.len() == 1 && field.starts_with(char::is_alphabetic);
        let is_listed = (has_white || has_black) && is_piece(field);
        // Behind a space, a move or its number ends the position.
        let is_play = text[end..start].starts_with(' ')
            && (leading_move(rest).is_some()
                || rest[field.len()..].starts_with(['.', '/']) && !white && !black);
        if is_play || !(white || black || is_side || is_listed) {
            break;
        }
        (has_white, has_black) = (has_white || white, has_black || black);
        (end, fields) = (start + field.len(), fields + 1);
    }
    let is_fen = has_white && has_black && (fields > 2 || !text[..end].contains(' '));
    is_fen.then(|| text.split_at(end))
}

fn is_piece(field: &str) -> bool {
    let square = field.strip_prefix(['K', 'k']).unwrap_or(field);
    let digits = square
        .strip_prefix(|file| matches!(file, 'a'..='j'))
        .unwrap_or(square);
    (1..=2).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}
