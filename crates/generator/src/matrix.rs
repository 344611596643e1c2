//! The solved form of a shard, which later shards read.
//!
//! Rows are the slots of the side that has just moved, and columns those of the side to move. A row
//! holds its [score] planes one after another, for the move that led there. It is kept [packed].

mod packed;

use crownhead_tables::Metric;

pub(crate) use self::packed::{MatrixShape, PackedMatrix, PackedRows, Packer, repack};
use crate::score;
use crate::side::{Catalogue, LevelId};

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

    pub(crate) fn shape(self, catalogue: &Catalogue, metric: Metric) -> MatrixShape {
        MatrixShape {
            rows: catalogue.slots(self.rows),
            words: self.row_words(catalogue),
            planes: score::planes(metric) as u64,
        }
    }

    /// About the size of its packed matrix. The further one side leads, the fewer lines are mixed,
    /// and fewer still if that side is to move.
    pub(crate) fn expected_bytes(self, catalogue: &Catalogue, metric: Metric) -> u64 {
        let [mover, opponent] = [self.columns, self.rows].map(|id| catalogue.force(id).pieces());
        let lead = mover.abs_diff(opponent).min(3) as usize;
        let mixed_percent = match (metric, catalogue.variant.rules().kings_fly()) {
            (Metric::Wdl, false) if mover > opponent => [44, 20, 9, 4][lead],
            (Metric::Wdl, false) => [44, 40, 17, 8][lead],
            (Metric::Wdl, true) => 40,
            _ => 70,
        };
        self.shape(catalogue, metric).packed_bytes(mixed_percent)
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
}

/// The matrices with fewer pieces that the captures of a stage lead into.
pub(crate) struct SmallerMatrices<'a> {
    /// The pieces of the stage.
    pub(crate) below: u32,
    levels: usize,
    /// For each pair of levels, a place in `matrices` or beyond them.
    places: Vec<u32>,
    matrices: Vec<PackedRows<'a>>,
}

impl<'a> SmallerMatrices<'a> {
    pub(crate) fn new(
        catalogue: &Catalogue,
        below: u32,
        solved: impl Iterator<Item = (ShardId, PackedRows<'a>)>,
    ) -> SmallerMatrices<'a> {
        let levels = catalogue.level_count();
        let (mut places, mut matrices) = (vec![u32::MAX; levels * levels], Vec::new());
        for (id, matrix) in solved {
            places[id.rows.0 * levels + id.columns.0] = matrices.len() as u32;
            matrices.push(matrix);
        }
        SmallerMatrices {
            below,
            levels,
            places,
            matrices,
        }
    }

    /// `None` for a material that the build leaves out.
    #[inline(always)]
    pub(crate) fn get(&self, rows: LevelId, columns: LevelId) -> Option<&PackedRows<'a>> {
        self.matrices
            .get(self.places[rows.0 * self.levels + columns.0] as usize)
    }
}
