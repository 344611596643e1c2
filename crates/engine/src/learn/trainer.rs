//! Fits the network in floats, by Adam on the cross-entropy of the expected result.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

use crownhead_core::Variant;
use crownhead_system::vector::{Floats, prefetch, with_floats};
use fastrand::Rng;

use super::Sample;
use crate::evaluation::Features;
use crate::network::*;
use crate::score::LOGIT;

const BATCH: usize = 1024;
const SCALE: f32 = (1 << SCALE_BITS) as f32;
/// As many wide units as stay in registers, and have their signs in one word.
const PART: usize = 64;
/// A price on each wide activation. The fewer are above zero, the faster the network runs.
const ACTIVITY_COST: f32 = 4e-5;
const WEIGHT_DECAY: f32 = 0.02;
/// How fast Adam forgets a gradient and its square.
const FORGETTING: (f32, f32) = (0.1, 0.002);
/// The learning rate rises over so many batches, while Adam has few gradients to go by.
const WARM_UP: f32 = 200.0;
/// The last one in so many samples are not trained on, and measure the fit.
const HELD_OUT: usize = 100;

/// How to train.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub seed: u64,
    /// How often each sample is used, on average.
    pub epochs: f32,
    /// The first learning rate, which falls to nothing.
    pub rate: f32,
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
pub fn fit(variant: Variant, weights: &[u8], samples: &[Sample], plan: Fit) -> Option<Fitted> {
    let mut trainer = Trainer::new(variant, &read_weights(variant, weights)?);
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
                    trainer.add_gradient(floats, batch[index]);
                }
                trainer.step(plan.rate * share);
            },
        );
    }
    let (error, activity) = trainer.measure(held_out);
    Some(Fitted {
        weights: to_bytes(trainer.weights.all()),
        errors: [error_before, error],
        activity,
    })
}

/// A float for each weight, placed so that no vector of them straddles two cache lines.
struct PerWeight {
    memory: Vec<f32>,
    used: std::ops::Range<usize>,
}

impl PerWeight {
    fn zeros(count: usize) -> PerWeight {
        const LINE: usize = 64;
        let memory = vec![0.0; count + LINE];
        let start = memory.as_ptr().align_offset(LINE).min(LINE);
        PerWeight {
            memory,
            used: start..start + count,
        }
    }

    #[inline(always)]
    fn all(&self) -> &[f32] {
        &self.memory[self.used.clone()]
    }

    #[inline(always)]
    fn all_mut(&mut self) -> &mut [f32] {
        &mut self.memory[self.used.clone()]
    }

    #[inline(always)]
    fn at<const N: usize>(&self, start: usize) -> &[f32; N] {
        self.all()[start..]
            .first_chunk()
            .expect("the weights are there")
    }

    #[inline(always)]
    fn at_mut<const N: usize>(&mut self, start: usize) -> &mut [f32; N] {
        self.all_mut()[start..]
            .first_chunk_mut()
            .expect("the weights are there")
    }
}

struct Trainer {
    features: Features,
    weights: PerWeight,
    gradient: PerWeight,
    mean: PerWeight,
    mean_square: PerWeight,
    /// What the two means would be if every gradient so far had been 1.
    filled: (f32, f32),
}

/// The layers' outputs for one position.
struct Activity {
    rows: [usize; 64],
    row_count: usize,
    wide: [f32; WIDE],
    /// A bit for each wide unit above zero.
    active: [u64; WIDE / PART],
    narrow: [f32; NARROW],
    stage: usize,
    expected: f32,
}

impl Trainer {
    fn new(variant: Variant, start: &[i16]) -> Trainer {
        let zeros = || PerWeight::zeros(start.len());
        let mut weights = zeros();
        for (weight, &integer) in weights.all_mut().iter_mut().zip(start) {
            *weight = f32::from(integer) / SCALE;
        }
        Trainer {
            features: Features::new(variant),
            weights,
            gradient: zeros(),
            mean: zeros(),
            mean_square: zeros(),
            filled: (0.0, 0.0),
        }
    }

    #[inline(always)]
    fn forward(&self, floats: Floats, sample: &Sample) -> Activity {
        let (weights, (stage, lead)) = (
            &self.weights,
            self.features.stage_and_lead(&sample.position),
        );
        let (mut rows, mut row_count) = ([WIDE_BIAS; 64], 1);
        for input in self.features.inputs(&sample.position) {
            rows[row_count] = INPUT + input * WIDE;
            row_count += 1;
        }
        let (mut wide, mut active) = ([0.0; WIDE], [0; WIDE / PART]);
        for part in 0..WIDE / PART {
            let mut sums = [0.0; PART];
            for &row in &rows[..row_count] {
                floats.add_scaled(&mut sums, weights.at(row + part * PART), 1.0);
            }
            active[part] = floats.positives(&sums);
            wide[part * PART..][..PART].copy_from_slice(&sums);
        }
        let mut narrow: [f32; NARROW] = *weights.at(MIDDLE_BIAS);
        for_each_unit(
            active,
            #[inline(always)]
            |unit| {
                let activation = wide[unit].min(f32::from(MAX_WIDE) / SCALE);
                floats.add_scaled(&mut narrow, weights.at(MIDDLE + unit * NARROW), activation);
            },
        );
        for unit in 0..NARROW {
            narrow[unit] = narrow[unit].clamp(0.0, MAX_NARROW as f32 / SCALE);
        }
        let logit = lead as f32 / LOGIT as f32
            + weights.all()[OUTPUT_BIAS + stage]
            + floats.dot(&narrow, weights.at(OUTPUT + stage * NARROW));
        let expected = 2.0 / (1.0 + (-logit).exp()) - 1.0;
        Activity {
            rows,
            row_count,
            wide,
            active,
            narrow,
            stage,
            expected,
        }
    }

