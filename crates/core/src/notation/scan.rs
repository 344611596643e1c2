//! Finds moves and positions in running text, by their shape alone, for readers of files.
//!
//! Each function looks only at the start of its text, so that a reader stays linear.

use super::{is_dash, latin, split_while};

/// A FEN of the largest board, with a space behind every comma, is shorter than this.
const LONGEST_FEN: usize = 512;

/// The move with which some text starts, in plain spelling, and the text after it.
///
/// The plain spelling has Latin small letters, a separator between any two squares, no spaces and
/// no letter for the piece. The first square of a short move is its file alone.
///
/// ```
/// # use crownhead_core::scan::leading_move;
/// assert_eq!(leading_move("K18 – 14!"), Some(("18-14".to_owned(), "!")));
/// assert_eq!(leading_move("gf4 fg5"), Some(("g-f4".to_owned(), " fg5")));
/// assert_eq!(leading_move("good"), None);
/// ```
pub fn leading_move(text: &str) -> Option<(String, &str)> {
    // A king or dame, or a side. Some of these are files too, so a full square must follow.
    let unlettered = strip(text, |letter| "kdдДwbr".contains(letter));
    let lettered = unlettered.and_then(|(_, rest)| squares(rest, square(rest)?));
    let any_move = |text| squares(text, square(text).or_else(|| file(text))?);
    let (plain, rest) = lettered.or_else(|| any_move(without_king(text)))?;
    let crowned = without_king(rest);
    let is_word = crowned.starts_with(char::is_alphanumeric);
    Some((plain, if is_word { rest } else { crowned }))
}

/// The FEN with which some text starts, however faulty, and the text after it.
///
/// ```
/// # use crownhead_core::scan::leading_fen;
/// assert_eq!(leading_fen("W: W22, K23 :B10 22-18"), Some(("W: W22, K23 :B10", " 22-18")));
/// assert_eq!(leading_fen("W: 22-18"), None);
/// ```
pub fn leading_fen(text: &str) -> Option<(&str, &str)> {
    let (_, rest) = strip(text, |first| "wbr?".contains(first))?;
    // The side to move has a colon behind it, and a list of pieces soon has a digit.
    let has_colon = strip(rest.trim_start_matches(' '), |next| next == ':').is_some();
    let mut start = rest.chars().take(3).take_while(|&next| next != ',');
    if !has_colon && !start.any(char::is_numeric) {
        return None;
    }
    let is_end =
        |(index, c): &(usize, char)| *index > LONGEST_FEN || "\n\r\"“”[]{}()*".contains(*c);
    let end = text.char_indices().find(is_end);
    let line = &text[..end.map_or(text.len(), |(index, _)| index)];
    let mut fen = "";
    while let rest = line[fen.len()..].trim_start()
        && !rest.is_empty()
        && goes_on(fen, rest)
    {
        let (_, after) = split_while(rest, |c| !c.is_whitespace());
        fen = &line[..line.len() - after.len()];
    }
    has_lists(fen).then(|| text.split_at(fen.len()))
}

/// Whether the text behind a space still belongs to a FEN.
fn goes_on(fen: &str, rest: &str) -> bool {
    let Some(last) = fen.chars().next_back().map(small) else {
        return true;
    };
    let (word, after) = split_while(rest, |c| !c.is_whitespace());
    let is_move_number = word.ends_with('.') && leading_move(after.trim_start()).is_some();
    let is_open = ":,wbrk".contains(last) || rest.starts_with([':', ',']);
    is_open && !is_move_number && !starts_with_word(rest)
}

/// Whether two fields begin as those of a FEN do, and one of them is a list of White's pieces.
fn has_lists(fen: &str) -> bool {
    let color = |field: &str| {
        let (letter, list) = strip(field.trim_start(), |first| "wbr?".contains(first))?;
        (!starts_with_word(list)).then_some((letter, list.trim().is_empty()))
    };
    let colors: Vec<_> = fen.split([':', '：']).map(color).collect();
    let lists_white = |(place, color): (usize, &Option<(char, bool)>)| {
        color.is_some_and(|(letter, is_empty)| letter == 'w' && (place > 0 || !is_empty))
    };
    colors[0].is_some()
        && colors.iter().flatten().count() > 1
        && colors.iter().enumerate().any(lists_white)
}

