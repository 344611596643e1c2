//! The page on each shape of screen.

use super::SMALL_DRAW;
use super::page::Page;

/// The pairs of controls that overlap, or that leave the screen sideways.
const MISPLACED: &str = "{
    const controls = 'header > *, #board, .controls button, .controls input, #tools button, #game';
    const boxes = [...document.querySelectorAll(controls)].map((it) => [it, it.getBoundingClientRect()]);
    const meet = (one, other) =>
        Math.min(one.right, other.right) - Math.max(one.left, other.left) > 1 &&
        Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 1;
    const isMisplaced = ([it, box]) =>
        box.right > innerWidth || boxes.some(([other, its]) => other !== it && meet(box, its));
    boxes.filter(isMisplaced).map(([it]) => it.id || it.tagName)
}";

#[test]
fn the_board_fills_its_space_and_the_move_and_its_comment_are_seen_with_it() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let shuffle = ["32-28", "1-5", "28-32", "5-1"].repeat(20);
    let note = |(ply, played)| format!("{played} {{A remark on ply {ply}, of some length.}} ");
    let moves: String = (1..).zip(shuffle).map(note).collect();
    let tags = "[Event \"Club night\"] [Black \"Anderson\"] [White \"Wyllie\"] [Result \"1-0\"]";
    page.paste(&format!("{tags} [FEN \"W:WK32:BK1\"] {moves}"));
    page.click("#open-paste");
    for (width, height, least_board) in [
        (1280, 800, 560.0),
        (1024, 768, 560.0),
        (820, 1180, 760.0),
        (844, 390, 360.0),
        (390, 844, 370.0),
    ] {
        // The scroll bars of phones and tablets take no room.
        let bars = serde_json::json!({ "hidden": width < 1024 });
        page.browser.call("Emulation.setScrollbarsHidden", bars);
        page.resize(width, height);
        page.eval("scrollTo(0, 0)");
        let screen = format!("at {width}x{height}");
        let board = page.eval("document.querySelector('#board').offsetWidth");
        assert!(
            board.as_f64().unwrap() >= least_board,
            "{board} px {screen}"
        );
        assert_eq!(page.eval(MISPLACED), serde_json::json!([]), "{screen}");
        page.press(&["Home"]);
        for (key, strokes) in [("ArrowRight", 1), ("ArrowRight", 50), ("ArrowLeft", 20)] {
            page.hold(key, strokes);
            page.settle();
            let (played, comment) = (
                "#move-list [aria-current]",
                ".ply:has([aria-current]) + .comment",
            );
            for part in ["#board", "#next", played, comment] {
                assert!(page.is_in_sight(part), "{part} {screen}");
            }
        }
        let name = "parseFloat(getComputedStyle(document.querySelector('.square .name')).fontSize)";
        assert!(page.eval(name).as_f64().unwrap() >= 11.0, "{screen}");
    }
}

#[test]
fn the_board_and_the_moves_stay_in_view_with_any_tool_while_a_certificate_is_walked() {
    let Some(mut page) = Page::open("--pieces 3") else {
        return;
    };
    page.visit(&format!("#fen={SMALL_DRAW}"));
    page.tool("prover");
    page.fill("#prove-seconds", "600");
    page.click("#prove");
    page.shows(".walking", "Walking");
    page.press(&["ArrowRight"; 4]);
    for (width, height) in [(1280, 800), (1366, 650)] {
        page.resize(width, height);
        for tool in ["paste", "notes", "play", "prover"] {
            page.tool(tool);
            for part in [
                "#board",
                "#move-list [aria-current]",
                "#verdict",
                "#moves button",
            ] {
                assert!(page.is_in_sight(part), "{part} with {tool} at {width}");
            }
        }
    }
}

#[test]
fn on_a_phone_each_action_brings_its_outcome_into_view() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.resize(390, 720);
    page.click("#open-editor");
    page.click_squares(&["18"]);
    page.click_squares(&["32"]);
    page.click("#editor-done");
    assert!(page.is_in_sight("#verdict"));
    page.fill("#fen", "W:W99:B1");
    page.press(&["Enter"]);
    assert!(page.is_in_sight("#input-error .failure"));
    page.visit("");
    page.click("#prove-here");
    page.shows("#proof-news", "nodes");
    assert!(page.is_in_sight("#proof-progress"));
}
