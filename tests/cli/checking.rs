//! `check` and `inspect` say only what they have found, and refuse what is past their limits.

use std::fs;

use crownhead_certificate::Certificate;
use serde_json::Value;

use crate::common::{Db, crowded_certificate};

const DRAW: &str = "B:WK19,K23:B12,K28";

#[test]
fn a_wrong_digest_is_named_beside_the_one_that_was_read() {
    let db = Db::with_tables("--pieces 3");
    db.run_here(&format!("prove {DRAW} --out a.cert")).exits(0);
    let first_table = |arguments: &str| db.run_here(arguments).json()[0]["tables"][0].clone();
    let honest = first_table("inspect a.cert --json");
    assert!(honest["digest"].is_string() && honest.get("named_digest").is_none());

    let certificate =
        Certificate::from_bytes(&fs::read(db.path().join("a.cert")).unwrap()).unwrap();
    let mut named = certificate.tables().to_vec();
    named[0].digest = 0xbad;
    fs::write(
        db.path().join("b.cert"),
        certificate.naming(named).to_bytes(),
    )
    .unwrap();
    for command in ["inspect", "check"] {
        db.run_here(&format!("{command} b.cert"))
            .exits(0)
            .says("names the digest 0000000000000bad");
        let table = first_table(&format!("{command} b.cert --json"));
        assert_eq!(table["digest"], honest["digest"]);
        assert_eq!(table["named_digest"], "0000000000000bad");
    }
    let missing = first_table("inspect a.cert --table-pieces 0 --json");
    assert_eq!(
        [&missing["digest"], &missing["named_digest"]],
        [&Value::Null, &honest["digest"]]
    );
}

#[test]
fn inspect_gives_the_same_on_any_number_of_threads() {
    let db = Db::with_tables("--pieces 4");
    db.run_here("prove B:WK15,K16,K17:BK6,K8,K23 --threads 1 --out a.cert")
        .exits(0);
    let shapes = [1, 2, 7].map(|threads| {
        let run = db.run_here(&format!("inspect a.cert --json --threads {threads}"));
        run.exits(0).stdout.clone()
    });
    assert!(shapes.iter().all(|shape| *shape == shapes[0]));
}

#[test]
fn one_command_builds_all_that_a_certificate_of_version_1_lacks() {
    let db = Db::empty();
    let bytes = include_bytes!("../fixtures/strategies/many-tables.cert");
    fs::write(db.path().join("a.cert"), bytes).unwrap();
    let refusal = db.run_here("check a.cert");
    let advised = refusal
        .exits(1)
        .says("more such")
        .stderr
        .split_once("run: crownhead ");
    db.run(advised.unwrap().1).exits(0);
    db.run_here("check a.cert").exits(0);
}

#[test]
fn hidden_files_beside_certificates_are_passed_over() {
    let db = Db::with_tables("--pieces 3");
    fs::create_dir(db.path().join("held")).unwrap();
    db.run_here(&format!("prove {DRAW} --out held/a.cert"))
        .exits(0);
    fs::write(db.path().join("held/._a.cert"), b"\0\x05\x16\x07Mac OS X").unwrap();
    for command in ["prove", "best --time 0.1"] {
        db.run_here(&format!("{command} {DRAW} --use held"))
            .exits(0)
            .says("Passing over held/._a.cert");
    }
    fs::write(db.path().join("held/b.cert"), "damaged").unwrap();
    db.run_here(&format!("prove {DRAW} --use held"))
        .exits(1)
        .says("b.cert");
}

#[test]
fn crowded_lemmas_are_refused() {
    let db = Db::empty();
    fs::write(db.path().join("a.cert"), crowded_certificate()).unwrap();
    let refusal = db.run_here("check a.cert --json");
    let refusal = refusal.exits(1).says("pass the checker's limit").json();
    assert_eq!(refusal[0]["valid"], false);
}
