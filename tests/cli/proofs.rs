//! `prove`, `check` and `reproduce` end to end.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::common::{Db, Run};
use crownhead::{Position, Variant};
use crownhead_prover::Stop;
use crownhead_tables::Tables;
use serde_json::{Value, json};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";

#[test]
fn one_suggested_build_gives_all_the_tables_that_a_certificate_lacks() {
    let db = Db::with_tables("--pieces 5 --max-kings 1 --exact-pieces 3");
    let (file, empty) = (db.path().join("a.cert").display().to_string(), Db::empty());
    db.run(&format!(
        "prove W:W21,22,25,26:B1,6 --claim white-holds --threads 1 --out {file}"
    ))
    .exits(0);
    let refusal = empty.run(&format!("check {file} --json")).exits(1).json();
    let error = refusal[0]["error"].as_str().unwrap();
    assert!(error.contains("more such"), "{error}");
    let (_, advised) = error.split_once("run: crownhead ").unwrap();
    empty.run(advised.split(" --db").next().unwrap()).exits(0);
    empty.run(&format!("check {file}")).exits(0);
}

#[test]
fn a_certificate_passes_until_it_or_its_tables_change() {
    let db = Db::with_tables("--pieces 3");
    let proved = &db
        .run_here(&format!("prove {FIRST_POSITION} --out a.cert --json"))
        .exits(0)
        .json()[0];
    assert_eq!(
        (&proved["fen"], &proved["value"]),
        (&FIRST_POSITION.into(), &"win".into())
    );
    assert!(proved["nodes"].as_u64() > Some(0) && proved["seconds"].is_f64());

    let checked = &db.run_here("check a.cert --json").exits(0).json()[0];
    assert_eq!(
        (&checked["fen"], &checked["value"], &checked["valid"]),
        (&proved["fen"], &proved["value"], &true.into())
    );
    assert_eq!(checked["positions"], proved["certificate"]["positions"]);
    assert_eq!(checked["tables"][0]["digest"].as_str().unwrap().len(), 16);
    db.run_here("check a.cert")
        .exits(0)
        .prints("White wins")
        .prints("Tables");

    let bytes = fs::read(db.path().join("a.cert")).unwrap();
    fs::write(db.path().join("cut.cert"), &bytes[..100]).unwrap();
    fs::write(db.path().join("text.cert"), FIRST_POSITION).unwrap();
    for (arguments, message) in [
        ("a.cert --variant russian", "english, not russian"),
        ("a.cert --table-pieces 2", "crownhead generate"),
        ("a.cert --table-pieces 2", "raise --table-pieces"),
        ("cut.cert", "ends at byte 100"),
        ("text.cert", "not a crownhead certificate"),
    ] {
        let rejected = &db
            .run_here(&format!("check {arguments} --json"))
            .exits(1)
            .says(message)
            .json()[0];
        assert_eq!(
            (&rejected["valid"], &rejected["value"]),
            (&false.into(), &"unknown".into())
        );
    }
    db.run_here("check absent.cert")
        .exits(1)
        .says("absent.cert");
}

#[test]
fn an_unsettled_position_exits_with_3_and_keeps_an_older_file() {
    let db = Db::empty();
    fs::write(db.path().join("a.cert"), "older").unwrap();
    let unsettled = db.run_here("prove start --time 0.05 --out a.cert --json");
    assert_eq!(
        unsettled
            .exits(3)
            .says("no tables")
            .says("no certificate")
            .json()[0]["value"],
        "unknown"
    );
    assert_eq!(fs::read(db.path().join("a.cert")).unwrap(), b"older");
}

#[test]
fn a_bound_has_a_certificate_too() {
    let db = Db::with_tables("--pieces 4");
    db.run_here("prove B:W6,K9,28:BK3,K13,K31 --nodes 50000 --threads 1 --out a.cert")
        .exits(3)
        .prints("Black cannot lose");
    assert_eq!(
        db.run_here("check a.cert --json").exits(0).json()[0]["value"],
        "at-least-draw"
    );
}

