//! Seeded random positions, and the properties that all of them have.

use std::collections::BTreeSet;

use crownhead_core::random::{self, game};
use crownhead_core::{Color, Position, Variant};
use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Pieces strewn at random, often a few against many, which makes for long captures.
pub fn strewn(variant: Variant, rng: &mut Rng) -> Position {
    let counts = [(); 2].map(|()| rng.usize(1..=variant.pieces_per_side() as usize));
    let owners = [0, 1]
        .map(|side| vec![Color::ALL[side]; counts[side]])
        .concat();
    let turn = Color::ALL[rng.usize(..2)];
    random::strewn(variant, turn, owners, 1.0 / 3.0, rng).expect("no side has too many")
}

fn any_position() -> impl Strategy<Value = Position> {
    (prop::sample::select(Variant::ALL), any::<u64>(), 1..4usize).prop_map(
        |(variant, seed, plies)| {
            let mut rng = Rng::with_seed(seed);
            let first = strewn(variant, &mut rng);
            game(first, plies, &mut rng).pop().expect("one position")
        },
    )
}

fn successors(position: &Position) -> BTreeSet<Position> {
    position.moves().iter().map(|&m| position.play(m)).collect()
}

/// Scraps of notation, whose random joins come much closer to valid input than random bytes do.
const SCRAPS: &[&str] = &[
    "W",
    "B",
    "R",
    "K",
    "W:W",
    ":B",
    ":",
    ",",
    "-",
    "x",
    ".",
    " ",
    "0",
    "1",
    "11",
    "15",
    "32",
    "50",
    "a1",
    "c3",
    "j10",
    "99999999999",
    "H0",
    "[FEN \"",
    "\"]",
    "{",
    "}",
    "é",
    "–",
    "\u{1b}",
    "start",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fen_reads_back_in_either_case(position in any_position()) {
        let fen = position.fen();
        for text in [fen.to_lowercase(), fen.to_uppercase(), fen] {
            prop_assert_eq!(Position::parse(position.variant(), &text), Ok(position));
        }
    }

    #[test]
    fn every_route_of_a_move_reads_back(position in any_position()) {
        for chosen in &position.moves() {
            prop_assert_eq!(position.parse_move(&position.move_text(chosen)), Ok(chosen));
            for route in position.routes(chosen) {
                prop_assert_eq!(position.moves_through(&route)[0], chosen);
            }
            prop_assert!(position.moves_through(&[chosen.from(), chosen.to()]).contains(&chosen));
        }
    }

    #[test]
    fn the_colours_play_by_the_same_rules(position in any_position()) {
        let mirrored: BTreeSet<_> = successors(&position).iter().map(Position::mirrored).collect();
        prop_assert_eq!(successors(&position.mirrored()), mirrored);
        prop_assert_eq!(position.mirrored().mirrored(), position);
    }

    #[test]
    fn any_text_is_a_position_or_a_printable_error(
        variant in prop::sample::select(Variant::ALL),
        scraps in prop::collection::vec(prop::sample::select(SCRAPS), 0..12),
    ) {
        match Position::parse(variant, &scraps.concat()) {
            Ok(position) => prop_assert_eq!(position.setup().position(), Ok(position)),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}
