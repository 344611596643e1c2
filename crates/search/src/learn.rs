//! Fits the evaluation to the tables and to its own play, as Samuel's program did.
//!
//! The network plays itself until the tables end the game, which teaches the expected result. Short
//! proof searches from those games teach the costs: each position searched is pulled towards the
//! cost backed up from its successors, which at the bottom are table values.

mod episode;
mod games;
mod lookahead;
mod trainer;

use crownhead_core::Position;
use crownhead_tables::Tables;
use fastrand::Rng;

use self::trainer::Trainer;
use crate::Error;
use crate::eval::Evaluator;
use crate::eval::network::Network;
use crate::graph::Graph;

/// New samples in one round.
const ROUND_SAMPLES: usize = 1 << 16;
/// Samples are drawn from this many of the latest, so that a batch mixes many games.
const REPLAY_SAMPLES: usize = 1 << 21;
const BATCH: usize = 2048;
/// How often a sample is used, on average.
const REUSE: usize = 3;

/// One stage of a fit. The same stage, start and tables give the same weights.
#[derive(Clone, Copy, Debug)]
pub struct FitStage {
    /// Seeds the games, and the weights if there are none to start from.
    pub seed: u64,
    /// How many times to play and then train.
    pub rounds: usize,
    /// The learning rate in the first round and in the last.
    pub rates: (f32, f32),
}

/// What one head should answer for a position.
#[derive(Clone, Copy)]
struct Sample {
    position: Position,
    /// Which of the sets of tables was in use.
    setting: u8,
    head: u8,
    target: f32,
}

/// Runs a stage, taking the sets of tables in turn, and returns the new weights. `start` is the
/// weights of an earlier stage. `report` is told each round's mean squared error on new samples.
///
/// # Errors
/// If a table is damaged.
///
/// # Panics
/// If `start` is not a file of weights, or there is no set of tables.
pub fn fit(
    settings: &[Tables],
    start: Option<&[u8]>,
    stage: FitStage,
    mut report: impl FnMut(usize, f32),
) -> Result<Vec<u8>, Error> {
    let mut rng = Rng::with_seed(stage.seed);
    let start = start.map(|bytes| Network::from_bytes(bytes).expect("the weights fit the network"));
    let mut trainer = Trainer::new(start, settings, &mut rng);
    let (mut replay, mut written) = (Vec::new(), 0);
    for round in 0..stage.rounds {
        let fresh = gather(settings, trainer.network(), &mut rng)?;
        report(round, trainer.error(&fresh));
        for sample in fresh {
            if replay.len() < REPLAY_SAMPLES {
                replay.push(sample);
            }
            replay[written % REPLAY_SAMPLES] = sample;
            written += 1;
        }
        let (first, last) = stage.rates;
        let rate = first + (last - first) * round as f32 / stage.rounds as f32;
        // While there are few samples, less training keeps the network from learning them by heart.
        let uses = (REUSE * ROUND_SAMPLES).min(replay.len() / 3);
        for _ in 0..uses / BATCH {
            let batch: Vec<Sample> = (0..BATCH)
                .map(|_| replay[rng.u32(..replay.len() as u32) as usize])
                .collect();
            trainer.train(&batch, rate);
        }
    }
    Ok(trainer.network().to_bytes())
}

fn gather(settings: &[Tables], network: &Network, rng: &mut Rng) -> Result<Vec<Sample>, Error> {
    let (mut samples, mut graph) = (Vec::new(), Graph::with_capacity(episode::GRAPH_SLOTS)?);
    while samples.len() < ROUND_SAMPLES {
        let setting = rng.u8(..settings.len() as u8);
        let tables = &settings[usize::from(setting)];
        let evaluator = Evaluator::new(Some(network), tables);
        let mut record = |position, head: usize, target| {
            samples.push(Sample {
                position,
                setting,
                head: head as u8,
                target,
            })
        };
        let game = games::play(tables, &evaluator, rng, &mut record)?;
        for root in games::roots(&game, tables, rng) {
            episode::run(&mut graph, tables, &evaluator, root, rng, &mut record)?;
        }
    }
    Ok(samples)
}

/// Takes a position, a head and its target.
type Recorder<'a> = dyn FnMut(Position, usize, f32) + 'a;
