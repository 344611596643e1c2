//! The evaluation's network in floats, and its gradient.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

use crownhead_engine::learn::descent::{Activity, Descent, SCALE, Wiring};
use crownhead_system::vector::layers::{MAX_WEIGHT, NARROW, WIDE};
use crownhead_system::vector::{Floats, prefetch, with_floats};
use fastrand::Rng;

use super::{EaseSample, FitError, FitSetting};
use crate::eval::features::{FeatureExtractor, HEADS, OUTPUTS, Patterns, cue_count};
use crate::eval::network::{BIAS_UNIT, CUE, CUE_BITS, INPUT, MIDDLE, OUTPUT, read_weights};

const CUE_SCALE: f32 = (1 << CUE_BITS) as f32;
const ACTIVITY_COST: f32 = 2e-5;
/// An error counts in proportion to the ease, plus this. Dear claims differ little in ease, yet
/// choosing between them matters most.
const LEAST_EASE: f32 = 0.02;
/// The learning rate rises over so many batches, while Adam has few gradients to go by.
const WARM_UP: f32 = 100.0;

pub(super) struct ProofTrainer {
    descent: Descent,
    extractors: Vec<FeatureExtractor>,
    /// A bit for each cue that this batch has used. Only those are moved.
    used_cues: Vec<u64>,
    batches: f32,
}

/// Where the weights that a sample uses begin.
#[derive(Default)]
struct WeightRows {
    inputs: Vec<usize>,
    middle: usize,
    cues: Vec<usize>,
    outputs: [usize; 2],
}

impl WeightRows {
    #[inline(always)]
    fn wiring(&self) -> Wiring<'_> {
        Wiring {
            rows: &self.inputs,
            middle: self.middle,
        }
    }
}

