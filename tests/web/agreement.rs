//! The library, `query`, `analyze` and the API give one answer.

use std::fs;

use crownhead::{Color, Database, Monitor, Position, QueryOptions, Variant};
use crownhead_core::random;
use serde_json::{Value, json};

use super::server::{Server, list};
use crate::common::Db;

/// Only its moves settle this one with the tables of 4 pieces.
const WON_BY_ITS_MOVES: &str = "W:WK4,K6,K24:B11,20";

fn seeded(db: &Database) -> Vec<Position> {
    let mut rng = fastrand::Rng::with_seed(11);
    let strew = |nth: usize| {
        let owners = Color::ALL
            .into_iter()
            .cycle()
            .take([3, 4, 5, 5, 5, 6][nth % 6]);
        random::strewn(db.variant(), Color::ALL[nth / 6 % 2], owners, 0.5, &mut rng)
    };
    let first = db.position(WON_BY_ITS_MOVES).ok();
    first
        .into_iter()
        .chain((0..900).filter_map(strew))
        .collect()
}

/// The values, once all four have been found to agree.
fn agreed_values(directory: &Db, server: &Server) -> Vec<Value> {
    let db = Database::open(directory.path(), Variant::English).unwrap();
    let positions = seeded(&db);
    let fens = Vec::from_iter(positions.iter().map(Position::fen));
    let queried = directory.run_with_input("query --json --no-build --file -", fens.join("\n"));
    let mut queried = queried.exits(3).json();
    let served = server.post_json("/api/english/batch", json!({ "positions": fens }));
    assert_eq!(list(&served.json()["answers"]), queried);

    let records = fens
        .iter()
        .map(|fen| format!("[GameType \"21\"]\n[FEN \"{fen}\"]\n*\n\n"));
    let audited = directory
        .run_with_input("analyze --json -", records.collect::<String>())
        .json();
    assert_eq!([queried.len(), audited.len()], [positions.len(); 2]);
    let mut options = QueryOptions::default();
    options.replies = true;
    for ((position, object), audit) in positions.iter().zip(&mut queried).zip(audited) {
        let query = db.query(position, &options, &Monitor::default()).unwrap();
        let commands = object.as_object_mut().unwrap().remove("settle_with");
        assert_eq!(json!(query), *object);
        assert_eq!(
            query.remedies().len(),
            commands.map_or(0, |commands| list(&commands).len())
        );
        assert_eq!(audit["value"], object["value"], "{position}");
    }
    queried
        .iter()
        .map(|object| object["value"].clone())
        .collect()
}

#[test]
fn every_front_end_agrees_with_and_without_missing_tables() {
    let db = Db::with_tables("--pieces 4");
    let server = Server::start(&db, "--search-time 1000");
    let whole = agreed_values(&db, &server);
    assert_eq!(whole[0], "win");
    for kind in ["win", "draw", "loss", "at-least-draw", "unknown"] {
        assert!(whole.contains(&json!(kind)), "no position is {kind}");
    }

    for name in ["0201", "1102", "0211", "1010"] {
        fs::remove_file(db.path().join(format!("english/{name}.wdl"))).unwrap();
    }
    let unknown = |values: &[Value]| values.iter().filter(|value| *value == "unknown").count();
    assert!(unknown(&agreed_values(&db, &server)) > unknown(&whole));
}
