//! Checks that a piece is closed, given its premises.

use super::{CheckReport, Checker, FirstSets, Passed};
use crate::lemmas::{LemmaIndex, LemmaScratch, LemmaSet};
use crate::{CheckedPiece, Error, LedgerEntry, Piece};

impl Checker<'_> {
    /// Checks a piece. That proves nothing until its premises are proved too.
    ///
    /// # Errors
    /// As for a certificate.
    pub fn check_piece(&mut self, piece: &Piece) -> Result<(CheckedPiece, CheckReport), Error> {
        self.require_tables(piece.root().variant(), piece.tables())?;
        let sets = [piece.lemmas(), piece.premises()].map(LemmaSet::clone);
        let (allowance, mut tally) = (self.allowance(piece.size()), Passed::default());
        self.check_from(
            &piece.root(),
            &sets,
            (&allowance, sets[0].len()),
            &mut tally,
        )?;
        Ok((CheckedPiece(piece.clone()), self.report_of(tally)?))
    }

    /// Makes a piece of those lemmas of an index that an entry's position needs, and checks each of them
    /// on the way. Those of the first `premise_sets` sets are its premises.
    ///
    /// # Errors
    /// If the position or a lemma that it needs does not follow, and otherwise as a check.
    ///
    /// # Panics
    /// Unless the index has the [topic](Piece::topic) of pieces.
    pub fn certify_piece(
        &mut self,
        mut entry: LedgerEntry,
        (index, premise_sets): (&LemmaIndex, usize),
        scratch: &LemmaScratch,
    ) -> Result<CheckedPiece, Error> {
        let (root, begun) = (entry.facing_position(), std::time::Instant::now());
        let gathered = self.gather(&root, index, FirstSets::Premises(premise_sets), scratch)?;
        let premises: u64 = index.sets()[..premise_sets].iter().map(LemmaSet::len).sum();
        let memory = self.memory / 2;
        let set = |is_own: bool| {
            let is_wanted = |place| (place >= premises) == is_own && gathered.needed.has(place);
            index.unite(is_wanted, (scratch, memory))
        };
        let (own, premises) = rayon::join(|| set(true), || set(false));
        let tables = self.report_of(gathered.passed)?.tables;
        entry.cpu_seconds += begun.elapsed().as_secs_f64() * rayon::current_num_threads() as f64;
        Ok(CheckedPiece(Piece::new(entry, [own?, premises?], tables)))
    }
}
