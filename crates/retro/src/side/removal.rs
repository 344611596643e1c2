//! Which columns of a smaller level a capture leads to, in the two forms that carry scores back.

use std::sync::{Arc, OnceLock};

use crownhead_core::Square;

use super::{Columns, Kind};
use crate::bits::ones;

/// Taking one piece off one square.
///
/// Both levels are in colexicographic order, so the columns that have the victim correspond, in
/// order, to the columns of the smaller level that are left when it is gone.
#[derive(Debug)]
pub(crate) struct Removal {
    pub(super) square: Square,
    pub(crate) victim: Kind,
    pub(crate) deposits: Vec<Deposit>,
    /// The smaller level and those columns of it, unless the capture ends the game.
    pub(crate) remainder: Option<(Arc<Columns>, Vec<u64>)>,
    /// Made on first use, since a CPU with a fast `pdep` needs none.
    pub(super) shifts: OnceLock<Vec<Shift>>,
}

/// Some of the columns that have a victim on a square. They share a word, and still do when all such
/// columns are packed end to end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deposit {
    pub(crate) mask: u64,
    pub(crate) word: u32,
    /// The number of such columns before these.
    pub(crate) before: u32,
}

/// Columns that have the victim, share a word, and are all equally far from those that they leave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub(crate) mask: u64,
    pub(crate) word: u32,
    /// The word of the smaller level, above six bits that say how far to rotate it to the left.
    source: u32,
}

impl Shift {
    #[inline(always)]
    pub(crate) fn source_word(&self) -> usize {
        self.source as usize / 64
    }

    #[inline(always)]
    pub(crate) fn rotation(&self) -> u32 {
        self.source % 64
    }
}

impl Removal {
    /// The shifts, in the order of their words.
    #[inline(always)]
    pub(crate) fn shifts(&self) -> &[Shift] {
        self.shifts.get_or_init(|| {
            let sources = self.remainder.as_ref().map(|(_, sources)| &sources[..]);
            shifts(sources.unwrap_or_default(), &self.deposits)
        })
    }
}

/// Splits up the columns of a mask.
pub(crate) fn deposits(mask: &[u64]) -> Vec<Deposit> {
    let (mut deposits, mut before) = (Vec::new(), 0);
    for (word, mut left) in mask.iter().copied().enumerate() {
        while left != 0 {
            let room = 64 - before % 64;
            let later = if left.count_ones() <= room {
                0
            } else {
                (0..room).fold(left, |bits, _| bits & (bits - 1))
            };
            deposits.push(Deposit {
                mask: left ^ later,
                word: word as u32,
                before,
            });
            before += (left ^ later).count_ones();
            left = later;
        }
    }
    deposits
}

pub(crate) fn shifts(sources: &[u64], deposits: &[Deposit]) -> Vec<Shift> {
    let sources = sources
        .iter()
        .enumerate()
        .flat_map(|(word, &mask)| ones(mask).map(move |place| (word, place)));
    let targets = deposits
        .iter()
        .flat_map(|deposit| ones(deposit.mask).map(|place| (deposit.word, place)));
    let mut shifts: Vec<Shift> = Vec::new();
    for ((source_word, from), (word, to)) in sources.zip(targets) {
        let source = u32::try_from(64 * source_word + (64 + to - from) % 64)
            .expect("a level has under 2^32 slots");
        match shifts.last_mut() {
            Some(last) if (last.word, last.source) == (word, source) => last.mask |= 1 << to,
            _ => shifts.push(Shift {
                mask: 1 << to,
                word,
                source,
            }),
        }
    }
    shifts.shrink_to_fit();
    shifts
}
