//! Fits the network in floats, to the cross-entropy of the expected result.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

use crownhead_core::Variant;
use crownhead_system::vector::layers::{MAX_WEIGHT, NARROW, WIDE};
use crownhead_system::vector::{Floats, prefetch, with_floats};
use fastrand::Rng;

use super::Sample;
use super::descent::{Activity, Descent, SCALE, Wiring};
use crate::evaluation::Features;
use crate::network::*;
use crate::patterns::WHOLE_SHARE;
use crate::score::LOGIT;

const BATCH: usize = 1024;
const ACTIVITY_COST: f32 = 4e-5;
/// The learning rate rises over so many batches, while Adam has few gradients to go by.
const WARM_UP: f32 = 200.0;
/// The last one in so many samples are not trained on, and measure the fit.
const HELD_OUT: usize = 100;

/// How to train.
#[derive(Clone, Copy, Debug)]
pub struct TrainingPlan {
    pub seed: u64,
    /// How often each sample is used, on average.
    pub epochs: f32,
    /// The first learning rate, which falls to nothing.
    pub rate: f32,
    /// The same for the patterns. With none, a network that lacks patterns gains none.
    pub pattern_rate: f32,
}

/// The new weights, and how well they do on samples that they were not fitted to.
pub struct Fitted {
    pub weights: Vec<u8>,
    /// The root mean square error of the expected result, before and after.
    pub errors: [f32; 2],
    /// How many wide units are active, on average.
    pub activity: f32,
}

fn to_bytes(weights: &[f32]) -> Vec<u8> {
    let bytes = |weight: &f32| ((weight * SCALE).round() as i16).to_le_bytes();
    weights.iter().flat_map(bytes).collect()
}

/// Weights to start from. Their output is zero, so they play by material.
pub fn untrained(variant: Variant, seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let spread = |index| match index {
        MIDDLE..MIDDLE_BIAS => 0.15,
        INPUT.. => 0.12,
        _ => 0.0,
    };
    let weights = (0..weight_count(variant)).map(|index| spread(index) * (2.0 * rng.f32() - 1.0));
    to_bytes(&Vec::from_iter(weights))
}

/// Trains on from some weights. `None` if they are not for this game, or there are too few samples.
pub fn fit(
    variant: Variant,
    weights: &[u8],
    samples: &[Sample],
    plan: TrainingPlan,
) -> Option<Fitted> {
    let mut trainer = Trainer::new(variant, &read_weights(variant, weights)?);
    if plan.pattern_rate > 0.0 {
        let count = trainer.features.windows.pattern_count();
        trainer.patterns.resize(count, Pattern::default());
    }
    let (training, held_out) = samples.split_at(samples.len() - samples.len() / HELD_OUT);
    if held_out.is_empty() {
        return None;
    }
    let (error_before, _) = trainer.measure(held_out);
    let batches = (plan.epochs * (training.len() / BATCH) as f32) as usize;
    let mut rng = Rng::with_seed(plan.seed);
    for done in 0..batches {
        let draw = |_| &training[rng.u64(..training.len() as u64) as usize];
        let batch: [&Sample; BATCH] = std::array::from_fn(draw);
        let share = (1.0 - done as f32 / batches as f32) * ((done + 1) as f32 / WARM_UP).min(1.0);
        with_floats(
            #[inline(always)]
            |floats| {
                for index in 0..BATCH {
                    prefetch(batch[(index + 2) % BATCH]);
                    trainer.add_gradient(floats, batch[index], plan.pattern_rate * share);
                }
                trainer.step(plan.rate * share);
            },
        );
    }
    let (error, activity) = trainer.measure(held_out);
    let patterns = Vec::from_iter(trainer.patterns.iter().flat_map(|it| it.weights));
    Some(Fitted {
        weights: to_bytes(&[trainer.descent.weights.all(), &patterns].concat()),
        errors: [error_before, error],
        activity,
    })
}

struct Trainer {
    features: Features,
    descent: Descent,
    patterns: Vec<Pattern>,
}

/// Most patterns are rare, so each takes a step whenever it is seen, which shrinks as its slopes add
/// up (AdaGrad).
#[derive(Clone, Copy, Default)]
struct Pattern {
    weights: [f32; 2],
    squared_slopes: f32,
}

/// What the network makes of one position.
struct Judgement {
    rows: [usize; 64],
    row_count: usize,
    activity: Activity,
    stage: usize,
    expected: f32,
}

impl Trainer {
    fn new(variant: Variant, start: &[i16]) -> Trainer {
        let weights = Vec::from_iter(start.iter().map(|&integer| f32::from(integer) / SCALE));
        let (weights, patterns) = weights.split_at(weight_count(variant));
        let pattern = |&weights| Pattern {
            weights,
            ..Pattern::default()
        };
        Trainer {
            features: Features::new(variant),
            descent: Descent::new(weights),
            patterns: patterns.as_chunks().0.iter().map(pattern).collect(),
        }
    }

    #[inline(always)]
    fn shares(&self, sample: &Sample) -> [f32; 2] {
        let shares = self.features.windows.shares(&sample.position);
        shares.map(|share| share as f32 / WHOLE_SHARE as f32)
    }

