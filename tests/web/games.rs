//! Pasted games and files in the page: reading, browsing, auditing and saving them.

use std::fs;

use super::FIRST_POSITION;
use super::page::Page;

const ANNOTATED: &str = r#"[Event "Club night"]
[Black "Anderson"]
[White "Wyllie"]
[Annotator "Янковский"]
[Result "1-0"]
[GameType "21"]

{Old Fourteenth} 1. 11-15! $14 {usual} 23-19?? ({or} 1... 22-18 2. 15x22 25x18
(2... 26x17!? {rare})) (1... 24-20) 2. 8-11 22-17 *

"#;

pub fn open_file(page: &mut Page, name: &str, content: impl AsRef<[u8]>) {
    let file = page.db.path().join(name);
    fs::write(&file, content).unwrap();
    page.tool("paste");
    page.upload("#paste-file", &file);
}

#[test]
fn a_pasted_game_shows_its_marks_and_colours_and_saves_back_whole() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.paste("[White \"Wyllie\"] [Black \"Anderson\"] 11-15! 23-19?? 1-0");
    assert_eq!(page.moves(), ["11-15!", "23-19??"]);
    assert_eq!(page.texts(".player"), ["Black: Anderson", "White: Wyllie"]);
    assert_eq!(
        page.texts(".winner, .result"),
        ["Black: Anderson", "Black won (1-0)"]
    );

    page.paste(ANNOTATED);
    page.reload();
    let saved = page.download("#save-pdn", "game.pdn");
    assert_eq!(fs::read_to_string(saved).unwrap(), ANNOTATED);

    // A move behind the result is analysis, and the game still ends where it did.
    page.click("#moves [data-move='4-8']");
    let saved = page.download("#save-pdn", "game.pdn");
    assert!(fs::read_to_string(&saved).unwrap().contains("3. 4-8)"));
    let audit = page
        .db
        .run(&format!("analyze --json {}", saved.display()))
        .json();
    assert_eq!(audit[0]["plies_played"], 4);
}

#[test]
fn each_game_of_a_file_keeps_its_own_comments_through_back_and_a_reload() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let game = |name| format!("[Event \"{name}\"]\n1. 11-15 {{of {name}}} 23-19 *\n\n");
    open_file(&mut page, "two.pdn", &(game("one") + &game("two")));
    page.shows("#move-list", "of one");
    page.click("[data-game='2']");
    page.shows("#move-list", "of two");
    page.travel(-1);
    assert_eq!(page.texts(".comment"), ["of one"]);
    page.reload();
    page.shows("#file-name", "two.pdn: 2 games");
    page.click("[data-game='2']");
    page.press(&["ArrowLeft"]);
    assert_eq!(
        page.texts("#move-list [aria-current], .comment"),
        ["11-15", "of two"]
    );
}

#[test]
fn a_file_of_many_parts_is_browsed_and_searched() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let remark = "padding ".repeat(100);
    let game = |round| format!("[Black \"Player{round}\"]\n1. 11-15 {{{remark}{round}}} 1-0\n\n");
    let faulty = "[Black \"Slip\"]\n1. 11-18 *\n";
    let file = (1..=3000).map(game).collect::<String>() + faulty;
    assert!(file.len() > 2 << 20);
    let marked = "\u{feff}".encode_utf16().chain(file.encode_utf16());
    open_file(
        &mut page,
        "wide.pdn",
        Vec::from_iter(marked.flat_map(u16::to_le_bytes)),
    );
    page.shows("#file-name", "wide.pdn: 3,001 games");
    open_file(&mut page, "many.pdn", &file);
    page.shows("#file-name", "many.pdn: 3,001 games");
    page.click("#more-games");
    assert_eq!(page.texts("#paste-games li").len(), 200);
    page.fill("#game-search", "player2999 11-15");
    page.shows("#file-name", "1 of 3,001");
    page.click("#paste-games button");
    page.shows(".comment", "padding 2999");
    page.fill("#game-search", "slip");
    page.shows("#paste-games", "cannot be replayed");
    page.click("#paste-games button");
    page.shows("#paste-error", "many.pdn: game 3001, line 9002");
}

#[test]
fn a_file_of_another_game_opens_by_its_evidence_or_as_advised() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let start = "W:W29,30,31,32,25,26,27,28,21,22,23,24:B9,10,11,12,5,6,7,8,1,2,3,4.";
    let file = format!("[FEN \"{start}\"]\n1. c3-d4 b6-c5 2. d4:b6 a7:c5 1-0\n\n").repeat(2);
    open_file(&mut page, "russian.pdn", &file);
    page.shows("#move-list", "a7xc5");
    assert_eq!(
        page.eval("document.querySelector('#variant').value"),
        "russian"
    );

    let russian = crownhead_core::Variant::Russian as usize;
    for is_by_menu in [true, false] {
        page.visit("#variant=international");
        open_file(&mut page, "russian.pdn", &file);
        page.shows("#paste-error", "russian.pdn: game 1");
        match is_by_menu {
            true => page.choose("#variant", russian),
            false => page.click("#paste-error button"),
        }
        page.shows("#move-list", "a7xc5");
        assert!(page.texts("#paste-error .failure").is_empty());
        assert_eq!(page.text(".result"), "White won (1-0)");
    }
}

#[test]
fn an_audit_keeps_proved_mistakes_apart_from_likely_ones() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.visit(&format!("#fen={FIRST_POSITION}&moves=23-27,28-32,19-16"));
    page.click("#audit");
    page.shows("#audit-summary", "1 proved mistake, 0 likely");
    assert_eq!(page.texts("#move-list button.proved"), ["19-16"]);
    assert_eq!(page.texts("#graph .bar-proved").len(), 4);
    assert!(page.texts("#graph .bar-guess").is_empty());
    page.click("#graph > :nth-child(2)");
    page.has_fen("B:WK19,K27:B12,K28");
    page.click(".finding button");
    assert_eq!(page.texts(".variation .ply").len(), 1);

    // Black gives a man away in an ending that the tables do not reach.
    page.visit("#fen=B:W21,22,25,26,29,30:B1,2,3,4,5,14&moves=14-17,21x14");
    page.click("#audit");
    page.reload();
    page.shows("#audit-summary", "0 proved mistakes, 1 likely");
    assert_eq!(page.texts("#move-list button.likely"), ["14-17"]);
    assert_eq!(page.texts("#graph .bar-guess").len(), 3);
    assert!(
        page.copied("#copy-pdn")
            .contains("{crownhead: Likely a mistake, not proved")
    );
}

#[test]
fn the_engine_gives_lines_and_a_score_and_the_value_stays_unknown() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.click("#use-engine");
    page.shows("#deeper", "Deeper");
    assert_eq!(page.texts("#engine-lines .score").len(), 3);
    assert_eq!(page.text("#verdict h2"), "Unknown");
    assert_eq!(page.texts("#moves .unknown").len(), 7);
    assert!(page.is_in_sight("#score-bar"));
    let line = page.texts("#engine-lines li:first-child button");
    page.click("#engine-lines .ply:nth-child(2) button");
    assert_eq!(page.moves(), line[..2]);
    page.visit(&format!("#fen={FIRST_POSITION}"));
    assert_eq!(page.eval("document.querySelector('#engine').hidden"), true);
}
