//! A small neural network in integers: pieces on squares, two clipped layers, and one logit.
//!
//! It sees a position from the side to move. Its first layer is a sum of one row for each piece, so
//! a position is evaluated by changing the sums of an earlier one.

mod vector;

use std::sync::OnceLock;

use crownhead_core::Variant;

pub(crate) use self::vector::Level;

pub(crate) const WIDE: usize = 256;
pub(crate) const NARROW: usize = 32;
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

/// Weights and activations are in units of one over two to this power. A file has each weight as
/// a little-endian `i16`.
pub(crate) const SCALE_BITS: u32 = 10;
/// With these three limits, no layer's sum can pass 31 bits.
pub(crate) const MAX_WEIGHT: i16 = 4 << SCALE_BITS;
pub(crate) const MAX_WIDE: i16 = 1 << SCALE_BITS;
pub(crate) const MAX_NARROW: i32 = 8 << SCALE_BITS;

/// A number for each wide unit.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [i16; WIDE]);

/// For each narrow unit, its weights from two neighbouring wide ones: one multiply-add takes both.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct PairWeights([[i16; 2]; NARROW]);

/// The weights for one board.
pub struct Network {
    inputs: Vec<Row>,
    wide_bias: Row,
    middle: Box<[PairWeights; WIDE / 2]>,
    middle_bias: [i32; NARROW],
    output: [[i32; NARROW]; STAGES],
    output_bias: [i32; STAGES],
}

/// How many weights a game's network has.
pub(crate) fn weight_count(variant: Variant) -> usize {
    INPUT + variant.board().squares().len() as usize * KINDS * WIDE
}

/// The weights of a file, if it has as many as a game needs.
pub(crate) fn read_weights(variant: Variant, bytes: &[u8]) -> Option<Vec<i16>> {
    let read = |&pair| i16::from_le_bytes(pair).clamp(-MAX_WEIGHT, MAX_WEIGHT);
    (bytes.len() == 2 * weight_count(variant))
        .then(|| bytes.as_chunks().0.iter().map(read).collect())
}

impl Network {
    /// Reads a file of weights, if it is for this game's board.
    pub fn from_bytes(variant: Variant, bytes: &[u8]) -> Option<Network> {
        use std::array::from_fn;
        let weights = read_weights(variant, bytes)?;
        let middle = |wide: usize, narrow: usize| weights[MIDDLE + wide * NARROW + narrow];
        let pair = |pair| PairWeights(from_fn(|unit| from_fn(|odd| middle(2 * pair + odd, unit))));
        let widened = |index: usize| i32::from(weights[index]);
        Some(Network {
            inputs: Vec::from_iter(weights[INPUT..].as_chunks().0.iter().map(|&row| Row(row))),
            wide_bias: Row(from_fn(|unit| weights[WIDE_BIAS + unit])),
            middle: Box::new(from_fn(pair)),
            middle_bias: from_fn(|unit| widened(MIDDLE_BIAS + unit) << SCALE_BITS),
            output: from_fn(|stage| from_fn(|unit| widened(OUTPUT + stage * NARROW + unit))),
            output_bias: from_fn(|stage| widened(OUTPUT_BIAS + stage) << SCALE_BITS),
        })
    }

    /// The network that comes with the program. Games whose pieces move alike share one.
    pub(crate) fn shipped(variant: Variant) -> &'static Network {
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
    pub(crate) fn empty_sums(&self) -> Row {
        self.wide_bias
    }

    /// The logit, in units of the scale, from the narrow layer's sums.
    #[inline(always)]
    fn logit(&self, narrow: &[i32; NARROW], stage: usize) -> i32 {
        let mut sum = self.output_bias[stage];
        for (&unit, &weight) in narrow.iter().zip(&self.output[stage]) {
            let activation = (unit >> SCALE_BITS).clamp(0, MAX_NARROW);
            sum = sum.wrapping_add(activation.wrapping_mul(weight));
        }
        sum >> SCALE_BITS
    }
}
