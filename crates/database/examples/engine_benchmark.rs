//! Measures the engine against the tables and the prover; `scripts/benchmark-engine` runs it.

use std::error::Error;
use std::num::NonZeroUsize;
use std::time::Duration;

use crownhead_core::random;
use crownhead_database::{
    Best, BestOptions, Color, Database, Distance, Game, GameEnd, Monitor, Move, MoveSource,
    Position, ProveOptions, Settings, Value, Variant,
};
use fastrand::Rng;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: scripts/benchmark-engine DB SUITE

DB has the English tables of 8 pieces. The engine has one thread. The suites:
  speed            nodes a second from the start, with no tables
  draws SEED       drawn positions of 7 and 8 pieces, with the 6-piece tables and 0.2 s
  wins FILE        the wins that begin the lines of FILE, with 1 s, judged by the prover
  endings SEED N   won and drawn positions of N-2 to N pieces, played out at 0.2 s a move
  rules SEED N GAME DISTANCES
                   wins of up to N pieces in another game, played out by its move-count rules
                   against the longest defence of the distance tables in DISTANCES";
const POSITIONS: usize = 200;
const MOVE_SECONDS: f64 = 0.2;
const PROOF_TIME: Duration = Duration::from_secs(2);

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    let open = |pieces| -> Result<Database> {
        let mut settings = Settings::default();
        settings.table_pieces = Some(pieces);
        let db = Database::open_with(arguments[0], Variant::English, settings)?;
        match db.tables()?.max_pieces() == pieces {
            true => Ok(db),
            false => Err(format!("there are no tables of {pieces} pieces").into()),
        }
    };
    match arguments[..] {
        [_, "speed"] => speed(&open(0)?),
        [_, "draws", seed] => draws(&open(6)?, &open(8)?, Rng::with_seed(seed.parse()?)),
        [_, "wins", file] => wins(&open(8)?, &std::fs::read_to_string(file)?),
        [_, "endings", seed, pieces @ ("4" | "5" | "6" | "7" | "8")] => {
            endings(&open(pieces.parse()?)?, Rng::with_seed(seed.parse()?))
        }
        [directory, "rules", seed, pieces, game, distances] => {
            let [player, defender] = [directory, distances]
                .map(|it| Ok::<_, Box<dyn Error>>(Database::open(it, game.parse()?)?));
            rules(
                &player?,
                &defender?,
                pieces.parse()?,
                Rng::with_seed(seed.parse()?),
            )
        }
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2)
        }
    }
}

fn best(db: &Database, game: &Game, seconds: f64) -> Result<Best> {
    let mut options = BestOptions::default();
    (options.time, options.threads) = (
        Some(Duration::from_secs_f64(seconds)),
        Some(NonZeroUsize::MIN),
    );
    options.stop_when_certain = true;
    Ok(db.best(game, &options, &Monitor::default())?)
}

fn move_and_play(db: &Database, position: Position, seconds: f64) -> Result<Position> {
    let played = best(db, &position.into(), seconds)?.played;
    Ok(position.play(played.ok_or("the game is over")?))
}

/// A position with sides as even as can be, any share of kings, and no capture to make.
fn quiet_position(variant: Variant, pieces: usize, rng: &mut Rng) -> Position {
    loop {
        let owners = Color::ALL.into_iter().cycle().take(pieces);
        let (turn, king_chance) = (Color::ALL[usize::from(rng.bool())], rng.f32());
        let position = random::strewn(variant, turn, owners, king_chance, rng);
        if let Some(position) = position.filter(|it| !it.can_capture(turn) && !it.is_over()) {
            return position;
        }
    }
}

fn speed(db: &Database) -> Result<()> {
    let Best {
        nodes,
        seconds,
        depth,
        ..
    } = best(db, &db.game("start")?, 5.0)?;
    println!(
        "{:.2} million nodes a second, to depth {depth}",
        nodes as f64 / seconds / 1e6
    );
    Ok(())
}

fn draws(player: &Database, judge: &Database, mut rng: Rng) -> Result<()> {
    let (tables, mut tried, mut kept) = (judge.tables()?, 0, 0);
    while tried < POSITIONS {
        let position = quiet_position(Variant::English, 7 + tried % 2, &mut rng);
        let mut drawing = 0;
        for played in &position.moves() {
            drawing += usize::from(tables.probe(&position.play(played))? == Some(Value::Draw));
        }
        if tables.probe(&position)? == Some(Value::Draw) && 2 * drawing <= position.moves().len() {
            tried += 1;
            match tables.probe(&move_and_play(player, position, MOVE_SECONDS)?)? {
                Some(Value::Draw) => kept += 1,
                _ => println!("lost: {position}"),
            }
        }
    }
    println!("{kept} of {tried} draws kept");
    Ok(())
}

