use std::fmt;
use std::str::FromStr;

/// The pieces of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Force {
    /// Uncrowned men.
    pub men: u8,
    /// Kings, without the royal piece.
    pub kings: u8,
    /// Royal pieces: 1 in a game that has them, else 0.
    pub royals: u8,
}

impl Force {
    /// A force of men and kings.
    #[inline]
    pub const fn new(men: u8, kings: u8) -> Force {
        Force {
            men,
            kings,
            royals: 0,
        }
    }

    /// The same men and kings, with or without a royal piece.
    #[inline]
    #[must_use]
    pub const fn with_royal(self, royal: bool) -> Force {
        Force {
            royals: royal as u8,
            ..self
        }
    }

    /// The number of pieces.
    #[inline]
    pub const fn pieces(self) -> u32 {
        self.men as u32 + self.kings as u32 + self.royals as u32
    }

    /// Every force that play can make of this one, itself included. Men are crowned or taken, and
    /// kings are taken.
    fn later(self) -> impl Iterator<Item = Force> {
        let with_men = move |men| {
            (0..=self.men - men + self.kings).map(move |kings| Force { men, kings, ..self })
        };
        let all = (0..=self.men).flat_map(with_men);
        all.filter(|force| force.pieces() > 0)
    }
}

/// The pieces of the side to move and of its opponent.
///
/// Its label is four digits: the mover's men and kings, then the opponent's. Royal pieces are left
/// out of it. If a count has two digits, the four are joined by hyphens.
///
/// ```
/// # use crownhead_core::{Force, Material};
/// let material: Material = "1322".parse()?;
/// assert_eq!(material.mover, Force::new(1, 3));
/// assert_eq!(material.swapped().to_string(), "2213");
/// # Ok::<(), crownhead_core::ParseMaterialError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Material {
    /// The side to move.
    pub mover: Force,
    /// The other side.
    pub opponent: Force,
}

impl Material {
    /// The number of pieces on the board.
    #[inline]
    pub const fn pieces(self) -> u32 {
        self.mover.pieces() + self.opponent.pieces()
    }

    /// The same pieces with the other side to move.
    #[inline]
    #[must_use]
    pub const fn swapped(self) -> Material {
        Material {
            mover: self.opponent,
            opponent: self.mover,
        }
    }

    /// Every material that play can lead to while the game goes on, this one included, with either
    /// side to move. Some come twice.
    pub fn later(self) -> impl Iterator<Item = Material> {
        let against =
            move |mover| (self.opponent.later()).map(move |opponent| Material { mover, opponent });
        let pairs = self.mover.later().flat_map(against);
        pairs.flat_map(|later| [later, later.swapped()])
    }

    /// The same men and kings in a variant: with a royal piece each, if that game has them.
    #[must_use]
    pub const fn in_variant(self, variant: crate::Variant) -> Material {
        let royal = variant.rules().royal;
        Material {
            mover: self.mover.with_royal(royal),
            opponent: self.opponent.with_royal(royal),
        }
    }
}

impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            self.mover.men,
            self.mover.kings,
            self.opponent.men,
            self.opponent.kings,
        ];
        let separator = if counts.iter().all(|&count| count < 10) {
            ""
        } else {
            "-"
        };
        f.pad(&counts.map(|count| count.to_string()).join(separator))
    }
}

/// Text that is not a material's label.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a material: give four digits, the mover's men and kings and then the \
     opponent's, such as 1322"
)]
pub struct ParseMaterialError(String);

impl FromStr for Material {
    type Err = ParseMaterialError;

    fn from_str(text: &str) -> Result<Material, ParseMaterialError> {
        let label = text.trim();
        let counts: Option<Vec<u8>> = if label.contains('-') {
            label.split('-').map(|count| count.parse().ok()).collect()
        } else {
            label
                .chars()
                .map(|digit| digit.to_digit(10).map(|count| count as u8))
                .collect()
        };
        match counts.as_deref() {
            Some(&[men, kings, other_men, other_kings]) => Ok(Material {
                mover: Force::new(men, kings),
                opponent: Force::new(other_men, other_kings),
            }),
            _ => Err(ParseMaterialError(text.to_owned())),
        }
    }
}