    #[inline(always)]
    fn forward(&self, floats: Floats, sample: &Sample) -> Judgement {
        let (weights, [early, late]) = (&self.descent.weights, self.shares(sample));
        let mut of_patterns = 0.0;
        for pattern in self.features.windows.patterns(&sample.position) {
            if let Some(Pattern { weights, .. }) = self.patterns.get(pattern) {
                of_patterns += early * weights[0] + late * weights[1];
            }
        }
        let (stage, lead) = self.features.stage_and_lead(&sample.position);
        let (mut rows, mut row_count) = ([WIDE_BIAS; 64], 1);
        for input in self.features.inputs(&sample.position) {
            rows[row_count] = INPUT + input * WIDE;
            row_count += 1;
        }
        let wiring = Wiring {
            rows: &rows[..row_count],
            middle: MIDDLE,
        };
        let activity = self
            .descent
            .forward(floats, wiring, *weights.at(MIDDLE_BIAS));
        let logit = lead as f32 / LOGIT as f32
            + of_patterns
            + weights.all()[OUTPUT_BIAS + stage]
            + floats.dot(&activity.narrow, weights.at(OUTPUT + stage * NARROW));
        let expected = 2.0 / (1.0 + (-logit).exp()) - 1.0;
        Judgement {
            rows,
            row_count,
            activity,
            stage,
            expected,
        }
    }

    #[inline(always)]
    fn add_gradient(&mut self, floats: Floats, sample: &Sample, pattern_rate: f32) {
        let (seen, shares) = (self.forward(floats, sample), self.shares(sample));
        let error = (seen.expected - sample.result) / 2.0;
        for pattern in self.features.windows.patterns(&sample.position) {
            if let Some(pattern) = self.patterns.get_mut(pattern) {
                pattern.squared_slopes += error * error;
                let step = pattern_rate * error / (1.0 + pattern.squared_slopes).sqrt();
                pattern.weights[0] -= step * shares[0];
                pattern.weights[1] -= step * shares[1];
            }
        }
        let (weights, gradient) = (&self.descent.weights, &mut self.descent.gradient);
        let output = OUTPUT + seen.stage * NARROW;
        gradient.all_mut()[OUTPUT_BIAS + seen.stage] += error;
        floats.add_scaled(gradient.at_mut(output), &seen.activity.narrow, error);
        let narrow = seen.activity.narrow_slopes(error, *weights.at(output));
        floats.add_scaled(gradient.at_mut(MIDDLE_BIAS), &narrow, 1.0);
        let wiring = Wiring {
            rows: &seen.rows[..seen.row_count],
            middle: MIDDLE,
        };
        self.descent
            .backward(floats, (wiring, &seen.activity), &narrow, ACTIVITY_COST);
    }

    #[inline(always)]
    fn step(&mut self, rate: f32) {
        let all = 0..self.descent.weights.all().len();
        self.descent.end_batch();
        self.descent.step(all, rate, f32::from(MAX_WEIGHT) / SCALE);
    }

    /// The root mean square error, and the mean number of active wide units.
    fn measure(&self, samples: &[Sample]) -> (f32, f32) {
        let (mut squares, mut active) = (0.0, 0.0);
        for sample in samples {
            let seen = self.forward(Floats::PORTABLE, sample);
            squares += f64::from(seen.expected - sample.result).powi(2);
            active += f64::from(seen.activity.active_units());
        }
        let count = samples.len() as f64;
        ((squares / count).sqrt() as f32, (active / count) as f32)
    }
}

#[cfg(test)]
mod tests {
    use crownhead_core::{Position, random};

    use super::*;
    use crate::evaluation::Evaluator;

    #[test]
    fn the_integer_network_gives_what_the_trainer_fitted() {
        let (variant, mut rng) = (Variant::English, Rng::with_seed(1));
        // The target has nothing to do with material: whether the mover holds its back row.
        let sample = |position: Position| {
            let home = variant.board().crowning_row(!position.turn());
            let guards = (position.pieces(position.turn()) & home).len();
            Sample {
                position,
                result: guards as f32 / 4.0 - 0.5,
            }
        };
        let games = (0..200).flat_map(|_| random::game(Position::start(variant), 30, &mut rng));
        let samples = Vec::from_iter(games.map(sample));
        let plan = TrainingPlan {
            seed: 1,
            epochs: 300.0,
            rate: 0.01,
            pattern_rate: 0.0,
        };
        let fitted = fit(variant, &untrained(variant, 1), &samples, plan).unwrap();
        assert!(
            fitted.errors[1] < fitted.errors[0] / 4.0,
            "{:?}",
            fitted.errors
        );

        // So few samples would be learnt by heart if the patterns had them as often.
        let (epochs, pattern_rate) = (20.0, 0.5);
        let plan = TrainingPlan {
            epochs,
            pattern_rate,
            ..plan
        };
        let fitted = fit(variant, &fitted.weights, &samples, plan).unwrap();
        let network = Network::from_bytes(variant, &fitted.weights).unwrap();
        assert!(network.patterns.iter().any(|&[early, _]| early.abs() > 16));
        let trainer = Trainer::new(variant, &read_weights(variant, &fitted.weights).unwrap());
        let mut evaluator = Evaluator::new(variant, &network);
        for sample in &samples[..300] {
            let played = crate::Score(evaluator.evaluate(&sample.position)).expected_result();
            assert!((played - trainer.forward(Floats::PORTABLE, sample).expected).abs() < 0.02);
        }
    }
}
