use std::fs;

use crownhead_core::random::placement;
use crownhead_core::{Material, Position, Variant};
use crownhead_generator::{Goal, Options, generate};
use crownhead_tables::{Metric, Tables};
use fastrand::Rng;
use tempfile::TempDir;

use super::fuzz;
use super::mutate::{self, Seals};

const VARIANT: Variant = Variant::English;

/// Random positions of a material.
fn positions(material: Material) -> Vec<Position> {
    let mut random = Rng::with_seed(1);
    let place = |_| placement(VARIANT, material, &mut random);
    (0..200).filter_map(place).collect()
}

/// Mutates one table. A mutant whose checksums were mended may hold any values, but must not cause
/// a panic. Any other must fail `verify`, and give the true answer or an error.
fn fuzz_table(label: &str, metric: Metric, mends_checksums: bool) {
    let (db, material) = (TempDir::new().unwrap(), label.parse().unwrap());
    let goal = Goal::materials(VARIANT, &[material])
        .unwrap()
        .with_metric(metric);
    generate(db.path(), &goal, &Options::default(), &|_| {}).unwrap();
    let open = || {
        Tables::open(db.path(), VARIANT)
            .unwrap()
            .with_cache_bytes(1 << 20)
    };
    let positions = positions(material);
    let answers = |tables: &Tables| -> Vec<_> {
        let answer = |position| {
            Some((
                tables.probe(position).ok()?,
                tables.probe_distance(position).ok()?,
            ))
        };
        positions.iter().map(answer).collect()
    };
    let truth = answers(&open());
    let path = open().info(material, metric).unwrap().unwrap().path;
    let original = fs::read(&path).unwrap();
    let seals = Seals::find(&original);
    let mutant = |random: &mut Rng| {
        let mut bytes = original.clone();
        if mends_checksums {
            mutate::overwrite(&mut bytes, random);
            seals.mend(&original, &mut bytes);
        } else if random.u8(..50) > 0 {
            bytes = mutate::edit(&bytes, &[], random);
        }
        bytes
    };
    fuzz(400, mutant, |bytes| {
        fs::write(&path, bytes).unwrap();
        let tables = open();
        let (answers, is_sound) = (answers(&tables), tables.verify(material, metric).is_ok());
        if let Ok(Some(info)) = tables.info(material, metric) {
            std::hint::black_box((info.census.counts.total(), info.census.no_capture.total()));
        }
        if !mends_checksums {
            assert_eq!(is_sound, bytes == original);
            assert!(
                answers
                    .iter()
                    .zip(&truth)
                    .all(|(answer, truth)| answer.is_none() || answer == truth)
            );
        }
        is_sound
    });
}

#[test]
fn damaged_tables() {
    fuzz_table("1101", Metric::Wdl, false);
    fuzz_table("0110", Metric::Dtw, false);
}

#[test]
fn tables_with_valid_checksums() {
    fuzz_table("1101", Metric::Wdl, true);
    fuzz_table("0102", Metric::Wdl, true);
    fuzz_table("0110", Metric::Dtw, true);
}
