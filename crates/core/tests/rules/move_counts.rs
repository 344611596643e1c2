//! The rules that draw a game by counting moves.

use crownhead_core::{Color, Move, MoveCounts, Position, Variant};

/// The plies after which a rule draws a game, and its number of moves. Nobody offers a capture, and a
/// move is made only if it is `allowed` at its ply. Men move whenever they may.
fn drawn_after(
    variant: Variant,
    fen: &str,
    allowed: impl Fn(usize, &Position, Move) -> bool,
) -> (usize, u32) {
    let mut rng = fastrand::Rng::with_seed(1);
    'attempt: loop {
        let (mut position, mut counts) = (
            Position::from_fen(variant, fen).unwrap(),
            MoveCounts::default(),
        );
        for ply in 0..200 {
            if let Some(rule) = counts.reached(&position) {
                return (ply, rule.moves);
            }
            let is_calm = |next: Position| Color::ALL.iter().all(|&side| !next.can_capture(side));
            let mut moves = position.moves().to_vec();
            moves.retain(|&it| is_calm(position.play(it)) && allowed(ply, &position, it));
            rng.shuffle(&mut moves);
            let Some(&played) = moves.iter().max_by_key(|&&it| position.is_conversion(it)) else {
                continue 'attempt;
            };
            (counts, position) = (counts.after(&position, played), position.play(played));
        }
        return (usize::MAX, 0);
    }
}

fn by_kings(_: usize, position: &Position, played: Move) -> bool {
    !position.is_conversion(played)
}

fn on_diagonal(position: &Position, played: Move) -> bool {
    let board = position.variant().board();
    board.row(played.to()) + board.column(played.to()) + 1 == board.size()
}

/// A man moves at every twentieth ply, short of being crowned. No king comes to the long diagonal.
fn with_men(ply: usize, position: &Position, played: Move) -> bool {
    let is_man = position.is_conversion(played);
    if is_man {
        ply % 20 < 2 && !played.crowns()
    } else {
        !on_diagonal(position, played)
    }
}

#[test]
fn each_game_counts_the_moves_of_kings() {
    let crowd = "W:WKc1,Ke1,a3,g1,h2:BKd8,Kf8,h6,b8";
    for (variant, fen, moves) in [
        (Variant::English, crowd, 40),
        (Variant::Russian, crowd, 15),
        (Variant::Brazilian, crowd, 15),
        (Variant::Italian, "W:WK29,K30:BK3,K4", 40),
        (Variant::International, "W:WK47,K48,50:BK2,K3", 25),
    ] {
        assert_eq!(
            drawn_after(variant, fen, by_kings),
            (2 * moves as usize, moves)
        );
    }
    assert_eq!(drawn_after(Variant::Pool, crowd, by_kings).1, 0);
}

#[test]
fn a_mans_move_does_not_restart_the_count_of_an_ending() {
    for (variant, fen, moves) in [
        (Variant::International, "W:WK47,K48,50:BK2", 16),
        (Variant::International, "W:WK47,50:BK2", 5),
        (Variant::Russian, "W:WKc1,g1:BKd8", 5),
        (Variant::Russian, "W:WKc1,g1:BKd8,b8", 30),
        (Variant::Brazilian, "W:WKc1,g1,e1:BKd8,b8,f8", 60),
        (Variant::Russian, "W:WKc1,Ke1,Ka3,g1:BKb8", 15),
    ] {
        assert_eq!(
            drawn_after(variant, fen, with_men),
            (2 * moves as usize, moves),
            "{fen}"
        );
    }
}

#[test]
fn a_lone_king_draws_sooner_on_the_long_diagonal_only_while_it_stays_there() {
    let fen = "W:WKc1,Ke1,Kg1:BKh8";
    let leaves_at = |last: usize| {
        let allowed = |ply, position: &Position, played| {
            on_diagonal(position, played) == (position.turn() == Color::Black && ply < last)
        };
        drawn_after(Variant::Russian, fen.replace("h8", "f6").as_str(), allowed)
    };
    assert_eq!([leaves_at(10), leaves_at(8)], [(10, 5), (30, 15)]);
}

#[test]
fn the_count_of_a_lone_king_begins_once_both_sides_have_one_and_outlasts_a_crowning() {
    let start = Position::from_fen(Variant::International, "W:W6,11,50:BK4").unwrap();
    let moves = start
        .parse_line("6-1 4-15 11-6 15-4 1-45 4-15 6-1")
        .unwrap();
    let (positions, mut counts) = (start.positions_along(&moves), MoveCounts::default());
    let left = |(ply, &played): (usize, &Move)| {
        counts = counts.after(&positions[ply], played);
        counts.plies_to_draw(&positions[ply + 1])
    };
    assert_eq!(
        Vec::from_iter(moves.iter().enumerate().map(left)),
        [32, 31, 30, 29, 28, 27, 26]
    );
}
