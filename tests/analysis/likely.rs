//! `analyze --engine`.

use std::fs;

use crate::common::Db;

/// Black's first move leaves two men for one, which any search of three plies sees.
const BLUNDER: &str = "[FEN \"B:W23,24,28:B11,14,15\"]\n1. 11-16 24-19 2. 15x24 28x19x12 *\n";

#[test]
fn likely_mistakes_stay_apart_from_proved_ones() {
    let db = Db::empty();
    let out = db.path().join("out.pdn");
    let run = db.run_with_input(
        &format!("analyze - --json --engine 0.05 --out {}", out.display()),
        BLUNDER,
    );
    let analyzed = run.exits(3).says("likely mistake").json().remove(0);
    let likely = &analyzed["likely_mistakes"][0];
    assert!(
        likely["ply"] == 1 && likely["move"] == "11-16" && likely["better"] == likely["line"][0]
    );
    assert!(likely["score_after"].as_f64() < likely["score_before"].as_f64());
    assert!(analyzed["value"] == "unknown" && analyzed["mistakes"][0].is_null());
    let annotated = fs::read_to_string(out).unwrap();
    assert!(
        annotated.contains("11-16 $6") && !annotated.contains("$2"),
        "{annotated}"
    );
    let unasked = db
        .run_with_input("analyze - --json", BLUNDER)
        .json()
        .remove(0);
    assert_eq!(unasked["likely_mistakes"], serde_json::json!([]));
}

#[test]
fn a_proved_mistake_is_not_also_a_likely_one() {
    let record = "[FEN \"W:WK19,K23:B12,K28\"]\n1. 19-16 12x19x26 *\n";
    let run =
        Db::with_tables("--pieces 4").run_with_input("analyze - --json --engine 0.05", record);
    let analyzed = run.exits(0).json().remove(0);
    assert!(analyzed["mistakes"][0]["ply"] == 1 && analyzed["likely_mistakes"][0].is_null());
}
