//! A finished result is never lost, and an older file is never harmed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::common::{Db, Run};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";
/// With the tables of 4 pieces, Black holds with a short proof, and White only with a very long one.
const HALF_EASY: &str = "B:W6,K9,28:BK3,K13,K31";

fn within(db: &Db, arguments: &str) -> Command {
    let mut command = db.command(arguments);
    command.current_dir(db.path());
    command
}

fn names(db: &Db) -> Vec<String> {
    let entries = fs::read_dir(db.path()).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn press_ctrl_c(child: &Child) {
    Run::of(Command::new("kill").args(["-INT", &child.id().to_string()])).exits(0);
}

#[test]
fn the_target_of_a_link_is_untouched_until_the_new_file_is_whole() {
    let db = Db::with_tables("--pieces 3");
    let target = db.path().join("target");
    fs::write(&target, "older").unwrap();
    symlink("target", db.path().join("link")).unwrap();
    symlink("absent", db.path().join("dangling")).unwrap();
    Run::of(&mut within(&db, "analyze /dev/null --out link")).exits(2);
    Run::of(&mut within(&db, "prove start --nodes 10 --out link")).exits(3);
    assert_eq!(fs::read(&target).unwrap(), b"older");
    assert_eq!(names(&db), ["dangling", "english", "link", "target"]);

    for (link, target) in [("link", "target"), ("dangling", "absent")] {
        Run::of(&mut within(
            &db,
            &format!("prove {FIRST_POSITION} --out {link}"),
        ))
        .exits(0);
        assert!(db.path().join(link).is_symlink());
        Run::of(&mut within(&db, &format!("check {target}"))).exits(0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_on_one_side_does_not_cost_the_other() {
    let db = Db::with_tables("--pieces 3");
    fs::write(
        db.path().join("in.pdn"),
        "[FEN \"W:WK6,K9:BK15\"] *\n\n".repeat(2),
    )
    .unwrap();
    for (arguments, content) in [
        (&format!("prove {FIRST_POSITION}")[..], "CROWNPRF"),
        ("query W:WK6,K9:BK15", "White wins"),
        ("analyze in.pdn", "a White win"),
    ] {
        let mut command = within(&db, &format!("{arguments} --out out"));
        Run::of(command.stdout(File::create("/dev/full").unwrap()))
            .exits(1)
            .says("standard output");
        let written = fs::read(db.path().join("out")).unwrap();
        fs::remove_file(db.path().join("out")).unwrap();
        let words = Vec::from_iter(
            String::from_utf8_lossy(&written)
                .split_whitespace()
                .map(String::from),
        );
        assert!(words.join(" ").contains(content), "{arguments}");
    }
    db.run(&format!("prove {FIRST_POSITION} --out /dev/full"))
        .exits(1)
        .prints("White wins")
        .says("/dev/full");
}

/// The search would never end.
#[test]
fn a_bad_path_is_refused_before_the_search() {
    let db = Db::empty();
    fs::create_dir(db.path().join("folder")).unwrap();
    symlink("loop", db.path().join("loop")).unwrap();
    let long = "n".repeat(300);
    for (path, status) in [
        ("new/", 2),
        ("new/.", 2),
        ("folder", 2),
        ("new/a.cert", 1),
        ("loop", 1),
        (&long, 1),
    ] {
        Run::of(&mut within(&db, &format!("prove start --out {path}")))
            .exits(status)
            .says(path);
    }
    assert_eq!(names(&db), ["folder", "loop"]);
}

#[test]
fn ctrl_c_keeps_the_bound_and_the_state() {
    let db = Db::with_tables("--pieces 4");
    let prove = format!("prove {HALF_EASY} --threads 1 --state saved --json");
    let first = Run::of(&mut within(&db, &format!("{prove} --nodes 50000")));
    assert_eq!(first.exits(3).json()[0]["value"], "at-least-draw");
    let state = db.path().join("saved/proof.state");

    let mut command = within(&db, &format!("{prove} --out a.cert"));
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("Resuming"));
    fs::remove_file(&state).unwrap();
    press_ctrl_c(&child);
    let stopped = Run::from(child.wait_with_output().unwrap());
    assert_eq!(stopped.exits(3).json()[0]["value"], "at-least-draw");
    Run::of(&mut within(&db, "check a.cert"))
        .exits(0)
        .prints("Black cannot lose");
    assert!(state.exists());
    assert_eq!(names(&db), ["a.cert", "english", "saved"]);
}

#[test]
fn a_second_ctrl_c_quits_and_leaves_no_draft() {
    let db = Db::with_tables("--pieces 2");
    // Opening a pipe that nobody writes to never ends, so the first Ctrl-C cannot finish this proof.
    fs::create_dir(db.path().join("saved")).unwrap();
    Run::of(Command::new("mkfifo").arg(db.path().join("saved/proof.state"))).exits(0);
    let mut child = within(&db, "prove start --state saved --out a.cert")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while !db.path().join("saved/proof.lock").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(names(&db).len(), 3, "the draft is there");
    press_ctrl_c(&child);
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("again to quit"));
    press_ctrl_c(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(names(&db), ["english", "saved"]);
}

#[test]
fn ctrl_c_leaves_no_draft_of_a_batch() {
    let db = Db::with_tables("--pieces 2");
    let mut command = within(&db, "query --json --file - --out lines.pdn");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "W:WK32:BK1").unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    press_ctrl_c(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(names(&db), ["english"]);
}

#[test]
fn a_suggested_command_survives_the_shell() {
    let db = Db::empty();
    for name in ["bad$x", "it's `a` \"db\"", "-db"] {
        let run = |arguments| Run::of(within(&db, arguments).arg(format!("--db={name}")));
        run("generate --pieces 2").exits(0);
        fs::write(db.path().join(name).join("english/0101.wdl"), "").unwrap();
        let failed = run("query --no-build W:WK32:BK1");
        let (_, command) = failed.exits(1).stderr.split_once("run: crownhead").unwrap();
        let line = format!("\"$0\"{command}");
        Run::of(
            Command::new("sh")
                .args(["-c", &line, crate::common::PROGRAM])
                .current_dir(db.path()),
        )
        .exits(0);
        run("query --no-build W:WK32:BK1").exits(0);
    }
}
