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
fn a_line_is_mended_if_it_can_win_in_time_and_flagged_if_it_cannot() {
    let db = Db::with_tables(INTERNATIONAL);
    let answer = db
        .answers("--line --variant international", &[SIXTEEN_MOVES])
        .remove(0);
    let line = Vec::from_iter(
        answer["line"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_str().unwrap()),
    );
    assert_eq!(answer["exceeds_move_limit"], false);
    assert_eq!(answer["moves"][0]["move"], line[0]);
    let (db, mut moves) = (open(&db, Variant::International), SIXTEEN_MOVES.to_owned());
    for played in line {
        assert_eq!(db.game(&moves).unwrap().end(), None);
        moves += &format!(" {played}");
    }
    assert_eq!(db.game(&moves).unwrap().end(), Some(GameEnd::NoMoves));

    let db = Db::with_tables("--variant russian --pieces 5");
    db.run("query --line --variant russian W:Wa1,g3,Kf8:BKb6,b8")
        .exits(0)
        .prints("White wins. But a move-count rule would draw the game first.");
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
    let files = Db::with_tables("--variant russian --pieces 5");
    let (db, mut rng) = (open(&files, Variant::Russian), fastrand::Rng::with_seed(1));
    let (mut known, mut options, mut seen) = (HashMap::new(), QueryOptions::default(), [0; 2]);
    options.line = true;
    while seen[0] < 3 || seen[1] < 20 {
        let owners = [Color::White, Color::White, Color::Black, Color::Black];
        let Some(start) = random::strewn(
            Variant::Russian,
            Color::White,
            owners,
            0.4,
            &mut rng,
        ) else {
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
        assert_eq!(play.exceeds_move_limit, !wins, "{start}");
        seen[usize::from(wins)] += 1;
        let mut game = Game::new(start);
        while game.end().is_none() {
            game.play(reply(&db, &game)).unwrap();
        }
        assert_eq!(game.end() == Some(GameEnd::NoMoves), wins, "{start}");
    }
}
