//! Which columns of a smaller level a capture leads to, in the forms that carry scores back.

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
    pub(crate) mapping: ColumnMap,
    /// The smaller level, unless the capture ends the game.
    pub(crate) remainder: Option<Arc<Columns>>,
}

/// From the columns of a smaller level to those that had the victim. All but [`Bits`](Self::Bits)
/// also reach columns that are no placement.
#[derive(Debug)]
pub(crate) enum ColumnMap {
    /// Without a man, a frame keeps its kings. These are pairs of half words: the source, then the target.
    Halves(Vec<[u32; 2]>),
    /// The same for frames of whole words.
    Words(Vec<[u32; 2]>),
    /// The same for frames of whole quads.
    Quads(Vec<[u32; 2]>),
    /// Without its only king, a frame of half a word is one column. This is the king's rank.
    OnlyKing(u32),
    /// Any other.
    Bits(BitMap),
}

/// A map of single columns.
#[derive(Debug)]
pub(crate) struct BitMap {
    /// The columns of the smaller level that can be left.
    pub(crate) sources: Vec<u64>,
    pub(crate) deposits: Vec<Deposit>,
    /// Made on first use, since a CPU with a fast `pdep` needs none.
    shifts: OnceLock<Vec<Shift>>,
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

impl ColumnMap {
    /// From pairs of frames of a stride that is a multiple of 32.
    pub(super) fn of_frames(frames: &[[u32; 2]], stride: u32) -> ColumnMap {
        let in_units = |columns: u32| {
            let units = stride / columns;
            let parts = |&pair: &[u32; 2]| {
                (0..units).map(move |part| pair.map(|frame| frame * units + part))
            };
            frames.iter().flat_map(parts).collect()
        };
        match stride.trailing_zeros() {
            ..6 => ColumnMap::Halves(in_units(32)),
            6..8 => ColumnMap::Words(in_units(64)),
            _ => ColumnMap::Quads(in_units(256)),
        }
    }
}

impl BitMap {
    pub(crate) fn new(sources: Vec<u64>, targets: &[u64]) -> BitMap {
        BitMap {
            sources,
            deposits: deposits(targets),
            shifts: OnceLock::new(),
        }
    }

    /// The shifts, in the order of their words.
    #[inline(always)]
    pub(crate) fn shifts(&self) -> &[Shift] {
        self.shifts
            .get_or_init(|| shifts(&self.sources, &self.deposits))
    }
}

/// Splits up the columns of a mask.
fn deposits(mask: &[u64]) -> Vec<Deposit> {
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

fn shifts(sources: &[u64], deposits: &[Deposit]) -> Vec<Shift> {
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
