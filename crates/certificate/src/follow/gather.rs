//! Finds the lemmas that a root needs, breadth first, with three bits of scratch for each lemma.

use std::cell::RefCell;

use crownhead_core::Position;
use rayon::prelude::*;

use super::Trail;
use super::marks::Marks;
use crate::check::{ABOVE_ALL, Closure, Ground, Referee};
use crate::lemmas::{BLOCK_LEMMAS, Lemma, LemmaScratch, LemmaSet, union};
use crate::{Checker, Claim, Error};

/// So many blocks are followed at once. Each sees only what earlier batches have marked, so the
/// result does not depend on the threads.
const BATCH_BLOCKS: usize = 128;

/// The lemmas that a root needs.
pub struct Gathered<'a> {
    sets: &'a [LemmaSet],
    needed: Marks,
    /// How many are first needed after each number of quiet moves by the claimant's opponent.
    pub by_depth: Vec<u64>,
}

impl Gathered<'_> {
    /// The lemmas, in order.
    pub fn lemmas(&self) -> impl Iterator<Item = Lemma> {
        let mut earlier = 0;
        union(self.sets.iter().map(move |set| {
            let places = earlier..;
            earlier += set.len();
            let needed = set
                .iter()
                .zip(places)
                .filter(|&(_, place)| self.needed.has(place));
            needed.map(|(lemma, _)| lemma)
        }))
    }
}

impl Checker<'_> {
    /// Follows a claim from a root through some sets of lemmas. Where there is a choice it keeps to
    /// those that it needs already.
    ///
    /// # Errors
    /// If the root or a lemma that it needs does not follow, and otherwise as a check.
    pub fn gather<'a>(
        &mut self,
        root: &Position,
        claim: Claim,
        sets: &'a [LemmaSet],
        scratch: &LemmaScratch,
    ) -> Result<Gathered<'a>, Error> {
        let allowance = self.allowance(sets.iter().map(|set| set.bytes().len() as u64).sum());
        let (tables, needed) = (self.tables, Marks::new(sets, scratch)?);
        // The places of the lemmas that some others, or with no rank the root, rest on.
        let follow = |starts: &mut dyn Iterator<Item = (Position, Option<u64>)>| {
            let referee = Referee::new(root.variant(), &allowance);
            let places = RefCell::new(Vec::new());
            let trail = Trail {
                sets,
                is_favoured: |place| needed.has(place) || places.borrow().contains(&place),
                steps: Vec::new(),
            };
            let mut closure = Closure::new(&referee, tables, claim, trail);
            for (position, rank) in starts {
                let position = Referee::import(&position);
                let flaw = match rank {
                    Some(rank) => closure.flaw_of_lemma(&position, rank)?,
                    None => closure.flaw_at(&position, ABOVE_ALL)?,
                };
                if let Some(flaw) = flaw {
                    return Err(closure.invalid(&position, None, flaw));
                }
                for &(_, ground) in &closure.lemmas.steps {
                    if let Ground::Lemma { place, .. } = ground {
                        places.borrow_mut().push(place);
                    }
                }
            }
            Ok(places.take())
        };
        let mark = |places: Vec<u64>, next: &Marks| {
            let is_new = |&place: &u64| needed.add(place) && next.add(place);
            places.into_iter().filter(is_new).count() as u64
        };
        let mut next = Marks::new(sets, scratch)?;
        let mut count = mark(follow(&mut [(*root, None)].into_iter())?, &next);
        let (mut by_depth, mut found) = (Vec::new(), count);
        while count > 0 {
            by_depth.push(std::mem::take(&mut count));
            let level = std::mem::replace(&mut next, Marks::new(sets, scratch)?);
            let mut earlier = 0;
            for set in sets {
                let first_place = |block: u64| earlier + block * BLOCK_LEMMAS;
                let follow_block = |&block: &u64| {
                    let lemmas = set.lemmas_of(block).zip(first_place(block)..);
                    let due = lemmas.filter(|&(_, place)| level.has(place));
                    follow(&mut due.map(|(lemma, _)| (set.position(&lemma), Some(lemma.rank))))
                };
                let is_due = |&block: &u64| level.may_have(first_place(block), BLOCK_LEMMAS);
                let mut due = (0..set.blocks()).filter(is_due).peekable();
                while due.peek().is_some() {
                    self.report(found + count, None)?;
                    let batch = Vec::from_iter(due.by_ref().take(BATCH_BLOCKS));
                    for places in batch.par_iter().map(follow_block).collect::<Vec<_>>() {
                        count += mark(places?, &next);
                    }
                }
                earlier += set.len();
            }
            found += count;
        }
        Ok(Gathered {
            sets,
            needed,
            by_depth,
        })
    }
}
