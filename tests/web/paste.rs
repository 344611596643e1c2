//! What the server reads from the page's box and files.

use serde_json::{Value, json};

use super::FIRST_POSITION;
use super::server::{Server, list, text};
use crate::common::Db;

fn open(server: &Server, content: impl AsRef<[u8]>, number: u64) -> Value {
    let path = format!("/page/game/english?number={number}");
    server.post(&path, content).json()
}

/// The first game, with its `fen` and the `moves` of its main line.
fn first_game(server: &Server, content: impl AsRef<[u8]>) -> Value {
    let mut game = open(server, content, 1);
    let moves = list(&game["tree"]["moves"]).iter().enumerate();
    let line = moves.take_while(|(place, played)| played["parent"] == *place);
    game["moves"] = line
        .map(|(_, played)| played["step"]["move"].clone())
        .collect();
    game["fen"] = game["tree"]["fen"].clone();
    game
}

#[test]
fn positions_and_moves_are_read_as_people_paste_them() {
    let server = Server::start(&Db::empty(), "");
    let start = server.get("/api/english?fen=start").json()["fen"].take();
    let (start, opening) = (text(&start), ["11-15", "22-18", "15x22"]);
    let cases: [(&str, &str, &[&str]); 10] = [
        (" w:rk28,12:wk23,k19.\r\n", FIRST_POSITION, &[]),
        ("\u{feff}\"W:WK19,K23:B12,K28\"", FIRST_POSITION, &[]),
        ("FEN: W:WK19,K23:B12,K28", FIRST_POSITION, &[]),
        ("[FEN \"W:WK19,K23:B12,K28\"]", FIRST_POSITION, &[]),
        ("W:WK19,K23:B12,K28\n23-27", FIRST_POSITION, &["23-27"]),
        (
            "W:WK19,K23:B12,K28\r\n1... 23-27 2. 28-32",
            FIRST_POSITION,
            &["23-27", "28-32"],
        ),
        ("start", start, &[]),
        ("Start 11-15\n22-18 15-22", start, &opening),
        ("11-15, 22-18, 15x22", start, &opening),
        (
            "[Event \"x\"]\n1. 11-15 22-18 (23-19) 2. 15-22 *",
            start,
            &opening,
        ),
    ];
    for (pasted, fen, moves) in cases {
        let utf16 = "\u{feff}".encode_utf16().chain(pasted.encode_utf16());
        for content in [
            pasted.into(),
            utf16.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        ] {
            let game = first_game(&server, content);
            assert_eq!(
                (text(&game["fen"]), &game["moves"]),
                (fen, &json!(moves)),
                "{pasted}"
            );
        }
    }
}

#[test]
fn moves_and_positions_are_never_taken_for_prose() {
    let server = Server::start(&Db::empty(), "");
    for (pasted, variant, moves) in [
        (
            "[GameType \"25\"] 1. gf4 fg5 2. с3-d4",
            "russian",
            "g3-f4 f6-g5 c3-d4",
        ),
        ("1. cd4 bc5 2. d:b6", "russian", "c3-d4 b6-c5 d4xb6"),
        ("W:W:WK18:BK9 1. K18-14", "english", "18-14"),
        (
            "W:WK18:BK9\nWhite to play\n1. K18-14 (18-15) 0-1",
            "english",
            "18-14",
        ),
        ("[Event \"x\"]\n\nW:WK18:BK9.\n\n18-14", "english", "18-14"),
        (
            "[GameType \"25\"] [FEN \"W:Wc3:Bb6\"] [FEN \"W:Wc3:Bb6\"] cd4",
            "russian",
            "c3-d4",
        ),
        (
            "[GameType \"99\"] [Result \"3-7\"] 33-28 18-22 3-7",
            "international",
            "33-28 18-22",
        ),
        (
            "[GameType \"28\"] 10-14 23-19 1+ - 1-",
            "spanish",
            "10-14 23-19",
        ),
        ("1. 32-28 19-23", "international", "32-28 19-23"),
        (
            "001 11-15 23-19 08-11\n002 10-14 24-20 07-10",
            "english",
            "11-15 23-19 8-11",
        ),
    ] {
        let game = first_game(&server, pasted);
        let played: Vec<_> = list(&game["moves"]).iter().map(text).collect();
        assert_eq!(
            (text(&game["variant"]), &*played.join(" ")),
            (variant, moves),
            "{pasted}"
        );
    }
    let doubt = first_game(&server, "[FEN \"W:WKc1:BKh8\"] c1-h6");
    assert!(list(&doubt["other_variants"]).contains(&json!("czech")));
}

