//! The learned evaluation. It guesses what a claim would cost to prove. Its guesses steer the search,
//! and never settle anything.

mod estimator;
pub(crate) mod features;
mod freedom;
pub(crate) mod network;
mod table_extent;

use std::sync::LazyLock;

use crownhead_core::Variant;
use crownhead_tables::Tables;

pub(crate) use self::estimator::Estimator;
use self::features::FeatureExtractor;
use self::network::ProofNetwork;
use crate::proof_number::{self, ProofNumber};

static ENGLISH: LazyLock<ProofNetwork> =
    LazyLock::new(|| load(Variant::English, include_bytes!("../weights/english.bin")));
static GENERAL: LazyLock<ProofNetwork> = LazyLock::new(|| {
    load(
        Variant::International,
        include_bytes!("../weights/general.bin"),
    )
});

fn load(variant: Variant, bytes: &[u8]) -> ProofNetwork {
    ProofNetwork::from_bytes(variant, bytes).expect("the shipped weights fit the network")
}

/// The log2 of the cost at which ease has fallen to a quarter.
const EASE_SCALE: f32 = 16.0;
const MAX_LOG2: f32 = 500.0;

/// A cost on the scale that the network learns: 1 for a leaf, 0 for a claim that is false. Unlike
/// a cost, it can be averaged over positions of which some are lost.
pub(crate) fn ease(cost: ProofNumber) -> f32 {
    match cost.is_finite() {
        true => (1.0 + proof_number::log2(cost.max(1.0)) as f32 / EASE_SCALE).powi(-2),
        false => 0.0,
    }
}

/// The log2 of the cost whose [`ease`] is the logistic function of this.
#[inline(always)]
fn log2_of_logit(logit: f32) -> f32 {
    (EASE_SCALE * ((1.0 + (-logit).exp()).sqrt() - 1.0)).min(MAX_LOG2)
}

/// What the [`Estimator`]s of a proof share.
pub(crate) struct ProofEvaluator<'a> {
    /// Without one, costs come from counting pieces.
    network: Option<&'a ProofNetwork>,
    extractor: FeatureExtractor,
    /// Whether to apply [`TREE_DIGITS`](crate::tuning::TREE_DIGITS). Training takes estimates as they are.
    is_tempered: bool,
}

impl<'a> ProofEvaluator<'a> {
    pub fn new(network: Option<&'a ProofNetwork>, tables: &Tables) -> ProofEvaluator<'a> {
        ProofEvaluator {
            network,
            extractor: FeatureExtractor::new(tables),
            is_tempered: false,
        }
    }

    pub fn shipped(tables: &Tables) -> ProofEvaluator<'static> {
        let is_english = tables.variant() == Variant::English;
        ProofEvaluator {
            is_tempered: true,
            ..ProofEvaluator::new(Some(if is_english { &ENGLISH } else { &GENERAL }), tables)
        }
    }
}

#[cfg(test)]
mod tests {
    use crownhead_certificate::Claim;
    use crownhead_core::{Position, random};
    use crownhead_system::vector::layers::{Integers, with_integers};

    use super::*;
    use crate::schedule::CLAIMS;

    #[test]
    fn neither_the_past_nor_the_colour_nor_the_vector_level_changes_an_estimate() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (&variant, claim) in Variant::ALL
            .iter()
            .flat_map(|variant| CLAIMS.map(|claim| (variant, claim)))
        {
            let evaluator = ProofEvaluator::shipped(&Tables::none(variant));
            let network = evaluator.network.unwrap();
            let mut running = Estimator::new(&evaluator, claim);
            let plain = |position: &Position, claim| {
                Estimator::new(&evaluator, claim).logit(Integers::PORTABLE, network, position)
            };
            for position in random::game(Position::start(variant), 100, &mut rng) {
                let expected = plain(&position, claim);
                assert_eq!(
                    with_integers(|integers| running.logit(integers, network, &position)),
                    expected,
                    "{position}"
                );
                if variant == Variant::English {
                    let mirrored = Claim {
                        side: !claim.side,
                        ..claim
                    };
                    assert_eq!(
                        plain(&position.mirrored(), mirrored),
                        expected,
                        "{position}"
                    );
                }
            }
        }
    }
}
