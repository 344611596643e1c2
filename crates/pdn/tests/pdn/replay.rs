use crownhead_core::{Color, Position, Value, Variant};
use crownhead_pdn::{Cause, ReplayedGame};

use crate::{one, played};

fn game(text: &str) -> ReplayedGame {
    one(text).replay(Variant::English).unwrap()
}

fn message(text: &str) -> String {
    one(text).replay(Variant::English).unwrap_err().to_string()
}

fn line(game: &ReplayedGame) -> String {
    played(&game.plies)
}

#[test]
fn the_separator_means_nothing() {
    assert_eq!(line(&game("11x15 22-18 15-22")), "11-15 22-18 15x22");
}

#[test]
fn a_later_move_settles_an_ambiguous_capture() {
    let start = "[FEN \"B:W14,15,22,23:B10\"]\n10x26";
    assert_eq!(line(&game(&format!("{start} 14-9"))), "10x19x26 14-9");
    assert_eq!(line(&game(&format!("{start} 15-11"))), "10x17x26 15-11");
    let unsettled = message(start);
    assert!(unsettled.starts_with("game 1, line 2, ply 1: \"10x26\" is ambiguous"));
    assert!(unsettled.contains("10x17x26") && unsettled.contains("10x19x26"));
}

#[test]
fn hops_are_joined_and_the_first_mover_may_sit_at_the_bottom() {
    let hops = game("[FEN \"B:W14,22,32:B10\"] 1. 10x17 17x26 2. 32-27");
    assert_eq!((&*line(&hops), hops.plies[0].item), ("10x17x26 32-27", 2));
    let (turned, upright) = (game("c3-d4 b6-c5 d4xb6"), game("f6-e5 g3-f4 e5xg3"));
    assert_eq!(line(&turned), "11-15 24-19 15x24");
    assert_eq!(line(&upright), line(&turned));
    let last = turned.plies[2];
    assert_eq!(turned.notation.text(&last.before, last.played), "d4xb6");
    assert!(message("c3-d4 b6-c5 a3-b4").contains("the only legal move is d4xb6"));
}

#[test]
fn a_fault_names_game_line_and_ply() {
    let illegal = message("[Event \"Club\"] [GameType \"21\"]\n1. 11-15 22-18\n2. 9-13");
    let expected =
        "game 1 (Club), line 3, ply 3: \"9-13\" is illegal; the only legal move is 15x22";
    assert_eq!(illegal, expected);
    assert!(message("11-15 23-l9").contains("ply 2: \"23-l9\" is not a move"));
    assert!(message("11-15 2319 *").contains("ply 2: \"2319\" is not a move"));
    let uncrowned = message("[Event \"\"]\n[FEN \"B:WK23,3:BK15.\"]");
    assert!(uncrowned.starts_with("game 1, line 2:") && uncrowned.ends_with("for a king"));
}

#[test]
fn tags_select_the_game() {
    for (tag, variant) in [
        ("GameType \"20,W,10,10,N1,0\"", Variant::International),
        ("GameType \"20,W,6,6,N2,0\"", Variant::International6x6),
        ("GameType \"99\"", Variant::International),
        ("GameType \"28\"", Variant::Spanish),
        ("GameType \"28,W,8,8,N1,1\"", Variant::Spanish),
        ("Variant \"Portuguese\"", Variant::Spanish),
        ("gametype \"25\"", Variant::Russian),
        ("Variant \"American/English\"", Variant::English),
        ("Variant \"Czech draughts\"", Variant::Czech),
        ("Variant \"From Position\"", Variant::Italian),
    ] {
        let game = one(format!("[{tag}] *")).replay(Variant::Italian).unwrap();
        assert_eq!(game.start, Position::start(variant), "{tag}");
    }
    for tags in [
        "[GameType \"40\"]",
        "[GameType \"20,W,12,12,N2,0\"]",
        "[GameType \"20\"] [Variant \"Antidraughts\"]",
    ] {
        assert!(message(tags).contains("not supported"), "{tags}");
    }
    let both = one("[GameType \"21\"] [Variant \"Russian\"]").variant();
    let conflict = Cause::TwoGames(Variant::English, Variant::Russian);
    assert_eq!(*both.unwrap_err().cause, conflict);
}

#[test]
fn an_untagged_record_suggests_its_game() {
    assert!(message("1. 32-28 19-23").ends_with("replays as international"));
    assert!(message("[FEN \"W:W31-50:B1-20\"]").ends_with("as international"));
    let backward_capture = "[FEN \"W:W18:B23,1\"] 1. d4:f2 b8-a7";
    assert!(message(backward_capture).contains("as russian (or "));
    assert!(!message("[GameType \"21\"] 1. 32-28").contains("replays"));
}

#[test]
fn a_russian_game_is_not_taken_for_english_by_default() {
    let record = one("1. c3-d4 b6-c5 2. d4:b6 a7:c5 1-0");
    let fault = record.replay(None).unwrap_err();
    assert_eq!(
        (*fault.cause, fault.replays_as[0]),
        (Cause::RussianNotation, Variant::Russian)
    );
    assert!(record.replay(Variant::English).is_ok());
    assert!(one("1. c3-d4 b6-c5 2. d4xb6").replay(None).is_ok());
}

#[test]
fn a_result_follows_its_game() {
    for (text, winner) in [
        ("11-15 1-0", Color::Black),
        ("[Result \"0-1\"] 11-15 *", Color::White),
        ("[GameType \"20\"] 32-28 2-0", Color::White),
        ("[GameType \"25\"] [Result \"1-0\"]", Color::White),
        ("[GameType \"23\"] 11-15 1-0", Color::Black),
        (
            "[GameType \"23,W,8,8,A0,0\"] [FEN \"W:Wc3:Bf6\"] 1-0",
            Color::White,
        ),
    ] {
        let results = [winner, !winner].map(|side| game(text).result_for(side));
        assert_eq!(results, [Some(Value::Win), Some(Value::Loss)], "{text}");
    }
    assert_eq!(game("11-15 0-0").result_for(Color::Black), None);
    assert!(message("[Result \"1-0\"] 11-15 0-1").contains("two results"));
}

#[test]
fn play_goes_on_from_a_setup() {
    let game = game("11-15 /FEN \"W:WK1:BK32\"/ 1-5");
    assert_eq!(game.end.fen(), "B:WK5:BK32");
}