#[test]
fn a_file_keeps_its_games_tags_and_comments_and_names_each_fault() {
    let file = "[Event \"Bad\"]\n1. 11-15 11-16 *\n\n\
        [Event \"Good\"]\n[GameType \"25\"]\n{before} 1. c3-d4 {after} f6-e5 2. d4:f6 *\n\n\
        [Event \"Jumps\"]\n1. 11-15 /FEN \"W:W32:B1\"/ 32-28 *\n\n\
        [Event \"Untagged\"]\n1. 32-28 19-23 2. 28x19 14x23 3. 37-32 *\n";
    let server = Server::start(&Db::empty(), "");
    let listed = server.post("/page/games/english", file).json();
    let plies = list(&listed["games"]).iter().map(|game| &game["plies"]);
    assert_eq!(json!(Vec::from_iter(plies)), json!([null, 3, 2, null]));
    let [bad, good, jumps, untagged] = [1, 2, 3, 4].map(|number| open(&server, file, number));
    assert!(text(&bad["fault"]).contains("line 2, ply 2"));
    let (tree, moves) = (&good["tree"], &good["tree"]["moves"]);
    assert_eq!(
        (text(&good["variant"]), text(&moves[2]["step"]["move"])),
        ("russian", "d4xf6")
    );
    assert_eq!(tree["tags"][0], json!(["Event", "Good"]));
    assert_eq!(tree["introduction"]["comments"], json!(["before"]));
    assert_eq!(moves[0]["notes"]["comments"], json!(["after"]));
    assert!(text(&jumps["fault"]).contains("another position"));
    assert_eq!(untagged["other_variants"], json!(["international"]));
}

#[test]
fn moves_behind_a_position_keep_their_marks_and_comments() {
    let server = Server::start(&Db::empty(), "");
    for pasted in ["W:WK19,K23:B12,K28\n23-27! {key}", "start 11-15! {key}"] {
        let notes = &open(&server, pasted, 1)["tree"]["moves"][0]["notes"];
        assert_eq!(
            (text(&notes["mark"]), &notes["comments"]),
            ("!", &json!(["key"]))
        );
    }
}

#[test]
fn text_that_is_no_game_is_refused() {
    let server = Server::start(&Db::empty(), "--search-time 1000");
    let paste = |content: &str| server.post("/page/games/english", content);
    paste(" \n").fails(400, "bad_position", "no FEN");
    paste("W:W33:B1").fails(400, "bad_position", "33");
    paste("W:W32:B1\n32-23").fails(400, "bad_position", "illegal");
    paste("W:W32:B1\nW:W31:B2").fails(400, "bad_position", "one position");
    paste("good morning").fails(400, "bad_position", "no FEN");
    server
        .post("/page/game/english?number=2", "11-15")
        .fails(400, "bad_request", "no game 2");
}

#[test]
fn a_tree_that_is_no_game_is_not_saved() {
    let server = Server::start(&Db::empty(), "");
    let save = |parent: usize, step: &str, mark: &str| {
        let mut tree = open(&server, "11-15", 1)["tree"].take();
        let played = &mut tree["moves"][0];
        (played["parent"], played["step"]) = (json!(parent), json!(step));
        played["notes"]["mark"] = json!(mark);
        server.post_json("/page/save/english", tree)
    };
    assert!(text(&save(0, "9-14", "!").json()["pdn"]).contains("1. 9-14! *"));
    save(1, "9-14", "").fails(400, "bad_request", "parent");
    save(0, "9-18", "").fails(400, "bad_position", "illegal");
    save(0, "9-14", "} 1-0").fails(400, "bad_request", "no mark");
}
