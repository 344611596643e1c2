use std::fmt;

use crownhead_core::Material;

/// How many pieces each side has. Only a capture leaves a split, and it leads to an earlier one.
///
/// In this order the matrices that one split reads are solved shortly before it, so few are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Split {
    larger: u32,
    smaller: u32,
}

impl Split {
    pub(super) fn of(material: Material) -> Split {
        let [mover, opponent] = [material.mover, material.opponent].map(|force| force.pieces());
        Split {
            larger: mover.max(opponent),
            smaller: mover.min(opponent),
        }
    }

    pub(super) fn parse(text: &str) -> Option<Split> {
        let (larger, smaller) = text.split_once('v')?;
        Some(Split {
            larger: larger.parse().ok()?,
            smaller: smaller.parse().ok()?,
        })
    }

    pub(super) fn pieces(self) -> u32 {
        self.larger + self.smaller
    }

    /// Whether one capture can lead from this split to another.
    pub(super) fn captures_into(self, other: Split) -> bool {
        let Split { larger, smaller } = self;
        (other.larger == larger && other.smaller < smaller)
            || (other.smaller == smaller && other.larger < larger)
            || (other.larger == smaller && other.smaller < larger)
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.larger, self.smaller)
    }
}
