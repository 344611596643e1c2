//! Games against the program in the page.

use std::collections::HashMap;

use crownhead_core::{Position, Variant};
use serde_json::Value;

use super::FIRST_POSITION;
use super::page::{Page, square};

const TWO_KINGS: &str = "W:WK32:BK1";

/// What `analyze` makes of the saved game.
fn replayed(page: &mut Page) -> Value {
    let saved = page.download("#save-pdn", "game.pdn");
    let run = page.db.run(&format!("analyze --json {}", saved.display()));
    run.json().remove(0)
}

fn main_line(page: &mut Page) -> Vec<String> {
    page.texts("#move-list > .line > .ply button")
}

#[test]
fn a_whole_game_as_each_colour_ends_with_a_result_that_its_pdn_replays_to() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.tool("play");
    page.choose("#level", 2);
    page.click("#new-Black");
    for side in ["Black", "White"] {
        page.shows(".playing", &format!("You play {side}"));
        while page.texts("#new-game").is_empty() {
            // The last of the moves is the worst, where that is known.
            let is_warned = !page.texts("#play-on").is_empty();
            page.click(if is_warned {
                "#play-on"
            } else {
                "#moves li:last-child button"
            });
        }
        let (stated, result) = (page.text(".playing strong"), page.text(".result"));
        let audit = replayed(&mut page);
        assert_eq!(audit["fen"], page.fen());
        assert_eq!(audit["plies_played"], main_line(&mut page).len());
        page.shows("#verdict", "The game is over");
        if result.starts_with("Drawn") {
            assert_eq!(stated, "The game is drawn.");
        } else {
            assert!(audit["claimed"] == "loss" && audit["verdict"] == "confirmed");
            assert_eq!(stated == "You have won.", result.starts_with(side));
        }
        page.click("#new-game");
    }
}

/// Moves of two kings that neither meet nor bring a position about three times.
fn wandering(plies: usize) -> Vec<String> {
    let mut position = Position::from_fen(Variant::English, TWO_KINGS).unwrap();
    let mut visits = HashMap::from([(position, 1)]);
    let step = |_| {
        let is_quiet = |next: Position| {
            let is_safe = |next: Position| !next.can_capture(next.turn());
            is_safe(next) && next.moves().iter().any(|&reply| is_safe(next.play(reply)))
        };
        let moves = position.moves();
        let quiet = moves
            .iter()
            .filter(|&&played| is_quiet(position.play(played)));
        let played = *quiet
            .min_by_key(|&&played| visits.get(&position.play(played)))
            .unwrap();
        let text = position.move_text(played);
        position = position.play(played);
        *visits.entry(position).or_default() += 1;
        assert!(visits[&position] < 3);
        text
    };
    (0..plies).map(step).collect()
}

#[test]
fn repetition_and_the_move_count_rule_end_a_game() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    let shuffle = ["32-28", "1-5", "28-32", "5-1"].repeat(2);
    let shuffle = Vec::from_iter(shuffle.into_iter().map(String::from));
    for (moves, words, termination) in [
        (shuffle, "three times", "repetition"),
        (wandering(80), "40 moves each", "move-count rule"),
    ] {
        let (last, before) = moves.split_last().unwrap();
        page.visit(&format!(
            "#fen={TWO_KINGS}&moves={}&play=Black",
            before.join(",")
        ));
        page.shows(".playing", "You play Black");
        page.click(&format!("#moves [data-move='{last}']"));
        page.reload();
        page.shows(".playing", "The game is drawn.");
        page.shows(".playing", words);
        assert_eq!(page.text(".result"), format!("Drawn · {termination}"));
        assert_eq!(replayed(&mut page)["plies_played"], moves.len());
        assert!(page.copied("#copy-pdn").contains("[Result \"1/2-1/2\"]"));
    }
}

#[test]
fn the_programs_move_is_refused_and_a_lost_game_is_not_won_by_changing_sides() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    page.visit(&format!("#fen={FIRST_POSITION}&play=White&moves=19-16"));
    page.click("#moves button");
    page.shows("#remarks", "makes its own moves");
    page.click_squares(&["12", "19"]);
    page.fill("#move-text", "12x19");
    page.press(&["Enter", "ArrowRight"]);
    assert_eq!(page.moves(), ["19-16"]);
    page.click("#play-on");
    page.shows(".playing", "The program has won");
    page.tool("play");
    page.click("#play-Black");
    page.shows(".playing", "You play Black");
    assert!(page.moves().len() == 1 && page.texts(".result").is_empty());
}

#[test]
fn taking_back_keeps_the_moves_and_resigning_states_the_result() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.tool("play");
    page.choose("#level", 0);
    page.click("#new-Black");
    page.click_squares(&["11", "15"]);
    let first = page.moves();
    page.click("#take-back");
    assert!(main_line(&mut page).is_empty());
    page.click_squares(&["9", "14"]);
    assert_eq!(page.texts(".variation button"), first);
    page.click("#resign");
    page.shows(".playing", "The program has won. Black resigned.");
    let (fen, audit) = (page.fen(), replayed(&mut page));
    assert!(audit["fen"] == fen && audit["claimed"] == "loss" && audit["plies_played"] == 2);
    assert_eq!(page.text("[data-color='White'] bdi"), "crownhead, level 1");
}

#[test]
fn a_game_goes_on_after_dropped_requests_and_a_restart() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.visit("#play=Black");
    page.set_offline(true);
    page.tap(&square("11"));
    page.tap(&square("16"));
    page.sees("#offline", "Trying again");
    assert!(page.moves() == ["11-16"] && page.is_in_sight("#board"));
    page.set_offline(false);
    page.shows(".playing", "The program played");

    page.server.stop();
    page.tap("#moves button");
    page.restart_server();
    page.shows(".playing", "The program played");
    assert_eq!(page.moves().len(), 4);
}

#[test]
fn the_strength_changes_within_a_game_and_play_goes_on_from_a_resignation() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.visit("#play=Black");
    page.tool("play");
    page.choose("#level", 0);
    page.eval("performance.clearResourceTimings()");
    page.click_squares(&["11", "15"]);
    let asked =
        "performance.getEntriesByType('resource').some((it) => it.name.endsWith('&depth=1'))";
    assert_eq!(page.eval(asked), true);
    assert_eq!(page.text("[data-color='White'] bdi"), "crownhead, level 1");
    page.click("#resign");
    let fen = page.fen();
    page.click("#play-Black");
    page.shows(".playing", "You play Black");
    assert_eq!((page.fen(), page.moves().len()), (fen, 2));
}

#[test]
fn the_end_of_a_game_names_its_own_rule() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.visit("#variant=philosophy&fen=W:WRc3:BRd4,h8&moves=c3xe5");
    page.shows("#verdict", "Black has lost its royal piece.");
    page.visit("#variant=international&fen=W:WK47,50:BK2&moves=47-36,2-16,36-47,16-2,50-45,2-19,47-36,19-2,45-40,2-16");
    page.shows("#verdict", "5 moves each of a lone king");
}