#[test]
fn options_are_honoured_or_refused_before_the_search() {
    let db = Db::with_tables("--pieces 4");
    let nodes = |options: &str| {
        let proved = &db
            .run_here(&format!(
                "prove {FIRST_POSITION} --json --threads 1 {options}"
            ))
            .exits(0)
            .json()[0];
        assert_eq!(proved["value"], "win");
        proved["nodes"].as_u64().unwrap()
    };
    assert_eq!(nodes(""), 0);
    let unseeded = nodes("--table-pieces 3");
    assert!(unseeded > 0);
    assert_ne!(nodes("--table-pieces 3 --line 23-27,28-32"), unseeded);
    db.run_here("prove start --line 11-15,11-15")
        .exits(2)
        .says("--line");
    db.run_here("prove start --memory 1M").exits(2).says("64M");
    db.run_here("prove start --out absent/a.cert")
        .exits(1)
        .says("absent/a.cert");
    db.run_here("prove W:W99:B1").exits(2);
}

#[test]
fn a_proof_resumes_after_it_is_killed() {
    let db = Db::with_tables("--pieces 4");
    let mut command = db.command("prove start --state saved --threads 1 --memory 256M");
    let mut child = command
        .current_dir(db.path())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !db.path().join("saved/proof.state").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    let second = db.run_here("prove start --state saved --nodes 1");
    child.kill().unwrap();
    child.wait().unwrap();
    second.exits(2).says("another proof is running");
    db.run_here("prove start --state saved --nodes 1000")
        .exits(3)
        .says("Resuming with");
    db.run_here(&format!("prove {FIRST_POSITION} --state saved"))
        .exits(2)
        .says("give another directory");
}

#[test]
fn the_jobs_that_a_proof_lists_run_from_any_directory() {
    let db = Db::with_tables("--pieces 3");
    let manage = format!(
        "prove {FIRST_POSITION} --state saved --hand-out 3 --nodes 20 --job-memory 100M --out a.cert --json"
    );
    let mut jobs_done = 0;
    loop {
        let lines = db.run_here(&manage).json();
        if lines[0].get("value").is_some() {
            break;
        }
        for job in lines {
            assert_eq!(job["memory_bytes"], 100 << 20);
            let args = job["args"].as_array().unwrap().iter();
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_crownhead"));
            Run::of(command.args(args.map(|word| word.as_str().unwrap()))).exits(0);
            jobs_done += 1;
        }
    }
    assert!(jobs_done > 0);
    db.run_here("check a.cert").exits(0).prints("White wins");
    db.run_here("prove start --hand-out 3")
        .exits(2)
        .says("--state");
    db.run_here(&format!("prove {FIRST_POSITION} --state saved --job other"))
        .exits(2)
        .says("no job other");
}

#[test]
fn both_small_games_are_drawn_from_the_first_move() {
    let db = Db::empty();
    for variant in ["english-6x6", "international-6x6"] {
        let row = &db
            .run_here(&format!("reproduce --variant {variant} --out kept --json"))
            .exits(0)
            .json()[0];
        assert_eq!(
            (&row["moves"], &row["value"]),
            (&"start".into(), &"draw".into())
        );
        let checked = &db
            .run_here(&format!("check kept/{variant}.cert --json"))
            .exits(0)
            .json()[0];
        assert_eq!(
            (&checked["variant"], &checked["value"]),
            (&variant.into(), &"draw".into())
        );
    }
}

#[test]
fn a_small_ceiling_makes_do_with_fewer_threads_and_a_small_proof_spills_with_no_disk() {
    let (db, fen) = (
        Db::with_tables("--pieces 6"),
        "W:W15,20,23,30,32:B2,3,7,12,22",
    );
    let proved = db.run(&format!("prove {fen} --memory 64M --threads 64 --json"));
    assert_eq!(proved.exits(0).json()[0]["value"], "draw");

    let (tables, root) = (
        Tables::open(db.path(), Variant::English).unwrap(),
        Position::from_fen(Variant::English, "B:W11,27,28,32:B2,5,12,26").unwrap(),
    );
    let mut options = crownhead_prover::Options::default();
    (options.graph_positions, options.threads, options.nodes) = (Some(0), Some(1), Some(1_000_000));
    for scratch in [None, Some(db.path().to_owned())] {
        options.scratch = scratch;
        let outcome = crownhead_prover::prove(&root, &tables, &options, &mut |_| {}).unwrap();
        assert!(outcome.stop == Stop::Settled && outcome.prunings > 0);
    }
}