fn wins(db: &Database, list: &str) -> Result<()> {
    let mut options = ProveOptions::default();
    options.time = Some(PROOF_TIME);
    let prove = |position| {
        db.prove(&position, &options, &Monitor::default())
            .map(|it| it.value)
    };
    let (mut kept, mut missed, mut untold) = (0, 0, 0);
    for fen in list
        .lines()
        .filter_map(|line| line.split('\t').next())
        .filter(|&it| it != "fen")
    {
        let position = db.position(fen)?;
        let after = -prove(move_and_play(db, position, 1.0)?)?;
        if after.least == Value::Win {
            kept += 1;
        } else if after.most < Value::Win && prove(position)?.least == Value::Win {
            println!("missed: {position}");
            missed += 1;
        } else {
            untold += 1;
        }
    }
    println!(
        "{kept} wins kept and {missed} missed; of {untold} the prover cannot tell, or finds no win"
    );
    Ok(())
}

/// The other side plays by the tables with no limit: the longest defence, or the best tries.
fn endings(db: &Database, mut rng: Rng) -> Result<()> {
    let tables = db.tables()?;
    for value in [Value::Win, Value::Draw] {
        let (mut tried, mut kept, mut moves, mut searched) = (0, 0, 0, 0);
        while tried < POSITIONS {
            let start = quiet_position(
                Variant::English,
                tables.max_pieces() as usize - tried % 3,
                &mut rng,
            );
            if tables.probe(&start)? != Some(value) {
                continue;
            }
            let mut game = Game::new(start);
            let end: GameEnd = loop {
                if let Some(end) = game.end() {
                    break end;
                }
                let played = if game.position().turn() == start.turn() {
                    let best = best(db, &game, MOVE_SECONDS)?;
                    (moves, searched) = (
                        moves + 1,
                        searched + u32::from(best.source != Some(MoveSource::Tables)),
                    );
                    best.played
                } else {
                    db.choose_move(game.position(), None, &Monitor::default())?
                        .played
                };
                game.play(played.ok_or("a game that goes on has a move")?)?;
            };
            let is_own_turn = game.position().turn() == start.turn();
            tried += 1;
            match if is_own_turn {
                end.value()
            } else {
                -end.value()
            } {
                result if result == value => kept += 1,
                _ => println!("{end} after {} plies: {start}", game.moves().len()),
            }
        }
        println!(
            "{value}: {kept} of {tried} achieved; {searched} of {moves} moves were left to the search"
        );
    }
    Ok(())
}

/// How a game ends in which the mover plays for a win, and the other side defends.
fn play_out(
    start: Position,
    mut attack: impl FnMut(&Game) -> Result<Option<Move>>,
    defender: &Database,
) -> Result<Game> {
    let mut game = Game::new(start);
    while game.end().is_none() {
        let played = match game.position().turn() == start.turn() {
            true => attack(&game)?,
            false => {
                defender
                    .choose_move(game.clone(), None, &Monitor::default())?
                    .played
            }
        };
        game.play(played.ok_or("a game that goes on has a move")?)?;
    }
    Ok(game)
}

/// A position counts as one that can be won within the rules if play by the distance tables wins it, or the
/// engine does. Every fourth has a lone king, and none is won in under 20 plies.
fn rules(player: &Database, defender: &Database, most: usize, mut rng: Rng) -> Result<()> {
    let (tables, variant) = (defender.tables()?, defender.variant());
    let (mut won, mut missed, mut too_slow) = (0, 0, 0);
    while won + missed < POSITIONS {
        let start = match (won + missed) % 4 {
            0 => {
                let owners = [Color::White, Color::White, Color::White, Color::Black];
                let start = random::strewn(variant, Color::White, owners, 0.6, &mut rng);
                start.filter(|it| it.material().opponent.kings == 1)
            }
            kind => Some(quiet_position(variant, most - kind % 2, &mut rng)),
        };
        let is_long = |start: &Position| {
            matches!(tables.probe_distance(start), Ok(Some(Distance::Win(20..))))
        };
        let Some(start) = start.filter(is_long) else {
            continue;
        };
        let by_engine = |game: &Game| Ok(best(player, game, MOVE_SECONDS)?.played);
        let by_distances = |game: &Game| {
            Ok(defender
                .choose_move(game.clone(), None, &Monitor::default())?
                .played)
        };
        let is_won = |game: Game| game.end() == Some(GameEnd::NoMoves);
        if is_won(play_out(start, by_engine, defender)?) {
            won += 1;
        } else if is_won(play_out(start, by_distances, defender)?) {
            println!("missed: {start}");
            missed += 1;
        } else {
            too_slow += 1;
        }
    }
    println!(
        "{won} of {POSITIONS} won; {too_slow} more were drawn by rule with distance tables too"
    );
    Ok(())
}
