//! `match`, between this program's engines and scripts that stand in for faulty ones.

use std::fs;

use crate::common::{Db, PROGRAM, Run};

fn engine() -> String {
    format!("'{PROGRAM}' engine --quiet --threads 1 --hash 1M --table-pieces 0")
}

fn play(db: &Db, [first, second]: [&str; 2], options: &str) -> Run {
    let mut command = db.command(&format!("match --json {options}"));
    Run::of(command.args([first, second]).current_dir(db.path()))
}

/// An engine that answers each `go` with a command of the shell.
fn scripted(db: &Db, on_go: &str) -> String {
    let cases = format!("hub) echo wait;; init) echo ready;; ping) echo pong;; go*) {on_go};;");
    fs::write(
        db.path().join("mock"),
        format!("while read line; do case $line in {cases} esac; done"),
    )
    .unwrap();
    "sh mock".to_owned()
}

#[test]
fn a_match_goes_on_from_its_file_to_the_games_of_an_unbroken_one() {
    let (db, engine) = (Db::empty(), engine());
    let run = |options: &str| play(&db, [&engine, &engine], &format!("--depth 2 {options}"));
    let whole = run("--games 8 --out whole.pdn").exits(0).json().remove(0);
    assert!(whole["games"] == 8 && whole["score"] == 0.5 && whole["pairs"][2] == 4);
    run("--games 4 --out parts.pdn").exits(0);
    let resumed = run("--games 8 --out parts.pdn");
    assert_eq!(
        resumed.exits(0).says("after 4 games").json()[0]["wins"],
        whole["wins"]
    );
    let read = |name: &str| fs::read_to_string(db.path().join(name)).unwrap();
    assert_eq!(read("parts.pdn"), read("whole.pdn"));
    let audits = db.run_here("analyze --json whole.pdn").json();
    assert!(
        audits
            .iter()
            .all(|it| it["opening"]["barred"] == false && it["verdict"] != "refuted")
    );

    run("--games 10 --out parts.pdn --seed 2")
        .exits(2)
        .says("has another opening");
    run("--games 10 --out parts.pdn --nodes 5")
        .exits(2)
        .says("is of another match");
    fs::write(db.path().join("mine.pdn"), "1. 11-15 *").unwrap();
    run("--out mine.pdn").exits(2);
    assert_eq!(
        [read("parts.pdn"), read("mine.pdn")],
        [read("whole.pdn"), "1. 11-15 *".into()]
    );
}

#[test]
fn the_sequential_test_stops_a_match_between_unequal_engines() {
    let (db, engine) = (Db::empty(), format!("{} --variant russian", engine()));
    let blank = crownhead_engine::learn::untrained(crownhead::Variant::Russian, 1);
    fs::write(db.path().join("blank.bin"), blank).unwrap();
    let weak = format!("{engine} --network blank.bin");
    let options = "--variant russian --nodes 300 --games 400 --sprt 0,100 --concurrency 2";
    for (engines, accepted) in [([&*engine, &weak], 100.0), ([&weak, &engine], 0.0)] {
        let result = play(&db, engines, options).exits(0).json().remove(0);
        assert!(
            result["accepted"] == accepted && result["games"].as_u64() < Some(100),
            "{result}"
        );
    }
}

#[test]
fn a_list_gives_the_openings_and_the_tables_may_end_the_games() {
    let (db, engine) = (Db::with_tables("--pieces 4"), engine());
    fs::write(
        db.path().join("list.txt"),
        "W:WK19,K23:B12,K28\nB:WK19,K23:B12,K28\n",
    )
    .unwrap();
    let run = play(
        &db,
        [&engine, &engine],
        "--openings list.txt --adjudicate 4",
    );
    let result = run.exits(0).json().remove(0);
    assert_eq!(
        [&result["wins"], &result["draws"], &result["losses"]],
        [1, 2, 1]
    );
}

#[test]
fn a_faulty_engine_forfeits_or_ends_the_match_with_its_cause() {
    let (db, own) = (Db::empty(), engine());
    for (on_go, level, cause) in [
        (
            "echo done move=1-32",
            "--depth 1",
            "the second engine forfeits: 1-32 is not legal",
        ),
        ("echo done", "--depth 1", "it gave no move"),
        (
            "sleep 0.2; echo done move=1-5",
            "--time 0.1",
            "it ran out of time",
        ),
        (
            "exit",
            "--depth 1",
            "the engine quit before it said \"done\"",
        ),
    ] {
        play(
            &db,
            [&own, &scripted(&db, on_go)],
            &format!("--games 2 {level}"),
        )
        .exits(1)
        .says(cause);
    }
    play(&db, [&own, "no-such-engine"], "")
        .exits(2)
        .says("cannot start");
    play(&db, [&own, &own], "--first-param thread=1")
        .exits(2)
        .says("none of its parameters");
    play(&db, [&own, &own], "--sprt 5,0")
        .exits(2)
        .says("the lower first");
}

#[test]
fn a_crash_loses_the_game_and_the_match_goes_on() {
    let db = Db::empty();
    let run = play(
        &db,
        [&engine(), &scripted(&db, "exit")],
        "--depth 1 --games 4",
    );
    let summary = run.exits(1).json().remove(0);
    assert!(
        summary["wins"] == 4 && summary["forfeits"] == 4,
        "{summary}"
    );
}

#[test]
fn a_signal_that_ends_the_engines_too_is_no_forfeit() {
    for on_go in ["kill -TERM $PPID; exit", "kill -TERM $PPID; read line"] {
        let db = Db::empty();
        let run = play(&db, [&engine(), &scripted(&db, on_go)], "--depth 1");
        assert_eq!(run.exits(3).json()[0]["games"], 0);
    }
}

#[test]
fn analyze_confirms_a_game_that_was_played_out_and_no_opening_is_counted_twice() {
    let (db, engine) = (Db::with_tables("--pieces 3"), engine());
    fs::write(db.path().join("list"), "B:WK22:BK29\n").unwrap();
    let options = "--depth 2 --games 20 --openings list --out games.pdn";
    let run = play(&db, [&engine, &engine], options);
    assert_eq!(run.exits(0).says("only once").json()[0]["games"], 2);
    let audits = db.run_here("analyze --json games.pdn").json();
    assert!(
        audits.iter().all(|it| it["verdict"] == "confirmed"),
        "{audits:?}"
    );
}
