//! The API's values, moves and tables.

use std::fs;

use crownhead_core::{Position, Variant};
use serde_json::json;

use super::FIRST_POSITION;
use super::server::{Server, list, text};
use crate::common::Db;

/// Positions from all stages of some random games, and so on both sides of the tables' edge.
fn random_positions(variant: Variant) -> Vec<String> {
    let (mut random, mut fens) = (fastrand::Rng::with_seed(7), Vec::new());
    for _ in 0..3 {
        let game = crownhead_core::random::game(Position::start(variant), 300, &mut random);
        fens.extend(game.iter().rev().step_by(7).map(Position::fen));
    }
    fens
}

#[test]
fn answers_are_those_of_query_byte_for_byte_in_every_game() {
    let db = Db::with_tables("--pieces 4");
    db.run("generate --pieces 3 --metric dtw").exits(0);
    let server = Server::start(&db, "--search-time 1000");
    for &variant in Variant::ALL {
        db.run(&format!("generate --pieces 3 --variant {variant}"))
            .exits(0);
        let fens = random_positions(variant);
        for (option, line) in [("", false), ("--line", true)] {
            let query = format!("query --json --no-build --file - --variant {variant} {option}");
            let run = db.run_with_input(&query, fens.join("\n"));
            run.exits(3);
            let get = |fen| {
                server
                    .get(&format!("/api/{variant}?fen={fen}&line={line}"))
                    .text(200)
            };
            assert_eq!(fens.iter().map(get).collect::<String>(), run.stdout);
            let batch = json!({ "positions": fens, "line": line });
            let answers = server
                .post_json(&format!("/api/{variant}/batch"), batch)
                .json();
            assert_eq!(list(&answers["answers"]), run.json());
        }
    }
}

#[test]
fn a_batch_goes_on_past_a_bad_position() {
    let db = Db::with_tables("--pieces 4");
    let batch = json!({ "positions": ["W:W99:B1", FIRST_POSITION, "1. 11-15 22-18"] });
    let reply = Server::start(&db, "")
        .post_json("/api/english/batch", batch)
        .json();
    let answers = list(&reply["answers"]);
    assert_eq!(answers[0]["code"], "bad_position");
    assert_eq!(answers[1]["value"], "win");
    assert_eq!(answers[2]["moves"][0]["move"], "15x22");
}

#[test]
fn missing_tables_are_named_never_built_and_used_once_they_are_there() {
    let db = Db::empty();
    let server = Server::start(&db, &format!("--db {}", db.path().display()));
    let path = format!("/api/english?fen={FIRST_POSITION}&line=1");
    let unknown = server.get(&path).json();
    assert_eq!(unknown["value"], "unknown");
    let pdn = server.get(&format!("/api/english/pdn?fen={FIRST_POSITION}"));
    let command = pdn.fails(409, "missing_table", "beyond the tables")["command"].clone();
    assert_eq!(command, unknown["settle_with"][0]);
    assert!(text(&command).ends_with(&format!(" --db {}", db.path().display())));
    let listed = server.get("/api/russian/tables").json();
    assert!(text(&listed["command"]).contains("--variant russian"));
    assert_eq!(db.path().read_dir().unwrap().count(), 0);

    db.run(text(&command).strip_prefix("crownhead").unwrap())
        .exits(0);
    assert_eq!(server.get(&path).json()["metric"], "dtc");
    db.run("generate --pieces 4 --metric dtw").exits(0);
    assert_eq!(server.get(&path).json()["plies"], 61);
}

#[test]
fn a_damaged_table_is_an_error_until_it_is_rebuilt() {
    let db = Db::with_tables("--pieces 2");
    fs::write(db.path().join("english/0101.wdl"), "not a table").unwrap();
    let (server, path) = (Server::start(&db, ""), "/api/english?fen=W:WK32:BK1");
    server
        .get(path)
        .fails(500, "bad_table", "crownhead generate");
    let listed = server.get("/api/english/tables").json();
    assert!(text(&listed["tables"][0]["error"]).contains("0101.wdl"));
    assert_eq!(listed["tables"][1]["positions"], 868);
    db.run("generate --pieces 2").exits(0);
    assert_eq!(server.get(path).json()["value"], "draw");
}

