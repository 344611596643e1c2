//! The evaluation's weights, in integers: a wide layer, a narrow one, and a logit.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

use std::array::from_fn;

use crownhead_core::Variant;
use crownhead_system::vector::layers::{
    MAX_NARROW, MiddleLayer, NARROW, SCALE_BITS, WIDE, WideRow,
};

use super::features::{INPUTS, MIDDLES, OUTPUTS, cue_count};

/// Where each group of weights begins, in a file and in the trainer. A file has the cues' weights as
/// bytes, and all before them as little-endian `i16`.
pub(crate) const INPUT: usize = 0;
pub(crate) const MIDDLE: usize = INPUT + INPUTS * WIDE;
pub(crate) const OUTPUT: usize = MIDDLE + MIDDLES * WIDE * NARROW;
pub(crate) const CUE: usize = OUTPUT + OUTPUTS * NARROW;

/// A cue's weights are in units of one over two to this power.
pub(crate) const CUE_BITS: u32 = 7;
/// This narrow unit is always 1, so that its output weights are the biases.
pub(crate) const BIAS_UNIT: usize = 0;

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct CueRow(pub [i8; NARROW]);

pub(crate) struct ProofNetwork {
    pub(super) inputs: Vec<WideRow>,
    pub(super) middles: [Box<MiddleLayer>; MIDDLES],
    outputs: Vec<[i32; NARROW]>,
    /// The least and the most of each narrow unit. As data, they leave the loop over the units uniform.
    limits: [[i32; NARROW]; 2],
    pub(super) cues: Vec<CueRow>,
}

/// The two parts of a file, if it has as many weights as a game needs.
pub(crate) fn read_weights(variant: Variant, bytes: &[u8]) -> Option<(Vec<i16>, &[u8])> {
    let (words, cues) = bytes.split_at_checked(2 * CUE)?;
    let words = words
        .as_chunks()
        .0
        .iter()
        .map(|&pair| i16::from_le_bytes(pair));
    (cues.len() == cue_count(variant) * NARROW).then(|| (words.collect(), cues))
}

impl ProofNetwork {
    pub fn from_bytes(variant: Variant, bytes: &[u8]) -> Option<ProofNetwork> {
        let (words, cues) = read_weights(variant, bytes)?;
        let inputs = words[INPUT..MIDDLE].as_chunks().0;
        let outputs = words[OUTPUT..].as_chunks().0;
        Some(ProofNetwork {
            inputs: Vec::from_iter(inputs.iter().map(|&row| WideRow(row))),
            middles: from_fn(|layer| MiddleLayer::new(&words[MIDDLE + layer * WIDE * NARROW..])),
            outputs: Vec::from_iter(outputs.iter().map(|row| row.map(i32::from))),
            limits: [0, MAX_NARROW].map(|limit| {
                from_fn(|unit| {
                    if unit == BIAS_UNIT {
                        1 << SCALE_BITS
                    } else {
                        limit
                    }
                })
            }),
            cues: Vec::from_iter(
                cues.as_chunks()
                    .0
                    .iter()
                    .map(|row| CueRow(row.map(u8::cast_signed))),
            ),
        })
    }

    /// The logit, from what the wide layer and the cues give the narrow one.
    #[inline(always)]
    pub(super) fn logit(
        &self,
        from_wide: &[i32; NARROW],
        from_cues: &[i16; NARROW],
        rows: [usize; 2],
    ) -> f32 {
        let (shared, own, mut sum) = (&self.outputs[rows[0]], &self.outputs[rows[1]], 0i32);
        for unit in 0..NARROW {
            let cued = i32::from(from_cues[unit]) << (SCALE_BITS - CUE_BITS);
            let activation = ((from_wide[unit] >> SCALE_BITS) + cued)
                .max(self.limits[0][unit])
                .min(self.limits[1][unit]);
            sum = sum.wrapping_add(activation * (shared[unit] + own[unit]));
        }
        sum as f32 / (1 << (2 * SCALE_BITS)) as f32
    }
}
