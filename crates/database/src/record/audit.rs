//! Checks as much of the record as can be checked without proving its frontier again.

use crownhead_certificate::{Piece, open_premises};
use crownhead_core::Position;

use crate::{Database, Error, Monitor};

impl Database {
    /// Checks that this game's record is closed down to its *frontier*, and gives that. The record is
    /// true if White holds every position there.
    ///
    /// # Errors
    /// If a piece of it is false, or cannot be checked to its end.
    pub fn frontier_of_record(&self, monitor: &Monitor) -> Result<Vec<Position>, Error> {
        let (variant, tops) = (self.variant(), self.record_of(self.variant())?);
        for top in tops.iter() {
            let checked = self.with_checker(variant, monitor, |checker| checker.check_piece(top));
            checked.map_err(|error| error.at(format!("the record's {}", top.file_name())))?;
        }
        let tops = Vec::from_iter(tops.iter());
        let frontier =
            open_premises(&tops).map(|lemma| lemma.key.position(variant, Piece::CLAIM.side));
        Ok(frontier.flatten().collect())
    }
}
