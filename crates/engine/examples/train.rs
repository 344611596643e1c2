//! One step of training the engine's network; `scripts/train-engine` runs them all.

use std::error::Error;
use std::{env, fs};

use crownhead_core::Variant;
use crownhead_engine::Network;
use crownhead_engine::learn::{Sample, SelfPlay, TrainingPlan, fit, self_play, untrained};
use crownhead_tables::Tables;

const USAGE: &str = "usage: train VARIANT new WEIGHTS SEED
       train VARIANT play WEIGHTS SEED DB TABLE_PIECES GAMES NODES SAMPLES
       train VARIANT fit WEIGHTS SEED EPOCHS RATE PATTERN_RATE SAMPLES...";

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    let [variant, step, path, seed, ref rest @ ..] = arguments[..] else {
        return Err(USAGE.into());
    };
    let (variant, seed): (Variant, u64) = (variant.parse()?, seed.parse()?);
    let read = |path: &str| fs::read(path).map_err(|error| format!("{path}: {error}"));
    match (step, rest) {
        ("new", []) => fs::write(path, untrained(variant, seed))?,
        ("play", &[db, pieces, games, nodes, out]) => {
            let tables = Tables::open(db, variant)?.with_piece_limit(pieces.parse()?);
            if tables.max_pieces() < pieces.parse()? {
                return Err(format!("{db} has no {variant} tables of {pieces} pieces").into());
            }
            let network = Network::from_bytes(variant, &read(path)?);
            let network = network.ok_or(format!("{path} has no weights for {variant}"))?;
            let (games, nodes) = (games.parse()?, nodes.parse()?);
            let samples = self_play(&tables, &network, SelfPlay { seed, games, nodes })?;
            eprintln!("{variant}: {} samples from {games} games", samples.len());
            fs::write(out, Sample::to_bytes(&samples))?;
        }
        ("fit", &[epochs, rate, pattern_rate, ref files @ ..]) => {
            let mut samples = Vec::new();
            for file in files {
                let more = Sample::from_bytes(variant, &read(file)?);
                samples.extend(more.ok_or(format!("{file} has no samples of {variant}"))?);
            }
            let plan = TrainingPlan {
                seed,
                epochs: epochs.parse()?,
                rate: rate.parse()?,
                pattern_rate: pattern_rate.parse()?,
            };
            let fitted = fit(variant, &read(path)?, &samples, plan).ok_or(format!(
                "{path} has no weights for {variant}, or the samples are too few"
            ))?;
            let ([before, after], active) = (fitted.errors, fitted.activity);
            eprintln!("{variant}: error {before:.4} to {after:.4}, {active:.0} active units");
            fs::write(path, fitted.weights)?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
