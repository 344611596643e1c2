//! Runs one stage of fitting the evaluation; `scripts/fit-evaluation` runs them all.
//!
//! Usage: `fit DB START|- OUT SEED ROUNDS FIRST_RATE LAST_RATE VARIANT:PIECES...`

use std::error::Error;
use std::{env, fs};

use crownhead_search::learn::{FitStage, fit};
use crownhead_tables::Tables;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [
        db,
        start,
        out,
        seed,
        rounds,
        first_rate,
        last_rate,
        settings @ ..,
    ] = &arguments[..]
    else {
        return Err(
            "usage: fit DB START|- OUT SEED ROUNDS FIRST_RATE LAST_RATE VARIANT:PIECES...".into(),
        );
    };
    let settings = settings
        .iter()
        .map(|setting| open(db, setting))
        .collect::<Result<Vec<_>, _>>()?;
    let start = (start != "-").then(|| fs::read(start)).transpose()?;
    let stage = FitStage {
        seed: seed.parse()?,
        rounds: rounds.parse()?,
        rates: (first_rate.parse()?, last_rate.parse()?),
    };
    let weights = fit(&settings, start.as_deref(), stage, |round, error| {
        if round % 20 == 0 {
            eprintln!("round {round}: root mean square error {:.4}", error.sqrt());
        }
    })?;
    Ok(fs::write(out, weights)?)
}

fn open(db: &str, setting: &str) -> Result<Tables, Box<dyn Error>> {
    let (variant, pieces) = setting
        .split_once(':')
        .ok_or("a setting is VARIANT:PIECES")?;
    let pieces = pieces.parse()?;
    let tables = Tables::open(db, variant.parse()?)?
        .with_piece_limit(pieces)
        .with_cache_bytes(1 << 30);
    if tables.max_pieces() < pieces {
        return Err(format!("{db} has no {variant} tables of {pieces} pieces").into());
    }
    Ok(tables)
}
