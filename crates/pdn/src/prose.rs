//! Tells prose from text that looks like a move or a position, which must be played or reported.

use crownhead_core::scan::{leading_fen, leading_move};
use crownhead_core::{Position, Variant};

use crate::lexer::{Lexer, Token, UNREAD_MOVE, starts_tag_line};

/// How much of a line is examined ahead of the parser, which keeps reading linear.
const LONGEST_LINE: usize = 1024;
/// How many lines are examined to tell a list of openings from a game.
const MOST_LISTED_LINES: usize = 8;
const WHITE: [&str; 6] = ["white", "wit", "blancs", "bianco", "blancas", "белые"];
const BLACK: [&str; 8] = [
    "black",
    "red",
    "zwart",
    "noirs",
    "nero",
    "negras",
    "черные",
    "чёрные",
];

/// Whether a word that is no move may be a mistyped one, as `11-l5` and `zf4` are. Within a
/// sentence it takes more to look like one.
pub(crate) fn looks_like_a_move(word: &str, in_sentence: bool) -> bool {
    let word = word.trim_matches(|edge: char| !edge.is_alphanumeric());
    let has_digit = |part: &str| part.contains(char::is_numeric);
    let parts: Vec<_> = word
        .split(|c: char| !c.is_alphanumeric() || c == 'x')
        .collect();
    let are_squares = parts.len() > 1 && parts.iter().all(|part| part.chars().count() <= 3);
    let has_separator = word.contains(['-', '–', '—', 'x', ':']);
    let is_short = parts.len() == 1 && word.chars().count() <= 4;
    let is_file = |part: &&str| matches!(part.as_bytes(), [b'a'..=b'h']);
    if holds_a_move(word) {
        true
    } else if in_sentence {
        are_squares && has_separator && parts.iter().all(|part| has_digit(part))
    } else {
        let is_garbled = has_separator || !word.contains(['.', ',']);
        are_squares && is_garbled && has_digit(word)
            || are_squares && has_separator && parts.iter().all(is_file)
            || is_short && word.starts_with(char::is_alphabetic) && has_digit(word)
    }
}

/// Whether a word has a square's shape before a separator, as `11-l5` has.
pub(crate) fn opens_like_a_move(word: &str) -> bool {
    word.split_once(['-', 'x', '='])
        .is_some_and(|(square, _)| square.chars().count() <= 2 && square.contains(char::is_numeric))
}

/// Whether a move is glued into a word that is no date or other long number.
fn holds_a_move(word: &str) -> bool {
    let mut numbers = word.split(|c: char| !c.is_numeric());
    let mut starts = word.char_indices().map(|(index, _)| index);
    numbers.all(|digits| digits.len() <= 2) && starts.any(|at| leading_move(&word[at..]).is_some())
}

/// Whether a word right behind a move number stands for a move, as `cd` and `ll-lS` do.
pub(crate) fn fills_a_move(word: &str) -> bool {
    let is_file = |letter| matches!(letter, 'a'..='h');
    let is_short = |part: &str| (1..=2).contains(&part.chars().count());
    word.len() == 2 && word.chars().all(is_file) && word != "be"
        || word.contains('-') && word.split('-').all(is_short)
}

/// Whether text starts with a file and then a square that begins no move, as `d f6` and `d ; f6` do.
pub(crate) fn starts_split_move(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(|file| matches!(file, 'a'..='h')) else {
        return false;
    };
    let gap = rest
        .chars()
        .take(4)
        .take_while(|&c| c == ' ' || c.is_ascii_punctuation());
    let square = &rest[gap.count()..];
    matches!(square.as_bytes(), [b'a'..=b'h', b'1'..=b'8', ..]) && leading_move(square).is_none()
}

/// Whether a word is only what stands between moves or around a FEN.
pub(crate) fn is_filler(word: &str) -> bool {
    let letters = word.trim_matches(|edge| ",;:\"'“”«»`[]".contains(edge));
    letters.is_empty() || letters.eq_ignore_ascii_case("fen")
}

