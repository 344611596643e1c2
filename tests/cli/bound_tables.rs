//! `generate --max-kings`.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::common::{Db, PROGRAM, Run};

const GOAL: &str = "--pieces 5 --max-kings 1 --exact-pieces 3";

#[test]
fn the_files_depend_on_no_thread_count_vector_level_or_ceiling() {
    let expected = Db::generated(GOAL);
    for options in [
        "--threads 1 --vector-level portable",
        "--threads 5 --memory 64M",
    ] {
        Db::generated(&format!("{GOAL} {options}")).assert_same_files(&expected);
    }
}

#[test]
fn a_dry_run_counts_the_materials_with_few_kings() {
    let db = Db::empty();
    let forecast = db
        .run("generate --dry-run --json --pieces 10 --max-kings 1 --memory 16G")
        .exits(0)
        .json();
    assert_eq!(forecast[0]["positions"], 1_264_418_639_805u64);
    assert!(forecast[0]["memory_bytes"].as_u64().unwrap() <= 16 << 30);
    assert!(db.files().is_empty());
}

#[test]
fn an_improvement_killed_again_and_again_ends_with_the_same_bytes() {
    let (db, wider) = (
        Db::generated(GOAL),
        "--pieces 5 --max-kings 2 --exact-pieces 4 --memory 64M",
    );
    let mut cut_short = 0;
    for delay in [5, 40, 80, 150, 150] {
        let mut command = db.command(&format!("generate --quiet {wider}"));
        let mut build = command.stdout(Stdio::null()).spawn().unwrap();
        sleep(Duration::from_millis(delay));
        build.kill().unwrap();
        cut_short += usize::from(!build.wait().unwrap().success());
        db.run("verify").exits(0);
    }
    assert!(cut_short > 0);
    db.run(&format!("generate {wider}")).exits(0);
    db.assert_same_files(&Db::generated(wider));
}

#[test]
fn the_jobs_of_a_plan_keep_its_limits() {
    let (db, goal) = (
        Db::empty(),
        "--material 2111 --max-kings 1 --exact-pieces 3",
    );
    for job in db.run(&format!("plan --json {goal}")).exits(0).json() {
        let arguments = job["args"].as_array().unwrap().iter();
        Run::of(Command::new(PROGRAM).args(arguments.map(|word| word.as_str().unwrap()))).exits(0);
    }
    db.assert_same_files(&Db::generated(goal));
}

#[test]
fn limits_that_make_no_sense_are_refused() {
    let db = Db::empty();
    db.run("generate --pieces 5 --exact-pieces 3")
        .exits(2)
        .says("--max-kings");
    db.run("generate --material 1211 --max-kings 1 --exact-pieces 3")
        .exits(2)
        .says("1211 has more kings");
    db.run("generate --pieces 5 --max-kings many")
        .exits(2)
        .says("--max-kings");
    assert!(db.files().is_empty());
}

#[test]
fn a_table_that_has_lost_its_header_is_rebuilt_with_the_limits_of_its_peers() {
    let db = Db::generated("--pieces 4 --exact-pieces 3 --max-kings 1");
    let path = db.path().join("english/1111.wdl");
    let mut other_limits = std::fs::read(&path).unwrap();
    other_limits[53] ^= 64;
    for damaged in [Vec::new(), vec![0; 4096], other_limits] {
        std::fs::write(&path, damaged).unwrap();
        db.run("query --no-build W:W22,K31:B9,K1")
            .says("--max-kings 1 --exact-pieces 3");
    }
}
