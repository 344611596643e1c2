//! The bound tables of a set: which there are, and what they store.

use crownhead_core::{Bounds, Material, Position};

use super::Tables;
use crate::listing::ListedTable;
use crate::{BoundLimits, Error, Metric};

impl Tables {
    fn bound_number(&self, material: Material) -> Option<usize> {
        self.number_of_any(material, Metric::Wdl)
            .filter(|&number| self.holds_bounds(number))
    }

    /// The materials that have a bound table, fewest pieces first. None has an exact table too.
    pub fn bounded_materials(&self) -> Vec<Material> {
        let bounded = self.entries.iter().filter(|entry| entry.limits.is_some());
        bounded.map(|entry| entry.material).collect()
    }

    /// The most pieces in any table, exact or of bounds, or 0.
    #[inline]
    pub fn max_bounded_pieces(&self) -> u32 {
        let largest = self.entries.last();
        largest.map_or(0, |entry| entry.material.pieces())
    }

    /// The most pieces in any table in which both sides may have kings, or 0.
    pub fn max_two_sided_pieces(&self) -> u32 {
        let is_two_sided = |entry: &&ListedTable| {
            let pieces = entry.material.pieces();
            (entry.limits).is_none_or(|limits| pieces <= limits.two_sided_pieces.into())
        };
        let largest = self.entries.iter().rfind(is_two_sided);
        largest.map_or(0, |entry| entry.material.pieces())
    }

    /// Whether a material has a bound table.
    #[inline]
    pub fn has_bounds(&self, material: Material) -> bool {
        self.bound_number(material).is_some()
    }

    /// Whether a material has a table that proves all that a build with these limits would.
    pub fn has_within(&self, material: Material, limits: BoundLimits) -> bool {
        self.number_of_any(material, Metric::Wdl)
            .is_some_and(|number| match self.entries[number].limits {
                Some(own) => (limits.of(material)).is_some_and(|wanted| own.includes(wanted)),
                None => true,
            })
    }

    /// What a bound table stores for a position, with no search. `None` for a hole, and where there
    /// is no bound table.
    ///
    /// # Errors
    /// If the part of the file that it reads is damaged.
    pub fn probe_raw_bounds(&self, position: &Position) -> Result<Option<Bounds>, Error> {
        let is_hole = position.can_capture(position.turn()) || self.is_left_out_as_threat(position);
        self.any_table_of(position)
            .filter(|&number| self.holds_bounds(number) && !is_hole)
            .map(|number| self.stored_bounds(number, position))
            .transpose()
    }

    /// A material that a bound table was solved over, but whose table here is missing or proves
    /// less, as after a build that was stopped.
    ///
    /// The table's bounds are true either way. If nothing is lacking they are also *closed*: where
    /// [`holds`](Self::holds) is true for the mover it is true after some move, and where it is true
    /// for the opponent it is true after every move.
    pub fn lacking_support(&self, material: Material) -> Option<Material> {
        let limits = self.entries[self.bound_number(material)?].limits?;
        (material.later()).find(|&later| limits.covers(later) && !self.has_within(later, limits))
    }
}
