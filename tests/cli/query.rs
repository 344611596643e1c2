//! What `query` says, within the tables and beyond them.

use serde_json::{Value, json};

use crate::common::{Db, Run, rows};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";

fn moves(answer: &Value) -> Vec<(&str, &str)> {
    let rated = answer["moves"].as_array().unwrap().iter();
    rated
        .map(|m| (m["move"].as_str().unwrap(), m["value"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_first_query_builds_what_it_needs() {
    let db = Db::empty();
    let refused = db.run(&format!("query --no-build {FIRST_POSITION}"));
    refused
        .exits(3)
        .prints(&format!("crownhead generate --for {FIRST_POSITION}"));
    assert!(db.files().is_empty());

    let first = db.run(&format!("query --json {FIRST_POSITION}"));
    let answer = &first.exits(0).says("Building").json()[0];
    let fields = ["fen", "value", "plies", "metric"].map(|field| answer[field].clone());
    assert_eq!(json!(fields), json!([FIRST_POSITION, "win", null, null]));
    assert_eq!(moves(answer).len(), 6);

    let second = db.run(&format!("query {FIRST_POSITION}"));
    second
        .exits(0)
        .prints("White to move: win")
        .prints("| 29    30    31    32");
    assert_eq!(second.stderr, "");
}

#[test]
fn every_typed_position_gets_its_value_or_its_cause() {
    let db = Db::empty();
    let mut causes = [
        "stray letter 'W'",
        "square 33",
        "square 18 is used twice",
        "man on 2 stands on its crowning row; write K2",
        "side to move is missing",
        "White has 13 pieces",
        "board is empty",
        "--variant international",
        "second move: \"11-16\" is illegal; the legal moves are 21-17, 22-17,",
    ]
    .into_iter();
    for row in rows(include_str!("../fixtures/typed-positions.tsv")) {
        let run = Run::of(db.command("query --json").arg(row[0]));
        if row[1] == "error" {
            run.exits(2).says(causes.next().unwrap());
            assert!(run.json()[0]["error"].is_string());
        } else {
            assert_eq!(run.exits(0).json()[0]["value"], row[1], "{row:?}");
        }
    }
    assert_eq!(causes.next(), None);
}

#[test]
fn captures_with_the_same_ends_are_told_apart() {
    let run = Db::empty().run("query --json B:W14-15,22-23:B10-11");
    let answer = &run.exits(0).json()[0];
    assert!(moves(answer).contains(&("10x19x26", "draw")));
    assert!(moves(answer).contains(&("10x17x26", "loss")));
}

#[test]
fn moves_come_best_first_and_an_only_move_is_marked() {
    let db = Db::with_tables("--pieces 3 --metric dtw");
    let mut values = super::english::up_to(3, include_str!("../fixtures/english-values-6.tsv"), 0);
    values.truncate(300);
    let positions = Vec::from_iter(values.iter().map(|row| row[0]));
    let mut marked = Vec::new();
    for answer in db.answers("", &positions) {
        let rated = answer["moves"].as_array().unwrap();
        let merit = |m: &Value| match (m["value"].as_str(), m["plies"].as_i64()) {
            (Some("win"), Some(plies)) => 1000 - plies,
            (Some("loss"), Some(plies)) => plies - 1000,
            _ => 0,
        };
        assert!(rated.is_sorted_by_key(|m| -merit(m)), "{answer}");
        let keeping = rated.iter().filter(|m| m["value"] == answer["value"]);
        let is_only = keeping.count() == 1 && rated.len() > 1;
        for (index, rated) in rated.iter().enumerate() {
            assert_eq!(rated["only"], is_only && index == 0, "{answer}");
        }
        marked.extend(is_only.then(|| answer["fen"].as_str().unwrap().to_owned()));
    }
    db.run(&format!("query {}", marked[0]))
        .exits(0)
        .prints("only move");
}

#[test]
fn beyond_the_tables_it_names_the_prover_and_builds_nothing() {
    let db = Db::empty();
    let run = Run::of(
        db.command("query --json --variant russian")
            .arg("c3-d4 f6-g5"),
    );
    let answer = &run
        .exits(3)
        .says("crownhead prove W:")
        .says("--variant russian")
        .json()[0];
    assert_eq!(answer["value"], "unknown");
    assert!(moves(answer).iter().all(|rated| rated.1 == "unknown"));
    assert!(db.files().is_empty());
}

#[test]
fn moves_that_reach_the_tables_give_a_bound() {
    let db = Db::with_tables("--pieces 3");
    let run = db.run("query --json --no-build B:WK5,14:B2,7");
    let answer = &run.exits(3).json()[0];
    assert_eq!(answer["value"], "at-least-draw");
    let expected = [("7-10", "draw"), ("2-6", "unknown"), ("7-11", "unknown")];
    assert_eq!(moves(answer), expected);
    assert_eq!(answer["moves"][0]["only"], false);

    // Whatever is said of a larger position must admit its true value.
    let truths = rows(include_str!("../fixtures/english-values-6.tsv"));
    let list = Vec::from_iter(truths.iter().map(|row| row[0])).join("\n");
    let answers = db
        .run_with_input("query --json --no-build --file -", list)
        .exits(3)
        .json();
    assert_eq!(answers.len(), truths.len());
    for (truth, answer) in truths.iter().zip(&answers) {
        let is_admitted = match answer["value"].as_str().unwrap() {
            "unknown" => true,
            "at-least-draw" => truth[1] != "loss",
            "at-most-draw" => truth[1] != "win",
            exact => truth[1] == exact,
        };
        assert!(is_admitted, "{answer}");
    }
}

#[test]
fn a_batch_goes_on_past_a_bad_item() {
    let run = Db::empty().run("query --json B:W32:B28 W:W33:B4 start");
    let answers = run.exits(2).json();
    assert_eq!(
        [&answers[0]["value"], &answers[2]["value"]],
        ["loss", "unknown"]
    );
    assert!(answers[1]["error"].is_string());
}

#[test]
fn a_line_of_moves_without_quotes_gets_a_hint() {
    Db::empty()
        .run("query 11-15 22-18")
        .exits(2)
        .says("in quotes: \"11-15 22-18\"");
}

#[test]
fn each_board_is_drawn_in_its_own_orientation() {
    let db = Db::empty();
    let page = |arguments| db.run(&format!("query --no-build {arguments}")).stdout;
    assert!(page("--variant spanish W:W1:BK32").contains("     w   |     4     3     2     1\n"));
    assert!(
        page("--variant italian W:WK1:BK32").contains("\n  W     .     .     .      |  1     2")
    );
    assert!(page("--variant russian W:Wa1:Bb8").contains("  1  w     .     .     .\n     a  b"));
}
