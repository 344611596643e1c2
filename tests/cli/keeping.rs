//! No proof is lost: not to another run, a signal, or a disk that fails.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::common::{Db, PROGRAM, Run, signal};

/// With the tables of 3 pieces: a draw, a win and another draw.
const DRAW: &str = "B:WK19,K23:B12,K28";
const WIN: &str = "W:WK19,K23:B12,K28";
const OTHER_DRAW: &str = "W:WK32:BK1";
/// With the tables of 4 pieces, Black's hold is found within these nodes, and White's is not.
const HALF_EASY: &str = "B:W6,K9,28:BK3,K13,K31 --threads 1";
const FEW_NODES: &str = "--nodes 50000";

/// The position and the value that a file is checked to prove.
#[track_caller]
fn proves(db: &Db, file: &str) -> [String; 2] {
    let checked = db.run_here(&format!("check {file} --json")).exits(0).json();
    ["fen", "value"].map(|field| checked[0][field].as_str().unwrap().to_owned())
}

fn names_in(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[track_caller]
fn result(db: &Db, arguments: &str, status: i32) -> Value {
    let run = db.run_here(&format!("prove {arguments} --json"));
    run.exits(status).json().remove(0)
}

#[test]
fn the_stronger_certificate_stays_and_two_bounds_join() {
    let db = Db::with_tables("--pieces 3");
    result(&db, &format!("{DRAW} --out a.cert"), 0);
    let draw = fs::read(db.path().join("a.cert")).unwrap();
    for claim in ["white-holds", "black-holds"] {
        db.run_here(&format!("prove {DRAW} --claim {claim} --out a.cert"))
            .exits(0)
            .says("a.cert keeps what it proved, and has the stronger certificate: draw");
    }
    let nothing = result(&db, &format!("{DRAW} --nodes 0 --out a.cert"), 3);
    assert_eq!([&nothing["value"], &nothing["file"]], ["unknown", "a.cert"]);
    assert_eq!(nothing["file_value"], "draw");
    assert!(fs::read(db.path().join("a.cert")).unwrap() == draw);

    result(&db, &format!("{DRAW} --claim white-holds --out b.cert"), 0);
    let second = result(&db, &format!("{DRAW} --claim black-holds --out b.cert"), 0);
    assert_eq!(
        [&second["value"], &second["file_value"]],
        ["at-least-draw", "draw"]
    );
    assert_eq!(proves(&db, "b.cert"), [DRAW, "draw"]);
}

#[test]
fn a_certificate_that_cannot_be_checked_stays_and_a_false_one_gives_way() {
    let db = Db::with_tables("--pieces 4");
    result(&db, &format!("{DRAW} --out a.cert"), 0);
    let bound = format!("{DRAW} --claim black-holds --table-pieces 3 --out a.cert");
    let beside = result(&db, &bound, 0);
    assert_eq!(
        proves(&db, beside["file"].as_str().unwrap()),
        [DRAW, "at-least-draw"]
    );
    assert_eq!(proves(&db, "a.cert"), [DRAW, "draw"]);

    let mut damaged = fs::read(db.path().join("a.cert")).unwrap();
    damaged.pop();
    fs::write(db.path().join("a.cert"), damaged).unwrap();
    db.run_here(&format!("prove {bound}"))
        .exits(0)
        .says("Moved");
    assert_eq!(proves(&db, "a.cert"), [DRAW, "at-least-draw"]);
}

#[test]
fn the_proof_of_another_position_is_never_overwritten() {
    let db = Db::with_tables("--pieces 3");
    fs::create_dir(db.path().join("held")).unwrap();
    result(&db, &format!("{DRAW} --out held/a.cert"), 0);
    std::os::unix::fs::symlink("held/a.cert", db.path().join("link")).unwrap();
    for files in [
        "held/a.cert --out held/a.cert",
        "held --out ./held/a.cert",
        "held --out link",
    ] {
        db.run_here(&format!("prove start --use {files}"))
            .exits(2)
            .says("is an input");
    }
    for command in ["query W:WK6,K9:BK15 --line", "positions --material 0101"] {
        db.run_here(&format!("{command} --out held/a.cert"))
            .exits(2)
            .says("would overwrite a certificate");
    }
    db.run_here(&format!("prove {WIN} --out english/0101.wdl"))
        .exits(2)
        .says("would overwrite a table");
    result(&db, &format!("{DRAW} --use held --out held/a.cert"), 0);

    db.run_here(&format!("prove {WIN} --out held/a.cert"))
        .exits(0)
        .says("Moved the earlier certificate");
    let files = names_in(&db.path().join("held"));
    let proved = Vec::from_iter(
        files
            .iter()
            .map(|name| proves(&db, &format!("held/{name}"))),
    );
    assert_eq!(proved, [[WIN, "win"], [DRAW, "draw"]]);
}

#[test]
fn each_row_of_a_list_has_its_own_file_in_any_order() {
    let db = Db::with_tables("--pieces 3");
    let prove = |rows: [&str; 3], limit: &str| {
        let rows = rows.iter().zip(["first", "second", "third"]);
        let list: String = rows.map(|(fen, name)| format!("{name}\t{fen}\n")).collect();
        fs::write(db.path().join("list.tsv"), format!("name\tfen\n{list}")).unwrap();
        db.run_here(&format!("prove --file list.tsv --out kept --json {limit}"))
            .json()
    };
    let results = prove([DRAW, WIN, OTHER_DRAW], "");
    assert_eq!(
        [&results[1]["file"], &results[1]["label"]],
        ["kept/2.cert", "second"]
    );

    let results = prove([WIN, "start", DRAW], "--nodes 0");
    assert_eq!(proves(&db, "kept/1.cert"), [WIN, "win"]);
    assert_eq!(proves(&db, "kept/3.cert"), [DRAW, "draw"]);
    assert!(results[1]["file"].is_null());
    let names = names_in(&db.path().join("kept"));
    assert_eq!(names[..2], ["1.cert", "3.cert"]);
    assert_eq!(
        proves(&db, &format!("kept/{}", names[2])),
        [OTHER_DRAW, "draw"]
    );

    prove(["W:W99:B1", OTHER_DRAW, WIN], "--nodes 0");
    assert_eq!(names_in(&db.path().join("kept"))[..2], ["2.cert", "3.cert"]);
    assert_eq!(proves(&db, "kept/2.cert"), [OTHER_DRAW, "draw"]);
    db.run_here("prove --file list.tsv --out kept --nodes 0")
        .prints("Row          3: third")
        .prints("File         kept/3.cert");
}

#[test]
fn a_long_search_keeps_itself_and_its_certificate_in_the_database_directory() {
    let db = Db::with_tables("--pieces 4");
    let (kept, root) = (
        db.path().join("proofs"),
        "B:WK15,K16,K17:BK6,K8,K23 --threads 1",
    );
    result(&db, &format!("{root} --nodes 1000"), 3);
    assert!(!kept.exists(), "a short search leaves nothing");

    let begun = db.run_here(&format!("prove {root} --nodes 100000 --save-after 0"));
    begun
        .exits(3)
        .says(&format!("Saving the search in {}", kept.display()));
    let apart = db.run_here(&format!("prove {root} --nodes 1000 --no-state"));
    assert!(!apart.stderr.contains("Resuming"));
    db.run_here(&format!("prove {root} --nodes 1000 --table-pieces 2"))
        .exits(3)
        .says("Passing over");

    let finished = db.run_here(&format!("prove {root} --json"));
    let finished = finished.exits(0).says("Resuming with").json().remove(0);
    let file = finished["file"].as_str().unwrap();
    assert_eq!(proves(&db, file)[1], "draw");
    assert_eq!(
        names_in(&kept).len(),
        1,
        "the certificate replaces the search"
    );
    let again = result(&db, root, 0);
    assert_eq!((&again["nodes"], &again["file"]), (&0.into(), &file.into()));

    let turned = "W:WK10,K25,K27:BK16,K17,K18";
    let answer = db.run_here(&format!("query {turned} --no-build --json"));
    assert_eq!(answer.exits(0).json()[0]["value"], "draw");
    let turned = result(&db, &format!("{turned} --nodes 0"), 0);
    assert_eq!(turned["value"], "draw");
}

#[test]
fn a_database_directory_that_cannot_be_written_gives_way_to_the_users_own() {
    let db = Db::with_tables("--pieces 3");
    fs::write(db.path().join("proofs"), "").unwrap();
    let prove = |data: &str| {
        let mut command = db.command(&format!("prove {WIN} --save-after 0 --json"));
        Run::of(command.env("XDG_DATA_HOME", db.path().join(data)))
    };
    let file = &prove("own").exits(0).json()[0]["file"];
    assert!(file.as_str().unwrap().contains("own/crownhead/proofs"));
    let nowhere = prove("proofs");
    assert_eq!(nowhere.exits(1).says("--state").json()[0]["value"], "win");
}

#[test]
fn reproduce_proves_afresh_whatever_is_kept_and_its_table_does_not_wrap() {
    let db = Db::with_tables("--variant english-6x6 --pieces 8");
    let kept = result(&db, "start --variant english-6x6 --save-after 0", 0);
    assert!(kept["file"].is_string());
    let table = db
        .run("reproduce --variant english-6x6")
        .exits(0)
        .stdout
        .clone();
    assert!(table.lines().all(|line| line.len() <= 80), "{table}");
    let nodes = table
        .split(" draw ")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .next();
    assert!(nodes.is_some_and(|nodes| nodes != "0"), "{table}");
}

#[test]
fn a_row_finds_its_strongest_proof_under_any_earlier_name() {
    let db = Db::with_tables("--pieces 3");
    let prove = |rows: &[&str], options: &str| {
        fs::write(db.path().join("list.txt"), rows.join("\n")).unwrap();
        db.run_here(&format!(
            "prove --file list.txt --out kept --json {options}"
        ))
    };
    prove(&[DRAW, DRAW, WIN], "--claim black-holds");
    result(&db, &format!("{DRAW} --out kept/2.cert"), 0);
    prove(&[OTHER_DRAW, "start"], "--nodes 0 --use kept/3.cert").exits(3);
    prove(&[WIN, DRAW], "--nodes 0 --use kept/3.cert");
    assert_eq!(proves(&db, "kept/1.cert"), [WIN, "win"]);
    assert_eq!(proves(&db, "kept/2.cert"), [DRAW, "draw"]);
    let forecast = &prove(&[WIN], "--estimate").exits(0).json()[0];
    assert_eq!(forecast["file"], "kept/1.cert");
}

#[test]
fn an_audit_stops_though_its_input_stays_open() {
    let db = Db::with_tables("--pieces 3");
    let mut command = db.command("analyze - --json --out out.pdn");
    let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut audit = pipes.current_dir(db.path()).spawn().unwrap();
    let mut input = audit.stdin.take().unwrap();
    writeln!(input, "[FEN \"W:WK6,K9:BK15\"] *\n").unwrap();
    while drafts(&db) == 0 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    signal(&audit, "TERM");
    assert_eq!(audit.wait().unwrap().code(), Some(3));
    assert!(
        fs::read_to_string(db.path().join("out.pdn"))
            .unwrap()
            .contains("K15")
    );
}

/// Starts a proof that never ends, and waits until it has saved itself.
fn endless(db: &Db, launcher: &str) -> Child {
    let arguments = "prove start --threads 1 --save-after 0 --json --out a.cert";
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{launcher} \"$0\" {arguments}"), PROGRAM]);
    command
        .env("CROWNHEAD_DB", db.path())
        .current_dir(db.path());
    let pipes = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = pipes.spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(notes.any(|line| {
        ["Saving", "Resuming"]
            .iter()
            .any(|it| line.as_ref().unwrap().contains(it))
    }));
    child
}