/// What one line holds.
#[derive(Default)]
struct LineSurvey {
    moves: Vec<String>,
    /// Something stands before the first move.
    has_label: bool,
    /// Two moves in a row, a move behind its number, or a FEN.
    has_play: bool,
    /// A number or a result stands behind a move.
    is_game: bool,
}

impl LineSurvey {
    /// Surveys the first line that is not blank, and gives the text after it.
    fn of(text: &str) -> (LineSurvey, &str) {
        let text = text.trim_start();
        let ends = |&(index, c): &(usize, char)| c == '\n' || index > LONGEST_LINE;
        let end = text.char_indices().find(ends);
        let (line, rest) = text.split_at(end.map_or(text.len(), |(index, _)| index));
        let is_long = line.len() > LONGEST_LINE;
        let mut survey = LineSurvey {
            has_play: is_long,
            is_game: is_long,
            ..LineSurvey::default()
        };
        let (mut lexer, mut expects_move) = (Lexer::new(line, 0), false);
        while !survey.is_game {
            let token = lexer.next_token();
            let was_expected = std::mem::replace(
                &mut expects_move,
                matches!(token, Token::Move { .. } | Token::Number(_)),
            );
            match token {
                Token::End => break,
                Token::Move { text, .. } => {
                    survey.has_play |= was_expected;
                    survey.moves.push(text);
                }
                Token::Number(_) if starts_unjoined_moves(lexer.rest, true) => {
                    (survey.has_play, survey.is_game) = (true, true);
                }
                Token::Fen(_) => survey.has_play = true,
                Token::Word(word) if is_filler(word) => expects_move = was_expected,
                _ if survey.moves.is_empty() => survey.has_label = true,
                Token::Word(word) if !word.starts_with(char::is_numeric) => {}
                Token::Comment(text) if !text.starts_with(UNREAD_MOVE) => {}
                _ => survey.is_game = true,
            }
        }
        (survey, rest)
    }

    fn opens(&self, variant: Variant) -> bool {
        let is_legal = |text: &String| Position::start(variant).read_moves(text).is_ok();
        self.moves.first().is_some_and(is_legal)
    }
}

/// Whether the line with which some text starts is a title, such as `Problems 1-20`, and has no
/// part of a record, as `Black: 11-15` has.
pub(crate) fn is_title(text: &str) -> bool {
    let (line, rest) = LineSurvey::of(text);
    let next = rest.trim_start();
    let heads_record =
        starts_tag_line(next) || next.starts_with("1.") || leading_fen(next).is_some();
    let opens = || Variant::ALL.iter().any(|&variant| line.opens(variant));
    !line.has_play && (heads_record || !opens())
}

/// Whether the line with which some text starts is a whole entry in a list of openings: it has a
/// number such as `001`, or the next line opens a game anew.
pub(crate) fn is_listed_opening(text: &str) -> bool {
    let (line, rest) = LineSurvey::of(text);
    if line.is_game || line.moves.is_empty() {
        return false;
    }
    let label = text.split(' ').next().unwrap_or_default();
    if label.len() == 3
        && label.starts_with('0')
        && label.ends_with(char::is_numeric)
        && line.has_label
    {
        return true;
    }
    let (next, _) = LineSurvey::of(rest);
    // After an odd number of moves, the side that opened is not to move.
    let is_apart =
        line.moves.len() % 2 == 1 || line.moves.len() > 2 && line.has_label && next.has_label;
    let both_open = |&variant: &Variant| line.opens(variant) && next.opens(variant);
    match label.trim_matches(['#', ')', ':']).parse::<u32>() {
        _ if !Variant::ALL.iter().any(both_open) => false,
        _ if is_apart => true,
        // Only a bare 1 may be the number of a game's first move.
        Ok(1) if !label.starts_with('#') => are_separate_openings(text),
        Ok(_) => line.has_label && next.has_label,
        Err(_) => false,
    }
}

