//! Moves and lines as people write them.

use crownhead_core::Variant::*;
use crownhead_core::{MoveError, Position};

use crate::position;

fn read(position: &Position, text: &str) -> Result<String, MoveError> {
    Ok(position.move_text(position.parse_move(text)?))
}

#[test]
fn the_separator_means_nothing() {
    let start = Position::start(Russian);
    for text in ["c3-d4", "c3xd4", "C3:D4", "c3d4", "c3 – d4!?", "22-18"] {
        assert_eq!(read(&start, text).as_deref(), Ok("c3-d4"), "{text}");
    }
    for text in ["", "c3", "c3-", "-d4", "c3--d4", "c3-d4z"] {
        let result = read(&start, text);
        assert!(matches!(result, Err(MoveError::Unreadable(_))), "{text}");
    }
}

#[test]
fn letters_for_files_and_kings_are_read_in_any_alphabet() {
    let start = Position::start(Russian);
    for text in ["cd4", "c-d4", "сd4", "с3-d4", "С3хD4", "ｃ３－ｄ４"] {
        assert_eq!(read(&start, text).as_deref(), Ok("c3-d4"), "{text}");
    }
    let king = position(English, "W:WK18:BK9");
    for text in [
        "K18-14", "k18-K14", "К18-14", "D18-14", "18-14K", "Kd4-c5", "Dd4c5", "dc5", "Kdc5",
    ] {
        assert_eq!(read(&king, text).as_deref(), Ok("18-14"), "{text}");
    }
    let capture = position(Russian, "W:Wc3:Bd4,f6");
    for text in ["c:g7", "cxe5xg7", "cg7"] {
        assert_eq!(read(&capture, text).as_deref(), Ok("c3xe5xg7"), "{text}");
    }
}

#[test]
fn a_file_may_fit_two_pieces() {
    let both = position(Russian, "W:Wc3,Kc5:Bh8");
    assert_eq!(both.read_moves("cd4").unwrap().len(), 2);
    let message = read(&both, "cd4").unwrap_err().to_string();
    assert!(message.contains("c3-d4") && message.contains("c5-d4"));
}

#[test]
fn end_squares_may_fit_several_captures() {
    let fork = position(English, "B:W14-15,22-23:B10-11");
    assert_eq!(fork.read_moves("10x26").unwrap().len(), 2);
    let result = read(&fork, "10x26");
    assert!(matches!(result, Err(MoveError::Ambiguous { .. })));
    assert_eq!(read(&fork, "10-19-26").as_deref(), Ok("10x19x26"));
    let result = read(&fork, "10x18x26");
    assert!(matches!(result, Err(MoveError::Illegal { .. })));
}

#[test]
fn some_landing_squares_are_enough_but_their_order_counts() {
    let triple = position(English, "B:W6,15,24:B1");
    for text in ["1x28", "1x10x28", "1x19x28", "1x10x19x28"] {
        assert_eq!(read(&triple, text).as_deref(), Ok("1x10x19x28"), "{text}");
    }
    assert!(read(&triple, "1x19x10x28").is_err());
    assert!(read(&triple, "1x10").is_err());
}

#[test]
fn a_straight_run_may_touch_any_square_between_its_victims() {
    let run = position(Russian, "W:WKa1:Bb2,g7");
    for text in ["a1xc3xh8", "a1xe5xh8", "a1xf6xh8"] {
        assert_eq!(read(&run, text).as_deref(), Ok("a1xc3xh8"), "{text}");
    }
    assert!(read(&run, "a1xg7xh8").is_err());
}

#[test]
fn an_illegal_move_lists_the_legal_ones() {
    let error = read(&position(English, "B:W30:B10"), "10-6").unwrap_err();
    let message = "\"10-6\" is illegal; the legal moves are 10-14, 10-15";
    assert_eq!(error.to_string(), message);
}

#[test]
fn a_line_may_have_numbers_commas_comments_and_a_result() {
    let expected = position(English, "W:W21-32:B1-10,12,15")
        .play_line("22-18")
        .unwrap();
    for line in [
        "11-15 22-18",
        "1. 11-15 22-18 *",
        "1.11-15 1...22-18 1/2-1/2",
        "11-15, {best: White says} 22-18.",
        "start 11-15 22-18",
        "001 11-15 22-18",
        "12) 1. 11 - 15,22-18",
        "7: 11-15 22-18",
    ] {
        assert_eq!(Position::parse(English, line), Ok(expected), "{line}");
    }
    let exchange = Position::parse(Russian, "c3-d4 b6-c5 d4:b6").unwrap();
    assert_eq!(exchange.occupied().len(), 23);
    assert_eq!(Position::parse(Russian, "cd4 bc5 d:b6"), Ok(exchange));
}
