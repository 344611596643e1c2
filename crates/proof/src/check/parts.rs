//! Checks lemmas. Each block is checked by itself, so any thread may take it, and no memory is kept.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use crownhead_core::Material;
use crownhead_tables::Tables;
use rayon::prelude::*;

use super::closure::Closure;
use super::referee::Referee;
use crate::Error;
use crate::lemmas::LemmaSet;

/// Between two reports, each thread checks about so many blocks.
const BLOCKS_A_THREAD: u64 = 32;

/// What checked lemmas rest on.
#[derive(Default)]
pub(super) struct Grounds {
    pub materials: BTreeSet<Material>,
    pub table_leaves: u64,
}

impl Grounds {
    pub fn add(&mut self, materials: BTreeSet<Material>, table_leaves: u64) {
        self.materials.extend(materials);
        self.table_leaves += table_leaves;
    }
}

/// Checks that every lemma of the first set follows from those of all the sets. `report` is told how
/// many more have passed.
pub(super) fn check_first(
    sets: &[LemmaSet],
    tables: &Tables,
    grounds: &mut Grounds,
    report: &mut dyn FnMut(u64) -> ControlFlow<()>,
) -> Result<(), Error> {
    let (set, referee) = (&sets[0], Referee::new(tables.variant()));
    let check_block = |block: u64| {
        let (mut closure, mut count) = (
            Closure::new(&referee, tables, set.topic().claim, sets).without_trail(),
            0,
        );
        for lemma in set.lemmas_of(block) {
            let position = Referee::import(&set.position(&lemma));
            if let Some(flaw) = closure.flaw_of_lemma(&position, lemma.rank)? {
                return Err(closure.invalid(&position, Some(set.part_of(block)), flaw));
            }
            count += 1;
        }
        Ok((closure.materials, closure.table_leaves, count))
    };
    let batch = BLOCKS_A_THREAD * rayon::current_num_threads() as u64;
    for first in (0..set.blocks()).step_by(batch as usize) {
        let blocks = first..set.blocks().min(first + batch);
        let mut passed = 0;
        // In order, so that the first fault is named whatever the threads do.
        for checked in blocks.into_par_iter().map(check_block).collect::<Vec<_>>() {
            let (materials, table_leaves, count) = checked?;
            grounds.add(materials, table_leaves);
            passed += count;
        }
        if report(passed).is_break() {
            return Err(Error::Stopped);
        }
    }
    Ok(())
}

/// Checks that some lemmas are true, given others of the same topic.
///
/// # Errors
/// At the first that does not follow.
pub fn check_lemmas(new: &LemmaSet, given: &[LemmaSet], tables: &Tables) -> Result<(), Error> {
    let sets = [std::slice::from_ref(new), given].concat();
    check_first(&sets, tables, &mut Grounds::default(), &mut |_| {
        ControlFlow::Continue(())
    })
}