/// Whether the numbered lines with which some text starts are each legal from the start, and are
/// not as one game.
fn are_separate_openings(mut text: &str) -> bool {
    let lines = std::iter::from_fn(|| {
        let (line, rest) = LineSurvey::of(text);
        text = rest;
        (line.has_label && !line.is_game && !line.moves.is_empty()).then(|| line.moves.join(" "))
    });
    let lines: Vec<_> = lines.take(MOST_LISTED_LINES).collect();
    let plays = |variant, line: &str| Position::start(variant).play_line(line).is_ok();
    let (game, mut variants) = (lines.join(" "), Variant::ALL.iter());
    !variants.clone().any(|&variant| plays(variant, &game))
        && variants.any(|&variant| lines.iter().all(|line| plays(variant, line)))
}

/// Whether text starts with moves that lack their separators, as `11 15` and `1115 2319` do. With no
/// move number before them, it takes more to look so.
pub(crate) fn starts_unjoined_moves(text: &str, is_numbered: bool) -> bool {
    let ahead = text
        .char_indices()
        .take(32)
        .find(|&(_, c)| !c.is_ascii_digit() && !" ,".contains(c));
    let end = ahead.map_or(text.len().min(32), |(index, _)| index);
    let numbers = text[..end]
        .split([' ', ','])
        .filter(|number| !number.is_empty());
    let wanted = if is_numbered { 2 } else { 4 };
    let run = |digits: [usize; 2]| {
        numbers
            .clone()
            .take_while(|number| digits.contains(&number.len()))
            .count()
    };
    run([1, 2]) >= wanted || is_numbered && run([3, 4]) >= wanted
}

/// Whether a line starts with a position in the manner of books, and no FEN or tag comes next.
pub(crate) fn is_worded_position(text: &str) -> bool {
    if !text.starts_with(char::is_alphabetic) {
        return false;
    }
    let start = text.chars().take_while(|&c| c != '\n').take(LONGEST_LINE);
    let start = start.collect::<String>().to_lowercase();
    let words = start
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !is_linking(word) && *word != "and");
    let is_side = |word: &&str| WHITE.contains(word) || BLACK.contains(word);
    let words: Vec<_> = words
        .take_while(|word| is_side(word) || is_square(word))
        .collect();
    // Two numbers may be the score of a match.
    let has_pieces = words.iter().filter(|word| is_square(word)).count() > 2;
    if !has_pieces || !lists_pieces(&start, &WHITE) || !lists_pieces(&start, &BLACK) {
        return false;
    }
    let (line, rest) = LineSurvey::of(text);
    let next = rest.trim_start();
    line.moves.is_empty() && !line.has_play && !starts_tag_line(next) && leading_fen(next).is_none()
}

/// The first of some comments that gives a position: as a FEN, or with the others in the manner of
/// books, as in `White: 22, K23. Black: 10`.
pub(crate) fn position_among<'a>(comments: &[&'a str]) -> Option<&'a str> {
    let has_fen = |text: &&str| {
        let gaps = text.match_indices(|c: char| !c.is_alphanumeric());
        let mut starts = gaps.map(|(index, gap)| index + gap.len()).chain([0]);
        starts.any(|start| leading_fen(&text[start..]).is_some())
    };
    let lists = |sides: &[&str]| {
        comments
            .iter()
            .copied()
            .find(|text| lists_pieces(text, sides))
    };
    let fen = comments.iter().copied().find(has_fen);
    fen.or_else(|| lists(&BLACK).and(lists(&WHITE)))
}

fn lists_pieces(text: &str, sides: &[&str]) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !is_linking(word))
        .collect();
    words
        .windows(2)
        .any(|pair| sides.contains(&pair[0]) && is_square(pair[1]))
}

fn is_linking(word: &str) -> bool {
    matches!(
        word,
        "" | "man" | "men" | "king" | "kings" | "k" | "on" | "at"
    )
}

fn is_square(word: &str) -> bool {
    let name = word.trim_start_matches('k');
    Variant::ALL
        .iter()
        .any(|variant| variant.parse_square(name).is_some())
}
