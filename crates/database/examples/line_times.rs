//! Times best play on random won and lost English positions of four pieces a side.
//!
//! `cargo run --release -p crownhead-database --example line_times -- DB COUNT [LEAST_KINGS]`

use std::error::Error;
use std::time::{Duration, Instant};

use crownhead_core::{Force, Material, Position, Value, Variant, random};
use crownhead_database::{Cancel, Database, ErrorKind, LineEnd, Monitor, QueryOptions};

/// A line that takes longer is given up, and counts as this long.
const PATIENCE: Duration = Duration::from_secs(5);

/// Refusing the invalid setups leaves every position equally likely.
fn random_position(rng: &mut fastrand::Rng) -> Option<Position> {
    let kings = [(); 2].map(|()| rng.u8(..16).count_ones() as u8);
    let [mover, opponent] = kings.map(|kings| Force::new(4 - kings, kings));
    random::placement(Variant::English, Material { mover, opponent }, rng)
}

fn time_line(db: &Database, position: &Position) -> Result<Duration, Box<dyn Error>> {
    let (started, cancel) = (Instant::now(), Cancel::default());
    let give_up = Monitor::new(|_| {
        if started.elapsed() > PATIENCE {
            cancel.cancel();
        }
    });
    let mut options = QueryOptions::default();
    options.line = true;
    match db.query(position, &options, &give_up.with_cancel(cancel.clone())) {
        Err(error) if error.kind() == ErrorKind::Cancelled => {}
        answer => assert_eq!(
            answer?.play.map(|play| play.ending),
            Some(LineEnd::GameOver)
        ),
    }
    Ok(started.elapsed().min(PATIENCE))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [db, count, rest @ ..] = &arguments[..] else {
        return Err("usage: line_times DB COUNT [LEAST_KINGS]".into());
    };
    let count = count.parse::<usize>()?.max(1);
    let least_kings = rest.first().map_or(Ok(0), |kings| kings.parse())?.min(8);
    let (mut random, mut times) = (fastrand::Rng::with_seed(1), Vec::new());
    while times.len() < count {
        let position = random_position(&mut random);
        let Some(position) = position.filter(|found| found.kings().len() >= least_kings) else {
            continue;
        };
        // Opened anew, so that each line starts with an empty cache, as a query does.
        let db = Database::open(db, Variant::English)?;
        if db
            .tables()?
            .probe(&position)?
            .ok_or("the 4 v 4 tables are missing")?
            != Value::Draw
        {
            times.push(time_line(&db, &position)?);
        }
    }
    times.sort();
    let within = |limit| times.partition_point(|&time| time < limit);
    println!(
        "{count} lines: median {:.2?}, {} under 1 s, {} over {PATIENCE:?}",
        times[count / 2],
        within(Duration::from_secs(1)),
        count - within(PATIENCE),
    );
    Ok(())
}
