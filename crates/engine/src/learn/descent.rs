//! The first two layers in floats, with their gradient, and Adam (Kingma and Ba, 2015) to follow it.
//! The prover's network is fitted by this too.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

use std::ops::Range;

use crownhead_system::vector::Floats;
use crownhead_system::vector::layers::{MAX_NARROW, MAX_WIDE, NARROW, SCALE_BITS, WIDE};

/// What an integer weight is divided by.
pub const SCALE: f32 = (1 << SCALE_BITS) as f32;
/// As many wide units as stay in registers, and have their signs in one word.
const PART: usize = 64;
const WEIGHT_DECAY: f32 = 0.02;
/// How fast Adam forgets a gradient and its square.
const FORGETTING: (f32, f32) = (0.1, 0.002);

/// A float for each weight, placed so that no vector of them straddles two cache lines.
pub struct PerWeight {
    memory: Vec<f32>,
    used: Range<usize>,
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
    pub fn all(&self) -> &[f32] {
        &self.memory[self.used.clone()]
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [f32] {
        &mut self.memory[self.used.clone()]
    }

    #[inline(always)]
    pub fn at<const N: usize>(&self, start: usize) -> &[f32; N] {
        self.all()[start..]
            .first_chunk()
            .expect("the weights are there")
    }

    #[inline(always)]
    pub fn at_mut<const N: usize>(&mut self, start: usize) -> &mut [f32; N] {
        self.all_mut()[start..]
            .first_chunk_mut()
            .expect("the weights are there")
    }
}

/// Where the weights that one position uses begin.
#[derive(Clone, Copy)]
pub struct Wiring<'a> {
    /// The rows that the wide layer sums.
    pub rows: &'a [usize],
    pub middle: usize,
}

/// The layers' outputs for one position.
pub struct Activity {
    wide: [f32; WIDE],
    /// A bit for each wide unit above zero.
    active: [u64; WIDE / PART],
    pub narrow: [f32; NARROW],
}

impl Activity {
    pub fn active_units(&self) -> u32 {
        self.active.iter().map(|units| units.count_ones()).sum()
    }

    /// The slopes of the narrow sums, from the output's slope and weights.
    #[inline(always)]
    pub fn narrow_slopes(&self, slope: f32, mut output: [f32; NARROW]) -> [f32; NARROW] {
        for unit in 0..NARROW {
            let is_free =
                (self.narrow[unit] > 0.0) & (self.narrow[unit] < MAX_NARROW as f32 / SCALE);
            output[unit] *= if is_free { slope } else { 0.0 };
        }
        output
    }
}

/// Weights on their way down.
pub struct Descent {
    pub weights: PerWeight,
    pub gradient: PerWeight,
    mean: PerWeight,
    mean_square: PerWeight,
    /// What the two means would be if every gradient so far had been 1.
    filled: (f32, f32),
}

impl Descent {
    pub fn new(start: &[f32]) -> Descent {
        let zeros = || PerWeight::zeros(start.len());
        let mut weights = zeros();
        weights.all_mut().copy_from_slice(start);
        Descent {
            weights,
            gradient: zeros(),
            mean: zeros(),
            mean_square: zeros(),
            filled: (0.0, 0.0),
        }
    }

    /// `narrow` is what the narrow sums get from elsewhere.
    #[inline(always)]
    pub fn forward(&self, floats: Floats, wiring: Wiring, mut narrow: [f32; NARROW]) -> Activity {
        let (mut wide, mut active) = ([0.0; WIDE], [0; WIDE / PART]);
        for part in 0..WIDE / PART {
            let mut sums = [0.0; PART];
            for &row in wiring.rows {
                floats.add_scaled(&mut sums, self.weights.at(row + part * PART), 1.0);
            }
            active[part] = floats.positives(&sums);
            wide[part * PART..][..PART].copy_from_slice(&sums);
        }
        for_each_unit(
            active,
            #[inline(always)]
            |unit| {
                let activation = wide[unit].min(f32::from(MAX_WIDE) / SCALE);
                let row = self.weights.at(wiring.middle + unit * NARROW);
                floats.add_scaled(&mut narrow, row, activation);
            },
        );
        for unit in 0..NARROW {
            narrow[unit] = narrow[unit].clamp(0.0, MAX_NARROW as f32 / SCALE);
        }
        Activity {
            wide,
            active,
            narrow,
        }
    }

    /// Adds to the gradient of both layers, from the slopes of the narrow sums. `activity_cost` is a
    /// price on each wide activation: the fewer are above zero, the faster the network runs.
    #[inline(always)]
    pub fn backward(
        &mut self,
        floats: Floats,
        (wiring, seen): (Wiring, &Activity),
        narrow: &[f32; NARROW],
        activity_cost: f32,
    ) {
        let (weights, gradient) = (&self.weights, &mut self.gradient);
        let (mut wide, most) = ([0.0; WIDE], f32::from(MAX_WIDE) / SCALE);
        for_each_unit(
            seen.active,
            #[inline(always)]
            |unit| {
                let row = wiring.middle + unit * NARROW;
                floats.add_scaled(gradient.at_mut(row), narrow, seen.wide[unit].min(most));
                let slope = f32::from(seen.wide[unit] < most);
                wide[unit] = slope * floats.dot(narrow, weights.at(row)) + activity_cost;
            },
        );
        for &row in wiring.rows {
            floats.add_scaled(gradient.at_mut(row), &wide, 1.0);
        }
    }

    /// Ends a batch. Its gradient is then spent by [`step`](Self::step).
    pub fn end_batch(&mut self) {
        self.filled.0 += FORGETTING.0 * (1.0 - self.filled.0);
        self.filled.1 += FORGETTING.1 * (1.0 - self.filled.1);
    }

    /// Moves some of the weights, to no further than `most` from zero, and clears their gradient.
    #[inline(always)]
    pub fn step(&mut self, some: Range<usize>, rate: f32, most: f32) {
        let ((fast, slow), stride) = (FORGETTING, rate * self.filled.1.sqrt() / self.filled.0);
        let weights = &mut self.weights.all_mut()[some.clone()];
        let gradient = &mut self.gradient.all_mut()[some.start..][..weights.len()];
        let mean = &mut self.mean.all_mut()[some.start..][..weights.len()];
        let mean_square = &mut self.mean_square.all_mut()[some.start..][..weights.len()];
        for index in 0..weights.len() {
            // The tiny term keeps the means of unused weights from turning denormal, which is slow.
            let slope = std::mem::take(&mut gradient[index]) + 1e-12;
            mean[index] += fast * (slope - mean[index]);
            mean_square[index] += slow * (slope * slope - mean_square[index]);
            let change = stride * mean[index] / (mean_square[index].sqrt() + 1e-5);
            weights[index] = (weights[index] * (1.0 - rate * WEIGHT_DECAY) - change)
                .max(-most)
                .min(most);
        }
    }

    /// Starts to fetch what a [`step`](Self::step) of a narrow row reads.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        for floats in [&self.weights, &self.gradient, &self.mean, &self.mean_square] {
            let row: &[f32; NARROW] = floats.at(row);
            crownhead_system::vector::prefetch(&row[0]);
            crownhead_system::vector::prefetch(&row[NARROW / 2]);
        }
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
