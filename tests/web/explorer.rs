//! The page in headless Chromium.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crownhead_core::{Position, Variant};
use serde_json::json;

use super::page::Page;
use super::server::{list, text};
use super::{FIRST_POSITION, SMALL_DRAW};

const TWO_ROUTES: &str = "B:W14,15,22,23:B10,11";

#[test]
fn first_position_is_set_up_and_played_to_the_win() {
    let Some(mut page) = Page::open("--pieces 4 --metric dtw") else {
        return;
    };
    page.click("#open-editor");
    page.click("#editor-clear");
    page.click_squares(&["1"]);
    page.click("#editor-done");
    page.shows("#editor-error", "crown");
    page.click_squares(&["1"]);
    for (piece, squares) in [
        ("White king", &["19", "23"][..]),
        ("Black man", &["4"]),
        ("Black king", &["28"]),
    ] {
        page.click(&format!("#palette [aria-label='{piece}']"));
        page.click_squares(squares);
    }
    page.drag("4", "12");
    page.choose("#editor-turn", 0);
    page.click("#editor-done");
    page.shows("#verdict", "61 plies to the end");
    page.has_fen(FIRST_POSITION);
    assert_eq!(page.text("#verdict h2"), "White wins");

    page.click("#open-play");
    page.click("#play-White");
    page.click_squares(&["19", "16"]);
    page.shows("#play-status .warning", "19-16 gives up the win");
    for winner in ["19-15", "23-18", "23-26", "23-27"] {
        page.shows("#play-status .warning", winner);
    }
    page.click("#retract");
    page.has_fen(FIRST_POSITION);
    page.shows("#legend", "Values are for White");
    for plies_left in (1..=61).rev().step_by(2) {
        assert!(
            page.text("#moves .distance")
                .starts_with(&format!("{plies_left} pl"))
        );
        let best = page.text("#moves .move");
        let squares: Vec<_> = best.split(['-', 'x']).collect();
        page.click_squares(&[squares[0], squares[squares.len() - 1]]);
    }
    page.shows(".playing", "You have won");
    assert_eq!(page.texts("#move-list > .line > .ply button").len(), 61);
    assert_eq!(page.texts(".variation button"), ["19-16"]);
}

#[test]
fn the_program_punishes_a_mistake_and_answers_beyond_the_tables() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.visit(&format!("#fen={FIRST_POSITION}&play=White&moves=19-16"));
    page.click("#play-on");
    page.shows(".playing", "The program has won");

    page.visit("");
    page.click("#open-play");
    page.click("#hide-values");
    page.click("#play-White");
    page.shows(".playing", "the engine’s guess");
    assert_eq!(page.moves().len(), 1);
    assert!(page.texts("#moves .badge").is_empty() && !page.texts("#moves .move").is_empty());
}

#[test]
fn a_capture_with_two_routes_lets_the_user_choose() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.fill("#fen", TWO_ROUTES);
    page.press(&["Enter"]);
    page.shows("#moves", "★ only move");
    for (route, after) in [
        ("10x17x26", "W:W15,23:B11,26"),
        ("10x19x26", "W:W14,22:B11,26"),
    ] {
        page.click_squares(&["10", "26"]);
        assert_eq!(page.texts("#routes [data-move]").len(), 2);
        assert_eq!(page.texts(".arrows g:last-of-type ~ text"), ["1", "2"]);
        page.has_fen(TWO_ROUTES);
        page.click(&format!("#routes [data-move='{route}']"));
        page.has_fen(after);
        page.travel(-1);

        page.drag("10", &route[3..5]);
        page.has_fen(after);
        page.travel(-1);
    }
    page.drag("10", "26");
    page.press(&["Escape"]);
    assert!(page.texts("#routes button").is_empty());
    page.drag("10", "6");
    page.has_fen(TWO_ROUTES);
    page.fill("#move-text", "10x26");
    page.press(&["Enter"]);
    page.shows("#input-error", "10x17x26 or 10x19x26");
}

