//! Finds the pieces that prove the premises of others. A verdict on several pieces relies on this.

use super::{CheckedPiece, Piece};
use crate::lemmas::{Lemma, LemmaIndex, LemmaScratch, LemmaSet, Topic, union, without};
use crate::{Certificate, CheckReport, Conclusion, Error, NamedTable, Proof};

/// The premises of some pieces that are no lemma of any of them, in order.
pub fn open_premises<'a>(pieces: &'a [&'a Piece]) -> impl Iterator<Item = Lemma> + 'a {
    let all = |of: fn(&Piece) -> &LemmaSet| union(pieces.iter().map(move |it| of(it).iter()));
    without(all(Piece::premises), all(Piece::lemmas))
}

/// For each piece, whether its premises are all proved by others of which that is true too, or are among
/// some lemmas that are taken on trust.
pub fn supported(pieces: &[&Piece], trusted: &[&LemmaSet]) -> Vec<bool> {
    let mut is_supported = vec![true; pieces.len()];
    loop {
        let left = pieces.iter().zip(&is_supported).filter(|piece| *piece.1);
        let left = Vec::from_iter(left.map(|piece| *piece.0));
        let trusted = union(trusted.iter().map(|set| set.iter()));
        let open = Vec::from_iter(without(open_premises(&left), trusted));
        if open.is_empty() {
            return is_supported;
        }
        for (piece, is_supported) in pieces.iter().zip(&mut is_supported) {
            let closed = || without(piece.premises().iter(), open.iter().copied()).count();
            *is_supported = *is_supported && closed() as u64 == piece.premises().len();
        }
    }
}

/// A piece with all those that it rests on, so that no premise is open.
pub struct Support<'a>(Vec<&'a CheckedPiece>);

impl<'a> Support<'a> {
    /// None if the others leave a premise open. They come oldest first.
    ///
    /// # Errors
    /// If the scratch cannot be written.
    pub fn of(
        top: &'a CheckedPiece,
        others: &'a [CheckedPiece],
        scratch: &LemmaScratch,
    ) -> Result<Option<Support<'a>>, Error> {
        let (mut open, mut is_taken) = (top.premises().clone(), vec![false; others.len()]);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (piece, is_taken) in others.iter().zip(&mut is_taken).rev() {
                let left = || without(open.iter(), piece.lemmas().iter());
                if left().count() as u64 == open.len() {
                    continue;
                }
                let is_new = !std::mem::replace(is_taken, true);
                let more = piece.premises().iter().take_while(|_| is_new);
                let both: [Box<dyn Iterator<Item = Lemma>>; 2] = [Box::new(left()), Box::new(more)];
                (open, has_changed) =
                    (LemmaSet::collect(open.topic(), union(both), scratch)?, true);
            }
        }
        let taken = others.iter().zip(is_taken).filter(|taken| taken.1);
        let taken = taken.map(|(piece, _)| piece).chain([top]);
        Ok(open.is_empty().then(|| Support(taken.collect())))
    }

    /// The proof that the holds of one position make together, with no further check. Lemmas that change
    /// their colour are sorted in about `memory` bytes.
    ///
    /// # Errors
    /// If the scratch cannot be written.
    ///
    /// # Panics
    /// Unless the tops are of one position, and in the order of the conclusion's claims.
    pub fn unite(
        holds: &[Support<'_>],
        conclusion: Conclusion,
        room: (&LemmaScratch, u64),
    ) -> Result<Proof, Error> {
        let tops = Vec::from_iter(holds.iter().filter_map(|hold| hold.0.last()));
        let (root, mut sets) = (tops[0].entry().position(), Vec::new());
        for (hold, top) in holds.iter().zip(tops) {
            assert_eq!(top.entry().position(), root);
            let (variant, claim) = (root.variant(), top.entry().claim());
            let own = Vec::from_iter(hold.0.iter().map(|piece| piece.lemmas().clone()));
            sets.push(LemmaIndex::new(Topic { variant, claim }, &own, 0).unite(|_| true, room)?);
        }
        let named = (holds.iter().flat_map(|hold| &hold.0)).flat_map(|piece| piece.tables());
        let tables = NamedTable::in_order(named.copied().collect());
        let certificate =
            Certificate::in_parts(root, conclusion, sets.clone()).naming(tables.clone());
        let report = CheckReport {
            positions: certificate.lemmas(),
            table_leaves: 0,
            tables,
        };
        Ok(Proof {
            certificate,
            report,
            sets,
        })
    }
}
