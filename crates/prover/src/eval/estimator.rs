//! Estimates the positions of one search, each by changing the sums of the one before.

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Position, SquareSet};
use crownhead_system::vector::layers::{Integers, NARROW, WIDE, WideRow, with_integers};
use crownhead_system::vector::prefetch;

use super::features::{FeatureExtractor, Head, Patterns};
use super::network::ProofNetwork;
use super::{ProofEvaluator, log2_of_logit};
use crate::proof_number::{self, ProofNumber};
use crate::tuning::{TRANSPOSED_DIGIT, TREE_DIGITS};

/// An estimate does not depend on those before it, but is quicker after a close relative's.
pub(crate) struct Estimator<'a> {
    evaluator: &'a ProofEvaluator<'a>,
    claim: Claim,
    /// For each mover.
    last: [Option<Sums>; 2],
}

/// A position, with the sums over its pieces.
struct Sums {
    position: Position,
    patterns: Patterns,
    wide: WideRow,
}

impl<'a> Estimator<'a> {
    pub fn new(evaluator: &'a ProofEvaluator<'a>, claim: Claim) -> Estimator<'a> {
        Estimator {
            evaluator,
            claim,
            last: [None, None],
        }
    }

    /// The proof number that a new position gets.
    pub fn cost(&mut self, position: &Position) -> ProofNumber {
        let mut log2 = self.log2(position);
        if self.evaluator.is_tempered && self.claim.aim == Aim::Hold {
            let beyond = self.evaluator.extractor.pieces_beyond_tables(position);
            let in_full = TREE_DIGITS[0] + TREE_DIGITS[1] * beyond as f32;
            log2 = log2.min(in_full + (log2 - in_full) * TRANSPOSED_DIGIT);
        }
        proof_number::exp2(log2.into())
    }

    /// The binary digits of the proof as a tree. They tell a hopeless claim better than its cost does.
    #[inline]
    pub fn log2(&mut self, position: &Position) -> f32 {
        let Some(network) = self.evaluator.network else {
            return counted_log2(position, self.claim).max(0.0);
        };
        log2_of_logit(with_integers(
            #[inline(always)]
            |integers| self.logit(integers, network, position),
        ))
    }

    #[inline(always)]
    pub(crate) fn logit(
        &mut self,
        integers: Integers,
        network: &ProofNetwork,
        position: &Position,
    ) -> f32 {
        let extractor = &self.evaluator.extractor;
        let head = Head::of(position.turn(), self.claim);
        let (sums, left, entered) = match &mut self.last[position.turn() as usize] {
            Some(sums) => {
                let (old, new) = (&sums.position, position);
                let changed = (old.occupied() ^ new.occupied())
                    | (old.pieces(Color::White) ^ new.pieces(Color::White))
                    | (old.kings() ^ new.kings());
                let (left, entered) = (old.occupied() & changed, new.occupied() & changed);
                (sums, left, entered)
            }
            none => {
                let sums = none.insert(Sums::of_no_pieces(network, extractor, head, position));
                (sums, SquareSet::EMPTY, position.occupied())
            }
        };
        let (mut inputs, mut count) = ([0u8; 2 * 64], 0);
        for square in left {
            inputs[count] = extractor.input(&sums.position, square) as u8;
            sums.patterns.change(inputs[count].into(), -1);
            count += 1;
        }
        let removed = count;
        for square in entered {
            inputs[count] = extractor.input(position, square) as u8;
            sums.patterns.change(inputs[count].into(), 1);
            count += 1;
        }
        sums.position = *position;

        // The patterns' rows are seldom in the cache, and arrive while the rest is worked out.
        extractor.for_each_pattern_cue(
            &sums.patterns,
            #[inline(always)]
            |cue| prefetch(&network.cues[cue]),
        );
        let indices = |&input: &u8| usize::from(input);
        let change = [
            inputs[..removed].iter().map(indices),
            inputs[removed..count].iter().map(indices),
        ];
        let layers = (
            &network.inputs[head.first_piece_input()..],
            &*network.middles[extractor.middle(position, head)],
        );
        let from_wide = integers.forward(layers, &mut sums.wide, change, [0; NARROW]);

        let mut from_cues = [0; NARROW];
        extractor.for_each_other_cue(
            position,
            head,
            #[inline(always)]
            |cue| integers.add_bytes(&mut from_cues, &network.cues[cue].0),
        );
        extractor.for_each_pattern_cue(
            &sums.patterns,
            #[inline(always)]
            |cue| integers.add_bytes(&mut from_cues, &network.cues[cue].0),
        );
        network.logit(&from_wide, &from_cues, extractor.outputs(position, head))
    }
}

impl Sums {
    #[cold]
    fn of_no_pieces(
        network: &ProofNetwork,
        extractor: &FeatureExtractor,
        head: Head,
        position: &Position,
    ) -> Sums {
        let rows = extractor
            .constant_inputs(head)
            .map(|input| &network.inputs[input].0);
        let wide: [i16; WIDE] = std::array::from_fn(|unit| rows.iter().map(|row| row[unit]).sum());
        Sums {
            position: *position,
            patterns: Patterns::default(),
            wide: WideRow(wide),
        }
    }
}

/// The yardstick for the network: fewer pieces are cheaper, and so is being ahead. A king is worth a
/// third more than a man.
fn counted_log2(position: &Position, claim: Claim) -> f32 {
    let worth = |color| {
        let pieces = position.pieces(color);
        pieces.len() as f32 + (pieces & position.kings()).len() as f32 / 3.0
    };
    let lead_needed = if claim.aim == Aim::Win { 1.0 } else { 0.0 };
    let lead = worth(claim.side) - worth(!claim.side);
    2.0 * position.occupied().len() as f32 + 6.0 * (lead_needed - lead).max(-1.0)
}
