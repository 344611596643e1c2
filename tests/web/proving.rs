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
