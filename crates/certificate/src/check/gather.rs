//! Checks only the lemmas that a root needs, breadth first, and so finds out which those are.
//!
//! A lemma is marked as needed when something that has passed rests on it, and is then checked in its
//! turn. So once none is waiting, the marked lemmas are a closed set. It takes three bits for each lemma.

use rayon::prelude::*;

use super::closure::{ABOVE_ALL, Closure, Ground, Lemmas};
use super::marks::Marks;
use super::parts::Passed;
use super::referee::Referee;
use super::{Allowance, Checker};
use crate::Error;
use crate::lemmas::{BLOCK_LEMMAS, Found, LemmaIndex, LemmaScratch, LemmaSet, Placement};

type Position = crownhead_reference::Position;

/// So many blocks are followed at once. Each sees only what earlier batches have marked, so the
/// result does not depend on the threads.
const BATCH_BLOCKS: usize = 512;

/// The lemmas of an index that a root needs.
pub(crate) struct Gathered {
    pub needed: Marks,
    /// How many are first needed after each number of quiet moves by the claimant's opponent.
    pub by_depth: Vec<u64>,
    pub passed: Passed,
    /// For each of the checked sets, whether it was taken whole.
    pub is_taken: Vec<bool>,
}

/// What is known of the first sets of an index.
#[derive(Clone, Copy)]
pub(crate) enum FirstSets<'a> {
    /// They have passed a check, as proofs of these roots. Once all that such a root rests on is needed,
    /// its set is taken whole, unchecked.
    Checked(&'a [crownhead_core::Position]),
    /// So many are premises, which are needed but not followed.
    Premises(usize),
}

/// Notes the places that a closure rests on. Of several that would do, it prefers a premise, or one
/// needed already.
struct Needs<'a> {
    index: &'a LemmaIndex,
    needed: &'a Marks,
    /// The places of the premises end here.
    premises: u64,
    places: Vec<u64>,
    /// So many of the places belong to earlier lemmas.
    earlier: usize,
}

impl Lemmas for Needs<'_> {
    fn first_of(
        &self,
        placements: impl Iterator<Item = Placement>,
        below: u64,
    ) -> Option<(usize, Found)> {
        let mut first = None;
        for (index, placement) in placements.enumerate() {
            if let Some(found) = self.index.find(placement, below) {
                if found.place < self.premises
                    || self.needed.has(found.place)
                    || self.places.contains(&found.place)
                {
                    return Some((index, found));
                }
                first = first.or(Some((index, found)));
            }
        }
        first
    }

    fn note(&mut self, _: &Position, ground: Ground) -> usize {
        let mark = self.places.len() - self.earlier;
        if let Ground::Lemma(found) = ground {
            self.places.push(found.place);
        }
        mark
    }

    fn retract(&mut self, mark: usize) {
        self.places.truncate(self.earlier + mark);
    }
}

/// Checks some lemmas, each with its rank, or a root with none. It gives the places that they rest on.
fn follow(
    (tables, allowance): (&crownhead_tables::Tables, &Allowance),
    (index, needed, premises): (&LemmaIndex, &Marks, u64),
    starts: impl Iterator<Item = (Position, Option<u64>)>,
) -> Result<(Vec<u64>, Passed), Error> {
    let referee = Referee::new(index.topic().variant, allowance);
    let needs = Needs {
        index,
        needed,
        premises,
        places: Vec::new(),
        earlier: 0,
    };
    let mut closure = Closure::new(&referee, tables, index.topic().claim, needs);
    for (position, rank) in starts {
        let flaw = match rank {
            Some(rank) => closure.flaw_of_lemma(&position, rank)?,
            None => closure.flaw_at(&position, ABOVE_ALL)?,
        };
        if let Some(flaw) = flaw {
            return Err(closure.invalid(&position, None, flaw));
        }
        closure.lemmas.earlier = closure.lemmas.places.len();
    }
    Ok((closure.lemmas.places, closure.passed))
}

impl Checker<'_> {
    /// Follows the index's claim from a root.
    pub(crate) fn gather(
        &mut self,
        root: &crownhead_core::Position,
        index: &LemmaIndex,
        first_sets: FirstSets<'_>,
        scratch: &LemmaScratch,
    ) -> Result<Gathered, Error> {
        let (checked, premise_sets) = match first_sets {
            FirstSets::Checked(roots) => (roots, 0),
            FirstSets::Premises(sets) => (&[][..], sets),
        };
        let premises = index.sets()[..premise_sets].iter().map(LemmaSet::len).sum();
        let bytes = index.sets().iter().map(|set| set.bytes().len() as u64);
        let allowance = self.allowance(bytes.sum());
        let (means, marks) = ((self.tables, &allowance), || {
            Marks::new(index.len(), scratch)
        });
        let (needed, mut next) = (marks()?, marks()?);
        let from_root = |index, root: &crownhead_core::Position| {
            let start = [(Referee::import(root), None)];
            follow(means, (index, &needed, premises), start.into_iter())
        };
        let own_index = |set: &LemmaSet| LemmaIndex::new(set.topic(), std::slice::from_ref(set), 0);
        let own_indexes = Vec::from_iter(index.sets()[..checked.len()].iter().map(own_index));
        let tops = own_indexes.iter().zip(checked);
        let tops = tops.map(|(own, root)| Ok(from_root(own, root)?.0));
        let tops = tops.collect::<Result<Vec<_>, Error>>()?;

        let mark = |places: Vec<u64>, next: &Marks| {
            let is_new = |&place: &u64| needed.add(place) && next.add(place);
            places.into_iter().filter(is_new).count() as u64
        };
        let (places, mut passed) = from_root(index, root)?;
        let (mut count, mut found) = (mark(places, &next), 0);
        let (mut by_depth, mut is_taken) = (Vec::new(), vec![false; index.sets().len()]);
        while count > 0 {
            found += count;
            by_depth.push(std::mem::take(&mut count));
            let (level, mut earlier) = (std::mem::replace(&mut next, marks()?), 0);
            for (number, set) in index.sets().iter().enumerate() {
                let first = earlier;
                earlier += set.len();
                let is_needed = |place: &u64| needed.has(first + place);
                let is_reached = |top: &Vec<u64>| !top.is_empty() && top.iter().all(is_needed);
                if !is_taken[number] && tops.get(number).is_some_and(is_reached) {
                    is_taken[number] = true;
                    needed.add_all(first..earlier);
                }
                let first_place = |block: u64| first + block * BLOCK_LEMMAS;
                let follow_block = |&block: &u64| {
                    let lemmas = set.lemmas_of(block).zip(first_place(block)..);
                    let due = lemmas.filter(|&(_, place)| level.has(place));
                    let starts = due.map(|(lemma, _)| {
                        let placement = index.facing(set, lemma.key.placement());
                        let position = Referee::lemma(placement, index.topic().claim);
                        (position, Some(lemma.rank))
                    });
                    follow(means, (index, &needed, premises), starts)
                };
                let is_due = |&block: &u64| level.may_have(first_place(block), BLOCK_LEMMAS);
                let mut due = (0..set.blocks()).filter(is_due).peekable();
                while number >= premise_sets && !is_taken[number] && due.peek().is_some() {
                    self.report(found + count, None)?;
                    let batch = Vec::from_iter(due.by_ref().take(BATCH_BLOCKS));
                    for followed in batch.par_iter().map(follow_block).collect::<Vec<_>>() {
                        let (places, more) = followed?;
                        count += mark(places, &next);
                        passed.add(more);
                    }
                }
            }
        }
        Ok(Gathered {
            needed,
            by_depth,
            passed,
            is_taken,
        })
    }
}