fn drafts(db: &Db) -> usize {
    let names = names_in(db.path());
    names
        .iter()
        .filter(|name| name.starts_with(".draft"))
        .count()
}

#[test]
fn every_signal_to_stop_saves_and_reports_and_a_kill_leaves_no_draft_for_long() {
    let db = Db::with_tables("--pieces 3");
    for name in ["INT", "TERM", "HUP"] {
        let proof = endless(&db, "exec env --default-signal");
        signal(&proof, name);
        if name != "INT" {
            signal(&proof, name);
        }
        let run = Run::from(proof.wait_with_output().unwrap());
        let state = &run.exits(3).says("The search is saved").json()[0]["state"];
        assert!(
            Path::new(state.as_str().unwrap())
                .join("proof.state")
                .exists()
        );
        assert_eq!(drafts(&db), 0);
    }

    let mut proof = endless(&db, "trap '' HUP; exec");
    signal(&proof, "HUP");
    result(&db, &format!("{WIN} --out b.cert"), 0);
    assert_eq!(drafts(&db), 1, "the draft of a running proof stays");
    assert!(proof.try_wait().unwrap().is_none(), "nohup is respected");
    proof.kill().unwrap();
    proof.wait().unwrap();
    result(&db, &format!("{WIN} --out b.cert"), 0);
    assert_eq!(drafts(&db), 0);
}

