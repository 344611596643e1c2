//! Tables of each format, which every later version must open. Never rewrite the fixtures.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crownhead_core::{Bounds, Color, Material, Position, Setup, SquareSet, Value, Variant};
use crownhead_tables::{Counts, Distance, Fault, Metric, Stored, Tables};

fn fixtures(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}"))
}

/// Every position of a material, with White to move.
fn positions(variant: Variant, material: Material) -> Vec<Position> {
    let mut setups = vec![Setup::empty(variant, Color::White)];
    for (force, is_white) in [(material.mover, true), (material.opponent, false)] {
        for (count, is_king, is_royal) in [
            (force.men, false, false),
            (force.kings, true, false),
            (force.royals, true, true),
        ] {
            for _ in 0..count {
                let add = |setup: Setup| {
                    let free = variant.board().squares() & !(setup.white | setup.black);
                    free.into_iter().map(move |square| {
                        let mut setup = setup;
                        let only_if = |is| if is { square.set() } else { SquareSet::EMPTY };
                        setup.white |= only_if(is_white);
                        setup.black |= only_if(!is_white);
                        setup.kings |= only_if(is_king);
                        setup.royals |= only_if(is_royal);
                        setup
                    })
                };
                setups = setups.into_iter().flat_map(add).collect();
            }
        }
    }
    let mut positions: Vec<_> = setups
        .into_iter()
        .filter_map(|setup| setup.position().ok())
        .collect();
    positions.sort();
    positions.dedup();
    positions
}

/// Probes every position of every table, and checks the counts against each header.
fn count_all(format: u32, variant: Variant) -> BTreeMap<String, [u64; 3]> {
    let tables = Tables::open(fixtures(format), variant).unwrap();
    let count = |material: Material| {
        let mut counts = [0; 3];
        for position in positions(variant, material) {
            let value = tables.probe(&position).unwrap().unwrap();
            counts[2 - value as usize] += 1;
            if tables.has(material, Metric::Dtw) {
                assert_eq!(
                    tables
                        .probe_distance(&position)
                        .unwrap()
                        .map(Distance::value),
                    Some(value)
                );
            }
        }
        let [wins, draws, losses] = counts;
        assert_eq!(
            tables
                .info(material, Metric::Wdl)
                .unwrap()
                .unwrap()
                .census
                .counts,
            Counts {
                wins,
                draws,
                losses,
                unknown: 0
            }
        );
        tables.verify(material, Metric::Wdl).unwrap();
        (material.to_string(), counts)
    };
    tables
        .materials(Metric::Wdl)
        .into_iter()
        .map(count)
        .collect()
}

#[test]
fn every_position_has_its_value() {
    let english = count_all(1, Variant::English);
    assert_eq!(
        (english.len(), english["0101"], english["1010"]),
        (17, [230, 654, 108], [102, 611, 47])
    );
    assert_eq!(count_all(1, Variant::Russian)["0102"], [754, 13852, 274]);
    assert_eq!(count_all(1, Variant::Turkish).len(), 9);
    assert_eq!(count_all(1, Variant::Philosophy).len(), 5);
}

#[test]
fn distances_and_holes_are_read() {
    let tables = Tables::open(fixtures(1), Variant::English).unwrap();
    let position = |fen| Position::from_fen(Variant::English, fen).unwrap();
    assert_eq!(
        tables.probe_distance(&position("B:W30:B25")).unwrap(),
        Some(Distance::Win(13))
    );
    assert_eq!(
        tables.probe_raw(&position("B:WK13:BK1")).unwrap(),
        Stored::Value(Value::Win)
    );
    assert_eq!(
        tables.probe_raw(&position("B:WK14:BK10")).unwrap(),
        Stored::Hole
    );
    let beyond = position("B:WK1,K2,K3:BK30,K31");
    assert_eq!(
        (
            tables.probe_raw(&beyond).unwrap(),
            tables.probe(&beyond).unwrap()
        ),
        (Stored::NoTable, None)
    );
    assert_eq!(
        tables
            .with_piece_limit(2)
            .probe(&position("W:WK6,K9:BK15"))
            .unwrap(),
        None
    );
}

#[test]
fn no_flipped_bit_and_no_truncation_gives_a_wrong_value() {
    damage(1, "0101");
    damage(2, "0101");
    damage(2, "1101");
}

fn damage(format: u32, label: &str) {
    let name = format!("english/{label}.wdl");
    let (material, sound) = (
        label.parse().unwrap(),
        Tables::open(fixtures(format), Variant::English).unwrap(),
    );
    let (db, positions) = (
        tempfile::tempdir().unwrap(),
        positions(Variant::English, material),
    );
    fs::create_dir(db.path().join("english")).unwrap();
    let bytes = fs::read(fixtures(format).join(&name)).unwrap();
    let flips = (0..8 * bytes.len()).map(|bit| {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    });
    for damaged in flips.chain((0..bytes.len()).map(|length| bytes[..length].to_vec())) {
        fs::write(db.path().join(&name), &damaged).unwrap();
        let tables = Tables::open(db.path(), Variant::English).unwrap();
        let error = tables.verify(material, Metric::Wdl).unwrap_err();
        assert!(
            error.to_string().contains(&name[8..])
                && error.table() == Some((Variant::English, material, Metric::Wdl))
        );
        assert!(damaged.len() == bytes.len() || matches!(error.fault(), Fault::Truncated));
        for position in positions.iter().step_by(positions.len() / 70) {
            // Only this table is here, so less may be known, but nothing else.
            if let Ok(found) = tables.probe_bounds(position) {
                let truth = sound.probe_bounds(position).unwrap();
                assert!(found.contains(truth.least) && found.contains(truth.most));
                assert!(sound.has_bounds(material) || found == truth);
            }
        }
    }
}

