//! Which results claim something about the board.

use crownhead_core::{Color, Value};
use crownhead_pdn::{Disclaimer, ReplayedGame};

use crate::{one, records};

fn game(tags: &str, ending: &str) -> ReplayedGame {
    let text = format!("[GameType \"20\"] {tags}\n1. 33-28 18-22 2. 39-33 12-18 {ending}");
    let game = one(&text).replay(None).expect(&text);
    assert_eq!(game.plies.len(), 4, "{text}");
    game
}

#[test]
fn a_score_in_points_is_no_move_and_no_claim() {
    for points in [
        "3-7",
        "7-3",
        "5-5",
        "10-0",
        "0-3",
        "1+ - 1-",
        "1- - 1+",
        "1+-1-",
        "1.01-0.99",
        "-0.98-1.02",
        "1,5-0,5",
        "1 1/2 - 1/2",
        "1/2 - 1 1/2",
        "1½-½",
    ] {
        let tag = format!("[Result \"{points}\"]");
        for game in [
            game(&tag, points),
            game(&tag, "*"),
            game("", points),
            game(&tag, &format!("{points} *")),
        ] {
            assert_eq!(game.disclaimer, Some(Disclaimer::Points(points.to_owned())));
            assert_eq!(game.claim_for(Color::White), None);
        }
        let file = format!("{tag} 32-28 {points}\n\n[Event \"next\"] 33-28 *");
        assert_eq!(records(file).len(), 2);
    }
    for unusual in ["12-8", "+/-", "won", "1-1.5"] {
        let game = game(&format!("[Result \"{unusual}\"]"), "*");
        assert_eq!(
            game.disclaimer,
            Some(Disclaimer::Points(unusual.to_owned()))
        );
    }
}

#[test]
fn equal_shares_are_a_draw() {
    for draw in ["0.5-0.5", "0,5:0,5", "½ - ½", "1-1"] {
        for game in [game("", draw), game(&format!("[Result \"{draw}\"]"), "*")] {
            assert_eq!(game.claim_for(Color::White), Some(Value::Draw), "{draw}");
        }
    }
}

#[test]
fn a_move_that_looks_like_a_score_is_played() {
    let plies = |text: &str| one(text).replay(None).map(|game| game.plies.len());
    assert_eq!(plies("[FEN \"W:W30:B3\"] 30-26 3-7"), Ok(2));
    assert_eq!(
        plies("[Result \"3-7\"] [FEN \"W:W30:B3\"] 30-26 3-7 3-7"),
        Ok(2)
    );
    assert_eq!(
        plies("[FEN \"B:W30:B1\"] 1.01-05 30-26 2.5-9 1/2-1/2"),
        Ok(3)
    );
    assert!(plies("11-15 3-7 *").is_err());
    assert!(plies("[Result \"1-0\"] 11-15 3-7").is_ok_and(|plies| plies == 1));
    assert!(plies("11-15 3-7 23-19").is_err());
}

#[test]
fn only_an_ending_on_the_board_is_a_claim() {
    let claim = |tags: &str, ending| {
        let game = game(tags, ending);
        assert_eq!(game.result_for(Color::White), Some(Value::Win));
        game.claim_for(Color::White).is_some()
    };
    let ended = |reason: &str| claim(&format!("[Termination \"{reason}\"]"), "2-0");
    for reason in [
        "Time forfeit",
        "forfeit",
        "adjudication",
        "Abandoned",
        "rules infraction",
        "death",
        "Anna won on time",
        "Draw by adjudication",
        "Просрочка",
    ] {
        assert!(!ended(reason), "{reason}");
    }
    for reason in [
        "",
        "?",
        "Normal",
        "Black resigned",
        "OldTimer won by resignation",
        "White wins",
    ] {
        assert!(ended(reason), "{reason}");
    }
    assert!(!claim("[Result \"2-0 (time)\"]", "*") && !claim("[Result \"2-0 ff\"]", "*"));
    assert!(!claim("", "{White wins on\ntime.} 2-0") && !claim("", "2-0 {by forfeit}"));
    assert!(claim("", "{just in time} 2-0") && claim("[Result \"2-0 (resigned)\"]", "*"));
}

#[test]
fn a_result_alone_says_nothing_of_the_start() {
    let game = one("[Result \"1-0\"] *").replay(None).unwrap();
    assert_eq!(game.disclaimer, Some(Disclaimer::NoMoves));
}
