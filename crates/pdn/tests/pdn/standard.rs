//! Whatever was read, what is written follows the standard and means the same.

use crownhead_core::{Color, Position, Variant};
use crownhead_pdn::Notation;

use crate::grammar::check;
use crate::{one, played};

/// The standard form of a record on one line, after checking that it changes nothing.
#[track_caller]
fn standard(text: &str) -> String {
    let (original, mut record) = (one(text), one(text));
    record.standardize(Variant::English);
    let written = record.to_string();
    check(&written);
    let mut again = one(&written);
    let meaning = |record: &crownhead_pdn::Record| {
        let game = record.replay(Variant::English).map_err(|fault| fault.ply)?;
        let variations = record.variations(&game).into_iter();
        let mut lines: Vec<_> = variations
            .map(|line| (played(&line.plies), line.fault.is_some()))
            .collect();
        lines.sort();
        Ok::<_, Option<u32>>((
            game.start,
            played(&game.plies),
            game.claim_for(Color::White),
            lines,
        ))
    };
    assert_eq!(meaning(&again), meaning(&original), "{written}");
    again.standardize(Variant::English);
    assert_eq!(again.to_string(), written);
    written
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace('"', "'")
}

#[test]
fn each_departure_is_mended() {
    for (text, expected) in [
        (
            "[event 'a'] [2nd 'b'] [fen 'w:wk18:bk09.'] K18x14 09-18",
            "[Event 'a'] [X2nd 'b'] [FEN 'W:WK18:BK9'] 1... 18-14 2. 9x18 *",
        ),
        (
            "[GameType '20,W,10,10,N1,0'] 1. {a} 32-28 19-23 28:19 1-0",
            "[GameType '20'] [Result '2-0'] {a} 1. 32-28 19-23 2. 28x19 *",
        ),
        (
            "[GameType '99'] 32-28 19-23 3-7",
            "[GameType '20'] [Result '3-7'] 1. 32-28 19-23 *",
        ),
        (
            "[GameType '28'] [Result '1-1'] 10-14",
            "[GameType '28'] [Result '1/2-1/2'] 1. 10-14 *",
        ),
        (
            "[GameType '25'] cd4 bс5 18x9 2-0",
            "[GameType '25'] [Result '1-0'] 1. c3-d4 b6-c5 2. d4:b6 *",
        ),
        (
            "[GameType '25'] [FEN 'W:W22:B9'] [FEN 'W:Wc3:Bb6']",
            "[GameType '25'] [FEN 'W:Wc3:Bb6'] *",
        ),
        (
            "[Variant 'American'] c3-d4 b6-c5",
            "[Variant 'American'] [GameType '21'] 1. 11-15 24-19 *",
        ),
        (
            "[GameType '21'] B:W14,22,32:B10 30. 10x17 17x26! 31. 32-27",
            "[GameType '21'] [FEN 'B:W14,22,32:B10'] 30. 10x26! 32-27 *",
        ),
        (
            "[GameType '21'] [FEN 'B:W14,15,22,23:B10'] 10x26 14-9",
            "[GameType '21'] [FEN 'B:W14,15,22,23:B10'] 1. 10x19x26 14-9 *",
        ),
        (
            "[GameType '21'] 11-15 (9x13) {a} $1 23-19* (1. 9-14) 2. 1-0",
            "[GameType '21'] [Result '1-0'] 1. 11-15 $1 {a} (1. 9-13) (1. 9-14) 23-19 $7 *",
        ),
        (
            "[GameType '23,W,8,8,A0,0'] [FEN 'W:W22:BK9'] 22-18 1-0",
            "[GameType '23,W,8,8,A0,0'] [FEN 'W:Wc3:BKb6'] [Result '1-0'] 1. c3-d4 *",
        ),
        (
            "[Result '1-0 (time)'] 11-15",
            "[Result '1-0 (time)'] 1. 11-15 *",
        ),
    ] {
        assert_eq!(standard(&text.replace('\'', "\"")), expected);
    }
}

#[test]
fn a_faulty_record_stays_faulty() {
    for (text, expected) in [
        (
            "[GameType '21'] 11x15 23-l9 08:11",
            "[GameType '21'] 1. 11-15 {unread move: 23-l9} 8x11 *",
        ),
        (
            "[GameType '21'] c3-d4 b6-c5 a3-b4",
            "[GameType '21'] 1. 11-15 24-19 2. 12-16 *",
        ),
        (
            "[GameType '25'] cd4 cd5! ab4",
            "[GameType '25'] 1. c3-d4 {unread move: c-d5!} {unread move: a-b4} *",
        ),
        (
            "[Result '1-0'] 11-15 0-1",
            "[Result '1-0'] [Result '0-1'] 1. 11-15 *",
        ),
        ("[FEN 'W:W2:B12.'] *", "[FEN 'W:W2:B12'] *"),
        (
            "11-15 (9-13 2l-17) 23-19",
            "1. 11-15 (1. 9-13 {unread move: 2l-17}) 23-19 *",
        ),
    ] {
        assert_eq!(standard(&text.replace('\'', "\"")), expected);
    }
}

#[test]
fn random_games_in_loose_spelling_are_mended() {
    let mut random = fastrand::Rng::with_seed(3);
    for &variant in Variant::ALL.iter().cycle().take(20 * Variant::ALL.len()) {
        let mut position = Position::start(variant);
        let mut text = format!("[variant \"{variant}\"]");
        for _ in 0..120 {
            let moves = position.moves();
            let spell = |random: &mut fastrand::Rng| {
                let chosen = *random.choice(moves.iter())?;
                let separator = ["-", "x", ":", " x "][random.usize(..4)];
                let text = Notation::of(variant).text(&position, chosen);
                Some((chosen, text.replace(['-', 'x', ':'], separator)))
            };
            let (Some((chosen, main)), Some((_, other))) = (spell(&mut random), spell(&mut random))
            else {
                break;
            };
            text += &match random.u8(..8) {
                0 => format!(" {main} ({other}) {{why}} $14"),
                1 => format!("\nK{main} !"),
                _ => format!(" {main}"),
            };
            position = position.play(chosen);
        }
        assert_eq!(one(&text).replay(None).expect(&text).end, position);
        standard(&(text + " 2-0"));
    }
}
