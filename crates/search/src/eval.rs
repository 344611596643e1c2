//! The learned evaluation. It guesses how a game will end, and what each claim would cost to prove.
//! Its guesses steer the search, and never settle anything.

pub(crate) mod features;
pub(crate) mod network;

use std::sync::LazyLock;

use crownhead_core::{Color, Position, Variant};
use crownhead_proof::{Claim, Goal};
use crownhead_system::vector::with_floats;
use crownhead_tables::Tables;

use self::features::FeatureExtractor;
use self::network::Network;
use crate::graph::ProofNumber;
use crate::tuning::UNHELD_LOG2;

static ENGLISH: LazyLock<Network> =
    LazyLock::new(|| load(include_bytes!("../weights/english.bin")));
static GENERAL: LazyLock<Network> =
    LazyLock::new(|| load(include_bytes!("../weights/general.bin")));

fn load(bytes: &[u8]) -> Network {
    Network::from_bytes(bytes).expect("the shipped weights fit the network")
}

/// The head that gives the mover's expected result.
pub(crate) const RESULT_HEAD: usize = 4;

/// In the costs that the network learns, each move of the claimant counts as this factor.
pub(crate) const MOVE_FACTOR: ProofNumber = 3.0;

/// The binary digits of cost at which ease has fallen to a quarter.
const EASE_SCALE: f32 = 16.0;
const MAX_LOG2: f32 = 500.0;

/// The head that gives the ease of a claim.
#[inline]
pub(crate) fn claim_head(position: &Position, claim: Claim) -> usize {
    2 * usize::from(claim.goal == Goal::Win) + usize::from(claim.side != position.turn())
}

/// A cost on the scale that the network learns: 1 for a leaf, 0 for a claim that is false. Unlike
/// a cost, it can be averaged over positions of which some are lost.
pub(crate) fn ease(cost: ProofNumber) -> f32 {
    (1.0 + cost.max(1.0).log2() as f32 / EASE_SCALE).powi(-2)
}

#[derive(Clone)]
pub(crate) struct Evaluator<'a> {
    /// Without one, costs come from counting pieces.
    network: Option<&'a Network>,
    pub extractor: FeatureExtractor,
    bounded: Option<BoundedReach>,
}

/// How far the bound tables go. For a side that is to hold, they are tables like any other for as long
/// as neither side has too many kings.
#[derive(Clone)]
struct BoundedReach {
    pieces: u32,
    kings: u32,
    extractor: FeatureExtractor,
}

impl BoundedReach {
    fn of(tables: &Tables) -> Option<BoundedReach> {
        let (materials, pieces) = (tables.bounded_materials(), tables.max_bounded_pieces());
        let kings = materials
            .iter()
            .map(|material| material.mover.kings)
            .max()?
            .into();
        let extractor = FeatureExtractor::new(tables.variant(), pieces);
        Some(BoundedReach {
            pieces,
            kings,
            extractor,
        })
    }

    #[inline]
    fn has_kings_of(&self, position: &Position) -> bool {
        let kings = position.kings() & !position.royals();
        Color::ALL
            .iter()
            .all(|&color| (kings & position.pieces(color)).len() <= self.kings)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(network: Option<&'a Network>, tables: &Tables) -> Evaluator<'a> {
        Evaluator {
            network,
            extractor: FeatureExtractor::new(tables.variant(), tables.max_pieces()),
            bounded: BoundedReach::of(tables),
        }
    }

    pub fn shipped(tables: &Tables) -> Evaluator<'static> {
        let is_english = tables.variant() == Variant::English;
        Evaluator::new(Some(if is_english { &ENGLISH } else { &GENERAL }), tables)
    }

    #[inline]
    pub fn cost(&self, position: &Position, claim: Claim) -> ProofNumber {
        let (extractor, surcharge) = match &self.bounded {
            Some(reach) if claim.goal == Goal::Hold && reach.has_kings_of(position) => {
                match position.occupied().len() > reach.pieces {
                    true => (&reach.extractor, 0.0),
                    false => (&self.extractor, UNHELD_LOG2),
                }
            }
            _ => (&self.extractor, 0.0),
        };
        let log2 = surcharge
            + match self.logit(extractor, position, claim_head(position, claim)) {
                // The inverse of `ease`, applied to the logistic function.
                Some(logit) => EASE_SCALE * ((1.0 + (-logit).exp()).sqrt() - 1.0),
                None => counted_log2(position, claim),
            };
        ProofNumber::from(log2.clamp(0.0, MAX_LOG2)).exp2()
    }

    /// The mover's expected result, from -1 for a loss to 1 for a win.
    pub fn score(&self, position: &Position) -> f32 {
        let logit = self
            .logit(&self.extractor, position, RESULT_HEAD)
            .unwrap_or_else(|| lead(position, position.turn()));
        2.0 / (1.0 + (-logit).exp()) - 1.0
    }

    fn logit(&self, extractor: &FeatureExtractor, position: &Position, head: usize) -> Option<f32> {
        let network = self.network?;
        Some(with_floats(
            #[inline(always)]
            |floats| {
                network.logit(
                    floats,
                    &network.activity(floats, &extractor.features(position)),
                    head,
                )
            },
        ))
    }
}

/// How many men a side is ahead, with a king worth a third more.
fn lead(position: &Position, side: Color) -> f32 {
    let worth = |color| {
        let pieces = position.pieces(color);
        pieces.len() as f32 + (pieces & position.kings()).len() as f32 / 3.0
    };
    worth(side) - worth(!side)
}

/// The yardstick for the network: fewer pieces are cheaper, and so is being ahead.
fn counted_log2(position: &Position, claim: Claim) -> f32 {
    let lead_needed = if claim.goal == Goal::Win { 1.0 } else { 0.0 };
    2.0 * position.occupied().len() as f32
        + 6.0 * (lead_needed - lead(position, claim.side)).max(-1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crownhead_system::vector::Floats;

    #[test]
    fn every_vector_level_and_either_colour_gives_the_same_answer() {
        for &variant in Variant::ALL {
            let (extractor, mut position) =
                (FeatureExtractor::new(variant, 6), Position::start(variant));
            let logit = |floats, position: &Position| {
                GENERAL.logit(
                    floats,
                    &GENERAL.activity(floats, &extractor.features(position)),
                    RESULT_HEAD,
                )
            };
            for ply in 0..60 {
                let portable = logit(Floats::PORTABLE, &position);
                assert_eq!(
                    with_floats(|floats| logit(floats, &position)),
                    portable,
                    "{position}"
                );
                let is_symmetric = variant == Variant::English;
                assert!(
                    !is_symmetric
                        || (logit(Floats::PORTABLE, &position.mirrored()) - portable).abs() < 1e-3,
                    "{position}"
                );
                let moves = position.moves();
                position = moves
                    .get(ply % moves.len().max(1))
                    .map_or(position, |&chosen| position.play(chosen));
            }
        }
    }
}
