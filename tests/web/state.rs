//! What the page keeps through its tools, its history and a reload.

use super::FIRST_POSITION;
use super::page::{Page, square};

const SET_UP: &str = "W:WK19,K23:B12,K28,K1";
const AS_READ: &str = "W:WK19,K23:BK1,12,K28";

/// Opens the editor on First Position, and adds a king.
fn set_up(page: &mut Page) {
    page.visit(&format!("#fen={FIRST_POSITION}"));
    page.click("#open-editor");
    page.click("#palette [aria-label='Black king']");
    page.click_squares(&["1"]);
    page.has_fen(SET_UP);
}

#[test]
fn every_way_out_of_the_editor_takes_the_board_shown() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    set_up(&mut page);
    assert!(
        page.copied("#copy-link")
            .ends_with(&format!("fen={SET_UP}"))
    );
    page.reload();
    page.has_fen(SET_UP);
    page.click("#to-tables");
    page.shows("#tables", "materials");
    page.click("#to-explorer");
    page.has_fen(AS_READ);

    set_up(&mut page);
    page.click("#open-play");
    page.click("#play-White");
    page.shows(".playing", "You play White");
    page.has_fen(AS_READ);

    set_up(&mut page);
    page.click("#editor-done");
    let under = page.locate("#moves button");
    page.click_at(under, 2);
    page.settle();
    assert!(page.fen() == AS_READ && page.moves().is_empty());
    page.travel(-1);
    page.has_fen(FIRST_POSITION);

    set_up(&mut page);
    page.click("#editor-cancel");
    page.has_fen(FIRST_POSITION);
}

#[test]
fn a_piece_is_removed_off_the_board_but_not_on_a_light_square() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    set_up(&mut page);
    let [one, two] = ["1", "2"].map(|name| page.locate(&square(name)));
    page.drag_between(one, [(one[0] + two[0]) / 2.0, one[1]]);
    page.has_fen(SET_UP);
    let outside = page.locate("#fen");
    page.drag_between(one, outside);
    page.has_fen(FIRST_POSITION);
}

#[test]
fn a_reload_keeps_hidden_values_and_a_turned_board() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.visit(&format!("#fen={FIRST_POSITION}"));
    page.click("#open-play");
    page.click("#hide-values");
    page.click("#play-White");
    page.press(&["f"]);
    page.reload();
    page.shows(".playing", "You play White");
    assert_eq!(page.text("#verdict h2"), "White to move");
    assert!(page.texts("#moves .badge, #best button").is_empty());
    assert!(page.locate(&square("1"))[1] > page.locate(&square("32"))[1]);
    page.press(&["ArrowRight"]);
    assert!(page.moves().is_empty());
}

#[test]
fn a_branch_back_and_a_reload_lose_nothing() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.visit("#moves=11-15,23-19,8-11&ply=1");
    page.click("#moves [data-move='22-18']");
    page.tool("notes");
    page.fill("#note-comment", "the Single Corner");
    page.choose("#note-mark", 1);
    page.fill("[data-tag='Black']", "Wyllie");
    let tree = ["11-15", "23-19", "22-18!", "8-11"];
    page.travel(-1);
    page.reload();
    assert_eq!(page.moves(), tree);
    page.press(&["ArrowRight", "ArrowDown"]);
    assert_eq!(page.text("#move-list [aria-current]"), "22-18!");
    page.click("#prune");
    assert_eq!(page.moves().len(), 3);
    page.click("#undo");
    page.click("#promote");
    let pdn = page.copied("#copy-pdn");
    assert!(
        pdn.contains("1. 11-15 22-18! {the Single Corner} (1... 23-19 2. 8-11) *"),
        "{pdn}"
    );

    page.visit("");
    page.tool("paste");
    page.click("#recent summary");
    page.shows("#recent-games", "Wyllie");
    page.click("#recent-games button");
    assert_eq!(page.copied("#copy-pdn"), pdn);
}

#[test]
fn the_games_and_choices_that_a_release_kept_still_open() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let is_engine_on = "document.querySelector('#use-engine').checked";
    page.click("#use-engine");
    page.visit("");
    assert_eq!(page.eval(is_engine_on), true);

    page.eval(&format!(
        "localStorage.clear();
        for (const [name, item] of Object.entries({})) localStorage[name] = JSON.stringify(item)",
        include_str!("../fixtures/kept-games-v1.json")
    ));
    page.visit("");
    assert_eq!(page.eval(is_engine_on), false);
    page.tool("paste");
    page.click("#recent summary");
    page.shows("#recent-games", "Wyllie – Anderson");
    page.click("#recent-games li:nth-child(1) button");
    assert_eq!(page.moves(), ["c3-d4", "b6-a5"]);
    page.click("#recent-games li:nth-child(2) button");
    let pdn = page.copied("#copy-pdn").replace('\n', " ");
    let moves = "{Old Fourteenth} 1. 11-15! {usual} 23-19 (1... 22-18 2. 15x22) 2. 8-11 *";
    assert!(
        pdn.contains("[Result \"1-0\"]") && pdn.contains(moves),
        "{pdn}"
    );
}
