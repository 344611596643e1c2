//! Stepping through games and lines in the page.

use crownhead_core::{Position, Variant};

use super::FIRST_POSITION;
use super::page::Page;
use super::server::{list, text};

const LONG_WIN: &str = "W:WK1,K2,K3:BK31,K32";

fn after(fen: &str, moves: &[String]) -> String {
    let start = Position::parse(Variant::English, fen).unwrap();
    start.play_line(&moves.join(" ")).unwrap().fen()
}

fn best_line(page: &Page, fen: &str) -> Vec<String> {
    let answer = page
        .server
        .get(&format!("/api/english?fen={fen}&line=1"))
        .json();
    list(&answer["line"])
        .iter()
        .map(|played| text(played).to_owned())
        .collect()
}

#[test]
fn steps_follow_the_line_shown_and_wait_for_no_request() {
    let Some(mut page) = Page::open(&format!("--for {LONG_WIN}")) else {
        return;
    };
    page.visit(&format!("#fen={LONG_WIN}"));
    let line = page.texts("#best .ply button");
    assert_eq!(line, best_line(&page, LONG_WIN));
    page.set_offline(true);
    for ply in 1..=10 {
        page.hold("ArrowRight", 1);
        assert_eq!(page.fen(), after(LONG_WIN, &line[..ply]));
        assert_eq!(page.texts("#best .ply button"), line[ply..]);
    }
    page.hold("ArrowRight", 40);
    assert_eq!(page.moves(), line[..50]);
    page.hold("ArrowLeft", 45);
    assert_eq!(page.fen(), after(LONG_WIN, &line[..5]));
    page.hold("ArrowRight", 100);
    assert_eq!(
        (page.fen(), page.moves()),
        (after(LONG_WIN, &line), line.clone())
    );
    page.set_offline(false);
    page.shows("#verdict", "The game is over");
    page.reload();
    assert_eq!(page.fen(), after(LONG_WIN, &line));
}

#[test]
fn steps_that_come_before_the_line_are_taken_when_it_comes() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.set_offline(true);
    page.eval(&format!(
        "new Promise((done) => {{ onpopstate = () => done(); location.hash = 'fen={FIRST_POSITION}'; }})"
    ));
    page.hold("ArrowRight", 12);
    page.hold("ArrowLeft", 2);
    page.sees("#offline", "does not answer");
    page.set_offline(false);
    let line = best_line(&page, FIRST_POSITION);
    page.has_fen(&after(FIRST_POSITION, &line[..10]));
    assert_eq!(page.moves(), line[..10]);
}

#[test]
fn enter_on_a_move_keeps_the_focus_and_arrows_in_a_menu_step() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.visit(&format!("#fen={FIRST_POSITION}"));
    for (list, played) in [("#moves", 2), ("#best", 4)] {
        page.eval(&format!("document.querySelector('{list} button').focus()"));
        page.press(&["Enter", "Enter"]);
        assert_eq!(page.moves().len(), played);
        let is_kept = format!("document.activeElement.matches('{list} button')");
        assert_eq!(page.eval(&is_kept), true);
    }
    page.visit("#variant=pool&moves=11-15,23-19");
    page.eval("document.querySelector('#variant').focus()");
    page.press(&["ArrowLeft"]);
    assert_eq!(
        page.eval("location.hash"),
        "#variant=pool&moves=11-15,23-19&ply=1"
    );
}

#[test]
fn a_win_with_open_moves_has_a_line_a_command_and_a_proof() {
    let Some(mut page) = Page::open("--pieces 3") else {
        return;
    };
    page.visit("#variant=international&fen=W:WK46,K47,K48:BK5");
    page.shows("#verdict", "White wins");
    assert_eq!(page.texts("#best .ply button").len(), 3);
    page.shows(
        "#advice",
        "generate --for W:WK46,K47,K48:BK5 --variant international",
    );

    page.visit("#fen=W:WK14,K19:BK1,K28");
    let fen = page.fen();
    let answer = page.server.get(&format!("/api/english?fen={fen}")).json();
    assert!(answer["settle_with"].is_array());
}

#[test]
fn a_long_ending_of_kings_has_its_line() {
    let kings = "W:WK1,K2,K3,K4:BK30,K31,K32";
    let Some(mut page) = Page::open(&format!("--for {kings}")) else {
        return;
    };
    page.visit(&format!("#fen={kings}"));
    page.shows("#verdict", "44 plies to a capture");
    page.press(&["End"]);
    page.shows("#verdict", "Black has no move left");
}
