//! The move-count rules of International and Russian draughts, in `best`, `query --line` and `engine`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crownhead::tables::{Distance, Tables};
use crownhead::{BestOptions, Color, Database, Game, GameEnd, Monitor, Position, Value, Variant};
use crownhead_core::{MoveCounts, random};
use fastrand::Rng;

use super::hub::Client;
use crate::common::Db;

/// Black wins within 16 moves, but not by pushing its man first.
const SIXTEEN_MOVES: &str = "W:WK44:B1,K6,K11";
const MOST_KNOWN: usize = 10_000;
const INTERNATIONAL: &str = "--variant international --pieces 4";

fn open(db: &Db, variant: Variant) -> Database {
    Database::open(db.path(), variant).unwrap()
}

fn by_nodes() -> BestOptions<'static> {
    let mut options = BestOptions::default();
    options.nodes = Some(10_000_000);
    options
}

fn reply(db: &Database, game: &Game) -> crownhead::Move {
    let mut options = by_nodes();
    options.stop_when_certain = true;
    db.best(game, &options, &Monitor::default())
        .unwrap()
        .played
        .unwrap()
}

#[test]
fn a_lone_king_is_caught_within_sixteen_moves_even_if_the_client_forgets_the_game() {
    let distances = Db::with_tables(&format!("{INTERNATIONAL} --metric dtw"));
    let defender = open(&distances, Variant::International);
    let mut client = Client::on(Db::with_tables(INTERNATIONAL), "--threads 1");
    let mut game = defender.game(SIXTEEN_MOVES).unwrap();
    while game.end().is_none() {
        let played = match game.position().turn() {
            Color::White => reply(&defender, &game),
            Color::Black => client.choose(&game, "nodes=10000000"),
        };
        game.play(played).unwrap();
    }
    assert_eq!(
        (game.end(), game.position().turn()),
        (Some(GameEnd::NoMoves), Color::White)
    );
}

#[test]
fn a_line_that_a_rule_cuts_short_is_flagged_and_gets_another_that_is_in_time() {
    let answer_and_ends = |files: &Db, variant: Variant, fen: &str| {
        let answer = files.answers(&format!("--line --variant {variant}"), &[fen]);
        let first_end = |field: &str| {
            let mut game = open(files, variant).game(fen).unwrap();
            answer[0][field].as_array()?.iter().find_map(|text| {
                let played = game.position().parse_move(text.as_str().unwrap());
                game.play(played.unwrap()).unwrap();
                game.end()
            })
        };
        let is_flagged = answer[0]["exceeds_move_limit"] == true;
        (is_flagged, ["line", "line_in_time"].map(first_end))
    };
    // The longest defence lasts exactly the 16 moves.
    let files = Db::with_tables(&format!("{INTERNATIONAL} --metric dtw"));
    assert_eq!(
        answer_and_ends(&files, Variant::International, SIXTEEN_MOVES),
        (false, [Some(GameEnd::NoMoves), None])
    );

    let fen = "W:Wa1,g3,Kf8:BKb6,b8";
    let files = Db::with_tables(&format!("--variant russian --for {fen} --metric dtw"));
    let (is_flagged, [end, end_in_time]) = answer_and_ends(&files, Variant::Russian, fen);
    assert!(is_flagged);
    assert_ne!(end, Some(GameEnd::NoMoves));
    assert_eq!(end_in_time, Some(GameEnd::NoMoves));
    files
        .run(&format!("query --line --variant russian {fen}"))
        .exits(0)
        .prints("longer than a move-count rule allows.\nA line that wins in time:");
}

#[test]
fn the_moves_given_with_a_position_count_against_its_win() {
    let db = Db::with_tables("--pieces 3");
    let after_laps = |laps| format!("W:WK31,K32:BK1 {}", "31-27 1-5 27-31 5-1 ".repeat(laps));
    let answers = db.answers("--line", &[&after_laps(1), &after_laps(19)]);
    assert_eq!(answers[0]["line"], answers[1]["line"]);
    assert_eq!(answers[0]["exceeds_move_limit"], false);
    assert_eq!(answers[1]["exceeds_move_limit"], true);
    let files = open(&db, Variant::English);
    let is_flagged = |moves: String| {
        let (game, options) = (files.game(&moves).unwrap(), by_nodes());
        let best = files.best(&game, &options, &Monitor::default()).unwrap();
        best.exceeds_move_limit
    };
    assert_eq!([1, 19].map(after_laps).map(is_flagged), [false, true]);
    let laps = "32-27 1-5 27-32 5-1 ".repeat(19);
    assert!(!is_flagged(format!("W:WK32:BK1 {laps}32-28 1-6")));
}

