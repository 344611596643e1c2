//! No result or bound contradicts larger tables.

use std::num::NonZeroU64;

use crownhead_certificate::Conclusion;
use crownhead_core::{Color, Position, Value, Variant, random};
use crownhead_generator::Goal;
use crownhead_prover::{Options, PIECES};
use crownhead_tables::{BoundLimits, Tables};
use fastrand::Rng;
use tempfile::TempDir;

use crate::{Db, english, proved, spilling, within};

/// Positions with about as many pieces for each side. Every third has nearly only kings.
fn seeded(variant: Variant, pieces: u32, count: usize) -> Vec<Position> {
    seeded_by(variant, pieces, count, |index, _| Color::ALL[index % 2])
}

fn seeded_by(
    variant: Variant,
    pieces: u32,
    count: usize,
    color_of: fn(usize, &mut Rng) -> Color,
) -> Vec<Position> {
    let mut rng = Rng::with_seed(pieces.into());
    let place = |nth: usize| {
        let owners = (0..pieces as usize).map(|index| color_of(index, &mut rng));
        let (owners, king_chance) = (owners.collect::<Vec<_>>(), [0.9, 0.4, 0.1][nth % 3]);
        random::strewn(variant, Color::ALL[nth % 2], owners, king_chance, &mut rng).unwrap()
    };
    (0..count).map(place).collect()
}

/// How many of the positions are settled exactly.
fn settled(positions: &[Position], seen: &Tables, truth: &Tables, options: &Options) -> usize {
    let is_settled = |position: &&Position| {
        let value = truth
            .probe(position)
            .unwrap()
            .expect("the larger tables have it");
        let conclusion = proved(position, seen, options).conclusion();
        assert!(
            conclusion.is_none_or(|conclusion| conclusion.allows(value)),
            "{position} is a {value}, not {conclusion:?}"
        );
        conclusion.and_then(Conclusion::exact).is_some()
    };
    positions.iter().filter(is_settled).count()
}

#[test]
fn english_five_pieces_with_every_method() {
    let db = Db::new(Variant::English, 5);
    let (seen, truth, positions) = (db.tables(4), db.tables(5), seeded(Variant::English, 5, 150));
    assert!(settled(&positions, &seen, &truth, &within(100_000)) >= 105);

    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(4)
        .build()
        .unwrap();
    let changes: [fn(&mut Options); 3] = [
        |options| options.exploration = false,
        |options| options.threads = None,
        |options| options.learned = false,
    ];
    for change in changes {
        let mut options = within(30_000);
        change(&mut options);
        assert!(
            pool.install(|| settled(&positions[..20], &seen, &truth, &options)) >= 5,
            "{options:?}"
        );
    }
}

/// Branches this small are split again and again, and either claim's search may settle a move of a race.
#[test]
fn holds_that_are_split_and_raced() {
    let db = Db::new(Variant::English6x6, 7);
    let (seen, truth, mut rng) = (db.tables(3), db.tables(7), Rng::with_seed(1));
    let start = Position::start(Variant::English6x6);
    let games = std::iter::repeat_with(|| random::game(start, 16, &mut rng)).flatten();
    let roots = games.filter(|it| it.occupied().len() == 7 && it.kings().is_empty());
    let (mut count, mut with_pieces) = (0, 0);
    for root in roots.step_by(3).take(16) {
        let (state, mut options) = (TempDir::new().unwrap(), within(200_000));
        (options.state, options.piece_nodes) = (Some(state.path().into()), NonZeroU64::new(300));
        count += settled(&[root], &seen, &truth, &options);
        with_pieces += usize::from(state.path().join(PIECES).exists());
    }
    assert!(count >= 12 && with_pieces >= 4, "{count}, {with_pieces}");
}

/// Exact tables of 4 pieces, and bounds from there on.
fn with_bounds_of_one_king(pieces: u32) -> Db {
    let (db, goal) = (
        Db::new(Variant::English, 4),
        Goal::pieces(Variant::English, pieces, None),
    );
    let goal = goal.unwrap().with_bounds(BoundLimits::new(1, 4));
    crownhead_generator::generate(db.0.path(), &goal, &Default::default(), &|_| {}).unwrap();
    db
}

#[test]
fn english_five_pieces_with_bound_tables_and_with_spilling() {
    let (db, bounded) = (Db::new(Variant::English, 5), with_bounds_of_one_king(5));
    let (truth, positions) = (db.tables(5), seeded(Variant::English, 5, 60));
    let options = spilling(100_000, &bounded.0);
    assert!(settled(&positions, &bounded.tables(5), &truth, &options) >= 42);
}

#[test]
fn every_variant() {
    for &variant in Variant::ALL {
        // Kings have more room to shuffle on a larger board.
        let (pieces, nodes) = if variant.board().squares().len() > 32 {
            (3, 150_000)
        } else {
            (4, 20_000)
        };
        let (db, positions) = (Db::new(variant, pieces), seeded(variant, pieces, 24));
        assert!(
            settled(
                &positions,
                &db.tables(pieces - 1),
                &db.tables(pieces),
                &within(nodes)
            ) >= 6,
            "{variant}"
        );
        assert_eq!(
            settled(
                &positions,
                &db.tables(pieces),
                &db.tables(pieces),
                &within(1)
            ),
            24,
            "{variant}"
        );
    }
}

