//! The tables of the other games.

use std::collections::BTreeSet;
use std::fs;

use super::english::{assert_values, of_material, up_to};
use crate::common::{Db, rows};

#[test]
fn counts_agree_with_other_solvers() {
    let (db, table) = (Db::empty(), include_str!("../fixtures/variant-counts.tsv"));
    let expected = rows(table);
    for variant in BTreeSet::from_iter(expected.iter().map(|row| row[0])) {
        let wanted: Vec<_> = expected.iter().filter(|row| row[0] == variant).collect();
        let materials = Vec::from_iter(wanted.iter().map(|row| row[1])).join(",");
        db.run(&format!(
            "generate --variant {variant} --material {materials}"
        ))
        .exits(0);
        let stats = db
            .run(&format!("stats --json --variant {variant}"))
            .exits(0)
            .json();
        for row in wanted {
            let object = of_material(&stats, row[1]);
            let counts = ["wins", "draws", "losses"].map(|field| object[field].to_string());
            assert_eq!(counts, row[2..5], "{row:?}");
        }
    }
}

#[test]
fn international_values_and_longest_wins_are_the_published_ones() {
    let game = "--variant international";
    let db = Db::generated(&format!("{game} --pieces 4 --metric dtw"));
    let values = include_str!("../fixtures/international-values.tsv");
    assert_values(&db, game, &up_to(4, values, 0), 0);

    let stats = db.run(&format!("stats --json {game}")).exits(0).json();
    let longest = rows(include_str!("../fixtures/international-longest.tsv"));
    let examples = Vec::from_iter(longest.iter().map(|row| row[2]));
    for (row, answer) in longest.iter().zip(db.answers(game, &examples)) {
        let plies = &of_material(&stats, row[0])["longest_win"]["plies"];
        assert_eq!(plies.to_string(), row[1], "{row:?}");
        assert_eq!(answer["plies"], *plies, "{row:?}");
    }
}

#[test]
fn every_game_builds_and_verifies_in_one_directory() {
    let db = Db::empty();
    let games = db.run("variants --json").exits(0).json();
    assert_eq!(games.len(), 14);
    for game in games {
        let variant = format!("--variant {}", game["variant"].as_str().unwrap());
        db.run(&format!("generate --pieces 3 --metric dtw {variant}"))
            .exits(0);
        db.run(&format!("verify --deep --full --samples 300 {variant}"))
            .exits(0);
    }
    let royal = db.run("stats --json --variant philosophy").exits(0).json();
    let fields = ["pieces", "kings", "royals", "opponent_royals"];
    assert_eq!(
        fields.map(|f| of_material(&royal, "0100")[f].clone()),
        [3, 1, 1, 1]
    );
    let greek = db.answers("--variant greek", &["W:WKa1:Bh7"]);
    assert_eq!(greek[0]["value"], "draw");
}

#[test]
fn the_tables_of_one_game_never_answer_for_another() {
    let db = Db::generated("--pieces 3 --variant russian");
    let query = "query --json --no-build W:WK29,K30:BK1 --variant";
    db.run(&format!("{query} russian")).exits(0);
    db.run(&format!("{query} brazilian")).exits(3);
    db.run("stats").exits(0).says("--variant russian");

    fs::rename(db.path().join("russian"), db.path().join("brazilian")).unwrap();
    let moved = db.run(&format!("{query} brazilian"));
    moved.exits(1).says("russian").says("generate");
    assert!(moved.json()[0].get("value").is_none());
    db.run("verify --variant brazilian").exits(1);

    db.run("generate --pieces 3 --variant brazilian").exits(0);
    let stats = |db: &Db| db.run("stats --json --variant brazilian").exits(0).json();
    assert_eq!(
        stats(&db),
        stats(&Db::generated("--pieces 3 --variant brazilian"))
    );
}

#[test]
fn every_game_has_its_published_digests() {
    let published = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("data/counts");
    // The small boards have no list.
    for variant in crownhead::Variant::ALL
        .iter()
        .filter(|variant| variant.board().size() > 6)
    {
        let table = std::fs::read_to_string(published.join(format!("{variant}.tsv"))).unwrap();
        let db = Db::generated(&format!("--variant {variant} --pieces 4"));
        let tables = db
            .run(&format!("stats --json --variant {variant}"))
            .exits(0)
            .json();
        let expected = crate::common::rows(&table);
        assert!(tables.len() >= 15, "{variant}");
        for stats in tables {
            let row = expected
                .iter()
                .find(|row| stats["material"] == row[0])
                .unwrap();
            assert_eq!(
                stats["digest"],
                *row.last().unwrap(),
                "{variant} {}",
                row[0]
            );
        }
    }
}
