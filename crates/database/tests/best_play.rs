//! Best play from generated tables, against the reference solver.
//!
//! `CROWNHEAD_EXHAUSTIVE=4` compares every English position of up to 4 pieces instead of a sample.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crownhead_core::{Color, Position, Setup, SquareSet, Value, Variant};
use crownhead_database::play::{BestPlay, LineEnd, LineMove, Measure, Player};
use crownhead_database::{Database, ErrorKind, Monitor, Progress, Work};
use crownhead_generator::Goal;
use crownhead_reference::{self as reference, Rulebook, Solution};
use crownhead_tables::{Metric, Tables};
use tempfile::TempDir;

fn build(goal: Goal, variant: Variant) -> (TempDir, Tables) {
    let db = crownhead_fixtures::tables(&goal);
    let tables = Tables::open(db.path(), variant).unwrap();
    (db, tables)
}

fn up_to(variant: Variant, pieces: u32, metric: Metric) -> (TempDir, Tables) {
    let goal = Goal::pieces(variant, pieces, None).unwrap();
    build(goal.with_metric(metric), variant)
}

fn english(fen: &str) -> Position {
    Position::from_fen(Variant::English, fen).unwrap()
}

/// The reference solver's positions with their outcomes, tile by tile, every other tile mirrored.
fn solved(variant: Variant, pieces: u32) -> Vec<(Position, reference::SolvedValue)> {
    let solution = Solution::new(&Rulebook::named(variant.name()).unwrap(), pieces as usize);
    let convert = |(known, outcome): (reference::Position, _)| {
        let mut setup = Setup::empty(variant, Color::White);
        [setup.white, setup.black, setup.kings, setup.royals] =
            [known.white, known.black, known.kings, known.royals].map(SquareSet);
        let position = setup.position().unwrap();
        let is_odd = (position.occupied() & !position.kings()).0 % 3 == 1;
        (
            if is_odd {
                position.mirrored()
            } else {
                position
            },
            outcome,
        )
    };
    let mut all: Vec<_> = solution.iter().map(convert).collect();
    all.sort_by_cached_key(|(position, _)| {
        (position.material(), position.occupied() & !position.kings())
    });
    all
}

/// Checks what holds for every line.
fn check_line(tables: &Tables, position: &Position, play: &BestPlay) {
    assert_eq!(play.moves.len(), position.moves().len());
    let first = play.moves.first().map(|rated| rated.played);
    assert_eq!(
        play.line.first().map(|step| step.played),
        first,
        "{position}"
    );
    let (mut here, mut value) = (*position, play.value);
    for step in &play.line {
        let moves = here.moves();
        let keeps = |&&played: &&_| tables.probe(&here.play(played)).unwrap() == Some(-value);
        let sound: Vec<_> = moves.iter().filter(keeps).collect();
        assert!(
            step.before == here && sound.contains(&&step.played),
            "{position}"
        );
        assert_eq!(step.is_only_move, sound.len() == 1 && moves.len() > 1);
        (here, value) = (here.play(step.played), -value);
    }
    if play.value != Value::Draw {
        assert!(
            play.ending == LineEnd::GameOver && here.moves().is_empty(),
            "{position}"
        );
    }
}

/// Compares the distance of one position in `stride`, and the line of a few of those.
fn compare(variant: Variant, pieces: u32, stride: usize) {
    let (_db, tables) = up_to(variant, pieces, Metric::Wdl);
    let mut player = Player::new(&tables);
    let all = solved(variant, pieces);
    let line_stride = all.len() / stride / 60 + 1;
    for (index, (position, outcome)) in all.iter().step_by(stride).enumerate() {
        let expected = outcome.plies_to_conversion.map(u32::from);
        assert_eq!(
            player.distance_to_conversion(position).unwrap(),
            expected,
            "{position}"
        );
        if index % line_stride == 0 {
            let play = Player::new(&tables).best_play(position).unwrap().unwrap();
            assert_eq!(
                (play.measure, play.plies),
                (Measure::ToConversion, expected)
            );
            assert_eq!(player.best_play(position).unwrap().as_ref(), Some(&play));
            check_line(&tables, position, &play);
        }
    }
    println!(
        "{variant}: {} positions compared",
        all.len().div_ceil(stride)
    );
}

#[test]
fn distances_to_conversion_equal_the_reference() {
    if let Ok(pieces) = std::env::var("CROWNHEAD_EXHAUSTIVE") {
        return compare(Variant::English, pieces.parse().unwrap(), 1);
    }
    compare(Variant::English, 3, 3);
    compare(Variant::English6x6, 4, 31);
    compare(Variant::International6x6, 4, 31);
    compare(Variant::Russian, 3, 7);
    compare(Variant::Philosophy, 3, 7);
    compare(Variant::Turkish, 3, 1999);
}

