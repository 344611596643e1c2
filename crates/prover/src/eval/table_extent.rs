//! How far a set of tables goes, as the network is told of it.

use crownhead_certificate::Aim;
use crownhead_tables::{Metric, Tables};

/// What the largest tables have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Coverage {
    EverySplit,
    /// Only the splits in which the sides are about even.
    EvenSplits,
    /// Bounds, for the materials with few kings.
    Bounds,
}

pub(super) const COVERAGES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TableExtent {
    /// The most pieces with which a table may prove the claim. One-sided tables do not count.
    pub pieces: u32,
    /// The most kings that a side has in a bound table. It is 1 if there are none.
    pub kings: u32,
    pub coverage: Coverage,
}

impl TableExtent {
    pub fn of(tables: &Tables, aim: Aim) -> TableExtent {
        let (exact, bounded) = (tables.max_pieces(), tables.max_two_sided_pieces());
        let kings = tables
            .bounded_materials()
            .iter()
            .map(|it| it.mover.kings)
            .max();
        let mut materials = tables.materials(Metric::Wdl).into_iter();
        let is_whole = materials.any(|it| it.pieces() == exact && it.mover.pieces() == 1);
        TableExtent {
            pieces: if aim == Aim::Hold { bounded } else { exact },
            kings: kings.map_or(1, u32::from),
            coverage: match (bounded > exact, is_whole || exact == 0) {
                (true, _) => Coverage::Bounds,
                (false, true) => Coverage::EverySplit,
                (false, false) => Coverage::EvenSplits,
            },
        }
    }
}
