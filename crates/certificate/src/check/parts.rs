//! Checks lemmas. Each block is checked by itself, so any thread may take it, and no memory is kept.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_core::Material;
use rayon::prelude::*;

use super::closure::Closure;
use super::referee::Referee;
use super::{Allowance, Checker};
use crate::Error;
use crate::lemmas::LemmaSet;

/// Between two reports, each thread checks about so many blocks.
const BLOCKS_A_THREAD: u64 = 256;

/// What has passed a check, and what it rests on.
#[derive(Default)]
pub(crate) struct Passed {
    pub positions: u64,
    pub table_leaves: u64,
    pub materials: BTreeSet<Material>,
}

impl Passed {
    pub fn add(&mut self, other: Passed) {
        self.positions += other.positions;
        self.table_leaves += other.table_leaves;
        self.materials.extend(other.materials);
    }
}

impl Checker<'_> {
    /// Checks that some lemmas are true, given others of the same topic.
    ///
    /// # Errors
    /// At the first that does not follow.
    pub fn check_lemmas(&mut self, new: &LemmaSet, given: &[LemmaSet]) -> Result<(), Error> {
        let sets = [std::slice::from_ref(new), given].concat();
        let allowance = self.allowance(new.bytes().len() as u64);
        self.check_first(&sets, &allowance, new.len(), &mut Passed::default())
    }

    /// Checks that every lemma of the first set follows from those of all the sets.
    pub(super) fn check_first(
        &mut self,
        sets: &[LemmaSet],
        allowance: &Allowance,
        total: u64,
        tally: &mut Passed,
    ) -> Result<(), Error> {
        let (set, tables) = (&sets[0], self.tables);
        let (claim, index) = (set.topic().claim, &self.index(set.topic(), sets));
        let check_block = |block: u64| {
            let referee = Referee::new(tables.variant(), allowance);
            let mut closure = Closure::new(&referee, tables, claim, index);
            for lemma in set.lemmas_of(block) {
                let position = Referee::lemma(lemma.key.placement(), claim);
                if let Some(flaw) = closure.flaw_of_lemma(&position, lemma.rank)? {
                    return Err(closure.invalid(&position, Some(set.part_of(block)), flaw));
                }
            }
            Ok(closure.passed)
        };
        // Only the blocks after a fault are passed over, so the first is named whatever the threads do.
        let first_fault = AtomicU64::new(u64::MAX);
        let check_if_due = |block: u64| {
            let note_fault = |_: &Error| _ = first_fault.fetch_min(block, Relaxed);
            (block < first_fault.load(Relaxed)).then(|| check_block(block).inspect_err(note_fault))
        };
        let batch = BLOCKS_A_THREAD * rayon::current_num_threads() as u64;
        for first in (0..set.blocks()).step_by(batch as usize) {
            self.report(tally.positions, Some(total))?;
            let blocks = (first..set.blocks().min(first + batch)).into_par_iter();
            for checked in blocks.filter_map(check_if_due).collect::<Vec<_>>() {
                tally.add(checked?);
            }
        }
        Ok(())
    }
}
