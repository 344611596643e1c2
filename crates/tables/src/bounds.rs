//! What a bound table knows: less than a value, and never to be taken for one.

use std::fmt;

use crownhead_core::{Bounds, Force, Material, Value};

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
///
/// They come in four layers, each with more pieces and fewer kings than the last: exact, *two-sided*
/// with a few kings on each side, *one-sided* with kings on one side only, and men only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct BoundLimits {
    /// The most kings that a side has in a bound table. A royal piece is not counted.
    pub max_kings: u8,
    /// Every material of up to this many pieces is solved exactly, whatever its kings.
    pub exact_pieces: u8,
    /// With more pieces than this, only one side has kings.
    pub two_sided_pieces: u8,
    /// With more pieces than this, neither has. With just so many, the side with kings is not behind:
    /// such materials are needed only as the middle of an exchange from a larger one.
    pub one_sided_pieces: u8,
}

/// A layer that has no end.
const ANY_PIECES: u8 = u8::MAX;

impl BoundLimits {
    /// Bounds with at most `max_kings` a side, above exact values of up to `exact_pieces`.
    pub const fn new(max_kings: u8, exact_pieces: u8) -> BoundLimits {
        BoundLimits {
            max_kings,
            exact_pieces,
            two_sided_pieces: ANY_PIECES,
            one_sided_pieces: ANY_PIECES,
        }
    }

    /// Ends the two-sided and the one-sided layer at so many pieces. A layer that would end below the
    /// one before it is empty.
    #[must_use]
    pub fn with_layers(self, two_sided: Option<u8>, one_sided: Option<u8>) -> BoundLimits {
        let one_sided_pieces = one_sided.unwrap_or(ANY_PIECES).max(self.exact_pieces);
        let two_sided_pieces = two_sided.unwrap_or(one_sided_pieces).max(self.exact_pieces);
        BoundLimits {
            two_sided_pieces,
            one_sided_pieces: one_sided_pieces.max(two_sided_pieces),
            ..self
        }
    }

    /// Each limit that is set, under the name that it has in JSON.
    pub fn fields(self) -> impl Iterator<Item = (&'static str, u8)> {
        let layers = [
            ("two_sided_pieces", self.two_sided_pieces),
            ("one_sided_pieces", self.one_sided_pieces),
        ];
        let layers = layers.into_iter().filter(|layer| layer.1 != ANY_PIECES);
        let always = [
            ("max_kings", self.max_kings),
            ("exact_pieces", self.exact_pieces),
        ];
        always.into_iter().chain(layers)
    }

    /// Whether a material is small enough to be solved exactly.
    #[inline]
    pub fn is_exact(self, material: Material) -> bool {
        material.pieces() <= self.exact_pieces.into()
    }

    /// Whether a material is solved at all, exactly or for bounds.
    pub fn covers(self, material: Material) -> bool {
        let (Material { mover, opponent }, pieces) = (material, material.pieces());
        self.is_exact(material)
            || mover.kings.max(opponent.kings) <= self.max_kings
                && self.has_kings_of_layer(material, pieces)
                && self.may_have_kings(mover, pieces)
                && self.may_have_kings(opponent, pieces)
    }

    /// Whether a table of so many pieces uses the values of a material that a move leads to. It passes
    /// over those with kings that its own layer would not allow, so that a build need not keep them.
    pub fn leads_into(self, pieces: u32, material: Material) -> bool {
        self.covers(material)
            && self.has_kings_of_layer(material, pieces)
            && self.may_have_kings(material.opponent, pieces)
    }

    /// False if a side has a king, and is behind in the last one-sided layer.
    fn may_have_kings(self, side: Force, pieces: u32) -> bool {
        let is_last =
            pieces > self.two_sided_pieces.into() && pieces == self.one_sided_pieces.into();
        !(is_last && side.kings > 0 && 2 * side.pieces() < pieces)
    }

    fn has_kings_of_layer(self, material: Material, pieces: u32) -> bool {
        let crowned_sides = [material.mover, material.opponent].map(|force| force.kings > 0);
        match crowned_sides {
            [true, true] => pieces <= self.two_sided_pieces.into(),
            [false, false] => true,
            _ => pieces <= self.one_sided_pieces.into(),
        }
    }

    /// The limits as a material's table records them, without the layers that end above it. `None` if
    /// it is exact.
    pub fn of(self, material: Material) -> Option<BoundLimits> {
        let pieces = material.pieces();
        (!self.is_exact(material)).then(|| BoundLimits::from_bytes(self.to_bytes(pieces), pieces))
    }

    /// As they are stored for a table of so many pieces: the most kings, the exact pieces, how far the
    /// table is above the two-sided layer, and how far above the last one-sided size but one.
    pub fn to_bytes(self, pieces: u32) -> [u8; 4] {
        let above = |pieces: u32, end: u8| pieces.saturating_sub(end.into()) as u8;
        let two_sided = above(pieces, self.two_sided_pieces);
        let one_sided = match two_sided {
            0 => 0,
            _ => above(pieces + 1, self.one_sided_pieces),
        };
        [self.max_kings, self.exact_pieces, two_sided, one_sided]
    }

    /// The reverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: [u8; 4], pieces: u32) -> BoundLimits {
        let [max_kings, exact_pieces, two_sided, one_sided] = bytes;
        let end =
            |pieces: u32, above: u8| (above > 0).then(|| pieces.saturating_sub(above.into()) as u8);
        BoundLimits::new(max_kings, exact_pieces)
            .with_layers(end(pieces, two_sided), end(pieces + 1, one_sided))
    }

    /// Whether these limits prove all that the others do.
    pub fn includes(self, other: BoundLimits) -> bool {
        self.max_kings >= other.max_kings
            && self.exact_pieces >= other.exact_pieces
            && self.two_sided_pieces >= other.two_sided_pieces
            && self.one_sided_pieces >= other.one_sided_pieces
    }

    /// The narrowest limits under which each of some materials gets a table at least as good as one
    /// with its own limits, or as an exact one where it has none.
    pub fn narrowest(
        tables: impl IntoIterator<Item = (Material, Option<BoundLimits>)>,
    ) -> BoundLimits {
        let (mut needed, mut most_pieces) = ([0; 4], 0);
        for (material, limits) in tables {
            let pieces = material.pieces() as u8;
            let own = limits.map_or([0, pieces, 0, 0], |own| {
                let two_sided = own.two_sided_pieces.min(pieces);
                let one_sided = own.one_sided_pieces.min(pieces + 1);
                let one_sided = if two_sided == pieces { 0 } else { one_sided };
                [own.max_kings, own.exact_pieces, two_sided, one_sided]
            });
            needed = std::array::from_fn(|place| needed[place].max(own[place]));
            most_pieces = most_pieces.max(pieces.into());
        }
        let [max_kings, exact_pieces, two_sided, one_sided] = needed;
        let limits =
            BoundLimits::new(max_kings, exact_pieces).with_layers(Some(two_sided), Some(one_sided));
        BoundLimits::from_bytes(limits.to_bytes(most_pieces), most_pieces)
    }
}

/// The options of `crownhead generate` that ask for them.
impl fmt::Display for BoundLimits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let option = |(name, value): (&str, u8)| format!("--{} {value}", name.replace('_', "-"));
        f.pad(&Vec::from_iter(self.fields().map(option)).join(" "))
    }
}
