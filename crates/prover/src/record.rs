//! Chooses how much of a finished piece goes into the record.

use crownhead_certificate::{CheckedPiece, Checker, Error, Piece};
use crownhead_tables::Tables;

use crate::eval::{Estimator, ProofEvaluator};

/// A piece that only joins others has few lemmas, and each of them is large.
const LEAST_LEMMAS: u64 = 64;

/// The top of a piece, with one lemma for so many of its own. Those that look dearest to prove again are
/// followed first, so that its frontier is quick to prove.
///
/// # Errors
/// Those of a check.
pub fn top_of(
    piece: &CheckedPiece,
    lemmas_for_one: u64,
    tables: &Tables,
    checker: &mut Checker<'_>,
) -> Result<CheckedPiece, Error> {
    let evaluator = ProofEvaluator::shipped(tables);
    let mut estimator = Estimator::new(&evaluator, Piece::CLAIM);
    let lemmas = piece.lemmas().len() / lemmas_for_one + LEAST_LEMMAS;
    checker.top_of(piece, lemmas as usize, |it| estimator.cost(it) as f32)
}
