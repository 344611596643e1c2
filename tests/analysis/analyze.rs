use std::fs;

use serde_json::{Value, json};

use super::four_pieces;
use crate::common::{Db, Run};

/// First Position: White wins with the move, and draws without it.
const PROBLEMS: &str = "\
[Event \"Sound\"] [Result \"0-1\"] [FEN \"W:WK19,K23:B12,K28.\"] 0-1

[Event \"Unsound\"] [Result \"0-1\"] [FEN \"B:WK19,K23:B12,K28\"] *

[Event \"Uncrowned\"] [FEN \"B:WK23,3:BK15\"] 1/2-1/2

[Event \"No claim\"] [FEN \"W:WK6,K9:BK15\"] *

[Event \"Too large\"] [FEN \"W:W21-23:B9-11\"] 1-0
";

/// White, a king up, gives one away.
const BLUNDER: &str = "[Event \"Slip\"] [FEN \"W:WK6,K23:BK15\"] 1. 23-19 {oh} (6-9) 15x24 1/2-1/2";

pub fn analyze(db: &Db, options: &str, file: &str) -> Run {
    db.run_with_input(&format!("analyze - {options}"), file)
}

pub fn column(objects: &[Value], field: &str) -> Value {
    objects.iter().map(|object| object[field].clone()).collect()
}

#[test]
fn problems_get_verdicts_and_a_summary() {
    let db = four_pieces();
    let run = analyze(&db, "--json", PROBLEMS);
    let audits = run.exits(2).json();
    let verdicts = json!(["confirmed", "refuted", "invalid", "unknown", "unknown"]);
    assert_eq!(column(&audits, "verdict"), verdicts);
    assert_eq!(
        column(&audits, "claimed"),
        json!(["win", "loss", null, null, "loss"])
    );
    assert_eq!(
        column(&audits, "value"),
        json!(["win", "draw", "unknown", "win", "unknown"])
    );
    assert_eq!(column(&audits, "record"), json!([1, 2, 3, 4, 5]));
    assert!(audits[2]["error"].as_str().unwrap().contains("line 5"));
    run.says("5 records: 1 confirmed, 1 refuted, 2 unknown, 1 invalid.");

    let text = analyze(&db, "", PROBLEMS);
    text.prints("Unsound: refuted. The position is a draw; the printed result is a White win.");
    text.prints("generate --pieces 6")
        .says("game 3 (Uncrowned), line 5");

    let records: Vec<_> = PROBLEMS.split("\n\n").collect();
    analyze(&db, "", records[1]).exits(0);
    analyze(&db, "", records[4]).exits(3);
}

#[test]
fn mistakes_and_second_solutions_agree_with_query() {
    let db = four_pieces();
    let moves = &db.answers("", &["W:WK6,K23:BK15"])[0]["moves"];
    let wins = moves
        .as_array()
        .unwrap()
        .iter()
        .filter(|rated| rated["value"] == "win");
    let wins: Vec<_> = wins.map(|rated| rated["move"].clone()).collect();

    let audit = &analyze(&db, "--json", BLUNDER).exits(0).json()[0];
    let expected = json!([{"ply": 1, "move": "23-19", "better": wins, "avoid_loss": [],
        "fen": "W:WK6,K23:BK15", "before": "win", "after": "draw",
        "punishment": ["15x24", "6-1", "24-19", "1-5", "19-15"]}]);
    assert_eq!(
        (&audit["mistakes"], &audit["plies_played"]),
        (&expected, &json!(2))
    );

    let key = wins[0].as_str().unwrap();
    let cooked = format!("[FEN \"W:WK6,K23:BK15\"] {key} 0-1");
    let audit = &analyze(&db, "--json", &cooked).json()[0];
    assert!(wins.len() > 1);
    assert_eq!(audit["second_solutions"], json!(wins[1..]));
}

#[test]
fn a_game_is_judged_by_its_last_position_in_the_game_of_its_tag() {
    let db = Db::with_tables("--pieces 3 --variant russian");
    let game = "[GameType \"25\"] 1. c3-d4 /FEN \"W:WKa1,Kc1:BKh6\"/ c1-d2 h6:c1 1-0";
    let audit = &analyze(&db, "--json", game).exits(0).json()[0];
    assert_eq!(
        (&audit["kind"], &audit["variant"]),
        (&json!("game"), &json!("russian"))
    );
    assert_eq!(
        (&audit["fen"], &audit["claimed"]),
        (&json!("W:WKa1:BKc1"), &json!("win"))
    );
    assert_eq!(audit["verdict"], "refuted");

    analyze(&db, "--variant english", "1. 32-28 19-23")
        .exits(2)
        .says("--variant international");
    analyze(&db, "--variant international", "1. 32-28 19-23").exits(3);
}

#[test]
fn annotated_pdn_reads_back_and_is_not_annotated_twice() {
    let db = four_pieces();
    let [once, twice] = ["once.pdn", "twice.pdn"].map(|name| db.path().join(name));
    let file = format!("{PROBLEMS}\n{BLUNDER}");
    let first = analyze(&db, &format!("--json --out {}", once.display()), &file).json();
    let second = db.run(&format!(
        "analyze --json {} --out {}",
        once.display(),
        twice.display()
    ));
    for field in ["event", "fen", "claimed", "verdict", "mistakes"] {
        assert_eq!(column(&second.json(), field), column(&first, field));
    }
    let written = fs::read_to_string(&once).unwrap();
    assert_eq!(fs::read_to_string(twice).unwrap(), written);
    let flat = written.replace('\n', " ");
    assert!(flat.contains("1. 23-19 $2 {oh} {crownhead: This turns a win into a draw. Better: "));
    assert!(flat.matches("(1. 6-9)").count() == 1 && flat.contains("{crownhead: Invalid: "));

    db.run(&format!("analyze {0} --out {0}", once.display()))
        .exits(2)
        .says("overwrite the input");
    db.run_with_input(&format!("analyze - --out {}", once.display()), "")
        .exits(2);
    assert_eq!(fs::read_to_string(once).unwrap(), written);
}

#[cfg(unix)]
#[test]
fn out_writes_through_a_link() {
    let db = Db::empty();
    let [link, target] = ["link.pdn", "target.pdn"].map(|name| db.path().join(name));
    std::os::unix::fs::symlink(&target, &link).unwrap();
    analyze(&db, &format!("--out {}", link.display()), "11-15").exits(3);
    assert!(link.is_symlink() && fs::read_to_string(target).unwrap().contains("11-15"));
}

#[test]
fn what_is_no_pdn_is_refused_and_no_escape_gets_out() {
    let db = Db::empty();
    analyze(&db, "", "Just some words\n")
        .exits(2)
        .says("no game and no problem");
    analyze(&db, "", "PK\u{3}\u{4}\0\0\0")
        .exits(2)
        .says("binary data");
    analyze(&db, "--encoding klingon", "11-15")
        .exits(2)
        .says("unknown encoding");
    db.run("analyze missing.pdn").exits(1).says("missing.pdn");
    for options in ["", "--json"] {
        let run = analyze(&db, options, "[Event \"a\u{1b}[2Jb\"] 11-15 2\u{1b}[31m");
        run.exits(2).prints("[2Jb");
        assert!(!format!("{}{}", run.stdout, run.stderr).contains('\u{1b}'));
    }
}

#[test]
fn with_time_the_prover_finds_what_larger_tables_would() {
    let lost = "[FEN \"B:WK26,K27:B21,K25\"]";
    let file = format!("{BLUNDER}\n{lost} 1/2-1/2\n{lost} 0-1");
    let small = Db::with_tables("--pieces 2");
    let unaided = analyze(&small, "--json", &file).exits(3).json();
    assert_eq!(
        column(&unaided, "verdict"),
        json!(["unknown", "unknown", "unknown"])
    );
    let proved = analyze(&small, "--json --time 60", &file).exits(0).json();
    assert_eq!(
        column(&proved, "verdict"),
        json!(["refuted", "refuted", "confirmed"])
    );
    assert_eq!(proved, analyze(&four_pieces(), "--json", &file).json());
}
