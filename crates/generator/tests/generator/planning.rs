use crownhead_core::{Material, Position, Variant};
use crownhead_generator::{Error, Goal, Options, estimate, generate, missing_positions};
use crownhead_tables::{BoundLimits, position_count};

use crate::{built, files};

fn labels(goal: &Goal) -> Vec<String> {
    goal.all_materials()
        .iter()
        .map(Material::to_string)
        .collect()
}

fn english(pieces: u32, max_per_side: Option<u32>) -> Goal {
    Goal::pieces(Variant::English, pieces, max_per_side).unwrap()
}

#[test]
fn positions_are_counted_as_schaeffer_published_them() {
    let ten = english(10, None);
    let with = |pieces| -> u128 {
        let materials = ten
            .all_materials()
            .iter()
            .filter(|material| material.pieces() == pieces);
        materials
            .map(|&material| position_count(Variant::English, material))
            .sum()
    };
    assert_eq!(
        [7, 8, 9, 10].map(with),
        [
            34_243_113_624,
            403_190_250_561,
            4_033_171_712_096,
            34_712_907_199_296
        ]
    );
    assert_eq!(english(6, None).positions(), 2_571_945_320);
    assert_eq!(english(8, Some(4)).positions(), 132_537_738_625);
}

#[test]
fn ten_pieces_are_planned_without_overflow_and_refused_before_anything_is_built() {
    let (db, goal) = (tempfile::tempdir().unwrap(), english(10, None));
    let options = Options {
        memory: Some(16 << 30),
        ..Options::default()
    };
    let (forecast, _) = estimate(db.path(), &goal, &options).unwrap();
    assert_eq!(forecast.missing_positions, goal.positions());
    assert!(forecast.memory_bytes > 16 << 30 && forecast.peak_disk_bytes > forecast.table_bytes);
    assert!(matches!(
        generate(db.path(), &goal, &options, &|_| {}),
        Err(Error::NotEnoughMemory { .. })
    ));
    assert!(files(db.path()).values().all(Vec::is_empty));
}

#[test]
fn the_estimate_of_the_bound_set_is_near_what_it_took() {
    let (db, mut options) = (tempfile::tempdir().unwrap(), Options::default());
    options.memory = Some(16 << 30);
    let goal = english(10, None).with_bounds(BoundLimits::new(1, 8));
    let (forecast, _) = estimate(db.path(), &goal, &options).unwrap();
    assert_eq!(forecast.positions, 1_264_418_639_805);
    // docs/internals/benchmarks.md has 14.15 GB of tables, and 39.9 GB at the peak.
    assert!(
        (13.5e9..15.5e9).contains(&(forecast.table_bytes as f64)),
        "{forecast:?}"
    );
    assert!(
        (40e9..50e9).contains(&(forecast.peak_disk_bytes as f64)),
        "{forecast:?}"
    );
}

#[test]
fn many_threads_under_a_low_ceiling_use_fewer() {
    let (db, goal, mut options) = (
        tempfile::tempdir().unwrap(),
        english(4, None),
        Options::default(),
    );
    options.memory = Some(40 << 20);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(64)
        .build()
        .unwrap();
    pool.install(|| generate(db.path(), &goal, &options, &|_| {}))
        .unwrap();
    assert!(files(db.path()) == files(built(&goal).path()));
}

#[test]
fn a_table_that_cannot_be_read_stops_the_build_and_stays() {
    let db = tempfile::tempdir().unwrap();
    let obstacle = db.path().join("english/0101.wdl");
    std::fs::create_dir_all(&obstacle).unwrap();
    let error = generate(db.path(), &english(2, None), &Options::default(), &|_| {}).unwrap_err();
    assert!(error.to_string().contains("0101.wdl cannot be read") && obstacle.is_dir());
}

#[test]
fn a_material_brings_only_what_play_leads_to() {
    let goal = Goal::materials(Variant::English, &["1002".parse().unwrap()]).unwrap();
    assert_eq!(
        labels(&goal),
        ["0101", "0110", "1001", "0102", "0201", "0210", "1002"]
    );
    let over = Position::from_fen(Variant::English, "B:W18:B").unwrap();
    assert_eq!(Goal::position(&over).unwrap().positions(), 0);
}

#[test]
fn impossible_goals_are_refused() {
    assert!(matches!(
        Goal::pieces(Variant::English, 1, None),
        Err(Error::TooFewPieces)
    ));
    assert!(matches!(
        Goal::pieces(Variant::English, 4, Some(0)),
        Err(Error::TooFewPieces)
    ));
    assert!(matches!(
        Goal::pieces(Variant::English, u32::MAX, None),
        Err(Error::TooManyPieces(_))
    ));
    for label in ["0011", "7010"] {
        let goal = Goal::materials(Variant::English6x6, &[label.parse().unwrap()]);
        assert!(
            matches!(goal, Err(Error::ImpossibleMaterial(..))),
            "{label}"
        );
    }
}

#[test]
fn a_set_built_in_steps_has_the_same_bytes() {
    let db = built(&Goal::materials(Variant::English, &["1120".parse().unwrap()]).unwrap());
    let goal = english(4, None);
    let missing = missing_positions(db.path(), &goal).unwrap();
    assert!(0 < missing && missing < goal.positions());
    assert_eq!(
        generate(db.path(), &goal, &Options::default(), &|_| {})
            .unwrap()
            .positions_built,
        missing
    );
    assert!(files(db.path()) == files(built(&goal).path()));
    assert_eq!(
        generate(db.path(), &goal, &Options::default(), &|_| {})
            .unwrap()
            .tables_built,
        0
    );
}
