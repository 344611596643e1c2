//! The move-count rules of International and Russian draughts, in `best`, `query --line` and `engine`.

use std::collections::HashMap;

use crownhead::{
    BestOptions, Color, Database, Game, GameEnd, Monitor, Position, QueryOptions, Value, Variant,
};
use crownhead_core::{MoveCounts, random};

use super::hub::Client;
use crate::common::Db;

/// Black wins within 16 moves, but not by pushing its man first.
const SIXTEEN_MOVES: &str = "W:WK44:B1,K6,K11";
const INTERNATIONAL: &str = "--variant international --pieces 4";
const RUSSIAN: &str = "--variant russian --pieces 5";

fn open(db: &Db, variant: Variant) -> Database {
    Database::open(db.path(), variant).unwrap()
}

fn reply(db: &Database, game: &Game) -> crownhead::Move {
    let mut options = BestOptions::default();
    (options.nodes, options.stop_when_certain) = (Some(10_000_000), true);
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
    for (tables, variant, fen) in [
        (INTERNATIONAL, Variant::International, SIXTEEN_MOVES),
        (RUSSIAN, Variant::Russian, "W:Wa1,g3,Kf8:BKb6,b8"),
    ] {
        let (files, options) = (
            Db::with_tables(tables),
            format!("--line --variant {variant}"),
        );
        let answer = files.answers(&options, &[fen]).remove(0);
        let first_end = |field: &str| {
            let mut game = open(&files, variant).game(fen).unwrap();
            answer[field].as_array().unwrap().iter().find_map(|text| {
                let played = game.position().parse_move(text.as_str().unwrap());
                game.play(played.unwrap()).unwrap();
                game.end()
            })
        };
        assert_eq!(answer["exceeds_move_limit"], true);
        assert_ne!(first_end("line"), Some(GameEnd::NoMoves));
        assert_eq!(first_end("line_in_time"), Some(GameEnd::NoMoves));
        files
            .run(&format!("query {options} {fen}"))
            .exits(0)
            .prints("longer than a move-count rule allows.\nA line that wins in time:");
    }
}

/// Whether a side forces the win by the rules. It tries every move, and remembers each position with its counts.
fn wins_in_time(
    db: &Database,
    (position, counts): (Position, MoveCounts),
    winner: Color,
    known: &mut HashMap<(Position, [u8; MoveCounts::RULES]), bool>,
) -> bool {
    let (key, is_own_turn) = (
        (position, counts.plies_left(&position)),
        position.turn() == winner,
    );
    if let Some(&wins) = known.get(&key) {
        return wins;
    }
    let value = db.tables().unwrap().probe(&position).unwrap();
    let mut replies = position.moves().to_vec().into_iter();
    let mut goes_on = |played| {
        let next = (position.play(played), counts.after(&position, played));
        wins_in_time(db, next, winner, known)
    };
    let wins = value == Some(if is_own_turn { Value::Win } else { Value::Loss })
        && counts.reached(&position).is_none()
        && if is_own_turn {
            replies.any(&mut goes_on)
        } else {
            replies.all(&mut goes_on)
        };
    known.insert(key, wins);
    wins
}

#[test]
fn a_win_is_flagged_only_if_an_exhaustive_search_finds_it_too_slow_and_is_otherwise_won() {
    let files = Db::with_tables(INTERNATIONAL);
    let (db, mut rng) = (
        open(&files, Variant::International),
        fastrand::Rng::with_seed(1),
    );
    let (mut known, mut options, mut seen) = (HashMap::new(), QueryOptions::default(), [0; 2]);
    options.line = true;
    while seen[0] < 3 || seen[1] < 20 {
        let owners = [Color::White, Color::White, Color::White, Color::Black];
        let Some(start) = random::strewn(db.variant(), Color::White, owners, 0.6, &mut rng) else {
            continue;
        };
        let answer = db.query(&start, &options, &Monitor::default()).unwrap();
        let Some(play) = answer
            .play
            .filter(|play| play.value == Value::Win && play.line.len() > 12)
        else {
            continue;
        };
        let wins = wins_in_time(
            &db,
            (start, MoveCounts::default()),
            Color::White,
            &mut known,
        );
        let is_too_slow = play.exceeds_move_limit && play.line_in_time.is_empty();
        assert_eq!(is_too_slow, !wins, "{start}");
        seen[usize::from(wins)] += 1;
        let mut game = Game::new(start);
        while game.end().is_none() {
            game.play(reply(&db, &game)).unwrap();
        }
        assert_eq!(game.end() == Some(GameEnd::NoMoves), wins, "{start}");
    }
}
