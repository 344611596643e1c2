//! Proofs and certificates through the API.

use std::collections::HashSet;
use std::fs;

use crownhead_core::{Color, Move, Position, Variant};
use crownhead_tables::Tables;
use serde_json::{Value, json};

use super::server::{Server, list, text};
use super::{FIRST_POSITION, SMALL_DRAW};
use crate::common::Db;

fn allows(bound: &Value, value: &Value) -> bool {
    match text(bound) {
        "unknown" => true,
        "at-least-draw" => value != "loss",
        "at-most-draw" => value != "win",
        _ => bound == value,
    }
}

/// The answers for the first positions of a certificate, breadth first.
fn walk(server: &Server, proof: &str, root: &str) -> Vec<Value> {
    let mut positions = vec![Position::from_fen(Variant::English, root).unwrap()];
    let (mut seen, mut answers) = (HashSet::new(), Vec::new());
    while let Some(&position) = positions.get(answers.len()).filter(|_| answers.len() < 400) {
        let answer = server.get(&format!("{proof}/query?fen={position}")).json();
        let covered = list(&answer["covered"]).iter();
        let next = covered.map(|played| position.play_line(text(played)).unwrap());
        positions.extend(next.filter(|&next| seen.insert(next)));
        answers.push(answer);
    }
    answers
}

#[test]
fn every_label_of_a_walk_agrees_with_larger_tables() {
    let (db, truth) = (Db::with_tables("--pieces 3"), Db::with_tables("--pieces 4"));
    let server = Server::start(&db, "");
    for (root, value) in [(SMALL_DRAW, "draw"), (FIRST_POSITION, "win")] {
        let proof = server.prove(root, 600.0);
        let ending = server.ending(&proof);
        assert_eq!(
            (text(&ending["value"]), text(&ending["stop"])),
            (value, "finished")
        );
        let answers = walk(&server, &proof, root);
        assert!(answers.len() > 50 && answers[0]["value"] == value);
        let fens: Vec<_> = answers.iter().map(|answer| text(&answer["fen"])).collect();
        for (walked, exact) in answers.iter().zip(truth.answers("", &fens)) {
            assert!(walked["in_certificate"] == true && walked["value"] != "unknown");
            assert!(allows(&walked["value"], &exact["value"]), "{walked}");
            for label in list(&walked["moves"]) {
                let mut moves = list(&exact["moves"]).iter();
                let truth = moves.find(|it| it["move"] == label["move"]).unwrap();
                assert!(allows(&label["value"], &truth["value"]), "{walked}");
                if label["move"] == walked["choice"] {
                    assert!(["win", "draw", "at-least-draw"].contains(&text(&label["value"])));
                }
            }
        }
    }
}

#[test]
fn the_program_wins_by_a_certificate_against_any_defence() {
    let db = Db::with_tables("--pieces 3");
    let server = Server::start(&db, "--search-time 1000");
    let proof = server.ending(&server.prove(FIRST_POSITION, 600.0));
    let elsewhere = format!("/api/pool/move?fen=start&proof={}", text(&proof["id"]));
    server
        .get(&elsewhere)
        .fails(400, "bad_request", "english, not pool");
    let mut random = fastrand::Rng::with_seed(1);
    let truth = Db::with_tables("--material 0211 --metric dtw");
    let truth = Tables::open(truth.path(), Variant::English).unwrap();
    for game in 0..10 {
        let mut position = Position::from_fen(Variant::English, FIRST_POSITION).unwrap();
        let mut seen = HashSet::new();
        loop {
            assert!(seen.insert(position), "{position} repeats");
            let path = format!(
                "/api/english/move?fen={position}&proof={}",
                text(&proof["id"])
            );
            let played = server.get(&path).json();
            assert!(
                ["proof", "tables"].contains(&text(&played["source"])),
                "{played}"
            );
            position = position.play_line(text(&played["move"])).unwrap();
            // The first defence is the longest, and the others are random.
            let lasts = |&&reply: &&Move| {
                truth
                    .probe_distance(&position.play(reply))
                    .unwrap()
                    .unwrap()
                    .plies()
            };
            let replies = position.moves();
            let reply = match game {
                0 => replies.iter().max_by_key(lasts),
                _ => random.choice(replies.iter()),
            };
            let Some(&reply) = reply else {
                break;
            };
            position = position.play(reply);
        }
        assert_eq!(
            (position.turn(), position.value_without_moves()),
            (Color::Black, crownhead_core::Value::Loss)
        );
        assert!(
            game > 0 || 2 * seen.len() > 61,
            "the longest defence lasts at least 61 plies"
        );
    }
}

#[test]
fn a_certificate_passes_check_and_is_walked_again_only_where_it_can_be_checked() {
    let db = Db::with_tables("--pieces 3");
    let server = Server::start(&db, "");
    let proof = server.prove(SMALL_DRAW, 600.0);
    let ending = server.ending(&proof);
    let (file, bytes) = (
        db.path().join("a.cert"),
        server.get(&format!("{proof}/certificate")).body,
    );
    fs::write(&file, &bytes).unwrap();
    let checked = &db
        .run(&format!("check --json {}", file.display()))
        .exits(0)
        .json()[0];
    assert_eq!(checked["positions"], ending["certificate"]["positions"]);

    let upload = server.post("/api/proofs", &bytes).started();
    assert_eq!(server.ending(&upload)["certificate"], ending["certificate"]);
    assert_eq!(
        walk(&server, &upload, SMALL_DRAW),
        walk(&server, &proof, SMALL_DRAW)
    );
    server
        .post("/api/proofs", &bytes[..100])
        .fails(400, "bad_certificate", "truncated");
    server
        .post("/api/proofs", SMALL_DRAW)
        .fails(400, "bad_certificate", "not a crownhead");

    let small = Server::start(&db, "--memory 16M");
    let in_little_memory = small.post("/api/proofs", &bytes).started();
    assert_eq!(
        small.ending(&in_little_memory)["certificate"],
        ending["certificate"]
    );

    let without_tables = Server::start(&Db::empty(), "");
    let ending = without_tables.ending(&without_tables.post("/api/proofs", &bytes).started());
    assert_eq!(
        (text(&ending["value"]), text(&ending["failure"]["code"])),
        ("unknown", "missing_table")
    );
    assert!(text(&ending["failure"]["command"]).starts_with("crownhead generate --material"));
}

