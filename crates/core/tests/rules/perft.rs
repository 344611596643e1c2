//! The shallow published counts. `scripts/check-perft` checks the deep ones.

use std::collections::BTreeSet;

use crownhead_core::{Duplicates, Perft, Position, Variant};

use crate::position;

const MOST_NODES: u128 = 5_000_000;

#[test]
fn published_counts_agree_in_every_variant() {
    let kept = Perft::new(Duplicates::Kept, 1 << 22);
    let merged = Perft::new(Duplicates::Merged, 1 << 22);
    let mut variants = BTreeSet::new();
    for row in include_str!("../fixtures/perft.tsv").lines().skip(1) {
        let fields: Vec<_> = row.split('\t').collect();
        let variant: Variant = fields[0].parse().unwrap();
        let root = Position::parse(variant, fields[1]).unwrap();
        let (depth, nodes) = (fields[2].parse().unwrap(), fields[3].parse().unwrap());
        if nodes <= MOST_NODES {
            let perft = if fields[4] == "kept" { &kept } else { &merged };
            assert_eq!(perft.count(&root, depth), Ok(nodes), "{row}");
            variants.insert(variant);
        }
    }
    assert_eq!(variants.len(), Variant::ALL.len());
}

#[test]
fn the_size_of_the_table_changes_no_count() {
    let start = Position::start(Variant::English);
    for bytes in [0, 100, 1 << 12, 1 << 20] {
        let perft = Perft::new(Duplicates::Kept, bytes);
        assert_eq!(perft.count(&start, 8), Ok(845_931), "{bytes} bytes");
    }
}

#[test]
fn a_count_passes_64_bits_and_refuses_to_pass_128() {
    let kings = position(Variant::English, "W:WK1:BK32");
    let perft = Perft::new(Duplicates::Kept, 1 << 24);
    assert!(perft.count(&kings, 50).unwrap() > u64::MAX.into());
    assert!(perft.count(&kings, 255).is_err());
}
