//! A seeded mutation fuzzer for every reader of files and typed text.
//!
//! `CROWNHEAD_FUZZ=100` runs a hundred times as many mutants, and `CROWNHEAD_FUZZ_SEED` others.

mod certificates;
mod mutate;
mod tables;
mod text;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |number| number.parse().expect("a whole number"))
}

/// Examines mutants, and shows the first that fails. `examine` tells whether the reader accepted
/// one: a fuzzer whose mutants are all refused, or all accepted, explores nothing.
fn fuzz(
    rounds: u64,
    mut mutant: impl FnMut(&mut Rng) -> Vec<u8>,
    mut examine: impl FnMut(&[u8]) -> bool,
) {
    let mut random = Rng::with_seed(setting("CROWNHEAD_FUZZ_SEED"));
    let (rounds, mut accepted) = (rounds * setting("CROWNHEAD_FUZZ"), 0);
    for round in 0..rounds {
        let bytes = mutant(&mut random);
        match catch_unwind(AssertUnwindSafe(|| examine(&bytes))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => panic!("mutant {round} fails: b\"{}\"", bytes.escape_ascii()),
        }
    }
    println!("{accepted} of {rounds} mutants accepted");
    assert!(0 < accepted && accepted < rounds);
}
