//! Nothing is lost when a build is killed, runs out of disk, or meets another.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::common::{self, Db, PROGRAM, Run};

/// So little memory that even this small build keeps its work in scratch files.
const GOAL: &str = "--pieces 5 --memory 64M --threads 2";

fn start(db: &Db, goal: &str) -> Child {
    let mut command = db.command(&format!("generate --quiet {goal}"));
    command.stdout(Stdio::null()).spawn().unwrap()
}

fn finished_tables(db: &Db) -> usize {
    let entries = db.path().join("english").read_dir().into_iter().flatten();
    let is_table = |name: &str| name.ends_with(".wdl") || name.ends_with(".dtw");
    let names = entries.flatten().map(|entry| entry.file_name());
    names
        .filter(|name| name.to_str().is_some_and(is_table))
        .count()
}

/// Waits until the build has finished some tables, or has ended.
fn wait_for(tables: usize, db: &Db, build: &mut Child) {
    while finished_tables(db) < tables && build.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
}

fn resume_and_compare(db: &Db, goal: &str, undisturbed: &Db) {
    let missing = finished_tables(undisturbed) - finished_tables(db);
    let resumed = db.run(&format!("generate --json {goal}")).exits(0).json();
    assert_eq!(resumed[0]["tables_built"], missing);
    db.assert_same_files(undisturbed);
}

#[test]
fn a_build_killed_again_and_again_ends_with_the_same_bytes() {
    for goal in [GOAL, "--pieces 4 --metric dtw --memory 64M --threads 2"] {
        let (db, undisturbed) = (Db::empty(), Db::with_tables(goal));
        let mut cut_short = 0;
        for (tables, delay) in [
            (0, 2),
            (1, 0),
            (16, 5),
            (41, 20),
            (42, 60),
            (55, 0),
            (70, 9),
        ] {
            let mut build = start(&db, goal);
            wait_for(tables, &db, &mut build);
            sleep(Duration::from_millis(delay));
            build.kill().unwrap();
            cut_short += usize::from(!build.wait().unwrap().success());
            if finished_tables(&db) > 0 {
                db.run("verify").exits(0);
            }
        }
        assert!(cut_short > 0);
        resume_and_compare(&db, goal, &undisturbed);
    }
}

#[test]
fn a_build_resumes_after_ctrl_c() {
    let undisturbed = Db::with_tables(GOAL);
    for (signal, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let db = Db::empty();
        // This build would take minutes, so only the signal can end it.
        // The tests may have inherited ignored signals, as in the background of a script.
        let mut build = Command::new("env");
        build
            .args(["--default-signal", PROGRAM])
            .env("CROWNHEAD_DB", db.path());
        build.args("generate -q --pieces 7 --max-per-side 4 --memory 2G --threads 2".split(' '));
        let mut build = build.spawn().unwrap();
        wait_for(20, &db, &mut build);
        common::signal(&build, signal);
        assert_eq!(build.wait().unwrap().signal(), Some(number));
        assert!(finished_tables(&db) < 155);
        db.run(&format!("generate {GOAL}")).exits(0);
        let files = db.files();
        assert!(
            undisturbed
                .files()
                .iter()
                .all(|(name, it)| files[name] == *it)
        );
    }
}

#[test]
fn a_full_disk_is_an_error_and_the_build_resumes() {
    let (db, undisturbed) = (Db::empty(), Db::with_tables(GOAL));
    for blocks in [0, 2, 40] {
        // With the signal ignored, a write past the limit fails as it does on a full disk.
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" generate {GOAL}");
        let mut limited = Command::new("sh");
        limited
            .args(["-c", &script, PROGRAM])
            .env("CROWNHEAD_DB", db.path());
        Run::of(&mut limited)
            .exits(1)
            .says(db.path().to_str().unwrap());
    }
    db.run("verify").exits(0);
    resume_and_compare(&db, GOAL, &undisturbed);
}

#[test]
fn finished_tables_answer_during_a_build() {
    let db = Db::with_tables("--pieces 4");
    let mut build = start(&db, GOAL);
    loop {
        assert_eq!(db.answers("", &["W:WK19,K23:B12,K28"])[0]["value"], "win");
        db.run("verify").exits(0);
        if let Some(status) = build.try_wait().unwrap() {
            break assert!(status.success());
        }
        sleep(Duration::from_millis(50));
    }
}

#[test]
fn builds_in_one_directory_do_not_corrupt_it() {
    let db = Db::empty();
    let builds = [GOAL, "--material 1211", GOAL].map(|goal| start(&db, goal));
    for mut build in builds {
        assert!(build.wait().unwrap().success());
    }
    db.assert_same_files(&Db::with_tables(GOAL));
}
