//! The solved form of a shard, which later shards read.
//!
//! Rows are the slots of the side that has just moved, and columns those of the side to move. A row
//! holds its [score] planes one after another, for the move that led there.

use std::sync::Arc;

use crownhead_tables::Metric;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::build::Saved;
use crate::score;
use crate::side::{Catalogue, LevelId};

const DIGEST_TASK_WORDS: usize = 1 << 16;

/// Names a shard, and its matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShardId {
    /// The side that has just moved.
    pub(crate) rows: LevelId,
    /// The side to move.
    pub(crate) columns: LevelId,
}

impl ShardId {
    /// The words of one plane of a row.
    pub(crate) fn row_words(self, catalogue: &Catalogue) -> u64 {
        catalogue.slots(self.columns).div_ceil(64)
    }

    /// The words of one plane of all rows.
    pub(crate) fn plane_words(self, catalogue: &Catalogue) -> u64 {
        catalogue
            .slots(self.rows)
            .saturating_mul(self.row_words(catalogue))
    }

    /// The size of its matrix.
    pub(crate) fn bytes(self, catalogue: &Catalogue, metric: Metric) -> u64 {
        self.plane_words(catalogue)
            .saturating_mul(8 * score::planes(metric) as u64)
    }

    /// The pieces, with the side to move first.
    pub(crate) fn material(self, catalogue: &Catalogue) -> crownhead_core::Material {
        crownhead_core::Material {
            mover: catalogue.force(self.columns),
            opponent: catalogue.force(self.rows),
        }
    }

    /// The levels, with the side to move first.
    pub(crate) fn levels(self, catalogue: &Catalogue) -> [u32; 2] {
        [self.columns, self.rows].map(|id| catalogue.level(id).1)
    }

    /// The shard's share of its table's digest: a sum over rows, so any order of work gives the same.
    pub(crate) fn digest(self, catalogue: &Catalogue, words: &[u64]) -> u64 {
        let [mover, opponent] = self.levels(catalogue).map(u64::from);
        let row_words = words.len() / catalogue.slots(self.rows) as usize;
        let task_rows = DIGEST_TASK_WORDS.div_ceil(row_words);
        let hash_rows = |(task, words): (usize, &[u64])| {
            let seeds = (mover << 56 | opponent << 48 | (task * task_rows) as u64)..;
            let hashes = words
                .chunks(row_words)
                .zip(seeds)
                .map(|(row, seed)| xxh3_64_with_seed(bytemuck::cast_slice(row), seed));
            hashes.fold(0, u64::wrapping_add)
        };
        words
            .par_chunks(task_rows * row_words)
            .enumerate()
            .map(hash_rows)
            .reduce(|| 0, u64::wrapping_add)
    }
}

/// The words of a solved shard.
#[derive(Debug)]
pub(crate) enum Matrix {
    Resident(Vec<u64>),
    Saved(Saved),
}

impl Matrix {
    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        match self {
            Matrix::Resident(words) => words,
            Matrix::Saved(file) => bytemuck::cast_slice(file.payload()),
        }
    }
}

/// The matrices with fewer pieces that the captures of a stage lead into.
pub(crate) struct SmallerMatrices<'a> {
    levels: usize,
    words: Vec<Option<&'a [u64]>>,
}

impl<'a> SmallerMatrices<'a> {
    pub(crate) fn new(
        catalogue: &Catalogue,
        matrices: &'a [(ShardId, Arc<Matrix>)],
    ) -> SmallerMatrices<'a> {
        let levels = catalogue.level_count();
        let mut words = vec![None; levels * levels];
        for (id, matrix) in matrices {
            words[id.rows.0 * levels + id.columns.0] = Some(matrix.words());
        }
        SmallerMatrices { levels, words }
    }

    /// `None` for a material that the build leaves out.
    #[inline(always)]
    pub(crate) fn get(&self, rows: LevelId, columns: LevelId) -> Option<&'a [u64]> {
        self.words[rows.0 * self.levels + columns.0]
    }
}
