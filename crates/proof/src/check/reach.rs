//! Finds the lemmas that a root needs, breadth first, with three bits of memory for each lemma.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_core::Position;
use crownhead_tables::Tables;
use rayon::prelude::*;

use super::closure::{ABOVE_ALL, Closure, Ground};
use super::referee::Referee;
use crate::lemmas::{BLOCK_LEMMAS, Lemma, LemmaKey, LemmaSet, union};
use crate::{Claim, Error};

/// Between two reports, so many blocks are looked at.
const BATCH_BLOCKS: usize = 1 << 10;

/// A bit for each lemma of some sets.
struct Marks(Vec<AtomicU64>);

impl Marks {
    fn new(sets: &[LemmaSet]) -> Marks {
        let lemmas: u64 = sets.iter().map(LemmaSet::len).sum();
        Marks(
            (0..lemmas.div_ceil(64))
                .map(|_| AtomicU64::new(0))
                .collect(),
        )
    }

    fn has(&self, place: u64) -> bool {
        self.0[(place / 64) as usize].load(Relaxed) >> (place % 64) & 1 == 1
    }

    /// Whether any of so many places from `first` might be marked.
    fn may_have(&self, first: u64, count: u64) -> bool {
        let words = self.0.iter().take((first + count).div_ceil(64) as usize);
        words
            .skip((first / 64) as usize)
            .any(|word| word.load(Relaxed) != 0)
    }

    /// Whether the mark is new.
    fn add(&self, place: u64) -> bool {
        let bit = 1 << (place % 64);
        self.0[(place / 64) as usize].fetch_or(bit, Relaxed) & bit == 0
    }
}

/// The lemmas that a root needs.
pub struct Reach<'a> {
    sets: &'a [LemmaSet],
    needed: Marks,
    /// Whether the claim follows at the root, if all of those are true.
    pub shows_root: bool,
    /// Those that do not follow from the others.
    pub gaps: Vec<LemmaKey>,
    /// How many are first needed after each number of quiet moves by the claimant's opponent.
    pub by_depth: Vec<u64>,
}

impl Reach<'_> {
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

/// Follows a claim from a root through some sets of lemmas. Where there is a choice it keeps to those
/// that it needs already. `report` is told how many it has followed.
///
/// # Errors
/// If a table is damaged, or `report` breaks.
pub fn reach<'a>(
    root: &Position,
    claim: Claim,
    sets: &'a [LemmaSet],
    tables: &Tables,
    report: &mut dyn FnMut(u64) -> ControlFlow<()>,
) -> Result<Reach<'a>, Error> {
    let (referee, needed, mut next) = (
        Referee::new(root.variant()),
        Marks::new(sets),
        Marks::new(sets),
    );
    let is_needed = |place| needed.has(place);
    let closure = || Closure::new(&referee, tables, claim, sets).favouring(&is_needed);
    let mark = |closure: &Closure, next: &Marks| {
        for visit in &closure.trail {
            if let Ground::Lemma { place, .. } = visit.ground
                && needed.add(place)
            {
                next.add(place);
            }
        }
    };
    let mut at_root = closure();
    let shows_root = at_root
        .flaw_at(&Referee::import(root), ABOVE_ALL)?
        .is_none();
    mark(&at_root, &next);
    let (mut gaps, mut by_depth, mut followed) = (Vec::new(), Vec::new(), 0);
    loop {
        let (level, mut earlier, before) =
            (std::mem::replace(&mut next, Marks::new(sets)), 0, followed);
        for set in sets {
            let follow = |&block: &u64| {
                let (mut closure, mut count, mut gaps) = (closure(), 0, Vec::new());
                let lemmas = set.lemmas_of(block).zip(earlier + block * BLOCK_LEMMAS..);
                for (lemma, _) in lemmas.filter(|&(_, place)| level.has(place)) {
                    match closure
                        .flaw_of_lemma(&Referee::import(&set.position(&lemma)), lemma.rank)?
                    {
                        Some(_) => gaps.push(lemma.key),
                        None => mark(&closure, &next),
                    }
                    count += 1;
                }
                Ok::<_, Error>((count, gaps))
            };
            let mut due = (0..set.blocks())
                .filter(|block| level.may_have(earlier + block * BLOCK_LEMMAS, BLOCK_LEMMAS))
                .peekable();
            while due.peek().is_some() {
                let batch = Vec::from_iter(due.by_ref().take(BATCH_BLOCKS));
                for (count, found) in batch
                    .par_iter()
                    .map(follow)
                    .collect::<Result<Vec<_>, _>>()?
                {
                    followed += count;
                    gaps.extend(found);
                }
                if report(followed).is_break() {
                    return Err(Error::Stopped);
                }
            }
            earlier += set.len();
        }
        if followed == before {
            return Ok(Reach {
                sets,
                needed,
                shows_root,
                gaps,
                by_depth,
            });
        }
        by_depth.push(followed - before);
    }
}
