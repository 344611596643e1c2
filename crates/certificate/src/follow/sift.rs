//! Strikes out the lemmas that do not follow, and all that rest on them.

use rayon::prelude::*;

use crate::check::{Closure, Lemmas, Marks, Referee};
use crate::lemmas::{BLOCK_LEMMAS, Found, Lemma, LemmaIndex, LemmaScratch, LemmaSet, Placement};
use crate::{Checker, Error};

/// Between two reports, so many blocks are looked at.
const BATCH_BLOCKS: u64 = 1 << 10;

/// The lemmas of a set, but for those that are marked.
struct Unstruck<'a>(&'a LemmaIndex, &'a Marks);

impl Lemmas for Unstruck<'_> {
    fn first_of(
        &self,
        placements: impl Iterator<Item = Placement>,
        below: u64,
    ) -> Option<(usize, Found)> {
        let standing = |placement| {
            let found = self.0.find(placement, below);
            found.filter(|found| !self.1.has(found.place))
        };
        (placements.enumerate()).find_map(|(index, placement)| Some((index, standing(placement)?)))
    }
}

impl Checker<'_> {
    /// The largest closed part of a set, in order.
    ///
    /// It passes over the set until a pass strikes nothing. Lemmas of fewer pieces come first, so one
    /// pass follows a fault back over any number of captures.
    ///
    /// # Errors
    /// If the set cannot be checked to its end.
    pub fn sift<'a>(
        &mut self,
        set: &'a LemmaSet,
        scratch: &LemmaScratch,
    ) -> Result<impl Iterator<Item = Lemma> + use<'a>, Error> {
        let (tables, struck) = (self.tables, Marks::new(set.len(), scratch)?);
        let index = self.index(set.topic(), std::slice::from_ref(set));
        loop {
            let allowance = self.allowance(set.bytes().len() as u64);
            let sift_block = |block: u64| {
                let referee = Referee::new(tables.variant(), &allowance);
                let (claim, mut strikes) = (set.topic().claim, 0);
                let mut closure = Closure::new(&referee, tables, claim, Unstruck(&index, &struck));
                let lemmas = set.lemmas_of(block).zip(block * BLOCK_LEMMAS..);
                for (lemma, place) in lemmas.filter(|&(_, place)| !struck.has(place)) {
                    let position = Referee::import(&set.position(&lemma));
                    if closure.flaw_of_lemma(&position, lemma.rank)?.is_some() {
                        strikes += u64::from(struck.add(place));
                    }
                }
                Ok::<u64, Error>(strikes)
            };
            let mut strikes = 0;
            for first in (0..set.blocks()).step_by(BATCH_BLOCKS as usize) {
                self.report(first * BLOCK_LEMMAS, Some(set.len()))?;
                let blocks = (first..set.blocks().min(first + BATCH_BLOCKS)).into_par_iter();
                strikes += blocks.map(sift_block).sum::<Result<u64, _>>()?;
            }
            if strikes == 0 {
                break;
            }
        }
        let kept = set.iter().zip(0..);
        Ok(kept.filter_map(move |(lemma, place)| (!struck.has(place)).then_some(lemma)))
    }
}
