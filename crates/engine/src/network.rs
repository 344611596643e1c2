//! A small neural network in integers: pieces on squares, two clipped layers, and one logit.
//!
//! It sees a position from the side to move. A file has each weight as a little-endian `i16`, and may
//! end with the weights of [patterns](crate::patterns), which add to the logit.

use std::fmt;
use std::sync::OnceLock;

use crownhead_core::Variant;
use crownhead_system::vector::layers::{
    Integers, MAX_NARROW, MAX_WEIGHT, MiddleLayer, NARROW, SCALE_BITS, WIDE, WideRow,
};

use crate::patterns::Windows;

/// The stages of a game, by its pieces. Each has its own output weights.
pub(crate) const STAGES: usize = 8;
/// The mover's man and king, and the opponent's.
pub(crate) const KINDS: usize = 4;

/// Where each group of weights begins, in a file and in the trainer.
pub(crate) const MIDDLE: usize = 0;
pub(crate) const MIDDLE_BIAS: usize = MIDDLE + WIDE * NARROW;
pub(crate) const OUTPUT: usize = MIDDLE_BIAS + NARROW;
pub(crate) const OUTPUT_BIAS: usize = OUTPUT + STAGES * NARROW;
/// The gap keeps the rows that follow on whole cache lines.
pub(crate) const WIDE_BIAS: usize = OUTPUT_BIAS + STAGES.next_multiple_of(NARROW);
pub(crate) const INPUT: usize = WIDE_BIAS + WIDE;

/// The weights of the engine's evaluation, for one board.
pub struct Network {
    inputs: Vec<WideRow>,
    wide_bias: WideRow,
    middle: Box<MiddleLayer>,
    middle_bias: [i32; NARROW],
    output: [[i32; NARROW]; STAGES],
    output_bias: [i32; STAGES],
    /// The early and the late weight of each pattern, or nothing.
    pub(crate) patterns: Vec<[i16; 2]>,
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
}

/// How many weights a game's network has, before any patterns.
pub(crate) fn weight_count(variant: Variant) -> usize {
    INPUT + variant.board().squares().len() as usize * KINDS * WIDE
}

/// The weights of a file, if it has as many as a game needs.
pub(crate) fn read_weights(variant: Variant, bytes: &[u8]) -> Option<Vec<i16>> {
    let read = |&pair| i16::from_le_bytes(pair).clamp(-MAX_WEIGHT, MAX_WEIGHT);
    let patterns = [0, 2 * Windows::new(variant).pattern_count()];
    (patterns
        .map(|more| 2 * (weight_count(variant) + more))
        .contains(&bytes.len()))
    .then(|| bytes.as_chunks().0.iter().map(read).collect())
}

impl Network {
    /// Reads a file of weights, if it is for this game's board.
    pub fn from_bytes(variant: Variant, bytes: &[u8]) -> Option<Network> {
        use std::array::from_fn;
        let weights = read_weights(variant, bytes)?;
        let (weights, patterns) = weights.split_at(weight_count(variant));
        let widened = |index: usize| i32::from(weights[index]);
        Some(Network {
            inputs: Vec::from_iter(
                weights[INPUT..]
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&row| WideRow(row)),
            ),
            wide_bias: WideRow(from_fn(|unit| weights[WIDE_BIAS + unit])),
            middle: MiddleLayer::new(&weights[MIDDLE..]),
            middle_bias: from_fn(|unit| widened(MIDDLE_BIAS + unit) << SCALE_BITS),
            output: from_fn(|stage| from_fn(|unit| widened(OUTPUT + stage * NARROW + unit))),
            output_bias: from_fn(|stage| widened(OUTPUT_BIAS + stage) << SCALE_BITS),
            patterns: patterns.as_chunks().0.to_vec(),
        })
    }

    /// Whether it is for this game's board.
    pub fn fits(&self, variant: Variant) -> bool {
        self.inputs.len() == variant.board().squares().len() as usize * KINDS
    }

    /// The network that comes with the program. Games whose pieces move alike share one.
    pub fn shipped(variant: Variant) -> &'static Network {
        macro_rules! weights {
            ($name:literal) => {{
                static NETWORK: OnceLock<Network> = OnceLock::new();
                let bytes = include_bytes!(concat!("../weights/", $name, ".bin"));
                NETWORK.get_or_init(|| {
                    Network::from_bytes(variant, bytes).expect("the shipped weights fit the board")
                })
            }};
        }
        use Variant::*;
        match variant {
            Russian | Brazilian | Pool | GermanMajority => weights!("russian"),
            Czech | Spanish | German => weights!("czech"),
            International => weights!("international"),
            Turkish => weights!("turkish"),
            Philosophy => weights!("philosophy"),
            English6x6 => weights!("english-6x6"),
            International6x6 => weights!("international-6x6"),
            _ => weights!("english"),
        }
    }

    /// The first layer's sums for an empty board.
    pub(crate) fn empty_sums(&self) -> WideRow {
        self.wide_bias
    }

    /// Takes some inputs out of the first layer's sums and puts others in. It gives the logit, in
    /// units of the scale.
    #[inline(always)]
    pub(crate) fn logit(
        &self,
        integers: Integers,
        sums: &mut WideRow,
        change: [impl Iterator<Item = usize>; 2],
        stage: usize,
    ) -> i32 {
        let narrow = integers.forward((&self.inputs, &self.middle), sums, change, self.middle_bias);
        let mut sum = self.output_bias[stage];
        for (&unit, &weight) in narrow.iter().zip(&self.output[stage]) {
            let activation = (unit >> SCALE_BITS).clamp(0, MAX_NARROW);
            sum = sum.wrapping_add(activation.wrapping_mul(weight));
        }
        sum >> SCALE_BITS
    }
}
