//! `best`.

use crownhead::{Position, Variant};
use serde_json::Value;

use crate::common::{Db, Run};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";

#[track_caller]
fn best(db: &Db, position: &str, options: &str) -> Value {
    let mut command = db.command(&format!("best --json --threads 1 {options}"));
    Run::of(command.arg(position)).exits(0).json().remove(0)
}

#[test]
fn a_score_is_never_a_value() {
    // The search sees the end of the game, and still proves nothing.
    let found = best(&Db::empty(), "W:WK18:B5", "--depth 9");
    assert_eq!(
        (&found["move"], &found["score"]),
        (&"18-14".into(), &1.0.into())
    );
    assert_eq!(
        [&found["value"], &found["moves"][0]["value"]],
        ["unknown"; 2]
    );
    assert_eq!(found["source"], "engine");
}

#[test]
fn inside_the_tables_it_plays_the_line_of_a_query() {
    let db = Db::with_tables("--pieces 4");
    for position in [FIRST_POSITION, "W:WK32:BK1", "B:WK19,K27:B12,K28"] {
        let (found, query) = (
            best(&db, position, "--depth 1 --multipv 9"),
            db.answers("--line", &[position]),
        );
        let moves = |it: &Value| {
            Vec::from_iter(
                it["moves"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| [it["move"].clone(), it["value"].clone()]),
            )
        };
        assert_eq!(
            (&found["value"], &found["line"]),
            (&query[0]["value"], &query[0]["line"])
        );
        assert_eq!(moves(&found), moves(&query[0]));
        assert!(found["source"] == "tables" && found["score"].is_null());
    }
}

#[test]
fn with_no_time_for_the_tables_it_still_keeps_the_value() {
    let db = Db::with_tables("--pieces 4");
    let found = best(&db, FIRST_POSITION, "--time 0");
    assert_eq!(
        [&found["source"], &found["moves"][0]["value"]],
        ["value", "win"]
    );
}

#[test]
fn the_search_sees_into_exact_and_bound_tables() {
    let shot = "W:W23,24,28:B14,15,16";
    let score = |db: &Db, position, depth| best(db, position, depth)["score"].as_f64().unwrap();
    assert!(score(&Db::empty(), shot, "--depth 5") < 1.0);
    assert_eq!(
        score(&Db::with_tables("--pieces 4"), shot, "--depth 5"),
        1.0
    );

    let bounded = Db::with_tables("--pieces 4 --max-kings 1 --exact-pieces 3");
    let listed = Db::with_tables("--pieces 4")
        .run("positions --material 2020 --value draw --no-capture --sample 12 --json")
        .json();
    let found = listed
        .iter()
        .map(|it| best(&bounded, it["fen"].as_str().unwrap(), "--depth 4"));
    let held =
        Vec::from_iter(found.filter(|it| it["value"] == "draw" || it["value"] == "at-least-draw"));
    assert!(!held.is_empty());
    for found in held {
        assert!(
            found["score"].as_f64().is_none_or(|score| score >= 0.0),
            "{found}"
        );
        assert!(
            found["value"] != "draw" || found["moves"][0]["value"] == "draw",
            "{found}"
        );
    }
}

#[test]
fn it_follows_a_certificate() {
    let db = Db::with_tables("--pieces 3");
    let file = db.path().join("first.cert").display().to_string();
    let proved = db
        .run(&format!("prove --json {FIRST_POSITION} --out {file}"))
        .exits(0)
        .json();
    let found = best(&db, FIRST_POSITION, &format!("--depth 2 --use {file}"));
    assert_eq!([&found["value"], &found["source"]], ["win", "proof"]);
    assert_eq!(found["move"], proved[0]["move"]);
    assert_eq!(best(&db, FIRST_POSITION, "--depth 2")["value"], "unknown");
    db.run(&format!("best start --variant russian --use {file}"))
        .exits(2)
        .says("is english, not russian");
}

#[test]
fn inside_the_tables_the_winner_avoids_a_third_repetition_and_the_loser_takes_it() {
    let db = Db::with_tables("--pieces 3");
    let twice = "B:WK2,K5:BK32 32-28 5-1 28-32 1-5 32-28 5-1 28-32";
    assert_eq!(best(&db, "W:WK1,K2:BK32", "--depth 9")["move"], "1-5");
    let found = best(&db, twice, "--depth 9");
    assert!(
        found["move"] != "1-5" && found["moves"][0]["value"] == "win",
        "{found}"
    );

    let twice = "W:WK1,K2:BK28 1-5 28-32 5-1 32-28 1-5 28-32 5-1";
    assert_eq!(best(&db, "B:WK1,K2:BK32", "--depth 9")["move"], "32-27");
    let found = best(&db, twice, "--depth 9");
    assert_eq!([&found["move"], &found["value"]], ["32-28", "loss"]);
}

#[test]
fn the_moves_behind_a_position_count_for_repetitions() {
    let (db, round) = (Db::empty(), " 32-28 1-5 28-32 5-1");
    let found = best(&db, "W:WK30,K31,K32:BK1 32-28 1-5 28-32", "--depth 6");
    assert_eq!(
        (&found["move"], &found["score"]),
        (&"5-1".into(), &0.0.into())
    );
    let found = best(
        &db,
        &format!("[FEN \"W:WK32:BK1\"]{round}{round}"),
        "--depth 2",
    );
    assert!(found["end"] == "repetition" && found["move"].is_string());
    let over = best(&db, "B:W14:B10 10x17", "");
    assert!(over["end"] == "no_moves" && over["value"] == "loss" && over["move"].is_null());
}

#[test]
fn every_game_gets_its_best_moves_and_live_output() {
    let db = Db::empty();
    for &variant in Variant::ALL {
        let found = best(
            &db,
            "start",
            &format!("--variant {variant} --nodes 5000 --multipv 2"),
        );
        assert_eq!(found["nodes"], 5000);
        let [first, second] = [0, 1].map(|place| found["moves"][place]["move"].as_str().unwrap());
        assert!(first != second && Position::start(variant).parse_move(second).is_ok());
    }
    db.run("best start --depth 3")
        .exits(0)
        .says("depth  3")
        .prints("by the engine's guess");
    assert_eq!(db.run("best start --depth 3 --quiet").exits(0).stderr, "");
}

#[test]
fn bad_requests_name_their_cause() {
    let db = Db::empty();
    db.run("best start --depth 0").exits(2).says("at least 1");
    db.run("best start --multipv 0").exits(2).says("--multipv");
    db.run("best start --hash 1G --memory 64M")
        .exits(2)
        .says("hash table");
    db.run("best 11-15,11-15").exits(2).says("second move");
    db.run("best start --use absent.cert")
        .exits(1)
        .says("absent.cert");
}

#[test]
fn a_directory_without_tables_is_named() {
    let db = Db::with_tables("--pieces 2");
    let notes = |options: &str| {
        db.run(&format!("best start --depth 1 --json {options}"))
            .exits(0)
            .stderr
            .clone()
    };
    assert!(notes("--db mistyped").contains(
        "mistyped has no english tables; run: crownhead generate --pieces 4 --db mistyped"
    ));
    assert!(
        notes("--variant russian").contains("for those of another game, give --variant english")
    );
    for options in ["", "--db mistyped --table-pieces 0"] {
        assert!(!notes(options).contains("has no"), "{options}");
    }
}