#[test]
fn a_tile_solver_gives_the_same_play_as_the_search() {
    for variant in [Variant::English, Variant::Turkish] {
        let ((directory, tables), has_solved) =
            (up_to(variant, 3, Metric::Wdl), AtomicBool::new(false));
        let db = Database::open(directory.path(), variant).unwrap();
        let monitor = Monitor::new(|progress| {
            let is_solving = matches!(progress, Progress::Working(Work::SolvingTile, ..));
            has_solved.fetch_or(is_solving, Relaxed);
        });
        let long = solved(variant, 3)
            .into_iter()
            .filter(|(_, outcome)| outcome.plies_to_conversion > Some(2));
        for (position, _) in long.step_by(97).take(40) {
            let mut helped = Player::new(&tables)
                .for_job(&db, position, &monitor)
                .solving_every_tile();
            let [helped, alone] = [&mut helped, &mut Player::new(&tables)]
                .map(|player| player.best_play(&position).unwrap());
            assert_eq!(format!("{helped:?}"), format!("{alone:?}"));
        }
        assert!(has_solved.load(Relaxed));
    }
}

#[test]
fn distance_tables_give_the_quickest_win() {
    let (_db, tables) = up_to(Variant::English, 3, Metric::Dtw);
    let mut player = Player::new(&tables);
    for (position, outcome) in solved(Variant::English, 3).into_iter().step_by(53) {
        let play = player.best_play(&position).unwrap().unwrap();
        let expected = outcome.plies_to_end.map(u32::from);
        assert_eq!((play.measure, play.plies), (Measure::ToWin, expected));
        assert!(expected.is_none_or(|plies| plies as usize == play.line.len()));
        check_line(&tables, &position, &play);
    }
}

#[test]
fn the_first_move_wins_against_any_defence() {
    let (_db, tables) = up_to(Variant::English, 4, Metric::Wdl);
    let (mut player, mut random) = (Player::new(&tables), fastrand::Rng::with_seed(3));
    let won = [
        "W:W6,11:B3,K25",
        "W:WK19,K23:B12,K28",
        "W:WK6,K9:BK15",
        "W:WK26,K27:B21,K25",
    ];
    let (_other, distances) = up_to(Variant::English, 4, Metric::Dtw);
    // The first defence of each position is the longest, and the others stray from best play.
    for (game, start) in won.map(english).into_iter().cycle().take(16).enumerate() {
        let (mut position, mut seen) = (start, Vec::new());
        let is_longest = game < won.len();
        while !position.moves().is_empty() {
            assert!(
                !seen.contains(&position),
                "{start} comes back to {position}"
            );
            seen.push(position);
            let moves = player.best_play(&position).unwrap().unwrap().moves;
            let played = match position.turn() == start.turn() {
                false if is_longest => Player::new(&distances)
                    .best_move(&position)
                    .unwrap()
                    .unwrap(),
                false if random.u8(..4) == 0 => moves[random.usize(..moves.len())].played,
                _ => moves[0].played,
            };
            position = position.play(played);
        }
        let loser = (position.turn(), position.value_without_moves());
        assert_eq!(loser, (!start.turn(), Value::Loss), "{start}");
        let quickest = distances
            .probe_distance(&start)
            .unwrap()
            .unwrap()
            .plies()
            .unwrap();
        assert!(!is_longest || seen.len() >= quickest as usize, "{start}");
    }
}

#[test]
fn the_stronger_side_keeps_its_pieces_and_sets_traps() {
    let (_db, tables) = up_to(Variant::English, 5, Metric::Wdl);
    for position in ["B:WK22,K23:B13,K14,K15", "B:WK19,K23:B12,K28"].map(english) {
        let play = Player::new(&tables).best_play(&position).unwrap().unwrap();
        check_line(&tables, &position, &play);
        assert_eq!((play.value, play.plies), (Value::Draw, None));
        assert!(
            play.line.iter().all(|step| !step.played.is_capture()),
            "{position}"
        );
        assert!(play.line.iter().any(|step| step.is_only_move), "{position}");
    }
}

#[test]
fn a_win_is_flagged_only_if_no_conversion_comes_in_time() {
    for metric in [Metric::Wdl, Metric::Dtw] {
        let (_db, tables) = up_to(Variant::English, 4, metric);
        for position in ["W:WK19,K23:B12,K28", "W:W6,11:B3,K25", "B:WK26,K27:B21,K25"].map(english)
        {
            let play = |limit| {
                let mut player = Player::new(&tables).with_move_limit(limit);
                player.best_play(&position).unwrap().unwrap()
            };
            let unlimited = play(None);
            let phases = unlimited
                .line
                .split_inclusive(|step| step.before.is_conversion(step.played));
            let needs =
                |phase: &[LineMove]| Player::new(&tables).distance_to_conversion(&phase[0].before);
            let moves = phases
                .filter_map(|phase| needs(phase).unwrap())
                .max()
                .unwrap()
                .div_ceil(2);
            assert!(play(Some(moves - 1)).exceeds_move_limit, "{position}");
            assert!(!play(Some(moves)).exceeds_move_limit && !unlimited.exceeds_move_limit);
        }
    }
}

#[test]
fn a_missing_table_is_an_error_and_no_table_is_no_answer() {
    let (db, _) = up_to(Variant::English, 3, Metric::Wdl);
    std::fs::remove_file(db.path().join("english/0102.wdl")).unwrap();
    let tables = Tables::open(db.path(), Variant::English).unwrap();
    let mut player = Player::new(&tables);
    let result = player.best_play(&english("W:WK6,K9:BK32"));
    assert_eq!(result.unwrap_err().kind(), ErrorKind::MissingTable);
    assert_eq!(
        player
            .best_play(&Position::start(Variant::English))
            .unwrap(),
        None
    );
}