/// A game ends with the royal, whatever else is left. Most of these positions are draws in which
/// four pieces shuffle through a million placements, so only the others have to be settled.
#[test]
fn royals_with_a_companion_each() {
    let db = Db::new(Variant::Philosophy, 4);
    let (seen, truth, options) = (db.tables(3), db.tables(4), within(50_000));
    let (drawn, decided): (Vec<Position>, Vec<Position>) = seeded(Variant::Philosophy, 4, 72)
        .into_iter()
        .partition(|position| truth.probe(position).unwrap() == Some(Value::Draw));
    settled(&drawn, &seen, &truth, &options);
    let count = settled(&decided, &seen, &truth, &options);
    assert!(
        count >= 6 && 2 * count >= decided.len(),
        "{count} of {}",
        decided.len()
    );
}

/// The loser can repeat for many moves, or the draw is nothing but cycles.
#[test]
fn endings_of_long_shuffles() {
    let db = Db::new(Variant::English, 3);
    for (fen, table_pieces, expected) in [
        ("W:WK32:BK1", 0, Conclusion::Draw),
        ("W:WK18:BK29,K30", 0, Conclusion::Draw),
        ("W:WK6,K9:BK15", 0, Conclusion::Win),
        ("B:WK14,K18:BK1", 0, Conclusion::Loss),
        ("W:WK19,K23:B12,K28", 3, Conclusion::Win),
        ("W:WK18:BK29,K30", 2, Conclusion::Draw),
    ] {
        let outcome = proved(&english(fen), &db.tables(table_pieces), &within(2_000_000));
        assert_eq!(outcome.conclusion(), Some(expected), "{fen}");
    }
}

/// Book problems whose first moves look far dearer than quiet ones.
#[test]
fn exploration_finds_overpriced_wins() {
    let (db, mut narrow) = (Db::new(Variant::English, 5), within(20_000));
    narrow.exploration = false;
    for fen in [
        "W:WK2,K3,K11,13,29:B5,6,9,K14,K19",
        "W:W6,12,15,K20,24,28:B1,4,9,10,17,K19,K25",
        "W:WK1,9,11,K12,14:B2,5,K15,K22",
    ] {
        let wins = [&within(20_000), &narrow].map(|options| {
            proved(&english(fen), &db.tables(5), options).conclusion() == Some(Conclusion::Win)
        });
        assert_eq!(wins, [true, false], "{fen}");
    }
}

/// Proof numbers alone lap these for many millions of nodes.
#[test]
fn regions_of_shuffling_kings_are_closed() {
    for (variant, fen, pieces) in [
        (Variant::English, "W:WK27,K32:BK1,K6", 3),
        (Variant::Russian, "W:WKc1,Ke1:BKh8", 2),
    ] {
        let (db, mut options) = (Db::new(variant, pieces), within(1_500_000));
        options.memory = 30 << 20;
        let root = Position::from_fen(variant, fen).unwrap();
        let outcome = proved(&root, &db.tables(pieces), &options);
        assert_eq!(outcome.conclusion(), Some(Conclusion::Draw), "{fen}");
    }
}

#[test]
fn finished_games() {
    let none = Db::new(Variant::English, 2).tables(0);
    for (fen, expected) in [
        ("W:W:B1", Conclusion::Loss),
        ("W:W32:B", Conclusion::Win),
        ("W:W5:B1", Conclusion::Loss),
    ] {
        assert_eq!(
            proved(&english(fen), &none, &within(1000)).conclusion(),
            Some(expected),
            "{fen}"
        );
    }
}

/// How many of 1,000 positions each of 5 and 6 pieces are settled.
fn settled_of_two_thousand(
    color_of: fn(usize, &mut Rng) -> Color,
    seen: &Tables,
    options: &Options,
) -> usize {
    let counts = [5, 6].map(|pieces| {
        let positions = seeded_by(Variant::English, pieces, 1000, color_of);
        settled(&positions, seen, &six_pieces(), options)
    });
    println!("settled {counts:?} of 1,000 each");
    counts.iter().sum()
}

/// About a second of search on one thread.
const NODES_A_POSITION: u64 = 2_000_000;

fn six_pieces() -> Tables {
    Tables::open(std::env::var_os("CROWNHEAD_DB").unwrap(), Variant::English).unwrap()
}

fn settled_within_their_nodes(color_of: fn(usize, &mut Rng) -> Color) -> usize {
    let options = within(NODES_A_POSITION);
    settled_of_two_thousand(color_of, &six_pieces().with_piece_limit(4), &options)
}

/// Each side has a piece, and the rest go to either.
fn any_split(index: usize, rng: &mut Rng) -> Color {
    Color::ALL[if index < 2 { index } else { rng.usize(..2) }]
}

#[test]
#[ignore = "takes minutes, and needs the English 6-piece tables in $CROWNHEAD_DB"]
fn two_thousand_positions_of_any_split() {
    assert!(settled_within_their_nodes(any_split) >= 1400);
}

/// The hardest kind, with the most shuffling draws.
#[test]
#[ignore = "takes minutes, and needs the English 6-piece tables in $CROWNHEAD_DB"]
fn two_thousand_level_positions() {
    assert!(settled_within_their_nodes(|index, _| Color::ALL[index % 2]) >= 1400);
}

#[test]
#[ignore = "takes minutes, and needs the English 6-piece tables in $CROWNHEAD_DB"]
fn two_thousand_positions_with_bound_tables_and_with_spilling() {
    let bounded = with_bounds_of_one_king(6);
    let options = spilling(50_000, &bounded.0);
    assert!(settled_of_two_thousand(any_split, &bounded.tables(6), &options) >= 1400);
}
