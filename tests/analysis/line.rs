use crownhead_core::{Position, Variant};
use serde_json::Value;

use super::four_pieces;
use crate::common::Db;

const FIRST_POSITION: &str = "W:W6,11:B3,K25";

fn end_of_line(fen: &str, answer: &Value) -> Position {
    let line = answer["line"].as_array().unwrap();
    assert_eq!(line[0], answer["moves"][0]["move"]);
    let moves: Vec<_> = line.iter().map(|text| text.as_str().unwrap()).collect();
    let start = Position::from_fen(Variant::English, fen).unwrap();
    start.play_line(&moves.join(" ")).unwrap()
}

#[test]
fn a_won_line_ends_the_game_in_either_metric() {
    let db = four_pieces();
    let plain = &db.answers("", &[FIRST_POSITION])[0];
    assert!(plain["metric"].is_null() && plain.get("line").is_none());

    let answer = &db.answers("--line", &[FIRST_POSITION])[0];
    assert_eq!(
        (&answer["metric"], &answer["plies"]),
        (&"dtc".into(), &1.into())
    );
    assert!(end_of_line(FIRST_POSITION, answer).moves().is_empty());
    assert_eq!(answer["line"].as_array().unwrap().len() % 2, 1);
    db.run(&format!("query --line {FIRST_POSITION}"))
        .prints("distance to conversion")
        .prints("White wins.");

    db.run("generate --pieces 4 --metric dtw").exits(0);
    let answer = &db.answers("--line", &[FIRST_POSITION])[0];
    assert_eq!(
        (&answer["metric"], &answer["plies"]),
        (&"dtw".into(), &93.into())
    );
    assert_eq!(answer["line"].as_array().unwrap().len(), 93);
    assert!(end_of_line(FIRST_POSITION, answer).moves().is_empty());
    assert_eq!(answer["exceeds_move_limit"], false);
}

#[test]
fn saved_lines_are_confirmed_without_a_mistake() {
    let db = four_pieces();
    let out = db.path().join("lines.pdn");
    let positions = [FIRST_POSITION, "B:WK19,K23:B12,K28", "B:WK26,K27:B21,K25"];
    let answers = db.answers(&format!("--out {}", out.display()), &positions);
    let audits = db
        .run(&format!("analyze --json {}", out.display()))
        .exits(0)
        .json();
    assert_eq!(audits.len(), 3);
    for ((answer, audit), value) in answers.iter().zip(&audits).zip(["win", "draw", "loss"]) {
        assert_eq!(
            (&audit["claimed"], &audit["verdict"]),
            (&value.into(), &"confirmed".into())
        );
        assert_eq!(
            audit["plies_played"],
            answer["line"].as_array().unwrap().len()
        );
        assert!(audit["plies_played"] != 0 && audit["mistakes"] == Value::Array(Vec::new()));
    }
    let stars = |answer: &Value| answer["only_plies"].as_array().unwrap().len();
    let stars: usize = answers.iter().map(stars).sum();
    assert!(stars > 0);
    assert_eq!(
        std::fs::read_to_string(out).unwrap().matches("$7").count(),
        stars
    );
}

#[test]
fn a_position_beyond_the_tables_has_no_line() {
    let run = Db::empty().run("query --line --json start");
    assert!(run.exits(3).json()[0].get("line").is_none());
}

#[test]
fn a_win_names_the_distance_table_of_its_successors_if_that_is_missing() {
    let db = Db::with_tables("--pieces 4 --metric dtw");
    std::fs::remove_file(db.path().join("english/0111.dtw")).unwrap();
    let answer = db
        .run("query --json W:WK6,9:BK15")
        .exits(0)
        .json()
        .remove(0);
    assert_eq!(answer["missing_tables"], serde_json::json!(["0111.dtw"]));
}

#[test]
fn an_answer_keeps_to_one_metric_and_names_the_distance_tables_that_it_lacks() {
    let (db, fen) = (
        Db::with_tables("--pieces 4 --metric dtw"),
        "B:WK6,K22,K29:BK15",
    );
    let whole = db.answers("--line", &[fen]).remove(0);
    assert_eq!(
        (&whole["metric"], &whole["plies"]),
        (&"dtw".into(), &18.into())
    );
    for name in ["0201", "0102"] {
        std::fs::remove_file(db.path().join(format!("english/{name}.dtw"))).unwrap();
    }
    let run = db.run(&format!("query --json --line {fen}"));
    let answer = run.exits(0).says("0102.dtw, 0201.dtw").json().remove(0);
    assert_eq!(
        answer["missing_tables"],
        serde_json::json!(["0102.dtw", "0201.dtw"])
    );
    let mut without = four_pieces().answers("--line", &[fen]).remove(0);
    without["missing_tables"] = answer["missing_tables"].clone();
    assert_eq!(
        (&answer["metric"], &answer["plies"], &answer["moves"]),
        (&"dtc".into(), &without["plies"], &without["moves"])
    );

    let (_, command) = run.stderr.split_once("run: crownhead ").unwrap();
    db.run(command).exits(0);
    assert_eq!(db.answers("--line", &[fen]), [whole]);
}

#[test]
fn a_win_by_one_move_has_its_line_and_commands_for_the_open_moves() {
    let (db, fen) = (Db::empty(), "W:WK46,K47,K48:BK5");
    let query = format!("query --variant international --no-build --line {fen}");
    db.run(&query).exits(0).prints("Some moves lead beyond");
    let answer = db.run(&format!("{query} --json")).exits(0).json().remove(0);
    let line = answer["line"].as_array().unwrap();
    let line: Vec<_> = line.iter().map(|text| text.as_str().unwrap()).collect();
    let start = Position::from_fen(Variant::International, fen).unwrap();
    assert!(start.play_line(&line.join(" ")).unwrap().moves().is_empty());
    assert!(answer["value"] == "win" && line.len() == 3 && answer["plies"].is_null());

    let [build, prove] = [0, 1].map(|nth| answer["settle_with"][nth].as_str().unwrap());
    assert!(prove.starts_with(&format!("crownhead prove {fen} --each-move")));
    db.run(build.strip_prefix("crownhead").unwrap()).exits(0);
    let settled = db.run(&format!("{query} --json")).exits(0).json().remove(0);
    assert!(settled.get("settle_with").is_none() && settled["plies"].is_number());
}
