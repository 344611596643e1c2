//! What a bound table knows: less than a value, and never to be taken for one.

use crownhead_core::{Bounds, Material, Value};

/// The meaning of a bound table's cell. The first three stand where a loss, a draw and a win would.
#[inline]
pub(crate) fn bounds_of_cell(cell: u16) -> Bounds {
    const MEANINGS: [Bounds; 4] = [
        Bounds::at_most(Value::Draw),
        Bounds {
            least: Value::Draw,
            most: Value::Draw,
        },
        Bounds::at_least(Value::Draw),
        Bounds::UNKNOWN,
    ];
    MEANINGS[usize::from(cell)]
}

/// The materials that a set of bound tables was solved over. Whatever lies outside them counted as
/// a position that either side may win, so wider limits prove more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct BoundLimits {
    /// The most kings that a side has in a bound table. A royal piece is not counted.
    pub max_kings: u8,
    /// Every material of up to this many pieces is solved exactly, whatever its kings.
    pub exact_pieces: u8,
}

impl BoundLimits {
    /// Bounds with at most `max_kings` a side, above exact values of up to `exact_pieces`.
    pub const fn new(max_kings: u8, exact_pieces: u8) -> BoundLimits {
        BoundLimits {
            max_kings,
            exact_pieces,
        }
    }

    /// Whether a material is small enough to be solved exactly.
    #[inline]
    pub fn is_exact(self, material: Material) -> bool {
        material.pieces() <= self.exact_pieces.into()
    }

    /// Whether a material is solved at all, exactly or for bounds.
    #[inline]
    pub fn covers(self, material: Material) -> bool {
        self.is_exact(material)
            || material.mover.kings.max(material.opponent.kings) <= self.max_kings
    }

    /// Whether these limits prove all that the others do.
    pub fn includes(self, other: BoundLimits) -> bool {
        self.max_kings >= other.max_kings && self.exact_pieces >= other.exact_pieces
    }

    /// The narrowest limits that include both.
    #[must_use]
    pub fn joined(self, other: BoundLimits) -> BoundLimits {
        BoundLimits::new(
            self.max_kings.max(other.max_kings),
            self.exact_pieces.max(other.exact_pieces),
        )
    }
}
