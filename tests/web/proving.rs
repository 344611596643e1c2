//! Proofs in the page: in two tabs, through outages, and of each kind.

use super::page::Page;
use super::server::list;
use super::{FIRST_POSITION, SMALL_DRAW};

/// Starts a proof that never ends, with a double click.
fn prove_the_start(page: &mut Page) {
    page.tool("prover");
    page.fill("#prove-seconds", "600");
    let point = page.locate("#prove");
    page.click_at(point, 1);
    page.click_at(point, 2);
    page.shows("#proof-news", "nodes");
}

#[test]
fn one_proof_is_seen_in_both_tabs_and_after_a_reload() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.tool("prover");
    let first = page.browser.open_tab();
    page.resize(1280, 900);
    page.visit("");
    prove_the_start(&mut page);
    page.reload();
    page.shows("#proof-forecast", "The whole proof may take");
    page.click("#prove-here");
    assert!(page.texts("#prover-error .failure").is_empty());
    assert_eq!(
        list(&page.server.get("/api/proofs").json()["proofs"]).len(),
        1
    );

    page.browser.return_to(first);
    page.shows("#proof-news", "nodes");
    page.click("#cancel-proof");
    page.shows("#proofs", "Cancelled");
}

#[test]
fn a_proof_is_followed_through_an_outage_and_said_to_be_gone_after_a_restart() {
    let Some(mut page) = Page::open("--pieces 3") else {
        return;
    };
    prove_the_start(&mut page);
    page.set_offline(true);
    page.sees("#offline", "Trying again");
    page.tap("#cancel-proof");
    page.sees("#proof-news", "Stopping");
    page.set_offline(false);
    page.shows("#proofs", "Cancelled");

    prove_the_start(&mut page);
    page.restart_server();
    page.shows("#prover-error", "is gone");
    assert!(page.texts("#proofs li").is_empty() && page.is_in_sight("#board"));

    page.visit(&format!("#fen={SMALL_DRAW}"));
    page.tool("prover");
    page.fill("#prove-seconds", "600");
    page.choose("#prove-claim", 1);
    page.click("#prove");
    page.shows("#proofs", "Proved: Black cannot lose. The claim is true.");
    page.shows(".walking", "Walking");
    for _ in 0..17 {
        page.server.ending(&page.server.prove("start", 0.0));
    }
    page.reload();
    page.shows("#verdict", "Black cannot lose");
    page.restart_server();
    page.shows("#remarks", "no proof");
    page.shows("#verdict", "Unknown");
}

#[test]
fn a_certificate_in_parts_is_opened_and_walked() {
    let Some(mut page) = Page::open("--pieces 4 --exact-pieces 3 --max-kings 1") else {
        return;
    };
    let file = page.db.path().join("parts.cert");
    let prove = format!(
        "prove {FIRST_POSITION} --threads 1 --out {}",
        file.display()
    );
    page.db.run(&prove).exits(0);
    page.tool("prover");
    page.upload("#certificate-file", &file);
    page.shows("#verdict", "Proved by the certificate");
    page.shows("#proofs", " lemmas in ");
    let winner = page.text("#verdict h2");
    assert!(winner.ends_with("wins"));
    page.hold("ArrowRight", 300);
    page.shows("#verdict", "The game is over");
    assert_eq!(page.text("#verdict h2"), winner);
}

#[test]
fn the_exact_value_is_proved_after_a_claim_and_each_row_names_its_question() {
    let Some(mut page) = Page::open("--pieces 3") else {
        return;
    };
    page.visit(&format!("#fen={SMALL_DRAW}"));
    page.tool("prover");
    page.fill("#prove-seconds", "600");
    page.choose("#prove-claim", 2);
    page.click("#prove");
    page.shows("#verdict", "White cannot lose");
    page.shows("#prove-here", "Prove the exact value");
    page.click("#prove-here");
    page.shows("#verdict", "Draw");

    page.visit(&format!("#fen={FIRST_POSITION}"));
    page.tool("prover");
    page.fill("#prove-seconds", "600");
    page.click("#prove-here");
    page.shows("#prove-here", "Prove the other moves");
    page.click("#prove-here");
    page.shows("#proofs", "are settled");
    assert_eq!(
        page.texts(".question"),
        ["Each move", "The value", "The value", "White cannot lose"]
    );

    let played = page.text(".walk-move").replace("Walk ", "");
    page.click(".walk-move");
    page.shows("#verdict", "Proved by the certificate");
    assert_eq!(page.texts("#move-list [aria-current]"), [played]);
}

#[test]
fn the_moves_that_take_long_get_the_time_that_the_others_leave() {
    let Some(page) = Page::open("--pieces 2") else {
        return;
    };
    // Of Black's seven moves, only the few that give nothing away are hard.
    let order = r#"{"fen": "B:W21,22,23,24,25,26,27,28:B5,6,7,8,9,10,11,12", "seconds": 1.5, "each_move": true}"#;
    let proof = page
        .server
        .ending(&page.server.post("/api/english/prove", order).started());
    assert!(
        proof["stop"] == "time" && proof["seconds"].as_f64() >= Some(1.5),
        "{proof}"
    );
}

#[test]
fn neither_a_tried_move_nor_a_checked_certificate_touches_the_game_in_play() {
    let Some(mut page) = Page::open("--pieces 4") else {
        return;
    };
    let file = page.db.path().join("other.cert");
    page.db
        .run(&format!("prove {FIRST_POSITION} --out {}", file.display()))
        .exits(0);
    page.visit("#fen=W:W6,11:B3,K25&moves=6-2,3-7&play=White");
    page.click("#audit");
    page.click(".finding button");
    assert_eq!(page.texts(".variation .ply button"), ["6-1"]);
    page.click("#resume");
    let fen = page.fen();
    page.tool("prover");
    page.upload("#certificate-file", &file);
    page.shows("#remarks", "has passed its check");
    page.shows(".playing", "You play White");
    assert_eq!(
        page.texts("#move-list > .line > .ply button"),
        ["6-2", "3-7"]
    );
    assert_eq!(page.fen(), fen);
}

#[test]
fn tables_that_are_built_meanwhile_appear_with_their_values() {
    let Some(mut page) = Page::open("--pieces 2") else {
        return;
    };
    page.visit("#variant=pool&page=tables");
    page.shows("#tables", "There are none yet");
    page.db.run("generate --variant pool --pieces 2").exits(0);
    page.shows("#tables", "4 materials");
    page.visit("#fen=W:WK6,K9:BK15");
    page.shows("#verdict", "Unknown");
    page.db.run("generate --pieces 3").exits(0);
    page.shows("#verdict", "White wins");
}
