//! `prove`, `check` and `reproduce` end to end.

mod common;

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use common::{Db, Run};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";

/// Runs a command whose file arguments are relative to the database directory.
fn run(db: &Db, arguments: &str) -> Run {
    Run::of(db.command(arguments).current_dir(db.path()))
}

#[test]
fn a_certificate_passes_until_it_or_its_tables_change() {
    let db = Db::generated("--pieces 3");
    let proved = &run(&db, &format!("prove {FIRST_POSITION} --out a.cert --json"))
        .exits(0)
        .json()[0];
    assert_eq!(
        (&proved["fen"], &proved["value"]),
        (&FIRST_POSITION.into(), &"win".into())
    );
    assert!(proved["nodes"].as_u64() > Some(0) && proved["seconds"].is_f64());

    let checked = &run(&db, "check a.cert --json").exits(0).json()[0];
    assert_eq!(
        (&checked["fen"], &checked["value"], &checked["valid"]),
        (&proved["fen"], &proved["value"], &true.into())
    );
    assert_eq!(checked["positions"], proved["certificate"]["positions"]);
    assert_eq!(checked["tables"][0]["digest"].as_str().unwrap().len(), 16);
    run(&db, "check a.cert")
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
        let rejected = &run(&db, &format!("check {arguments} --json"))
            .exits(1)
            .says(message)
            .json()[0];
        assert_eq!(
            (&rejected["valid"], &rejected["value"]),
            (&false.into(), &"unknown".into())
        );
    }
    run(&db, "check absent.cert").exits(1).says("absent.cert");
}

#[test]
fn an_unsettled_position_exits_with_3_and_keeps_an_older_file() {
    let db = Db::empty();
    fs::write(db.path().join("a.cert"), "older").unwrap();
    let unsettled = run(&db, "prove start --time 0.05 --out a.cert --json");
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
    let db = Db::generated("--pieces 4");
    run(
        &db,
        "prove B:W6,K9,28:BK3,K13,K31 --nodes 50000 --threads 1 --out a.cert",
    )
    .exits(3)
    .prints("Black cannot lose");
    assert_eq!(
        run(&db, "check a.cert --json").exits(0).json()[0]["value"],
        "at-least-draw"
    );
}

#[test]
fn options_are_honoured_or_refused_before_the_search() {
    let db = Db::generated("--pieces 4");
    let nodes = |options: &str| {
        let proved = &run(
            &db,
            &format!("prove {FIRST_POSITION} --json --threads 1 {options}"),
        )
        .exits(0)
        .json()[0];
        assert_eq!(proved["value"], "win");
        proved["nodes"].as_u64().unwrap()
    };
    assert_eq!(nodes(""), 0);
    let unseeded = nodes("--table-pieces 3");
    assert!(unseeded > 0);
    for line in ["23-27,28-32", "engine"] {
        assert_ne!(nodes(&format!("--table-pieces 3 --line {line}")), unseeded);
    }
    run(&db, "prove start --line 11-15,11-15")
        .exits(2)
        .says("--line");
    run(&db, "prove start --memory 1M").exits(2).says("64M");
    run(&db, "prove start --out absent/a.cert")
        .exits(1)
        .says("absent/a.cert");
    run(&db, "prove W:W99:B1").exits(2);
}

#[test]
fn a_proof_resumes_after_it_is_killed() {
    let db = Db::generated("--pieces 4");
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
    let second = run(&db, "prove start --state saved --nodes 1");
    child.kill().unwrap();
    child.wait().unwrap();
    second.exits(2).says("another proof is running");
    run(&db, "prove start --state saved --nodes 1000")
        .exits(3)
        .says("Resuming with");
    run(&db, &format!("prove {FIRST_POSITION} --state saved"))
        .exits(2)
        .says("give another directory");
}

#[test]
fn the_jobs_that_a_proof_lists_run_from_any_directory() {
    let db = Db::generated("--pieces 3");
    let manage = format!(
        "prove {FIRST_POSITION} --state saved --hand-out 3 --nodes 20 --job-memory 100M --out a.cert --json"
    );
    let mut jobs_done = 0;
    loop {
        let lines = run(&db, &manage).json();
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
    run(&db, "check a.cert").exits(0).prints("White wins");
    run(&db, "prove start --hand-out 3")
        .exits(2)
        .says("--state");
    run(
        &db,
        &format!("prove {FIRST_POSITION} --state saved --job other"),
    )
    .exits(2)
    .says("no job other");
}

#[test]
fn both_small_games_are_drawn_from_the_first_move() {
    let db = Db::empty();
    for variant in ["english-6x6", "international-6x6"] {
        let row = &run(
            &db,
            &format!("reproduce --variant {variant} --out kept --json"),
        )
        .exits(0)
        .json()[0];
        assert_eq!(
            (&row["moves"], &row["value"]),
            (&"start".into(), &"draw".into())
        );
        let checked = &run(&db, &format!("check kept/{variant}.cert --json"))
            .exits(0)
            .json()[0];
        assert_eq!(
            (&checked["variant"], &checked["value"]),
            (&variant.into(), &"draw".into())
        );
    }
}

#[test]
fn a_small_ceiling_makes_do_with_fewer_threads() {
    let db = Db::generated("--pieces 6");
    let proved = db.run("prove W:W15,20,23,30,32:B2,3,7,12,22 --memory 64M --threads 64 --json");
    assert_eq!(proved.exits(0).json()[0]["value"], "draw");
}