#[test]
fn a_false_certificate_proves_nothing_and_cannot_be_walked() {
    let start = Position::start(Variant::English);
    let forged = crate::common::unfounded(start, []);
    let server = Server::start(&Db::empty(), "");
    let proof = server.post("/api/proofs", forged.to_bytes()).started();
    let ending = server.ending(&proof);
    assert_eq!(
        (text(&ending["state"]), text(&ending["value"])),
        ("failed", "unknown")
    );
    assert!(text(&ending["failure"]["error"]).contains("nothing leads to a lemma"));
    for route in ["query?fen=start", "certificate"] {
        server
            .get(&format!("{proof}/{route}"))
            .fails(409, "not_proved", "no checked");
    }
}

#[test]
fn one_proof_runs_at_a_time_until_it_is_cancelled_or_out_of_time() {
    let db = Db::with_tables("--pieces 4");
    let server = Server::start(&db, "--threads 1");
    let proof = server.prove("start", 600.0);
    let refusal = server.post_json("/api/english/prove", json!({ "fen": "start" }));
    refusal.fails(503, "busy", "one proof runs at a time");
    assert!(refusal.header("retry-after").is_some());
    let lookup = server.get(&format!("/api/english?fen={FIRST_POSITION}"));
    assert_eq!(lookup.json()["value"], "win");
    assert_eq!(server.get(&proof).json()["state"], "searching");

    server.post(&format!("{proof}/cancel"), "").text(200);
    let ending = server.ending(&proof);
    assert_eq!(
        (text(&ending["stop"]), text(&ending["value"])),
        ("cancelled", "unknown")
    );
    assert_eq!(server.ending(&server.prove("start", 0.0))["stop"], "time");
}

#[test]
fn only_the_latest_proofs_are_kept() {
    let server = Server::start(&Db::empty(), "");
    let most = server.get("/api").json()["limits"]["stored_proofs"]
        .as_u64()
        .unwrap() as usize;
    let prove = |_| server.ending(&server.prove("W:W18:B14", 600.0))["id"].take();
    let ids: Vec<_> = (0..=most).map(prove).collect();
    let kept = server.get("/api/proofs").json();
    let kept: Vec<_> = list(&kept["proofs"])
        .iter()
        .rev()
        .map(|proof| proof["id"].clone())
        .collect();
    assert_eq!(kept, ids[1..]);
    server
        .get(&format!("/api/proofs/{}", text(&ids[0])))
        .fails(404, "unknown_proof", "latest");
}

#[test]
fn proofs_that_prove_nothing_displace_no_certificate() {
    let server = Server::start(&Db::empty(), "");
    let most = server.get("/api").json()["limits"]["stored_proofs"].as_u64();
    let real = server.prove("W:W18:B14", 600.0);
    server.ending(&real);
    for _ in 0..most.unwrap() + 2 {
        assert!(server.ending(&server.prove("start", 0.0))["certificate"].is_null());
    }
    server.get(&format!("{real}/certificate")).text(200);
    let kept = list(&server.get("/api/proofs").json()["proofs"]).len() as u64;
    assert_eq!(Some(kept - 1), most);
}

#[test]
fn a_claim_is_proved_or_refuted_and_each_move_can_be_settled() {
    let (db, truth) = (Db::with_tables("--pieces 3"), Db::with_tables("--pieces 4"));
    let server = Server::start(&db, "");
    let prove = |order| server.ending(&server.post_json("/api/english/prove", order).started());
    for (claim, is_true) in [("black-holds", true), ("white-wins", false)] {
        let proof = prove(json!({ "fen": SMALL_DRAW, "seconds": 600, "claim": claim }));
        assert!(proof["claim"] == claim && proof["claim_is_true"] == is_true);
        assert!(proof["value"] == "at-least-draw" && proof["stop"] == "finished");
    }
    let proof = prove(json!({ "fen": SMALL_DRAW, "seconds": 600, "each_move": true }));
    let values = |moves: &Value| -> HashSet<_> {
        let pair = |rated: &Value| format!("{} {}", rated["move"], rated["value"]);
        list(moves).iter().map(pair).collect()
    };
    let exact = &truth.answers("", &[SMALL_DRAW])[0];
    assert_eq!(values(&proof["moves"]), values(&exact["moves"]));
}

#[test]
fn a_crowded_certificate_frees_its_slot_at_the_limit_or_when_its_time_is_up() {
    for (options, field, expected) in [
        ("", "/failure/code", "too_complex"),
        ("--proof-time 0.01", "/stop", "time"),
    ] {
        let server = Server::start(&Db::empty(), options);
        let upload = server.post("/api/proofs", crate::common::crowded_certificate());
        let ending = server.ending(&upload.started());
        assert_eq!(ending.pointer(field).unwrap(), expected, "{ending}");
    }
}
