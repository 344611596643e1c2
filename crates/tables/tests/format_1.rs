//! Tables of format 1, which every later version must open. Never rewrite the fixtures.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crownhead_core::{Color, Material, Position, Setup, SquareSet, Value, Variant};
use crownhead_tables::{Counts, Distance, Fault, Metric, Stored, Tables};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1")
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
fn count_all(variant: Variant) -> BTreeMap<String, [u64; 3]> {
    let tables = Tables::open(fixtures(), variant).unwrap();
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
            tables.info(material, Metric::Wdl).unwrap().unwrap().counts,
            Counts {
                wins,
                draws,
                losses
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
    let english = count_all(Variant::English);
    assert_eq!(
        (english.len(), english["0101"], english["1010"]),
        (17, [230, 654, 108], [102, 611, 47])
    );
    assert_eq!(count_all(Variant::Russian)["0102"], [754, 13852, 274]);
    assert_eq!(count_all(Variant::Turkish).len(), 9);
    assert_eq!(count_all(Variant::Philosophy).len(), 5);
}

#[test]
fn distances_and_holes_are_read() {
    let tables = Tables::open(fixtures(), Variant::English).unwrap();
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
    let (material, sound) = (
        "0101".parse().unwrap(),
        Tables::open(fixtures(), Variant::English).unwrap(),
    );
    let (db, positions) = (
        tempfile::tempdir().unwrap(),
        positions(Variant::English, material),
    );
    fs::create_dir(db.path().join("english")).unwrap();
    let bytes = fs::read(fixtures().join("english/0101.wdl")).unwrap();
    let flips = (0..8 * bytes.len()).map(|bit| {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    });
    for damaged in flips.chain((0..bytes.len()).map(|length| bytes[..length].to_vec())) {
        fs::write(db.path().join("english/0101.wdl"), &damaged).unwrap();
        let tables = Tables::open(db.path(), Variant::English).unwrap();
        let error = tables.verify(material, Metric::Wdl).unwrap_err();
        assert!(
            error.to_string().contains("0101.wdl")
                && error.table() == Some((Variant::English, material, Metric::Wdl))
        );
        assert!(damaged.len() == bytes.len() || matches!(error.fault(), Fault::Truncated));
        for position in positions.iter().step_by(13) {
            assert!(
                tables
                    .probe(position)
                    .ok()
                    .is_none_or(|value| value == sound.probe(position).unwrap())
            );
        }
    }
}