#[test]
fn claims_join_into_a_draw_whose_certificate_stands_alone() {
    let (db, draw) = (Db::with_tables("--pieces 3"), "B:WK19,K23:B12,K28");
    fs::create_dir(db.path().join("held")).unwrap();
    fs::write(db.path().join("held/notes.txt"), "not a proof").unwrap();
    for (claim, is_true, value) in [
        ("black-holds", true, "at-least-draw"),
        ("black-wins", false, "at-most-draw"),
    ] {
        let proved = db
            .run_here(&format!(
                "prove {draw} --claim {claim} --out held/{claim} --json"
            ))
            .exits(0)
            .json()
            .remove(0);
        assert_eq!([&proved["claim"], &proved["value"]], [claim, value]);
        assert_eq!(
            (&proved["claim_is_true"], proved["move"].is_string()),
            (&is_true.into(), is_true)
        );
    }
    db.run_here("prove start --claim white-holds --nodes 10")
        .exits(3)
        .prints("not settled");
    db.run_here("prove start --claim white")
        .exits(2)
        .says("white-holds");

    let joined = db.run_here(&format!("prove {draw} --use held --out a.cert --json"));
    let joined = joined.exits(0).says("notes.txt").json().remove(0);
    assert!(
        joined["value"] == "draw" && joined["nodes"].as_u64() < Some(20),
        "{joined}"
    );
    fs::remove_dir_all(db.path().join("held")).unwrap();
    db.run_here("check a.cert --memory 64M")
        .exits(0)
        .prints(" parts and ");
    db.run_here("prove start --variant russian --use a.cert")
        .exits(1)
        .says("a.cert")
        .says("english, not russian");
    db.run_here("prove start --use english")
        .exits(2)
        .says("no certificate");

    let inspected = db
        .run_here("inspect a.cert --json")
        .exits(0)
        .json()
        .remove(0);
    assert_eq!(inspected["claims"], json!(["black-holds", "white-holds"]));
    assert_eq!(
        (&inspected["line"], &inspected["line"][0]),
        (&joined["line"], &joined["move"])
    );
    let sum = |counts: Vec<&Value>| {
        counts
            .iter()
            .map(|count| count.as_u64().unwrap())
            .sum::<u64>()
    };
    let by_depth = sum(inspected["lemmas_by_depth"]
        .as_array()
        .unwrap()
        .iter()
        .collect());
    assert_eq!(
        inspected["positions"],
        sum(inspected["lemmas_by_pieces"]
            .as_object()
            .unwrap()
            .values()
            .collect())
    );
    assert!(by_depth > 100 && Some(by_depth) <= inspected["positions"].as_u64());
    db.run_here("inspect a.cert --table-pieces 2")
        .exits(1)
        .prints("Tables")
        .says("generate --material");
}

#[test]
fn a_result_names_its_move_and_each_move_has_the_value_of_the_tables() {
    let db = Db::with_tables("--pieces 4");
    let exact = db.answers("", &[FIRST_POSITION]).remove(0);
    for tables in [3, 4] {
        let proved = db
            .run_here(&format!(
                "prove {FIRST_POSITION} --each-move --table-pieces {tables} --json"
            ))
            .exits(0)
            .json()
            .remove(0);
        let values = |object: &Value| {
            let moves = object["moves"].as_array().unwrap().iter();
            BTreeMap::from_iter(moves.map(|it| {
                (
                    it["move"].to_string(),
                    [it["value"].clone(), it["only"].clone()],
                )
            }))
        };
        assert_eq!(values(&proved), values(&exact));
        assert_eq!(values(&exact)[&proved["move"].to_string()][0], "win");
        let line = Vec::from_iter(
            proved["line"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it.as_str().unwrap()),
        );
        let end = Position::from_fen(Variant::English, FIRST_POSITION)
            .unwrap()
            .play_line(&line.join(" "))
            .unwrap();
        let value = if line.len() % 2 == 1 { "loss" } else { "win" };
        assert_eq!(db.answers("", &[&end.fen()])[0]["value"], value);
    }
}

#[test]
fn a_list_is_proved_past_a_bad_line_and_keeps_each_certificate() {
    let db = Db::with_tables("--pieces 3");
    fs::write(
        db.path().join("list.txt"),
        format!("{FIRST_POSITION}\nW:W99:B1\nW:WK32:BK1\n"),
    )
    .unwrap();
    let results = db
        .run_here("prove --file list.txt --out kept --json")
        .exits(2)
        .json();
    assert_eq!(
        [&results[0]["value"], &results[2]["value"]],
        ["win", "draw"]
    );
    assert!(results[1]["error"].as_str().unwrap().contains("line 2"));
    db.run_here("check kept/3.cert")
        .exits(0)
        .prints("W:WK32:BK1");
}

