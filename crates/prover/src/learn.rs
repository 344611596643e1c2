//! Fits the evaluation to its own proofs, as Samuel's program learned from its own play.
//!
//! Proof searches begin at positions of the engine's games. Each position searched is pulled towards
//! the cost backed up from its successors, which in a finished proof is its size.

mod episode;
mod roots;
mod trainer;

use crownhead_core::Position;
use crownhead_tables::Tables;
use fastrand::Rng;
use rayon::prelude::*;

use self::roots::Roots;
use self::trainer::ProofTrainer;
use crate::Error;
use crate::eval::ProofEvaluator;
use crate::eval::features::Head;
use crate::eval::network::ProofNetwork;

/// A round's new samples come in so many lots, each with its own seed and set of tables.
const LOTS: usize = 32;
const LOT_SAMPLES: usize = 1 << 12;
/// Samples are drawn from this many of the latest, so that a batch mixes many proofs.
const REPLAY_SAMPLES: usize = 1 << 22;
const BATCH: usize = 2048;
/// How often a sample is used, on average.
const REUSE: usize = 2;

/// A set of tables to learn with.
pub struct FitSetting {
    /// The tables.
    pub tables: Tables,
    /// Proofs begin with at most so many pieces.
    pub most_pieces: u32,
    /// Its part of the samples is in proportion to this.
    pub share: usize,
}

/// One stage of a fit. The same stage, start and tables give the same weights on any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct FitStage {
    /// Seeds the games, and the weights if there are none to start from.
    pub seed: u64,
    /// How many times to search and to train.
    pub rounds: usize,
    /// The learning rate in the first round and in the last.
    pub rates: (f32, f32),
}

/// How well the network foresaw a round's samples, before it was trained on them.
#[derive(Clone, Copy, Debug)]
pub struct FitError {
    /// The mean of the loss that training lowers.
    pub loss: f32,
    /// How many wide units were active, on average.
    pub activity: f32,
}

/// The ease of a claim in a position.
#[derive(Clone, Copy)]
struct EaseSample {
    position: Position,
    /// Which of the settings was in use.
    setting: u8,
    head: Head,
    target: f32,
}

/// Runs a stage and returns the new weights. `start` is the weights of an earlier stage. English has
/// its own network, so the settings are all English or all of other games.
///
/// # Errors
/// If a table is damaged.
///
/// # Panics
/// If `start` is not a file of weights for these games, or no setting has a share.
pub fn fit(
    settings: &[FitSetting],
    start: Option<&[u8]>,
    stage: FitStage,
    mut report: impl FnMut(usize, FitError),
) -> Result<Vec<u8>, Error> {
    let (mut rng, variant) = (Rng::with_seed(stage.seed), settings[0].tables.variant());
    let mut trainer = ProofTrainer::new(start, settings, &mut rng);
    let roots = Roots::of_games(settings, stage);
    let shares = settings
        .iter()
        .zip(0..)
        .flat_map(|(setting, index)| vec![index; setting.share]);
    let mut turns = Vec::from_iter(shares).into_iter().cycle();
    let mut replay = Replay::default();
    for round in 0..stage.rounds {
        let network = ProofNetwork::from_bytes(variant, &trainer.to_bytes())
            .expect("the trainer's weights fit");
        let lots = Vec::from_iter(turns.by_ref().take(LOTS).map(|index| (index, rng.fork())));
        let search = |(index, mut rng): (u8, Rng)| {
            let setting = &settings[usize::from(index)];
            let evaluator = ProofEvaluator::new(Some(&network), &setting.tables);
            let mut samples = Vec::new();
            let mut searcher = episode::EpisodeSearch::new(&setting.tables, evaluator, &mut rng)?;
            while samples.len() < LOT_SAMPLES {
                searcher.run(
                    roots.pick(setting, &mut rng),
                    &mut rng,
                    &mut |position, head, target| {
                        samples.push(EaseSample {
                            position,
                            setting: index,
                            head,
                            target,
                        })
                    },
                )?;
            }
            Ok(samples)
        };
        let (first, last) = stage.rates;
        let rate = first + (last - first) * round as f32 / stage.rounds as f32;
        // The searches use the weights of the round before, so training need not wait for them.
        let ((), fresh) = rayon::join(
            || replay.train(&mut trainer, rate, &mut rng),
            || {
                lots.into_par_iter()
                    .with_max_len(1)
                    .map(search)
                    .collect::<Result<Vec<_>, Error>>()
            },
        );
        let fresh = fresh?.concat();
        report(round, trainer.error(&fresh));
        replay.extend(fresh);
    }
    Ok(trainer.to_bytes())
}

/// The latest samples, in a ring.
#[derive(Default)]
struct Replay {
    samples: Vec<EaseSample>,
    written: usize,
}

impl Replay {
    fn extend(&mut self, fresh: Vec<EaseSample>) {
        for sample in fresh {
            match self.samples.get_mut(self.written % REPLAY_SAMPLES) {
                Some(oldest) => *oldest = sample,
                None => self.samples.push(sample),
            }
            self.written += 1;
        }
    }

    /// Newer samples are drawn more often, since their targets come from a better network.
    fn train(&self, trainer: &mut ProofTrainer, rate: f32, rng: &mut Rng) {
        let count = self.samples.len();
        for _ in 0..(REUSE * LOTS * LOT_SAMPLES).min(count) / BATCH {
            let draw = |_| {
                let age = rng
                    .u32(..count as u32)
                    .min(rng.u32(..count as u32))
                    .min(rng.u32(..count as u32));
                self.samples[(self.written - 1 - age as usize) % REPLAY_SAMPLES]
            };
            trainer.train(&Vec::from_iter((0..BATCH).map(draw)), rate);
        }
    }
}
