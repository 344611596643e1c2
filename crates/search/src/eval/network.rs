//! A small neural network: features, two rectified layers, and one logit for each question.
//!
//! Each pair of pieces also feeds the second layer directly. Who can get at whom is a matter of
//! pairs, which a first layer of this size is slow to learn.

use crownhead_system::vector::Floats;

use super::features::{FEATURES, Features, PAIRS};

pub(crate) const WIDE: usize = 128;
pub(crate) const NARROW: usize = 32;
/// As many wide units as stay in registers, and have their signs in one word.
const PART: usize = 64;
/// Either side holds, either side wins, and the expected result.
pub(crate) const HEADS: usize = 5;

/// Where each group of weights begins. A head has `NARROW` weights, and its bias is kept apart.
pub(crate) const PAIR: usize = FEATURES * WIDE;
pub(crate) const MIDDLE: usize = PAIR + PAIRS * NARROW;
pub(crate) const MIDDLE_BIAS: usize = MIDDLE + WIDE * NARROW;
pub(crate) const OUTPUT: usize = MIDDLE_BIAS + NARROW;
pub(crate) const OUTPUT_BIAS: usize = OUTPUT + HEADS * NARROW;
pub(crate) const WEIGHTS: usize = OUTPUT_BIAS + HEADS;

/// A file holds each weight as a little-endian `i16`, in units of one over this.
const FILE_SCALE: f32 = 4096.0;

pub(crate) struct Network {
    memory: Vec<f32>,
    /// Where the weights begin, so that no vector of them straddles two cache lines.
    start: usize,
}

/// The layers' outputs for one position.
pub(crate) struct Activity {
    pub wide: [f32; WIDE],
    /// A bit for each wide unit above zero. The others, which are most, have no effect.
    active: [u64; WIDE / PART],
    pub narrow: [f32; NARROW],
}

impl Network {
    pub fn zero() -> Network {
        const LINE: usize = 64;
        let memory = vec![0.0; WEIGHTS + LINE];
        let start = memory.as_ptr().align_offset(LINE).min(LINE);
        Network { memory, start }
    }

    #[inline(always)]
    pub fn weights(&self) -> &[f32; WEIGHTS] {
        self.memory[self.start..]
            .first_chunk()
            .expect("the weights are there")
    }

    #[inline(always)]
    pub fn weights_mut(&mut self) -> &mut [f32; WEIGHTS] {
        self.memory[self.start..]
            .first_chunk_mut()
            .expect("the weights are there")
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Network> {
        let mut network = (bytes.len() == 2 * WEIGHTS).then(Network::zero)?;
        for (weight, &pair) in network.weights_mut().iter_mut().zip(bytes.as_chunks().0) {
            *weight = f32::from(i16::from_le_bytes(pair)) / FILE_SCALE;
        }
        Some(network)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.weights()
            .iter()
            .flat_map(|weight| ((weight * FILE_SCALE).round() as i16).to_le_bytes())
            .collect()
    }

    #[inline(always)]
    pub fn at<const N: usize>(&self, start: usize) -> &[f32; N] {
        self.weights()[start..]
            .first_chunk()
            .expect("the weights are there")
    }

    #[inline(always)]
    pub fn activity(&self, floats: Floats, features: &Features) -> Activity {
        let mut activity = Activity {
            wide: [0.0; WIDE],
            active: [0; WIDE / PART],
            narrow: *self.at(MIDDLE_BIAS),
        };
        for (part, sums) in activity
            .wide
            .as_chunks_mut::<PART>()
            .0
            .iter_mut()
            .enumerate()
        {
            let mut held = [0.0; PART];
            for &row in features.rows() {
                floats.add_scaled(
                    &mut held,
                    self.at(usize::from(row) * WIDE + part * PART),
                    1.0,
                );
            }
            (*sums, activity.active[part]) = (held, floats.positives(&held));
        }
        let mut narrow = activity.narrow;
        features.for_each_pair(
            #[inline(always)]
            |pair| floats.add_scaled(&mut narrow, self.at(PAIR + pair * NARROW), 1.0),
        );
        activity.for_each_active(
            #[inline(always)]
            |unit| {
                floats.add_scaled(
                    &mut narrow,
                    self.at(MIDDLE + unit * NARROW),
                    activity.wide[unit],
                )
            },
        );
        for (output, sum) in activity.narrow.iter_mut().zip(narrow) {
            *output = if sum > 0.0 { sum } else { 0.0 };
        }
        activity
    }

    #[inline(always)]
    pub fn logit(&self, floats: Floats, activity: &Activity, head: usize) -> f32 {
        self.weights()[OUTPUT_BIAS + head]
            + floats.dot(&activity.narrow, self.at(OUTPUT + head * NARROW))
    }
}

impl Activity {
    #[inline(always)]
    pub fn for_each_active(&self, mut visit: impl FnMut(usize)) {
        for (part, mut units) in self.active.into_iter().enumerate() {
            while units != 0 {
                visit(part * PART + units.trailing_zeros() as usize % PART);
                units &= units - 1;
            }
        }
    }
}