#[test]
fn an_estimate_is_a_range_until_the_proof_is_finished() {
    let db = Db::with_tables("--pieces 4");
    let draw = "prove W:W5,K12,K30:BK21,22,28 --threads 1";
    let estimate = |limit: &str| {
        let command = format!("{draw} --estimate --json {limit}");
        db.run_here(&command).exits(0).json().remove(0)
    };
    let range = |of: &Value, field: &str| [0, 1].map(|end| of[field][end].as_f64().unwrap());
    let proved = &db.run_here(&format!("{draw} --json")).exits(0).json()[0];
    let finished = estimate("");
    assert_eq!(finished["value"], "draw");
    assert_eq!(
        range(&finished, "nodes"),
        [proved["nodes"].as_f64().unwrap(); 2]
    );
    assert_eq!(
        finished["bytes"][0],
        proved["certificate"]["bytes"].as_f64().unwrap()
    );

    let begun = estimate("--nodes 20000 --state saved");
    for field in ["nodes", "cpu_seconds", "bytes"] {
        let [least, most] = range(&begun, field);
        assert!(0.0 < least && least < most, "{begun}");
    }
    assert!(range(&begun, "nodes")[0] > 20_000.0);
    let resumed = estimate("--nodes 20000 --state saved");
    assert!(resumed["nodes_done"].as_u64() >= Some(40_000), "{resumed}");
    let whole_game = &db
        .run_here("prove start --estimate --nodes 20000 --json")
        .json()[0];
    assert!(range(whole_game, "nodes")[0] > range(&begun, "nodes")[1]);

    db.run_here(&format!("{draw} --nodes 20000"))
        .exits(3)
        .prints("Forecast");
    db.run_here(&format!("{draw} --estimate --nodes 0"))
        .exits(2)
        .says("too short");
    db.run_here(&format!("{draw} --estimate --each-move"))
        .exits(2);
}

#[test]
fn the_value_of_a_position_and_those_of_its_moves_narrow_each_other() {
    let db = Db::with_tables("--pieces 3");
    let proved = |arguments: &str, status| {
        let command = format!("prove {arguments} --each-move --threads 1 --json");
        db.run_here(&command).exits(status).json().remove(0)
    };
    let held = proved("W:W18,20,25:B7,22 --nodes 1000", 3);
    assert_eq!([&held["value"], &held["move"]], ["at-least-draw", "18-15"]);
    // By themselves, the moves are only proved not to lose.
    let drawn = proved("W:WK28:BK5 --table-pieces 0 --nodes 35000", 0);
    let moves = &drawn["moves"];
    assert_eq!(
        [&drawn["value"], &moves[0]["value"], &moves[1]["value"]],
        ["draw"; 3]
    );
}

#[test]
fn jobs_are_refused_for_a_list_or_each_move() {
    let db = Db::empty();
    for positions in ["--file list.txt", "start --each-move"] {
        for jobs in ["--hand-out 2", "--job proof-1-1"] {
            db.run_here(&format!("prove {positions} {jobs}"))
                .exits(2)
                .says("cannot be used with");
        }
    }
}

#[test]
fn what_cannot_be_used_as_lemmas_is_named_once() {
    let db = Db::with_tables("--pieces 3");
    fs::create_dir_all(db.path().join("held/older")).unwrap();
    db.run_here(&format!("prove {FIRST_POSITION} --out held/a.cert"))
        .exits(0);
    let again = db.run_here(&format!(
        "prove {FIRST_POSITION} --use held --out held/b.cert"
    ));
    assert_eq!(
        again
            .exits(0)
            .says("older: it is not a file")
            .stderr
            .matches("Passing")
            .count(),
        1
    );

    fs::write(db.path().join("list.txt"), "start\nstart\n").unwrap();
    let listed = db.run_here("prove --file list.txt --use absent");
    assert_eq!(listed.exits(1).stderr.matches("absent").count(), 1);
}

#[test]
fn inspect_lists_the_tables_that_a_certificate_needs_and_not_larger_ones() {
    let db = Db::with_tables("--pieces 4");
    let command = format!("prove {FIRST_POSITION} --table-pieces 3");
    db.run_here(&format!("{command} --out whole.cert")).exits(0);
    db.run_here(&format!("{command} --use whole.cert --out parts.cert"))
        .exits(0);
    db.run_here("check parts.cert")
        .exits(0)
        .prints("of up to 4 pieces");
    db.run_here("inspect parts.cert")
        .exits(0)
        .prints("of up to 3 pieces");
}
