use std::collections::BTreeSet;

use crownhead_core::{Force, Material, Position, Variant};
use crownhead_tables::{BoundLimits, MAX_PIECES, Metric, Tables, position_count};

use crate::side::Catalogue;
use crate::{Error, forces};

/// The tables that a build is to leave: some materials, and every one that play leads to from them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal {
    pub(crate) variant: Variant,
    pub(crate) metric: Metric,
    materials: Vec<Material>,
    /// Only if some material is to get a bound table.
    limits: Option<BoundLimits>,
}

impl Goal {
    /// Every material of up to `pieces` pieces, with at most `max_per_side` on either side.
    ///
    /// # Errors
    /// If that is no material at all, or more pieces than a table holds.
    pub fn pieces(variant: Variant, pieces: u32, max_per_side: Option<u32>) -> Result<Goal, Error> {
        let most = max_per_side
            .unwrap_or(u32::MAX)
            .min(variant.pieces_per_side());
        if pieces.min(2 * most) > MAX_PIECES {
            return Err(Error::TooManyPieces(pieces));
        }
        let counts = (0..=most as u8)
            .flat_map(|men| (0..=most as u8).map(move |kings| Force::new(men, kings)));
        let forces = counts
            .map(|force| force.with_royal(variant.rules().royal))
            .filter(|force| (1..=most).contains(&force.pieces()));
        let pairs = forces.clone().flat_map(|mover| {
            forces
                .clone()
                .map(move |opponent| Material { mover, opponent })
        });
        let materials: Vec<_> = pairs
            .filter(|material| material.pieces() <= pieces)
            .collect();
        if materials.is_empty() {
            return Err(Error::TooFewPieces);
        }
        Goal::materials(variant, &materials)
    }

    /// The tables that the whole game is proved with.
    ///
    /// # Errors
    /// If the game is not English checkers.
    pub fn for_proofs(variant: Variant) -> Result<Goal, Error> {
        if variant != Variant::English {
            return Err(Error::NoSetForProofs(variant));
        }
        let limits = BoundLimits::new(1, 8).with_layers(Some(10), Some(11));
        Ok(Goal::pieces(variant, 12, Some(9))?.with_bounds(limits))
    }

    /// These materials with either side to move. In a game with royal pieces, those are added.
    ///
    /// # Errors
    /// If a side has no piece or more than the game gives it, or a table cannot hold so many.
    pub fn materials(variant: Variant, materials: &[Material]) -> Result<Goal, Error> {
        let mut found = BTreeSet::new();
        for material in materials {
            let material = material.in_variant(variant);
            let possible = |force: Force| (1..=variant.pieces_per_side()).contains(&force.pieces());
            if !possible(material.mover) || !possible(material.opponent) {
                return Err(Error::ImpossibleMaterial(material, variant));
            }
            if material.pieces() > MAX_PIECES {
                return Err(Error::TooManyPieces(material.pieces()));
            }
            if !found.contains(&(material.pieces(), material)) {
                found.extend(material.later().map(|later| (later.pieces(), later)));
            }
        }
        Ok(Goal {
            variant,
            metric: Metric::Wdl,
            limits: None,
            materials: found.into_iter().map(|(_, material)| material).collect(),
        })
    }

    /// The tables that settle a position and all play from it. A finished game needs none.
    ///
    /// # Errors
    /// If it has more pieces than a table holds.
    pub fn position(position: &Position) -> Result<Goal, Error> {
        let (variant, material) = (position.variant(), position.material());
        let is_over = material.mover.pieces() == 0
            || material.opponent.pieces() == 0
            || material != material.in_variant(variant);
        Goal::materials(variant, (!is_over).then_some(material).as_slice())
    }

    /// Asks for this metric. Distance tables come with the win/draw/loss tables of the same materials.
    #[must_use]
    pub fn with_metric(self, metric: Metric) -> Goal {
        Goal { metric, ..self }
    }

    /// Asks for exact tables only up to the limits' pieces. Above that, the materials with few enough
    /// kings get bound tables, with no distances, and the others are left out. A second call can only
    /// narrow the limits.
    #[must_use]
    pub fn with_bounds(mut self, limits: BoundLimits) -> Goal {
        let earlier = self.limits.unwrap_or(limits);
        let limits = BoundLimits::new(
            limits.max_kings.min(earlier.max_kings),
            limits.exact_pieces.min(earlier.exact_pieces),
        )
        .with_layers(
            Some(limits.two_sided_pieces.min(earlier.two_sided_pieces)),
            Some(limits.one_sided_pieces.min(earlier.one_sided_pieces)),
        );
        self.materials.retain(|&material| limits.covers(material));
        let largest = self.materials.last();
        self.limits = largest
            .filter(|&&largest| !limits.is_exact(largest))
            .map(|_| limits);
        self
    }

    /// Its game.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The limits of its bound tables, if it has any.
    pub fn bound_limits(&self) -> Option<BoundLimits> {
        self.limits
    }

    /// Every material, fewest pieces first.
    pub fn all_materials(&self) -> &[Material] {
        &self.materials
    }

    /// The positions of all its materials.
    pub fn positions(&self) -> u128 {
        self.positions_of(&self.materials)
    }

    /// The positions of some of its materials. One that comes twice counts once.
    pub(crate) fn positions_of<'a>(
        &self,
        materials: impl IntoIterator<Item = &'a Material>,
    ) -> u128 {
        let count = |&material| position_count(self.variant, material);
        BTreeSet::from_iter(materials).into_iter().map(count).sum()
    }

    /// The metrics to build, in order.
    pub(crate) fn metrics(&self) -> impl Iterator<Item = Metric> + use<> {
        [Metric::Wdl]
            .into_iter()
            .chain(Some(self.metric).filter(|&metric| metric != Metric::Wdl))
    }

    /// The materials that get a table of a metric.
    pub(crate) fn materials_with(&self, metric: Metric) -> &[Material] {
        let limits = self.limits.filter(|_| metric != Metric::Wdl);
        let has_table =
            |&material: &Material| limits.is_none_or(|limits| limits.is_exact(material));
        &self.materials[..self.materials.partition_point(has_table)]
    }

    /// Whether a table is listed that proves all that this goal's would.
    pub(crate) fn is_met(&self, present: &Tables, material: Material, metric: Metric) -> bool {
        match self.limits.filter(|_| metric == Metric::Wdl) {
            Some(limits) => present.has_within(material, limits),
            None => present.has(material, metric),
        }
    }

    /// A move can crown one king beyond the limits, so the catalogue has those forces too.
    pub(crate) fn catalogue(&self) -> Catalogue {
        let own = self.materials.iter().map(|material| material.mover);
        let crowned = own.clone().filter_map(forces::crowned);
        Catalogue::new(self.variant, &own.chain(crowned).collect(), self.limits)
    }
}
