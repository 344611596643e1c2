//! Plays a match between two engines; `scripts/match` runs it, and `docs/internals/engine.md` describes it.

mod player;
mod tally;

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crownhead_core::{Position, Value, Variant};
use crownhead_engine::hub::{Line, Numbering};
use crownhead_engine::{Game, HashTable, Request, Searcher};
use crownhead_tables::Tables;

use self::player::{Level, Player};
use self::tally::Tally;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: scripts/match FIRST SECOND [KEY=VALUE...]

A player is the command line of a Hub engine, or a file of weights whose name ends in .bin.

  time=SECONDS inc=SECONDS   a clock for each game, or
  move-time=SECONDS, nodes=N a limit for each move (default: move-time=0.05)
  games=N                    two from each opening (default: 200)
  plies=N seed=N             the length of the openings (default: 3), and their order
  variant=NAME               the game (default: english); commands need it too
  db=DIR table-pieces=N      tables that end a game, and that weights play with";
const KEYS: [&str; 10] = [
    "time",
    "inc",
    "move-time",
    "nodes",
    "games",
    "plies",
    "seed",
    "variant",
    "db",
    "table-pieces",
];

/// An opening is left out if a search of so many nodes expects more than this of either side.
const OPENING_NODES: u64 = 20_000;
const LOPSIDED: f32 = 0.6;
/// A game with no move-count rule is drawn after so many plies of kings' moves.
const MOST_QUIET_PLIES: u32 = 100;

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

/// Tells whether every game ended on the board.
fn run() -> Result<bool> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let ([first, second], settings) = arguments.split_first_chunk().ok_or(USAGE)?;
    let known = |pair: &(&str, &str)| KEYS.contains(&pair.0);
    let pairs = settings.iter().map(|it| it.split_once('=').filter(known));
    let settings = Line {
        command: "",
        arguments: pairs.collect::<Option<_>>().ok_or(USAGE)?,
    };
    let variant: Variant = settings.get("variant").unwrap_or("english").parse()?;
    let pieces = settings.number("table-pieces")?.unwrap_or(u32::MAX);
    let tables = match settings.get("db") {
        Some(db) => Tables::open(db, variant)?.with_piece_limit(pieces),
        None => Tables::open("", variant)?.with_piece_limit(0),
    };
    let level = Level::read(&settings)?;
    let pairs = settings
        .number::<usize>("games")?
        .unwrap_or(200)
        .div_ceil(2);
    let (plies, seed) = (settings.number("plies")?, settings.number("seed")?);
    let openings = openings(&tables, plies.unwrap_or(3), pairs, seed.unwrap_or(1))?;
    let mut players = [
        Player::start(first, &tables)?,
        Player::start(second, &tables)?,
    ];
    let mut tally = Tally::default();
    for &opening in openings.iter().cycle().take(pairs) {
        let [one, other] =
            [0, 1].map(|mover| play(&mut players, mover, opening, level, &tables, &mut tally));
        tally.add_pair([one?, other?]);
    }
    println!("{} openings\n{tally}", openings.len());
    Ok(tally.forfeits == 0)
}

/// Up to so many distinct positions after so many plies, in a random order.
fn openings(tables: &Tables, plies: u32, wanted: usize, seed: u64) -> Result<Vec<Position>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut positions = vec![Position::start(tables.variant())];
    for _ in 0..plies {
        let successors =
            |it: &Position| Vec::from_iter(it.moves().iter().map(|&played| it.play(played)));
        positions = Vec::from_iter(BTreeSet::from_iter(positions.iter().flat_map(successors)));
        rng.shuffle(&mut positions);
        positions.truncate(wanted.saturating_mul(8));
    }
    let (table, mut request) = (HashTable::new(1 << 20)?, Request::default());
    request.limits.nodes = Some(OPENING_NODES);
    let (mut searcher, mut playable) = (Searcher::new(tables, &table), Vec::new());
    while playable.len() < wanted
        && let Some(position) = positions.pop()
    {
        let found = searcher.search(&position.into(), &request, &mut |_| {})?;
        let score = found.moves.first().and_then(|best| best.score);
        playable.extend(
            score
                .filter(|it| it.expected_result().abs() <= LOPSIDED)
                .map(|_| position),
        );
    }
    match playable.is_empty() {
        true => Err("there is no playable opening".into()),
        false => Ok(playable),
    }
}

/// The result for the first player, of a game that `mover` begins.
fn play(
    players: &mut [Player; 2],
    mut mover: usize,
    opening: Position,
    level: Level,
    tables: &Tables,
    tally: &mut Tally,
) -> Result<Value> {
    players.iter_mut().try_for_each(Player::new_game)?;
    let (mut game, mut clocks) = (
        Game::new(opening),
        [level.time.unwrap_or(Duration::ZERO); 2],
    );
    let value = loop {
        if let Some(end) = game.end() {
            break end.value();
        } else if game.quiet_plies() >= MOST_QUIET_PLIES {
            break Value::Draw;
        } else if let Some(value) = tables.probe(&game.position())? {
            break value;
        }
        let started = Instant::now();
        let choice = players[mover].choose(&game, level, clocks[mover])?;
        let taken = started.elapsed();
        tally.add_move(mover, taken);
        let left = (clocks[mover] + level.increment).checked_sub(taken);
        let fault = match choice {
            Ok(_) if level.time.is_some() && left.is_none() => "it overran its clock".to_owned(),
            Err(illegal) => illegal.to_string(),
            Ok(played) => {
                game.play(played)?;
                (clocks[mover], mover) = (left.unwrap_or_default(), 1 - mover);
                continue;
            }
        };
        let moves = Numbering::Game.line_text(opening.variant(), game.moves());
        eprintln!(
            "player {} forfeits after {opening} {moves}: {fault}",
            mover + 1
        );
        tally.forfeits += 1;
        break Value::Loss;
    };
    Ok(if mover == 0 { value } else { -value })
}
