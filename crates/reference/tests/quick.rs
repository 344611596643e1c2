//! The quick rules against the grid.

use crownhead_reference::{Move, Position, QuickRulebook, Rulebook};

fn in_order(mut moves: Vec<Move>) -> Vec<Move> {
    moves.sort_by_key(|it| (it.from, it.to, it.captured));
    moves
}

/// From sparse boards to full ones, and from no kings to only kings, which may capture in a loop.
#[test]
fn the_quick_rules_give_the_moves_of_the_grid_in_any_position() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (name, row) in [
        ("english", 4),
        ("english-6x6", 3),
        ("philosophy", 5),
        ("italian", 4),
    ] {
        let plain = Rulebook::named(name).unwrap();
        let (quick, mut loops, mut ends) = (QuickRulebook::new(plain.clone()), 0, 0);
        let far_rows = [0, plain.squares() - row].map(|first| ((1 << row) - 1) << first);
        for _ in 0..200_000 {
            let chances = [(); 3].map(|()| rng.f32().powi(2));
            let [white, black, kings] = chances.map(|chance| -> u64 {
                let squares = (0..plain.squares()).filter(|_| rng.f32() < chance);
                squares.map(|square| 1 << square).sum()
            });
            let black = black & !white;
            let kings = (kings | white & far_rows[0] | black & far_rows[1]) & (white | black);
            let lowest = |set: u64| set & set.wrapping_neg();
            let position = Position {
                white_to_move: rng.bool(),
                white,
                black,
                kings,
                royals: (lowest(white & kings) | lowest(black & kings))
                    * u64::from(name == "philosophy"),
            };
            let moves = in_order(plain.moves(&position));
            assert!(plain.is_valid(&position));
            assert_eq!(
                in_order(quick.moves(&position)),
                moves,
                "{name} {position:?}"
            );
            let forced = [quick.forced_moves(&position), plain.forced_moves(&position)];
            let [own, expected] = forced.map(|moves| moves.map(in_order));
            assert_eq!(own, expected, "{name} {position:?}");
            loops += usize::from(moves.iter().any(|it| it.from == it.to));
            ends += usize::from(moves.is_empty());
        }
        assert!(loops > 0 && ends > 0, "{name}: {loops} {ends}");
    }
}