#[test]
fn a_link_survives_a_reload_and_history_goes_both_ways() {
    let Some(mut page) = Page::open("--pieces 4 --metric dtw") else {
        return;
    };
    page.visit(&format!("#variant=english&fen={FIRST_POSITION}"));
    let line = page.download("#download-line", "best-play.pdn");
    let audit = page
        .db
        .run(&format!("analyze --json {}", line.display()))
        .exits(0)
        .json();
    assert_eq!(
        (text(&audit[0]["verdict"]), &audit[0]["plies_played"]),
        ("confirmed", &json!(61))
    );

    page.click("#moves [data-move='23-27']");
    page.click("#next");
    page.reload();
    page.has_fen("W:WK19,K27:B12,K32");
    assert_eq!(page.moves(), ["23-27", "28-32"]);
    page.travel(-2);
    page.has_fen(FIRST_POSITION);
    page.travel(1);
    page.has_fen("B:WK19,K27:B12,K28");
    page.press(&["End"]);
    page.has_fen("W:WK19,K27:B12,K32");
    page.press(&["End"]);
    page.shows("#verdict", "The game is over");
    page.press(&["ArrowLeft"]);
    page.reload();
    page.shows("#verdict", "1 ply to the end");
    assert_eq!(page.moves().len(), 61);

    for (fragment, words) in [
        ("#fen=W:W99:B1", "99"),
        ("#moves=1-2", "illegal"),
        ("#variant=chess", "chess"),
    ] {
        page.visit(fragment);
        page.shows("#page-error", words);
        assert_eq!(page.texts("#board .piece").len(), 24);
    }
    page.visit("#moves=11-15,23-19,1-2,8-11");
    page.shows("#page-error", "before ply 3");
    assert!(page.moves() == ["11-15", "23-19"] && page.is_in_sight("#board"));
    page.visit(&format!("#fen={FIRST_POSITION}&proof=gone"));
    page.shows("#notices", "no proof");
    page.shows("#verdict", "White wins");
}

#[test]
fn a_small_draw_is_proved_walked_saved_and_opened_again() {
    let Some(mut page) = Page::open("--pieces 3") else {
        return;
    };
    page.click("#prove-here");
    page.shows("#proof-news", "nodes");
    page.click("#cancel-proof");
    page.shows("#proofs", "Cancelled. Nothing is proved.");

    page.visit(&format!("#fen={SMALL_DRAW}"));
    page.shows("#advice", &format!("crownhead generate --for {SMALL_DRAW}"));
    assert_eq!(page.text("#verdict h2"), "Unknown");
    // A loaded machine may need more than the default time.
    page.tool("prover");
    page.fill("#prove-seconds", "600");
    page.click("#prove");
    page.shows("#verdict", "Proved by the certificate");
    assert_eq!(page.text("#verdict h2"), "Draw");
    for ply in 0..4 {
        // A strategy may force an exchange, after which the tables take over with their line.
        let is_in_tables = ply > 1 && !page.texts("#best button").is_empty();
        assert!(is_in_tables || page.text("#moves").contains("the proof’s move"));
        assert_eq!(page.text("#moves .badge"), "=Draw");
        assert!(page.texts("#moves .unknown").is_empty());
        page.click("#moves button");
    }

    let file = page.download(".walking a", "proof.cert");
    page.db
        .run(&format!("check {}", file.display()))
        .exits(0)
        .prints("draw");
    let id = page.server.get("/api/proofs").json()["proofs"][0]["id"].take();
    page.visit(&format!(
        "#variant=pool&fen={SMALL_DRAW}&proof={}",
        text(&id)
    ));
    page.shows("#notices", "another game");
    assert_eq!(page.text("#verdict h2"), "Unknown");

    page.click("#open-prover");
    page.upload("#certificate-file", &file);
    page.has_fen(SMALL_DRAW);
    page.shows("#verdict", "Proved by the certificate");
    page.upload(
        "#certificate-file",
        &page.db.path().join("english/0101.wdl"),
    );
    page.shows("#prover-error", "0101.wdl: ");
    page.shows("#prover-error", "not a crownhead certificate");
}

#[test]
fn every_game_is_drawn_and_played_at_phone_width() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.resize(360, 740);
    for (index, &variant) in Variant::ALL.iter().enumerate() {
        page.choose("#variant", index);
        let mut position = Position::start(variant);
        assert_eq!(
            page.texts(".square").len() as u32,
            variant.board().squares().len()
        );
        assert_eq!(
            page.texts("#board .piece").len() as u32,
            position.occupied().len()
        );
        assert_eq!(
            page.texts("#board .royal").len() as u32,
            position.royals().len()
        );
        for is_dragged in [false, true] {
            let played = position.moves()[0];
            let [from, to] =
                [played.from(), played.to()].map(|it| variant.square_name(it).to_string());
            match is_dragged {
                true => page.drag(&from, &to),
                false => page.click_squares(&[&from, &to]),
            }
            position = position.play(played);
            page.has_fen(&position.fen());
        }
        assert_eq!(
            page.eval("document.documentElement.scrollWidth <= innerWidth"),
            true
        );
    }
}

