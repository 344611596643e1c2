//! The move generator against the reference rules, with which it shares nothing.

use crownhead_core::random::game;
use crownhead_core::{Color, Duplicates, Perft, Position, Value, Variant};
use crownhead_reference as reference;
use fastrand::Rng;

use crate::random::strewn;

fn plain(position: &Position) -> reference::Position {
    reference::Position {
        white_to_move: position.turn() == Color::White,
        white: position.pieces(Color::White).0,
        black: position.pieces(Color::Black).0,
        kings: position.kings().0,
        royals: position.royals().0,
    }
}

fn assert_same_moves(rules: &reference::Rulebook, position: &Position) {
    let context = format!("{} {position}", position.variant());
    let expected = rules.moves(&plain(position));
    let mut expected: Vec<_> = expected
        .iter()
        .map(|m| (m.from, m.to, m.captured, m.converts, m.result))
        .collect();
    let mut found = Vec::new();
    for chosen in &position.moves() {
        let described = (
            chosen.from().index(),
            chosen.to().index(),
            chosen.captured().0,
            position.is_conversion(chosen),
            plain(&position.play(chosen)),
        );
        found.extend(position.routes(chosen).iter().map(|_| described));
    }
    expected.sort();
    found.sort();
    assert_eq!(found, expected, "{context}");

    let counted = Perft::new(Duplicates::Kept, 0).count(position, 1);
    assert_eq!(counted, Ok(expected.len() as u128), "{context}");
    let captures = expected.iter().any(|described| described.2 != 0);
    assert_eq!(position.can_capture(position.turn()), captures, "{context}");
    if expected.is_empty() {
        let is_draw = rules.value_without_moves(&plain(position)) == reference::Value::Draw;
        let value = if is_draw { Value::Draw } else { Value::Loss };
        assert_eq!(position.value_without_moves(), value, "{context}");
    }
}

#[test]
fn random_play_agrees_in_every_variant() {
    let mut rng = Rng::with_seed(1);
    for &variant in Variant::ALL {
        let rules = reference::Rulebook::named(variant.name()).expect("a known game");
        assert_eq!(plain(&Position::start(variant)), rules.start());
        let mut positions = Vec::new();
        for _ in 0..100 {
            positions.extend(game(Position::start(variant), 300, &mut rng));
        }
        for _ in 0..5000 {
            positions.extend(game(strewn(variant, &mut rng), 4, &mut rng));
        }
        for position in &positions {
            assert_same_moves(&rules, position);
        }
    }
}
