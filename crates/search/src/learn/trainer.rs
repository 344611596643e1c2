//! Gradient descent on the network, by Adam (Kingma and Ba, 2015).

use crownhead_system::vector::{Floats, with_floats};
use crownhead_tables::Tables;
use fastrand::Rng;

use super::Sample;
use crate::eval::RESULT_HEAD;
use crate::eval::features::{FeatureExtractor, Features};
use crate::eval::network::{
    Activity, MIDDLE, MIDDLE_BIAS, NARROW, Network, OUTPUT, OUTPUT_BIAS, PAIR, WIDE,
};

const MOMENTUM: f32 = 0.9;
const SMOOTHING: f32 = 0.999;
/// Keeps the moments of unused weights above the slow subnormal range.
const TINY: f32 = 1e-15;
/// Results are a small share of the samples, and count this much more each.
const RESULT_WEIGHT: f32 = 3.0;
/// A file holds weights of up to 8.
const MAX_WEIGHT: f32 = 7.9;

pub(super) struct Trainer {
    network: Network,
    gradient: Network,
    mean: Network,
    mean_square: Network,
    steps: i32,
    observers: Vec<FeatureExtractor>,
}

impl Trainer {
    pub fn new(start: Option<Network>, settings: &[Tables], rng: &mut Rng) -> Trainer {
        let network = start.unwrap_or_else(|| {
            let mut network = Network::zero();
            for layer in [0..PAIR, MIDDLE..OUTPUT_BIAS] {
                network.weights_mut()[layer].fill_with(|| 0.3 * (rng.f32() - 0.5));
            }
            // Every claim starts as dear, so that ease spreads outwards from the tables.
            network.weights_mut()[OUTPUT_BIAS..][..RESULT_HEAD].fill(-2.0);
            network
        });
        let observers = settings
            .iter()
            .map(|tables| FeatureExtractor::new(tables.variant(), tables.max_pieces()))
            .collect();
        Trainer {
            network,
            gradient: Network::zero(),
            mean: Network::zero(),
            mean_square: Network::zero(),
            steps: 0,
            observers,
        }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The mean squared error on a part of the samples.
    pub fn error(&self, samples: &[Sample]) -> f32 {
        let errors = samples.iter().step_by(16).map(|sample| {
            (with_floats(|floats| self.forward(floats, sample)).2 - sample.target).powi(2)
        });
        errors.clone().sum::<f32>() / errors.len() as f32
    }

    pub fn train(&mut self, batch: &[Sample], rate: f32) {
        with_floats(
            #[inline(always)]
            |floats| {
                for sample in batch {
                    self.add_gradient(floats, sample);
                }
                self.descend(rate);
            },
        );
    }

    #[inline(always)]
    fn forward(&self, floats: Floats, sample: &Sample) -> (Features, Activity, f32) {
        let features = self.observers[usize::from(sample.setting)].features(&sample.position);
        let activity = self.network.activity(floats, &features);
        let logit = self.network.logit(floats, &activity, sample.head.into());
        (features, activity, 1.0 / (1.0 + (-logit).exp()))
    }

    /// Back-propagates the cross-entropy of one sample.
    #[inline(always)]
    fn add_gradient(&mut self, floats: Floats, sample: &Sample) {
        let (features, activity, output) = self.forward(floats, sample);
        let head = usize::from(sample.head);
        // Dear claims differ little in ease, yet choosing between them matters most.
        let weight = if head == RESULT_HEAD {
            RESULT_WEIGHT
        } else {
            1.0 / (output + 0.02).sqrt()
        };
        let slope = weight * (output - sample.target);

        self.gradient.weights_mut()[OUTPUT_BIAS + head] += slope;
        floats.add_scaled(
            part(&mut self.gradient, OUTPUT + head * NARROW),
            &activity.narrow,
            slope,
        );
        let mut narrow_slopes: [f32; NARROW] = *self.network.at(OUTPUT + head * NARROW);
        for (unit_slope, &output) in narrow_slopes.iter_mut().zip(&activity.narrow) {
            *unit_slope *= if output > 0.0 { slope } else { 0.0 };
        }
        floats.add_scaled(part(&mut self.gradient, MIDDLE_BIAS), &narrow_slopes, 1.0);

        features.for_each_pair(
            #[inline(always)]
            |pair| {
                floats.add_scaled(
                    part(&mut self.gradient, PAIR + pair * NARROW),
                    &narrow_slopes,
                    1.0,
                )
            },
        );

        let mut wide_slopes = [0.0; WIDE];
        activity.for_each_active(
            #[inline(always)]
            |unit| {
                wide_slopes[unit] =
                    floats.dot(&narrow_slopes, self.network.at(MIDDLE + unit * NARROW));
                floats.add_scaled(
                    part(&mut self.gradient, MIDDLE + unit * NARROW),
                    &narrow_slopes,
                    activity.wide[unit],
                );
            },
        );
        for &row in features.rows() {
            floats.add_scaled(
                part(&mut self.gradient, usize::from(row) * WIDE),
                &wide_slopes,
                1.0,
            );
        }
    }

    #[inline(always)]
    fn descend(&mut self, rate: f32) {
        self.steps += 1;
        let rate =
            rate * (1.0 - SMOOTHING.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        let moments = self
            .mean
            .weights_mut()
            .iter_mut()
            .zip(self.mean_square.weights_mut());
        for ((weight, gradient), (mean, mean_square)) in self
            .network
            .weights_mut()
            .iter_mut()
            .zip(self.gradient.weights_mut())
            .zip(moments)
        {
            let slope = std::mem::take(gradient) + TINY;
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * slope;
            *mean_square = SMOOTHING * *mean_square + (1.0 - SMOOTHING) * slope * slope;
            *weight = (*weight - rate * *mean / (mean_square.sqrt() + 1e-3))
                .clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
    }
}

#[inline(always)]
fn part<const N: usize>(network: &mut Network, start: usize) -> &mut [f32; N] {
    network.weights_mut()[start..]
        .first_chunk_mut()
        .expect("the weights are there")
}