    #[inline(always)]
    fn add_gradient(&mut self, floats: Floats, sample: &Sample) {
        let seen = self.forward(floats, sample);
        let (weights, gradient) = (&self.weights, &mut self.gradient);
        let (error, output) = (
            (seen.expected - sample.result) / 2.0,
            OUTPUT + seen.stage * NARROW,
        );
        gradient.all_mut()[OUTPUT_BIAS + seen.stage] += error;
        floats.add_scaled(gradient.at_mut(output), &seen.narrow, error);
        let mut narrow: [f32; NARROW] = *weights.at(output);
        for unit in 0..NARROW {
            let is_free =
                (seen.narrow[unit] > 0.0) & (seen.narrow[unit] < MAX_NARROW as f32 / SCALE);
            narrow[unit] *= if is_free { error } else { 0.0 };
        }
        floats.add_scaled(gradient.at_mut(MIDDLE_BIAS), &narrow, 1.0);
        let (mut wide, most) = ([0.0; WIDE], f32::from(MAX_WIDE) / SCALE);
        for_each_unit(
            seen.active,
            #[inline(always)]
            |unit| {
                let row = MIDDLE + unit * NARROW;
                floats.add_scaled(gradient.at_mut(row), &narrow, seen.wide[unit].min(most));
                let slope = f32::from(seen.wide[unit] < most);
                wide[unit] = slope * floats.dot(&narrow, weights.at(row)) + ACTIVITY_COST;
            },
        );
        for &row in &seen.rows[..seen.row_count] {
            floats.add_scaled(gradient.at_mut(row), &wide, 1.0);
        }
    }

    #[inline(always)]
    fn step(&mut self, rate: f32) {
        let ((fast, slow), most) = (FORGETTING, f32::from(MAX_WEIGHT) / SCALE);
        self.filled.0 += fast * (1.0 - self.filled.0);
        self.filled.1 += slow * (1.0 - self.filled.1);
        let stride = rate * self.filled.1.sqrt() / self.filled.0;
        let weights = self.weights.all_mut();
        let gradient = &mut self.gradient.all_mut()[..weights.len()];
        let mean = &mut self.mean.all_mut()[..weights.len()];
        let mean_square = &mut self.mean_square.all_mut()[..weights.len()];
        for index in 0..weights.len() {
            // The tiny term keeps the means of unused weights from turning denormal, which is slow.
            let slope = std::mem::take(&mut gradient[index]) + 1e-12;
            mean[index] += fast * (slope - mean[index]);
            mean_square[index] += slow * (slope * slope - mean_square[index]);
            let change = stride * mean[index] / (mean_square[index].sqrt() + 1e-5);
            weights[index] =
                (weights[index] * (1.0 - rate * WEIGHT_DECAY) - change).clamp(-most, most);
        }
    }

    /// The root mean square error, and the mean number of active wide units.
    fn measure(&self, samples: &[Sample]) -> (f32, f32) {
        let (mut squares, mut active) = (0.0, 0.0);
        for sample in samples {
            let seen = self.forward(Floats::PORTABLE, sample);
            squares += f64::from(seen.expected - sample.result).powi(2);
            active += f64::from(seen.active.iter().map(|it| it.count_ones()).sum::<u32>());
        }
        let count = samples.len() as f64;
        ((squares / count).sqrt() as f32, (active / count) as f32)
    }
}

#[inline(always)]
fn for_each_unit(units: [u64; WIDE / PART], mut visit: impl FnMut(usize)) {
    for part in 0..units.len() {
        let mut rest = units[part];
        while rest != 0 {
            visit(part * PART + rest.trailing_zeros() as usize % PART);
            rest &= rest - 1;
        }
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
        let plan = Fit {
            seed: 1,
            epochs: 300.0,
            rate: 0.01,
        };
        let fitted = fit(variant, &untrained(variant, 1), &samples, plan).unwrap();
        assert!(
            fitted.errors[1] < fitted.errors[0] / 4.0,
            "{:?}",
            fitted.errors
        );

        let network = Network::from_bytes(variant, &fitted.weights).unwrap();
        let trainer = Trainer::new(variant, &read_weights(variant, &fitted.weights).unwrap());
        let mut evaluator = Evaluator::new(variant, &network);
        for sample in &samples[..300] {
            let played = crate::Score(evaluator.evaluate(&sample.position)).expected_result();
            assert!((played - trainer.forward(Floats::PORTABLE, sample).expected).abs() < 0.02);
        }
    }
}