#[test]
fn three_kings_catch_one_with_little_work_for_each_move() {
    let files = Db::with_tables("--variant russian --pieces 4");
    let db = open(&files, Variant::Russian);
    let (mut game, mut options) = (
        db.game("W:WKf6,Ke7,Kh8:BKa3").unwrap(),
        BestOptions::default(),
    );
    (options.nodes, options.stop_when_certain) = (Some(50_000), true);
    while game.end().is_none() {
        let best = db.best(&game, &options, &Monitor::default()).unwrap();
        assert_eq!(best.source, Some(crownhead::MoveSource::Tables));
        game.play(best.played.unwrap()).unwrap();
    }
    assert_eq!(game.end(), Some(GameEnd::NoMoves));
}

/// The plies to the end of the game, unless it is drawn.
fn plies(tables: &Tables, position: &Position) -> Option<u32> {
    match tables.probe_distance(position).unwrap()? {
        Distance::Win(plies) | Distance::Loss(plies) => Some(plies),
        _ => None,
    }
}

/// Whether White forces the win by the rules. It tries every move, and remembers each position with its counts.
/// Its answer means nothing once it has remembered [`MOST_KNOWN`].
fn wins_in_time(
    tables: &Tables,
    (position, counts): (Position, MoveCounts),
    known: &mut HashMap<(Position, [u8; MoveCounts::RULES]), bool>,
) -> bool {
    let key = (position, counts.plies_left(&position));
    if let Some(&wins) = known.get(&key) {
        return wins;
    }
    let (is_own_turn, known_count) = (position.turn() == Color::White, known.len());
    let mut moves = position.moves().to_vec();
    moves.sort_by_cached_key(|&played| plies(tables, &position.play(played)));
    let mut goes_on = |&played: &_| {
        let next = (position.play(played), counts.after(&position, played));
        wins_in_time(tables, next, known)
    };
    let value = if is_own_turn { Value::Win } else { Value::Loss };
    let wins = known_count < MOST_KNOWN
        && tables.probe(&position).unwrap() == Some(value)
        && counts.reached(&position).is_none()
        && match is_own_turn {
            true => moves.iter().any(&mut goes_on),
            false => moves.iter().all(&mut goes_on),
        };
    known.insert(key, wins);
    wins
}

/// A game of three pieces against one in which White has kept the win, but has at most four moves left.
fn dawdled(tables: &Tables, rng: &mut Rng) -> Option<(Game, MoveCounts)> {
    let owners = [Color::White, Color::White, Color::White, Color::Black];
    let start = random::strewn(tables.variant(), Color::White, owners, 0.6, rng)?;
    let (mut game, mut counts) = (Game::new(start), MoveCounts::default());
    let (mut seen, last_plies) = (HashSet::from([start]), rng.u32(2..=8));
    loop {
        let position = game.position();
        if position.turn() == Color::White {
            tables
                .probe(&position)
                .unwrap()
                .filter(|&it| it == Value::Win)?;
            if counts.plies_to_draw(&position) <= last_plies {
                return Some((game, counts));
            }
        }
        let mut moves = position.moves().to_vec();
        rng.shuffle(&mut moves);
        if rng.bool() {
            moves.sort_by_cached_key(|&played| Reverse(plies(tables, &position.play(played))));
        }
        let is_slow = |after: &Position| {
            let is_lost = tables.probe(after).unwrap() == Some(Value::Loss);
            is_lost == (after.turn() == Color::Black) && plies(tables, after) > Some(2)
        };
        let played = moves.into_iter().find(|&played| {
            let after = position.play(played);
            is_slow(&after) && seen.insert(after)
        })?;
        counts = counts.after(&position, played);
        game.play(played).unwrap();
    }
}

#[test]
fn a_game_that_is_short_of_moves_is_won_exactly_if_an_exhaustive_search_wins_it() {
    for variant in [Variant::International, Variant::Russian] {
        let goal = format!("--variant {variant} --pieces 4");
        let files = [goal.clone(), goal + " --metric dtw"].map(|goal| Db::with_tables(&goal));
        let (db, distances) = (open(&files[0], variant), open(&files[1], variant));
        let (tables, mut rng) = (distances.tables().unwrap(), Rng::with_seed(1));
        let mut seen = [0; 2];
        for (mut game, counts) in (0..20_000).filter_map(|_| dawdled(&tables, &mut rng)) {
            let (start, mut known) = (game.position(), HashMap::new());
            let wins = wins_in_time(&tables, (start, counts), &mut known);
            if known.len() >= MOST_KNOWN || seen[usize::from(wins)] >= 20 {
                continue;
            }
            let best = db.best(&game, &by_nodes(), &Monitor::default()).unwrap();
            assert_eq!(best.exceeds_move_limit, !wins, "{start}");
            while game.end().is_none() {
                game.play(reply(&db, &game)).unwrap();
            }
            assert_eq!(game.end() == Some(GameEnd::NoMoves), wins, "{start}");
            seen[usize::from(wins)] += 1;
            if seen.iter().all(|&games| games >= 10) {
                break;
            }
        }
        assert!(seen.iter().all(|&games| games >= 10), "{variant}: {seen:?}");
    }
}
