//! A faulty table file gives an error, never a panic or a wrong value.

use std::fs;

use crate::common::{Db, rows};

const GOAL: &str = "--material 0202 --metric dtw";

/// Positions of two kings against two, the largest table of the goal.
fn probes() -> String {
    let mut values = rows(include_str!("../fixtures/english-values-6.tsv"));
    values.retain(|row| {
        let is_two_kings =
            |side: &str| side.matches('K').count() == 2 && side.split(',').count() == 2;
        row[0].split(':').skip(1).all(is_two_kings)
    });
    assert!(values.len() >= 5);
    Vec::from_iter(values.iter().map(|row| row[0])).join("\n")
}

fn damaged_copies(sound: &[u8], neighbour: &[u8]) -> Vec<(Vec<u8>, &'static str)> {
    let length = sound.len();
    let mut newer = sound.to_vec();
    newer[8..12].copy_from_slice(&4u32.to_le_bytes());
    let mut copies = vec![
        (newer, "newer"),
        (b"a shopping list\n".repeat(20), "not a crownhead table"),
        (neighbour.to_vec(), "another table"),
        ([sound, b"\0"].concat(), ""),
    ];
    for kept in [0, 5, 40, length / 2, length - 1] {
        copies.push((sound[..kept].to_vec(), ""));
    }
    for place in [0, 13, 45, 70, 140, 150, length / 3, length / 2, length - 1] {
        let mut flipped = sound.to_vec();
        flipped[place] ^= 1 << (place % 8);
        copies.push((flipped, ""));
    }
    copies
}

#[test]
fn damage_is_named_found_and_repaired() {
    for (goal, extension) in [("--material 0202", "wdl"), (GOAL, "dtw")] {
        let (db, name) = (Db::with_tables(goal), format!("0202.{extension}"));
        let path = db.path().join("english").join(&name);
        let sound = fs::read(&path).unwrap();
        let neighbour = fs::read(path.with_file_name(format!("0201.{extension}"))).unwrap();
        let query = || db.run_with_input("query --json --no-build --file -", probes());
        let truth = query().exits(0).json();
        for (copy, cause) in damaged_copies(&sound, &neighbour) {
            fs::write(&path, copy).unwrap();
            let run = query();
            assert!(matches!(run.status, Some(0 | 1)), "{run:?}");
            assert_eq!(run.json().len(), truth.len());
            for (answer, expected) in run.json().iter().zip(&truth) {
                match answer["error"].as_str() {
                    Some(error) => assert!(error.contains(&name) && error.contains("generate")),
                    None => assert_eq!(answer, expected),
                }
            }
            db.run("verify")
                .exits(1)
                .says(&name)
                .says(cause)
                .says("generate");
            db.run(&format!("generate {goal}")).exits(0).says(&name);
            assert!(fs::read(&path).unwrap() == sound);
        }
    }
}

#[test]
fn stats_go_on_past_a_damaged_file() {
    let db = Db::with_tables("--material 0201");
    fs::write(db.path().join("english/0102.wdl"), "").unwrap();
    let stats = db.run("stats --json").exits(1).says("0102.wdl").json();
    assert!(stats[1]["error"].is_string());
    assert_eq!(stats[2]["material"], "0201");
}

#[test]
fn a_deep_check_misses_no_table_that_the_others_need() {
    let db = Db::with_tables("--material 0201");
    fs::remove_file(db.path().join("english/0101.wdl")).unwrap();
    db.run("verify --deep").exits(1).says("missing");
}

#[test]
fn samples_can_be_confined_to_captures_of_one_material() {
    let db = Db::with_tables("--material 0201");
    let run = db.run("verify --deep --json --material 0201 --captures-only --samples 777");
    let files = run.exits(0).json();
    assert_eq!(files.len(), 1);
    assert_eq!([&files[0]["samples"], &files[0]["captures"]], [777, 777]);
    db.run("verify --material 0202").exits(2).says("0202");
}

#[test]
fn a_check_of_no_tables_does_not_pass() {
    Db::empty().run("verify").exits(3).says("no english tables");
}

/// Russian tables, relabelled as those of another game: every checksum holds, but not every value.
fn forged(metric: &str) -> Db {
    let db = Db::with_tables(&format!("--variant russian --pieces 3 --metric {metric}"));
    let directory = db.path().join("czech");
    fs::create_dir(&directory).unwrap();
    for (path, mut bytes) in db.files() {
        if path
            .extension()
            .is_some_and(|extension| extension == metric)
        {
            let shards = u32::from_le_bytes(bytes[12..16].try_into().unwrap());
            let covered = 144 + 16 * shards as usize;
            bytes[24..31].copy_from_slice(b"czech\0\0");
            let checksum = crc32fast::hash(&bytes[..covered]);
            bytes[covered..covered + 4].copy_from_slice(&checksum.to_le_bytes());
            fs::write(directory.join(path.file_name().unwrap()), bytes).unwrap();
        }
    }
    db
}

#[test]
fn wrong_values_under_sound_checksums_fail_the_deep_and_full_checks() {
    for metric in ["wdl", "dtw"] {
        let db = forged(metric);
        db.run("verify --variant czech").exits(0);
        db.run("verify --variant czech --deep")
            .exits(1)
            .says("but its moves give");
        db.run("verify --variant czech --full").exits(1);
    }
}
