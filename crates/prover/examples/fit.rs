//! Runs one stage of fitting the evaluation; `scripts/fit-evaluation` runs them all.
//!
//! A setting is `DB:VARIANT:TABLE_PIECES:MOST_PIECES:SHARE`, as in [`FitSetting`].

use std::error::Error;
use std::{env, fs};

use crownhead_prover::learn::{FitSetting, FitStage, fit};
use crownhead_tables::Tables;

const USAGE: &str = "usage: fit START|- OUT SEED ROUNDS FIRST_RATE LAST_RATE SETTING...";
/// One proof seldom reads what another has, so a larger cache would gain nothing.
const CACHE_BYTES: usize = 128 << 20;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [
        start,
        out,
        seed,
        rounds,
        first_rate,
        last_rate,
        settings @ ..,
    ] = &arguments[..]
    else {
        return Err(USAGE.into());
    };
    let settings = settings.iter().map(|setting| open(setting));
    let settings = settings.collect::<Result<Vec<_>, _>>()?;
    let start = (start != "-").then(|| fs::read(start)).transpose()?;
    let stage = FitStage {
        seed: seed.parse()?,
        rounds: rounds.parse()?,
        rates: (first_rate.parse()?, last_rate.parse()?),
    };
    let weights = fit(&settings, start.as_deref(), stage, |round, error| {
        if round % 50 == 0 {
            eprintln!("round {round}: {error:.3?}");
        }
    })?;
    Ok(fs::write(out, weights)?)
}

fn open(setting: &str) -> Result<FitSetting, Box<dyn Error>> {
    let [share, most_pieces, pieces, variant, db] = Vec::from_iter(setting.rsplitn(5, ':'))[..]
    else {
        return Err("a setting is DB:VARIANT:TABLE_PIECES:MOST_PIECES:SHARE".into());
    };
    let pieces = pieces.parse()?;
    let tables = Tables::open(db, variant.parse()?)?
        .with_piece_limit(pieces)
        .with_cache_bytes(CACHE_BYTES);
    if tables.max_bounded_pieces() < pieces {
        return Err(format!("{db} has no {variant} tables of {pieces} pieces").into());
    }
    Ok(FitSetting {
        tables,
        most_pieces: most_pieces.parse()?,
        share: share.parse()?,
    })
}
