//! The fast solver against the slow one, position by position, through the stored files.

use std::collections::HashMap;

use crownhead_core::{Color, Force, Position, Setup, SquareSet, Value, Variant};
use crownhead_generator::{Conversions, Goal, Options, conversions};
use crownhead_reference as reference;
use crownhead_tables::{Distance, Metric, Tables, position_count};

use crate::built;

pub fn position_of(variant: Variant, position: reference::Position) -> Position {
    let mut setup = Setup::empty(
        variant,
        if position.white_to_move {
            Color::White
        } else {
            Color::Black
        },
    );
    [setup.white, setup.black, setup.kings, setup.royals] = [
        position.white,
        position.black,
        position.kings,
        position.royals,
    ]
    .map(SquareSet);
    setup.position().unwrap()
}

fn distance_of(outcome: reference::SolvedValue) -> Distance {
    match (outcome.value, outcome.plies_to_end.map(u32::from)) {
        (reference::Value::Win, Some(plies)) => Distance::Win(plies),
        (reference::Value::Loss, Some(plies)) => Distance::Loss(plies),
        _ => Distance::Draw,
    }
}

fn check(variant: Variant, pieces: u32) {
    let goal = Goal::pieces(variant, pieces, None)
        .unwrap()
        .with_metric(Metric::Dtw);
    let db = built(&goal);
    let tables = Tables::open(db.path(), variant).unwrap();
    let solution = reference::Solution::new(
        &reference::Rulebook::named(variant.name()).unwrap(),
        pieces as usize,
    );
    let mut totals = HashMap::<_, ([u64; 3], Option<u32>)>::new();
    for (number, (position, outcome)) in solution.iter().enumerate() {
        let position = position_of(variant, position);
        // The reference lists White to move only.
        let position = if number % 2 == 0 {
            position
        } else {
            position.mirrored()
        };
        let expected = distance_of(outcome);
        assert_eq!(
            tables.probe(&position).unwrap(),
            Some(expected.value()),
            "{variant} {position}"
        );
        assert_eq!(
            tables.probe_distance(&position).unwrap(),
            Some(expected),
            "{variant} {position}"
        );
        let (counts, longest) = totals.entry(position.material()).or_default();
        counts[expected.value() as usize] += 1;
        *longest = expected
            .plies()
            .filter(|_| expected.value() == Value::Win)
            .max(*longest);
    }
    for &material in goal.all_materials() {
        let (counts, longest) = totals[&material];
        assert_eq!(
            u128::from(counts.iter().sum::<u64>()),
            position_count(variant, material)
        );
        let [values, distances] = [Metric::Wdl, Metric::Dtw]
            .map(|metric| tables.info(material, metric).unwrap().unwrap().census);
        assert_eq!(
            [
                values.counts.losses,
                values.counts.draws,
                values.counts.wins
            ],
            counts,
            "{variant} {material}"
        );
        assert_eq!(
            (values.counts, values.no_capture),
            (distances.counts, distances.no_capture)
        );
        assert_eq!(
            distances.longest_win.map(|(plies, _)| plies),
            longest,
            "{variant} {material}"
        );
        if let Some((plies, example)) = distances.longest_win {
            assert_eq!(example.material(), material);
            assert_eq!(
                tables.probe_distance(&example).unwrap(),
                Some(Distance::Win(plies))
            );
        }
    }
}

/// Checks every position of all-king tiles, and of one in `step` placements of the men.
fn check_conversions(variant: Variant, pieces: usize, step: u64) {
    let solution =
        reference::Solution::new(&reference::Rulebook::named(variant.name()).unwrap(), pieces);
    let (mut tiles, mut longest) = (HashMap::<_, Option<Conversions>>::new(), 0);
    for (position, outcome) in solution.iter() {
        let position = position_of(variant, position);
        let (material, men) = (
            position.material(),
            Color::ALL.map(|color| position.pieces(color) & !position.kings()),
        );
        if !(men[0].0 ^ men[1].0.rotate_left(7)).is_multiple_of(step) {
            continue;
        }
        let solve = || conversions(&position, &Options::default(), &|_| {}).unwrap();
        let Some(tile) = tiles.entry((material, men)).or_insert_with(solve) else {
            assert!([material.mover, material.opponent].contains(&Force::new(1, 0)));
            continue;
        };
        let expected = outcome
            .plies_to_conversion
            .filter(|_| outcome.value == reference::Value::Win)
            .map(u32::from);
        assert_eq!(
            tile.plies_of_win(&position),
            expected,
            "{variant} {position}"
        );
        assert_eq!(
            tile.plies_of_win(&position.mirrored()),
            expected,
            "{variant} {position}"
        );
        longest = longest.max(expected.unwrap_or(0));
    }
    assert!(longest > 2);
}

#[test]
fn distances_to_conversion_agree() {
    check_conversions(Variant::English6x6, 4, 23);
    check_conversions(Variant::International6x6, 4, 23);
    check_conversions(Variant::English, 3, 1);
    check_conversions(Variant::Philosophy, 3, 1);
}

#[test]
fn english_agrees_on_every_position_of_four_pieces() {
    check(Variant::English, 4);
}

#[test]
fn every_variant_agrees_on_every_position_of_three_pieces() {
    Variant::ALL.iter().for_each(|&variant| check(variant, 3));
}

#[test]
fn the_small_boards_agree_on_every_position_of_four_pieces() {
    check(Variant::English6x6, 4);
    check(Variant::International6x6, 4);
}

/// The reference solver needs too long for four pieces on the boards of 50 and 64 squares, which
/// `crownhead verify --deep` samples instead.
#[test]
#[ignore = "takes several minutes"]
fn every_variant_of_up_to_41_squares_agrees_on_every_position_of_four_pieces() {
    Variant::ALL
        .iter()
        .filter(|variant| variant.board().squares().len() <= 41)
        .for_each(|&variant| check(variant, 4));
}
