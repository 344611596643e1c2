//! What the user has made is never lost in the page, and can be saved and printed.

use std::fs;

use serde_json::json;

use super::FIRST_POSITION;
use super::games::open_file;
use super::page::Page;

const TWO_MISTAKES: &str = "#fen=W:W6,11:B3,K25&moves=6-2,25-22";

#[test]
fn a_double_click_deletes_one_thing_and_every_deletion_can_be_undone_on_a_phone() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.resize(390, 720);
    for event in ["one", "two", "three"] {
        page.paste(&format!("[Event \"{event}\"] 11-15 23-19 8-11 *"));
    }
    page.click("#recent summary");
    page.shows("#recent-games", "one");
    page.double_click(".forget");
    assert_eq!(page.texts("#recent-games li").len(), 2);
    page.click(".forget");
    page.tool("notes");
    page.double_click("#prune");
    assert_eq!(page.moves().len(), 2);
    page.click("#prune");
    page.press(&["Home"]);
    for _ in 0..4 {
        assert!(page.is_in_sight("#undo"));
        page.double_click("#undo");
    }
    page.reload();
    assert_eq!(page.moves().len(), 3);
    page.tool("paste");
    page.click("#recent summary");
    page.shows("#recent-games", "one");
    assert_eq!(page.texts("#recent-games li").len(), 3);
}

#[test]
fn an_annotated_game_outlasts_any_number_of_later_ones() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.paste("[Event \"Mine\"] 11-15 {my own words} *");
    page.eval(
        "(async () => {
            const [{ Game }, shelf] = await Promise.all([import('./page/game.js'), import('./page/shelf.js')]);
            for (let game = 0; game < 300; game += 1) {
                const later = Game.atStart({ variant: 'english', start: 'W:WK32:BK1' });
                shelf.put(Object.assign(later, { isOwn: game % 6 > 0 }));
            }
        })()",
    );
    page.visit("");
    page.tool("paste");
    page.click("#recent summary");
    page.shows("#recent-games li:last-child", "Mine");
    page.click("#recent-games li:last-child button");
    page.shows(".comment", "my own words");
}

#[test]
fn a_result_may_come_before_the_moves_and_none_reopens_a_game() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.tool("notes");
    page.choose("#note-result", 1);
    page.click_squares(&["11", "15", "23", "19"]);
    let pdn = page.copied("#copy-pdn");
    assert!(
        pdn.contains("\n1. 11-15 23-19 *") && pdn.contains("\"1-0\""),
        "{pdn}"
    );

    page.paste("[Termination \"adjourned\"] 11-15 23-19 0-1");
    page.tool("notes");
    page.choose("#note-result", 3);
    page.choose("#note-result", 0);
    page.click_squares(&["8", "11"]);
    let pdn = page.copied("#copy-pdn");
    assert!(
        pdn.contains("23-19 2. 8-11 *") && pdn.contains("adjourned"),
        "{pdn}"
    );
}

#[test]
fn a_glyph_is_removed_and_a_comment_before_a_variation_is_edited() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.paste("1. 11-15 23-19 ({or} 1... 22-18 $6) *");
    page.tool("notes");
    page.click(".variation button");
    page.click("#note-glyphs button");
    page.fill("#note-preface", "Stronger is");
    assert!(
        page.copied("#copy-pdn")
            .contains("({Stronger is} 1... 22-18)")
    );

    page.fill("#move-text", "15x22");
    page.press(&["Enter", "Home"]);
    assert!(page.texts("#move-list [aria-current]").is_empty());
    page.press(&["End"]);
    assert_eq!(page.texts("#move-list [aria-current]"), ["23-19"]);
}