#[test]
fn what_is_proved_is_reported_and_written_though_the_state_cannot_be() {
    let db = Db::with_tables("--pieces 4");
    result(
        &db,
        &format!("{HALF_EASY} --claim white-holds --nodes 99 --state saved"),
        3,
    );
    // Every write to these fails as on a full disk.
    fs::create_dir(db.path().join("saved/lemmas")).unwrap();
    for (draft, given) in [("proof.state.new", ""), ("lemmas/draft", "--use a.cert")] {
        let draft = db.path().join("saved").join(draft);
        fs::create_dir(&draft).unwrap();
        let command = format!("prove {HALF_EASY} {FEW_NODES} {given} --state saved --out a.cert");
        db.run_here(&command)
            .exits(1)
            .prints("at-least-draw")
            .says("make room there, or give another --state");
        assert_eq!(proves(&db, "a.cert")[1], "at-least-draw");
        fs::remove_dir(draft).unwrap();
    }
    db.run_here(&format!("prove {HALF_EASY} --nodes 99 --state saved"))
        .exits(3)
        .says("Resuming");
}

#[test]
fn only_the_tables_that_a_search_has_used_are_needed_again() {
    let db = Db::with_tables("--pieces 5");
    let run = |more: &str| db.run_here(&format!("prove {HALF_EASY} --state saved {more}"));
    run("--table-pieces 4 --nodes 2000").exits(3);
    run("--time 0").exits(3);
    run("--table-pieces 4 --nodes 2000")
        .exits(3)
        .says("Resuming");
    run("--table-pieces 3 --nodes 2000")
        .exits(2)
        .says("relies on the table");
    run("--nodes 2000");
    run("--table-pieces 4 --nodes 2000")
        .exits(2)
        .says("relies on the table");
}

#[test]
fn a_certificate_may_lie_in_a_new_state_directory_but_not_on_its_files() {
    let db = Db::with_tables("--pieces 3");
    for name in [
        "proof.state",
        "proof.lock",
        "lemmas",
        "../new/proof.state.new",
    ] {
        db.run_here(&format!("prove {WIN} --state new --out new/{name}"))
            .exits(2)
            .says("saved search");
    }
    result(&db, &format!("{WIN} --state newer --out newer/a.cert"), 0);
    assert_eq!(proves(&db, "newer/a.cert"), [WIN, "win"]);
    db.run_here(&format!("prove {DRAW} --out newer/proof.state"))
        .exits(2)
        .says("saved search");
}