#[test]
fn the_list_of_tables_agrees_with_stats() {
    let db = Db::with_tables("--pieces 3");
    db.run("generate --pieces 2 --metric dtw").exits(0);
    let listed = Server::start(&db, "").get("/api/english/tables").json();
    let stats = db.run("stats --json").exits(0).json();
    assert_eq!(list(&listed["tables"]).len(), stats.len());
    for (row, expected) in list(&listed["tables"]).iter().zip(stats) {
        assert_eq!(row["dtw"]["bytes"], expected["dtw"]["bytes"]);
        let fields = row.as_object().unwrap().iter();
        for (name, value) in fields.filter(|(name, _)| *name != "dtw") {
            assert_eq!(*value, expected[name], "{name}");
        }
    }
}

#[test]
fn the_line_as_pdn_is_the_file_that_query_writes() {
    let db = Db::with_tables("--pieces 4");
    let file = db.path().join("line.pdn");
    db.run(&format!("query {FIRST_POSITION} --out {}", file.display()))
        .exits(0);
    let server = Server::start(&db, "--search-time 1000");
    let reply = server.get(&format!("/api/english/pdn?fen={FIRST_POSITION}"));
    assert_eq!(reply.text(200), fs::read_to_string(file).unwrap());
}

#[test]
fn the_program_follows_best_play_to_the_end_without_distance_tables() {
    let db = Db::with_tables("--pieces 4");
    let server = Server::start(&db, "--search-time 1000");
    let mut position = Position::from_fen(Variant::English, FIRST_POSITION).unwrap();
    let reply = |position: Position| {
        server
            .get(&format!("/api/english/move?fen={position}"))
            .json()
    };
    for best in list(&db.answers("--line", &[FIRST_POSITION])[0]["line"]) {
        let played = reply(position);
        assert_eq!((&played["move"], text(&played["source"])), (best, "tables"));
        position = position.play_line(text(best)).unwrap();
    }
    assert!(position.moves().is_empty() && reply(position)["move"].is_null());
}

#[test]
fn beyond_the_tables_the_engine_moves_and_sees_a_shot() {
    let server = Server::start(&Db::empty(), "");
    // Only this move leaves Black's man no safe square.
    let played = server.get("/api/english/move?fen=W:WK18:B5").json();
    assert_eq!(
        (text(&played["move"]), text(&played["source"])),
        ("18-14", "engine")
    );
    for &variant in Variant::ALL {
        let played = server.get(&format!("/api/{variant}/move?fen=start")).json();
        Position::start(variant)
            .parse_move(text(&played["move"]))
            .unwrap();
    }
}

#[test]
fn searches_end_at_the_time_limit_and_lookups_do_not() {
    let db = Db::with_tables("--pieces 4");
    let server = Server::start(&db, "--search-time 0");
    let path = format!("/api/english?fen={FIRST_POSITION}");
    assert_eq!(server.get(&path).json()["value"], "win");
    let failure = server
        .get(&format!("{path}&line=1"))
        .fails(503, "time_limit", "0 seconds");
    assert_eq!(
        failure["command"],
        format!("crownhead query --line {FIRST_POSITION}")
    );
    let batch = server.post_json("/api/english/batch", json!({ "positions": ["start"] }));
    assert_eq!(batch.json()["answers"][0]["code"], "time_limit");

    let played = server
        .get(&format!("/api/english/move?fen={FIRST_POSITION}"))
        .json();
    assert_eq!(played["source"], "value");
    assert!(["19-15", "23-18", "23-26", "23-27"].contains(&text(&played["move"])));
}