#[test]
fn a_saved_audit_comes_back_as_it_was_and_a_new_one_replaces_it() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    let likely = "#fen=B:W21,22,25,26,29,30:B1,2,3,4,5,14&moves=14-17,21x14";
    for (link, glyph, findings) in [(TWO_MISTAKES, "$2", 2), (likely, "$6", 1)] {
        page.visit(link);
        page.double_click("#audit");
        let look =
            "['#move-list', '#audit-view'].map((it) => document.querySelector(it).innerHTML)";
        let (shown, pdn) = (page.eval(look), page.copied("#copy-pdn"));
        assert_eq!(pdn.matches(glyph).count(), findings, "{pdn}");
        open_file(&mut page, "audited.pdn", &pdn);
        page.shows("#game-heading", "Game");
        page.until("history.state.game.includes('-english-')");
        assert_eq!((page.eval(look), page.copied("#copy-pdn")), (shown, pdn));
        page.click("#audit");
        let again = page.copied("#copy-pdn");
        assert_eq!(
            [
                again.matches(glyph).count(),
                again.matches("crownhead: ").count()
            ],
            [findings; 2]
        );
    }

    let annotated =
        "[FEN \"W:W6,11:B3,K25\"] 1... 6-2 $2 {crownhead: This turns a win into a draw.} {mine} *";
    page.paste(annotated);
    page.click("#audit");
    assert_eq!(
        (page.texts(".comment"), page.texts(".finding").len()),
        (vec!["mine".into()], 1)
    );
}

#[test]
fn the_marks_of_the_graph_stay_apart() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.visit(TWO_MISTAKES);
    page.click("#audit");
    let apart = "{ document.querySelector('#graph').style.width = '6px';
        const [one, other] = [...document.querySelectorAll('#graph i')].map((it) => it.getBoundingClientRect());
        one.bottom <= other.top || other.bottom <= one.top }";
    assert_eq!(page.eval(apart), true);
}

#[test]
fn the_diagram_is_the_commands_and_a_printed_game_is_text_and_pictures_alone() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let markup = "<img src=x onerror=alert(1)>";
    page.paste(&format!(
        "[White \"{markup}\"] [FEN \"{FIRST_POSITION}\"] 23-27 {{<b>quiet</b>}} (19-16) 28-32 0-1"
    ));
    let saved = fs::read_to_string(page.download("#save-diagram", "diagram.svg")).unwrap();
    let fen = page.fen();
    assert_eq!(saved, page.db.run(&format!("diagram {fen}")).stdout);

    page.eval("window.print = () => (window.hasPrinted = true)");
    page.click("#print");
    page.until("window.hasPrinted");
    page.browser
        .call("Emulation.setEmulatedMedia", json!({ "media": "print" }));
    let printed = page.eval("document.body.innerText");
    for words in [markup, "<b>quiet</b>", "19-16", "White won"] {
        assert!(printed.as_str().unwrap().contains(words), "{printed}");
    }
    let seen = "[...document.querySelectorAll('button, input, select, a, b, img')].filter((it) => it.checkVisibility())";
    assert_eq!(
        page.eval(&format!("{seen}.map((it) => it.naturalWidth)")),
        json!([360, 360])
    );
}

#[test]
fn an_audit_keeps_what_the_user_added_to_a_finding() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.paste(
        "[FEN \"W:W6,11:B3,K25\"] 1... 6-2 $2 \
         {crownhead: This turns a win into a draw. Better: 6-1. I saw this at home.} 2. 25-22 0-1",
    );
    page.click("#audit");
    page.shows("#audit-summary", "2 proved");
    let pdn = page.copied("#copy-pdn");
    assert!(pdn.contains("{I saw this at home.}"), "{pdn}");
    assert!(!pdn.contains("This turns"), "{pdn}");
}

#[test]
fn undo_joins_a_move_that_was_played_again() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.paste("11-15 23-19 {mine} 8-11 *");
    page.press(&["ArrowLeft"]);
    page.tool("notes");
    page.click("#prune");
    page.click_squares(&["23", "19", "9", "14"]);
    page.click("#undo");
    let pdn = page.copied("#copy-pdn");
    assert!(pdn.contains("23-19 {mine} 2. 8-11 (2. 9-14)"), "{pdn}");
}
