//! What `generate` builds, and what it refuses.

use crownhead_generator::VectorLevel;

use crate::common::{Db, Run};

fn materials(db: &Db) -> Vec<String> {
    let stats = db.run("stats --json").exits(0).json();
    let label = |row: &serde_json::Value| row["material"].as_str().unwrap().to_owned();
    stats.iter().map(label).collect()
}

#[test]
fn files_are_the_same_for_any_threads_vector_level_and_memory() {
    for goal in [
        "--pieces 5 --max-per-side 3",
        "--pieces 4 --metric dtw",
        "--pieces 4 --variant russian",
    ] {
        let expected = Db::generated(&format!("{goal} --threads 1"));
        for (level, threads) in VectorLevel::available().into_iter().zip([2, 3, 7]) {
            let options = format!("--threads {threads} --vector-level {level}");
            Db::generated(&format!("{goal} {options}")).assert_same_files(&expected);
        }
        Db::generated(&format!("{goal} --threads 2 --memory 64M")).assert_same_files(&expected);
    }
}

#[test]
fn a_set_built_in_steps_equals_one_built_at_once() {
    let db = Db::generated("--pieces 3");
    db.run("generate --material 0202").exits(0);
    db.run("generate --pieces 4").exits(0);
    db.assert_same_files(&Db::generated("--pieces 4"));
    let again = db.run("generate --pieces 4 --json").exits(0).json();
    assert_eq!(again[0]["tables_built"], 0);
}

#[test]
fn only_what_a_goal_needs_is_built() {
    let kings = ["0101", "0102", "0201"];
    assert_eq!(materials(&Db::generated("--material 0201")), kings);
    assert_eq!(materials(&Db::generated("--for W:WK6,K9:BK15")), kings);
    let level = materials(&Db::generated("--pieces 4 --max-per-side 2"));
    assert_eq!(level.len(), 25);
}

#[test]
fn a_dry_run_counts_and_writes_nothing() {
    let db = Db::empty();
    let positions = |goal: &str| {
        let run = db.run(&format!("generate --dry-run --json {goal}"));
        run.exits(0).json()[0]["positions"].as_u64().unwrap()
    };
    assert_eq!(positions("--pieces 6"), 2_571_945_320);
    assert_eq!(positions("--pieces 8 --max-per-side 4"), 132_537_738_625);
    assert_eq!(
        positions("--pieces 10") - positions("--pieces 9"),
        34_712_907_199_296
    );
    let text = db.run("generate --dry-run --pieces 6");
    text.exits(0)
        .prints("2,571,945,320")
        .prints("Time")
        .prints("Memory")
        .prints("Disk");
    assert!(db.files().is_empty());
}

#[test]
fn a_dry_run_counts_a_truncated_table_as_missing() {
    let db = Db::generated("--pieces 3");
    let missing =
        || db.run("generate --dry-run --json --pieces 3").json()[0]["missing_tables"].as_u64();
    assert_eq!(missing(), Some(0));
    let path = db.path().join("english/0201.wdl");
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!(missing(), Some(1));
}

#[test]
fn a_build_that_cannot_fit_says_so_before_it_starts() {
    let (db, goal) = (Db::empty(), "generate --pieces 8 --memory 1M");
    let forecast = db.run(&format!("{goal} --dry-run --json"));
    assert_eq!(forecast.says("memory").json()[0]["fits"], false);
    let refused = db.run(goal);
    assert!(matches!(refused.says("memory").status, Some(1 | 2)));
    assert!(db.files().is_empty());
}

#[test]
fn bad_goals_are_bad_usage() {
    let db = Db::empty();
    for goal in [
        "",
        "--pieces 0",
        "--pieces 99",
        "--pieces 4294967295",
        "--pieces 4 --max-per-side 0",
        "--pieces 3 --material 0101",
        "--material 0101 --max-per-side 1",
        "--material 12",
        "--material 0100",
        "--material 9999",
        "--material 255-255-255-255",
        "--for start",
        "--pieces 3 --memory lots",
        "--pieces 3 --metric dtz",
        "--pieces 3 --vector-level mmx",
    ] {
        let run = db.run(&format!("generate {goal}"));
        assert_eq!(run.status, Some(2), "{goal}: {run:?}");
    }
    let mut command = db.command("generate --pieces 3");
    let misnamed = Run::of(command.env("CROWNHEAD_VECTOR_LEVEL", "mmx"));
    misnamed.exits(2).says("CROWNHEAD_VECTOR_LEVEL");
    assert!(db.files().is_empty());
}