impl ProofTrainer {
    pub fn new(start: Option<&[u8]>, settings: &[FitSetting], rng: &mut Rng) -> ProofTrainer {
        let variant = settings[0].tables.variant();
        let weights = match start {
            Some(bytes) => {
                let (words, cues) =
                    read_weights(variant, bytes).expect("the weights fit the network");
                let cues = cues
                    .iter()
                    .map(|&byte| f32::from(byte.cast_signed()) / CUE_SCALE);
                Vec::from_iter(
                    words
                        .iter()
                        .map(|&word| f32::from(word) / SCALE)
                        .chain(cues),
                )
            }
            None => untrained(CUE + cue_count(variant) * NARROW, rng),
        };
        ProofTrainer {
            descent: Descent::new(&weights),
            extractors: Vec::from_iter(settings.iter().map(|it| FeatureExtractor::new(&it.tables))),
            used_cues: vec![0; cue_count(variant).div_ceil(64)],
            batches: 0.0,
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (words, cues) = self.descent.weights.all().split_at(CUE);
        let rounded = |weight: f32| weight + 0.5f32.copysign(weight);
        let words = words
            .iter()
            .flat_map(|weight| (rounded(weight * SCALE) as i16).to_le_bytes());
        let mut bytes = Vec::from_iter(words);
        bytes.extend(
            cues.iter()
                .map(|weight| (rounded(weight * CUE_SCALE) as i8).cast_unsigned()),
        );
        bytes
    }

    /// It measures a part of the samples.
    pub fn error(&self, samples: &[EaseSample]) -> FitError {
        let (some, mut rows) = (samples.iter().step_by(64), WeightRows::default());
        let (count, mut loss, mut activity) = (some.len() as f32, 0.0, 0.0);
        for sample in some {
            self.find_rows(sample, &mut rows);
            let (seen, _, output) = with_floats(|floats| self.forward(floats, &rows));
            loss +=
                (output - sample.target).powi(2) / (sample.target + output + LEAST_EASE).powi(2);
            activity += seen.active_units() as f32;
        }
        FitError {
            loss: loss / count,
            activity: activity / count,
        }
    }

    pub fn train(&mut self, batch: &[EaseSample], rate: f32) {
        let (mut rows, mut next) = (WeightRows::default(), WeightRows::default());
        self.batches += 1.0;
        with_floats(
            #[inline(always)]
            |floats| {
                self.find_rows(&batch[0], &mut next);
                for index in 0..batch.len() {
                    std::mem::swap(&mut rows, &mut next);
                    self.find_rows(&batch[(index + 1) % batch.len()], &mut next);
                    self.add_gradient(floats, &rows, batch[index].target);
                }
                self.step(rate * (self.batches / WARM_UP).min(1.0));
            },
        );
    }

    /// It starts to fetch the cues' rows too.
    #[inline(always)]
    fn find_rows(
        &self,
        &EaseSample {
            ref position,
            setting,
            head,
            ..
        }: &EaseSample,
        rows: &mut WeightRows,
    ) {
        let (extractor, mut patterns) =
            (&self.extractors[usize::from(setting)], Patterns::default());
        rows.inputs.clear();
        rows.inputs.extend(
            extractor
                .constant_inputs(head)
                .map(|input| INPUT + input * WIDE),
        );
        for square in position.occupied() {
            let input = extractor.input(position, square);
            patterns.change(input, 1);
            rows.inputs
                .push(INPUT + (head.first_piece_input() + input) * WIDE);
        }
        rows.cues.clear();
        extractor.for_each_pattern_cue(
            &patterns,
            #[inline(always)]
            |cue| rows.cues.push(CUE + cue * NARROW),
        );
        for &row in &rows.cues {
            for floats in [&self.descent.weights, &self.descent.gradient] {
                prefetch(&floats.all()[row]);
                prefetch(&floats.all()[row + NARROW / 2]);
            }
        }
        extractor.for_each_other_cue(
            position,
            head,
            #[inline(always)]
            |cue| rows.cues.push(CUE + cue * NARROW),
        );
        rows.middle = MIDDLE + extractor.middle(position, head) * WIDE * NARROW;
        let [shared, own] = extractor.outputs(position, head);
        rows.outputs = [OUTPUT + shared * NARROW, OUTPUT + own * NARROW];
    }

    /// The layers' outputs, the output weights, and the ease.
    #[inline(always)]
    fn forward(&self, floats: Floats, rows: &WeightRows) -> (Activity, [f32; NARROW], f32) {
        let (weights, mut cued) = (&self.descent.weights, [0.0; NARROW]);
        for &row in &rows.cues {
            floats.add_scaled(&mut cued, weights.at(row), 1.0);
        }
        let mut seen = self.descent.forward(floats, rows.wiring(), cued);
        seen.narrow[BIAS_UNIT] = 1.0;
        let mut output = *weights.at(rows.outputs[0]);
        floats.add_scaled(&mut output, weights.at(rows.outputs[1]), 1.0);
        let logit = floats.dot(&seen.narrow, &output);
        (seen, output, 1.0 / (1.0 + (-logit).exp()))
    }

    #[inline(always)]
    fn add_gradient(&mut self, floats: Floats, rows: &WeightRows, target: f32) {
        let (seen, mut output, ease) = self.forward(floats, rows);
        let slope = (ease - target) / (ease + LEAST_EASE);
        let gradient = &mut self.descent.gradient;
        for row in rows.outputs {
            floats.add_scaled(gradient.at_mut(row), &seen.narrow, slope);
        }
        output[BIAS_UNIT] = 0.0;
        let narrow = seen.narrow_slopes(slope, output);
        for &row in &rows.cues {
            floats.add_scaled(gradient.at_mut(row), &narrow, 1.0);
            let cue = (row - CUE) / NARROW;
            self.used_cues[cue / 64] |= 1 << (cue % 64);
        }
        self.descent
            .backward(floats, (rows.wiring(), &seen), &narrow, ACTIVITY_COST);
    }

    #[inline(always)]
    fn step(&mut self, rate: f32) {
        self.descent.end_batch();
        self.descent
            .step(0..CUE, rate, f32::from(MAX_WEIGHT) / SCALE);
        let mut rows = Vec::new();
        for word in 0..self.used_cues.len() {
            let mut rest = std::mem::take(&mut self.used_cues[word]);
            while rest != 0 {
                rows.push(CUE + (64 * word + rest.trailing_zeros() as usize) * NARROW);
                rest &= rest - 1;
            }
        }
        for index in 0..rows.len() {
            self.descent.prefetch(rows[(index + 4).min(rows.len() - 1)]);
            self.descent.step(
                rows[index]..rows[index] + NARROW,
                rate,
                f32::from(i8::MAX) / CUE_SCALE,
            );
        }
    }
}

/// Every claim starts as dear, so that ease spreads outwards from the tables.
fn untrained(count: usize, rng: &mut Rng) -> Vec<f32> {
    let mut weights = vec![0.0; count];
    weights[INPUT..OUTPUT].fill_with(|| 0.24 * (rng.f32() - 0.5));
    for head in 0..HEADS {
        let row = &mut weights[OUTPUT + head * (OUTPUTS / HEADS) * NARROW..][..NARROW];
        row.fill_with(|| 0.2 * (rng.f32() - 0.5));
        row[BIAS_UNIT] = -3.0;
    }
    weights
}

#[cfg(test)]
mod tests {
    use crownhead_core::{Position, Variant, random};
    use crownhead_tables::Tables;

    use super::*;
    use crate::eval::features::Head;
    use crate::eval::network::ProofNetwork;
    use crate::eval::{Estimator, ProofEvaluator, ease};
    use crate::schedule::CLAIMS;

    #[test]
    fn the_integer_network_gives_what_the_trainer_has() {
        let (mut rng, mut rows) = (Rng::with_seed(1), WeightRows::default());
        let tables = Tables::none(Variant::English);
        let bytes = include_bytes!("../../weights/english.bin");
        let network = ProofNetwork::from_bytes(Variant::English, bytes).unwrap();
        let evaluator = ProofEvaluator::new(Some(&network), &tables);
        let settings = [FitSetting {
            tables,
            most_pieces: 24,
            share: 1,
        }];
        let trainer = ProofTrainer::new(Some(bytes), &settings, &mut rng);
        for claim in CLAIMS {
            for position in random::game(Position::start(Variant::English), 100, &mut rng) {
                let head = Head::of(position.turn(), claim);
                trainer.find_rows(
                    &EaseSample {
                        position,
                        setting: 0,
                        head,
                        target: 0.0,
                    },
                    &mut rows,
                );
                let (.., fitted) = trainer.forward(Floats::PORTABLE, &rows);
                let used = ease(Estimator::new(&evaluator, claim).cost(&position));
                assert!(
                    (used - fitted).abs() < 0.001 + 0.03 * fitted,
                    "{position}: {used}, not {fitted}"
                );
            }
        }
    }
}