#[test]
fn the_keyboard_alone_plays_a_move_on_a_flipped_board() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let is_black_above = |page: &mut Page| {
        page.locate("[data-square='1']")[1] < page.locate("[data-square='32']")[1]
    };
    assert!(is_black_above(&mut page));
    page.press(&["f"]);
    assert!(!is_black_above(&mut page));
    page.press(&["Tab"; 5]);
    assert_eq!(
        page.eval("document.activeElement.ariaLabel"),
        "1, Black man"
    );
    page.press(&[
        "ArrowUp",
        "ArrowUp",
        "ArrowLeft",
        "ArrowLeft",
        "Enter",
        "ArrowUp",
        "Enter",
    ]);
    assert_eq!(page.moves(), ["11-15"]);
}

#[test]
fn text_from_pdn_shows_as_text() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let markup = "<img src=x onerror=alert(1)><b>bold</b>";
    let game = format!("[Event \"{markup}\"]\n1. 11-15 {{{markup}}} 22-18 *\n\n");
    page.click("#open-paste");
    page.fill(
        "#paste-text",
        &format!("{game}[Event \"{markup}\"]\n1. 11-20 *"),
    );
    page.click("#paste-load");
    page.shows("#game .caption", markup);
    assert_eq!(page.texts("#game .comment"), [markup]);
    assert_eq!(page.moves(), ["11-15", "22-18"]);
    page.click("[data-game='2']");
    page.shows("#paste-error", "<img src=x");

    let name = "<img src=x onerror=alert(1)>.pdn";
    let file = page.db.path().join(name);
    std::fs::write(&file, format!("[Black \"{markup}\"] 1. 11-20 *\n\n{game}")).unwrap();
    page.upload("#paste-file", &file);
    page.shows("#paste-error", &format!("{name}: game 1"));
    page.shows("#file-name", name);
    page.click("#recent summary");
    page.shows("#recent-games", markup);
    assert!(page.texts("main img, main b").is_empty());
}

#[test]
fn the_page_of_tables_links_to_each_longest_win() {
    let Some(mut page) = Page::open("--pieces 3 --metric dtw") else {
        return;
    };
    page.click("#to-tables");
    page.shows("#tables", "16 materials");
    let shares = page.texts("[data-material='0101'] .figures > span");
    assert_eq!(shares, ["win 23.2%", "draw 65.9%", "loss 10.9%"]);
    page.click("[data-material='0201'] a");
    page.shows("#verdict", "33 plies to the end");
    page.visit("#variant=turkish&page=tables");
    page.shows("#tables code", "--variant turkish");
}

#[test]
fn every_command_on_the_page_of_tables_works_as_given() {
    let Some(mut page) = Page::open("--pieces 3") else {
        return;
    };
    for (variant, built) in [("english", "33 plies"), ("english-6x6", "4 pieces")] {
        page.visit(&format!("#variant={variant}&page=tables"));
        let command = page.text("#tables code");
        page.db
            .run(command.strip_prefix("crownhead").unwrap())
            .exits(0);
        page.reload();
        page.shows("#tables", built);
        assert!(page.texts("#tables code").is_empty());
    }
}

/// Serves an empty page on another port, and gives its address.
fn other_site() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            std::thread::spawn(move || {
                let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                lines.find(String::is_empty);
                stream.write_all(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>")
            });
        }
    });
    url
}

#[test]
fn a_request_that_starts_a_proof_from_the_page_starts_none_from_another_site() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let request = format!(
        "fetch('http://{}/api/english/prove', {{ method: 'POST', mode: 'no-cors', body: '{}' }})
            .then(() => true, () => false)",
        page.server.address,
        json!({ "fen": "W:W18:B14" })
    );
    let proofs = |page: &Page| list(&page.server.get("/api/proofs").json()["proofs"]).len();
    page.navigate(&other_site());
    page.eval(&request);
    assert_eq!(proofs(&page), 0);
    page.visit("");
    page.eval(&request);
    assert_eq!(proofs(&page), 1);
}

#[test]
fn no_move_is_said_to_keep_a_value_that_is_only_bounded() {
    let Some(mut page) = Page::open("--pieces 5 --exact-pieces 4 --max-kings 1") else {
        return;
    };
    page.paste("B:WK8,9:B1,7,K29");
    page.click("#open-play");
    page.click("#play-Black");
    page.click_squares(&["7", "11"]);
    page.shows("#play-status .warning", "7-11 gives up at least a draw");
    assert!(!page.text("#play-status .warning").contains("keep"));
}
