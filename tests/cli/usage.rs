//! What all commands share, and the commands that need no tables.

use std::fs;
use std::process::Stdio;

use crate::common::{Db, Run};

#[test]
fn perft_counts_in_both_conventions() {
    let db = Db::empty();
    let nodes = |arguments| {
        db.run(&format!("perft {arguments}"))
            .exits(0)
            .stdout
            .clone()
    };
    assert_eq!(nodes("0"), "1\n");
    assert_eq!(nodes("7 --json"), "{\"depth\":7,\"nodes\":179740}\n");
    assert_eq!(nodes("12 --threads 3"), "388623673\n");
    assert_eq!(nodes("12 --merge-duplicates"), "388617999\n");
    assert_eq!(nodes("5 B:W32:B28"), "0\n");
    db.run("perft 255 W:WK1:BK32").exits(2).says("2^128");
}

#[test]
fn bad_usage_exits_2() {
    let db = Db::empty();
    for arguments in [
        "",
        "solve",
        "query",
        "perft -1",
        "perft 999",
        "stats --threads 0",
    ] {
        assert_eq!(db.run(arguments).exits(2).stdout, "", "{arguments}");
    }
    db.run("stats --variant chess")
        .exits(2)
        .says("international-6x6");
}

#[test]
fn the_flag_for_the_directory_overrules_the_environment() {
    let (flagged, unused) = (Db::empty(), Db::empty());
    let mut command = unused.command("generate --pieces 2 --quiet --db");
    assert_eq!(Run::of(command.arg(flagged.path())).exits(0).stderr, "");
    assert!(unused.files().is_empty());
    assert_eq!(flagged.run("stats --json").exits(0).json().len(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn tables_go_to_the_data_directory_by_default() {
    let home = Db::empty();
    let mut command = home.command("generate --pieces 2");
    Run::of(
        command
            .env("CROWNHEAD_DB", "")
            .env("XDG_DATA_HOME", home.path()),
    )
    .exits(0);
    assert!(home.path().join("crownhead/english/0101.wdl").is_file());
}

#[test]
fn no_terminal_escape_is_passed_on() {
    let (db, text) = (Db::empty(), "W:W\u{1b}[31m\u{9b}2J\u{7}\u{202e}:B1");
    let runs = [
        Run::of(db.command("query").arg(text)),
        Run::of(db.command("query --json").arg(text)),
        Run::of(db.command("query --file").arg(text)),
        Run::of(db.command("stats --variant").arg(text)),
        Run::of(db.command("stats --db").arg(text)),
        Run::of(db.command("").arg(text)),
        db.run_with_input("query --json --file -", text),
    ];
    for run in runs {
        assert!(!run.stderr.is_empty());
        let is_unsafe = |c: char| c != '\n' && c.is_control() || c == '\u{202e}';
        assert!(!(run.stdout + &run.stderr).contains(is_unsafe));
    }
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let db = Db::empty();
    let list = db.path().join("list.txt");
    fs::write(&list, "B:W32:B28\n".repeat(50_000)).unwrap();
    let mut command = db.command("query --file");
    command
        .arg(list)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut query = command.spawn().unwrap();
    drop(query.stdout.take());
    assert_eq!(
        Run::from(query.wait_with_output().unwrap()).exits(0).stderr,
        ""
    );
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_fault() {
    let (db, full) = (Db::empty(), fs::File::create("/dev/full").unwrap());
    Run::of(db.command("perft 1").stdout(full))
        .exits(1)
        .says("standard output");
}

#[test]
fn variants_and_completions_are_listed() {
    let db = Db::empty();
    db.run("variants")
        .exits(0)
        .prints("italian: 8x8 mirrored")
        .prints("never a king");
    assert_eq!(
        db.run("variants --json --variant pool").json()[0]["game_type"],
        23
    );
    db.run("completions bash").exits(0).prints("--max-per-side");
}
