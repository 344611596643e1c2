//! English tables against the figures of other solvers.

use serde_json::Value;

use crate::common::{Db, rows};

const COUNTS: &str = include_str!("../fixtures/english-counts-6.tsv");
const VALUES: &str = include_str!("../fixtures/english-values-6.tsv");
const KINGSROW: &str = include_str!("../fixtures/kingsrow-values.tsv");
const CLASSICS: &str = include_str!("../fixtures/classics.tsv");

/// The rows whose position, in some column, has at most so many pieces.
pub fn up_to(pieces: usize, table: &str, column: usize) -> Vec<Vec<&str>> {
    let mut rows = rows(table);
    rows.retain(|row| row[column].matches(',').count() + 2 <= pieces);
    assert!(!rows.is_empty());
    rows
}

pub fn of_material<'a>(objects: &'a [Value], material: &str) -> &'a Value {
    let found = objects.iter().find(|row| row["material"] == material);
    found.unwrap_or_else(|| panic!("{material} is missing"))
}

pub fn assert_values(db: &Db, options: &str, rows: &[Vec<&str>], column: usize) -> Vec<Value> {
    let positions: Vec<_> = rows.iter().map(|row| row[column]).collect();
    let answers = db.answers(options, &positions);
    for (row, answer) in rows.iter().zip(&answers) {
        assert_eq!(answer["value"], row[column + 1], "{row:?}");
    }
    answers
}

fn assert_counts(object: &Value, row: &[&str]) {
    let quiet = &object["no_capture"];
    let all = ["positions", "wins", "draws", "losses"].map(|field| object[field].to_string());
    let no_capture = ["wins", "draws", "losses"].map(|field| quiet[field].to_string());
    assert_eq!([&all[..], &no_capture].concat(), row[1..8], "{}", row[0]);
}

#[test]
fn six_pieces_have_the_known_counts_and_values() {
    let db = Db::with_tables("--pieces 6");
    let stats = db.run("stats --json").exits(0).json();
    let recounts = db.run("verify --deep --full --json").exits(0).json();
    let expected = rows(COUNTS);
    assert_eq!([expected.len(), stats.len(), recounts.len()], [155; 3]);
    for row in &expected {
        let (header, recount) = (of_material(&stats, row[0]), of_material(&recounts, row[0]));
        assert_counts(header, row);
        assert_counts(recount, row);
        assert_eq!(header["digest"], recount["digest"]);
    }
    assert_values(&db, "", &rows(VALUES), 0);
    assert_values(&db, "", &up_to(6, KINGSROW, 0), 0);
    assert_values(&db, "", &up_to(6, CLASSICS, 1), 1);
}

#[test]
fn distances_of_five_pieces_are_the_known_ones() {
    let db = Db::generated("--pieces 5 --metric dtw");
    db.run("verify --deep").exits(0);
    let positions = up_to(5, VALUES, 0);
    for (row, answer) in positions.iter().zip(assert_values(&db, "", &positions, 0)) {
        let plies = if row[1] == "draw" { "null" } else { row[2] };
        assert_eq!(answer["plies"].to_string(), plies, "{row:?}");
        assert_eq!(answer["metric"], "dtw");
        if let Some(best) = answer["moves"].get(0) {
            assert_eq!(best["plies"], answer["plies"], "{row:?}");
        }
    }
    assert_eq!(db.answers("", &["W:W6,11:B3,K25"])[0]["plies"], 93);

    let (stats, counts) = (db.run("stats --json").exits(0).json(), rows(COUNTS));
    assert_eq!(stats.len(), 85);
    for object in &stats {
        let row = counts.iter().find(|row| object["material"] == row[0]);
        let longest = &object["longest_win"];
        let plies = longest["plies"].as_u64().unwrap_or(0);
        assert_eq!(plies.to_string(), row.unwrap()[8], "{object}");
        if let Some(fen) = longest["fen"].as_str() {
            assert_eq!(db.answers("", &[fen])[0]["plies"], plies, "{fen}");
        }
    }
}