#[test]
fn fixed_codes_hold_the_values_of_format_1() {
    let (old, new) = (
        count_all(1, Variant::English),
        count_all(2, Variant::English),
    );
    assert_eq!(new.len(), 6);
    assert!(
        new.iter()
            .all(|(material, counts)| old[material] == *counts)
    );
    // The fixtures use few of the codes, and every table depends on all of them.
    assert_eq!(
        crc32fast::hash(include_bytes!("../src/codec/codebooks.zst")),
        0x2b0a_3853
    );
}

#[test]
fn bounds_are_read_and_never_taken_for_values() {
    let exact = Tables::open(fixtures(1), Variant::English).unwrap();
    for variant in [Variant::English, Variant::Russian] {
        let tables = Tables::open(fixtures(2), variant).unwrap();
        assert_eq!(tables.bounded_materials().len(), 8);
        for material in tables.bounded_materials() {
            tables.verify(material, Metric::Wdl).unwrap();
            assert!(!tables.has(material, Metric::Wdl));
            let mut unknown = 0;
            for position in positions(variant, material) {
                let bounds = tables.probe_bounds(&position).unwrap();
                assert_eq!(tables.probe_raw(&position).unwrap(), Stored::NoTable);
                assert!(
                    exact
                        .probe(&position)
                        .unwrap()
                        .is_none_or(|value| bounds.contains(value))
                );
                unknown +=
                    u64::from(bounds == Bounds::UNKNOWN && !position.can_capture(position.turn()));
            }
            // Only a threat, which is a hole in English, can be known better than it was counted.
            let counted = tables
                .info(material, Metric::Wdl)
                .unwrap()
                .unwrap()
                .census
                .no_capture
                .unknown;
            assert!(
                unknown <= counted && (variant == Variant::English || unknown == counted),
                "{material}"
            );
        }
    }
}

#[test]
fn the_cache_changes_no_answer_and_serves_probes_that_must_not_wait() {
    for format in [1, 2] {
        let open = || Tables::open(fixtures(format), Variant::English).unwrap();
        let (roomy, tiny, none) = (
            open(),
            open().with_cache_bytes(4096),
            open().with_cache_bytes(0),
        );
        let mut served = 0;
        let all = positions(Variant::English, "1110".parse().unwrap());
        for position in &all {
            let expected = none.probe_bounds(position).unwrap();
            assert_eq!(tiny.probe_bounds(position).unwrap(), expected);
            assert_eq!(roomy.probe_bounds(position).unwrap(), expected);
            let cached = roomy.probe_cached(position).unwrap();
            assert!(cached.is_none_or(|cached| cached == expected));
            served += usize::from(cached.is_some());
        }
        assert!(served > all.len() / 100 * 99);
        let quiet = Position::from_fen(Variant::English, "W:W22,K30:B5").unwrap();
        assert_eq!(open().probe_cached(&quiet).unwrap(), None);
    }
}

#[test]
fn distances_without_their_wins_are_those_of_format_1() {
    let [old, new] = [1, 3].map(|format| Tables::open(fixtures(format), Variant::English).unwrap());
    let materials = new.materials(Metric::Dtw);
    assert_eq!(materials.len(), 4);
    for material in materials {
        for position in positions(Variant::English, material) {
            let expected = old.probe_distance(&position).unwrap();
            assert!(expected.is_some());
            assert_eq!(new.probe_distance(&position).unwrap(), expected);
        }
    }
}

#[test]
fn an_answer_is_not_recalled_once_its_table_is_ignored() {
    let tables = Tables::open(fixtures(1), Variant::English).unwrap();
    let position = Position::from_fen(Variant::English, "W:WK6,K9:BK15").unwrap();
    assert_eq!(tables.recall(&position), None);
    assert_eq!(tables.probe_bounds(&position).unwrap(), Value::Win.into());
    assert_eq!(tables.recall(&position), Some(Value::Win.into()));
    let fewer = tables.with_piece_limit(2);
    assert_eq!(fewer.probe_bounds(&position).unwrap(), Bounds::UNKNOWN);
}

#[test]
fn a_table_that_failed_to_open_is_tried_again() {
    let (db, material) = (tempfile::tempdir().unwrap(), "0101".parse().unwrap());
    let [path, aside] = ["english/0101.wdl", "aside"].map(|name| db.path().join(name));
    fs::create_dir(db.path().join("english")).unwrap();
    fs::copy(fixtures(2).join("english/0101.wdl"), &path).unwrap();
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    fs::rename(&path, &aside).unwrap();
    let error = tables.info(material, Metric::Wdl).unwrap_err();
    assert!(matches!(error.fault(), Fault::Io(_)));
    fs::rename(&aside, &path).unwrap();
    let position = Position::from_fen(Variant::English, "B:WK13:BK1").unwrap();
    assert_eq!(tables.probe(&position).unwrap(), Some(Value::Win));
}