/// The longest run of letters in a FEN is a colour, a rank and a file, as in `WKa1`.
fn starts_with_word(text: &str) -> bool {
    let is_letter = |c: &char| c.is_alphabetic();
    match text.chars().take(4).take_while(is_letter).count() {
        3 => !text.chars().nth(3).is_some_and(char::is_numeric),
        letters => letters > 3,
    }
}

fn small(character: char) -> char {
    latin(character).to_ascii_lowercase()
}

/// The first character, as a small Latin letter if it looks like one, and the text after it.
fn strip(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let first = small(characters.next()?);
    is_wanted(first).then_some((first, characters.as_str()))
}

fn without_king(text: &str) -> &str {
    strip(text, |letter| letter == 'k').map_or(text, |(_, rest)| rest)
}

fn file(text: &str) -> Option<&str> {
    strip(text, |letter| matches!(letter, 'a'..='j')).map(|(_, rest)| rest)
}

/// The text after a square: one or two digits, perhaps behind a file.
fn square(text: &str) -> Option<&str> {
    let digit = |text| strip(text, |digit| digit.is_ascii_digit()).map(|(_, rest)| rest);
    let rank = file(text).filter(|rank| strip(rank, |digit| digit == '0').is_none());
    let rest = digit(rank.unwrap_or(text))?;
    let rest = digit(rest).unwrap_or(rest);
    digit(rest).is_none().then_some(rest)
}

fn separator(text: &str) -> Option<(char, &str)> {
    let (mark, rest) = strip(text, |mark| is_dash(mark) || "x×:".contains(mark))?;
    let plain = match mark {
        'x' | '×' => 'x',
        ':' => ':',
        _ => '-',
    };
    Some((plain, rest))
}

/// Reads on from `rest`, which is behind the first square of `text`.
fn squares<'a>(text: &'a str, mut rest: &'a str) -> Option<(String, &'a str)> {
    let name = |from: &'a str, to: &'a str| from[..from.len() - to.len()].chars().map(small);
    let mut plain: String = name(text, rest).collect();
    let (first_length, is_lettered) = (plain.len(), file(text).is_some());
    // As in `7: 11-15`.
    let may_be_label = rest.starts_with(": ");
    let is_spaced = rest.starts_with(' ');
    // A lone letter may be a word or name a note, as in `a - c3-d4` and `b: c3:e5`.
    let may_be_word = is_lettered && first_length == 1 && (is_spaced || may_be_label);
    loop {
        // Behind `11-15`, a space and a dash begin something else.
        if !is_spaced
            && rest
                .strip_prefix(' ')
                .is_some_and(|next| next.starts_with(is_dash))
        {
            break;
        }
        let spaced = separator(rest.trim_start_matches(' '))
            .map(|(mark, next)| (mark, without_king(next.trim_start())));
        let Some((mark, next)) = spaced.or(is_lettered.then_some(('-', rest))) else {
            break;
        };
        let Some(after) = square(next).filter(|_| file(next).is_some() == is_lettered) else {
            break;
        };
        plain.push(mark);
        plain.extend(name(next, after));
        rest = after;
    }
    let is_label = match may_be_word {
        true => plain.get(2..).is_some_and(|squares| {
            squares.contains('-') || may_be_label && squares.contains([':', 'x'])
        }),
        false => may_be_label && plain.contains('-'),
    };
    (plain.len() > first_length && !is_label).then_some((plain, rest))
}

/// Whether text is only a game's result.
pub fn is_result(text: &str) -> bool {
    const RESULTS: [&str; 9] = [
        "*", "1-0", "0-1", "1/2-1/2", "½-½", "2-0", "0-2", "1-1", "0-0",
    ];
    RESULTS.contains(&text.trim())
}
