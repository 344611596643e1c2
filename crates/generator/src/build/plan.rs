//! Which units a build must solve, in what order, and how long each matrix is needed.

use std::collections::{BTreeMap, HashMap, HashSet};

use crownhead_core::Material;
use crownhead_tables::position_count;

use super::split::Split;
use crate::forces;
use crate::matrix::ShardId;
use crate::side::Catalogue;
use crate::unit::Unit;

/// The units with one split of the pieces. Their captures lead only into earlier stages.
pub(super) struct Stage {
    pub(super) split: Split,
    /// The units to solve, each after those that its men's moves lead to.
    pub(super) units: Vec<Unit>,
    /// All its units, whether or not they are to be solved.
    pub(super) all_units: Vec<Unit>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) stages: Vec<Stage>,
    /// For each matrix, how many shards to be solved have a man's move into it.
    pub(super) readers: HashMap<ShardId, u32>,
    /// For each material that captures lead into, the last stage that has them.
    captured_until: HashMap<Material, Split>,
    /// The matrices that are needed, and that an earlier run left.
    pub(super) inherited: Vec<ShardId>,
}

/// The shards of a material, in the order of its file.
pub(super) fn shards_of(
    catalogue: &Catalogue,
    material: Material,
) -> impl Iterator<Item = ShardId> + use<> {
    let opponents = catalogue.side(material.opponent).ids();
    catalogue
        .side(material.mover)
        .ids()
        .flat_map(move |columns| opponents.clone().map(move |rows| ShardId { rows, columns }))
}

/// The matrices that a step and a crowning by the side of a shard's rows lead to, if they are solved.
pub(super) fn successors(catalogue: &Catalogue, shard: ShardId) -> [Option<ShardId>; 2] {
    catalogue.successors(shard.rows).map(|rows| {
        rows.map(|rows| ShardId { rows, ..shard })
            .filter(|next| catalogue.covers(next.material(catalogue)))
    })
}

/// The matrices that the men's moves of a unit lead to.
pub(super) fn stepped_into(catalogue: &Catalogue, unit: Unit) -> impl Iterator<Item = ShardId> {
    unit.shards()
        .flat_map(|shard| successors(catalogue, shard))
        .flatten()
}

/// The solved materials that a capture by the opponent of a material leads to.
pub(super) fn captured_materials(
    catalogue: &Catalogue,
    material: Material,
) -> impl Iterator<Item = Material> {
    let (capturers, victims) = (material.opponent, material.mover);
    let landed = [capturers].into_iter().chain(forces::crowned(capturers));
    let captured = landed.flat_map(move |opponent| {
        forces::remainders(victims).map(move |mover| Material { mover, opponent })
    });
    captured.filter(move |&smaller| catalogue.leads_into(material.pieces(), smaller))
}

/// The steps that the men of both sides have left. A unit reads only the wave before its own.
pub(super) fn wave(catalogue: &Catalogue, unit: Unit) -> u32 {
    unit.0.iter().map(|&id| catalogue.steps_left(id)).sum()
}

/// About the number of positions in a unit: its share of the cells of its materials.
pub(super) fn positions_in(catalogue: &Catalogue, unit: Unit) -> f64 {
    let share = |id| {
        let slots = |id| catalogue.slots(id) as f64;
        slots(id) / catalogue.level(id).0.ids().map(slots).sum::<f64>()
    };
    let positions = unit
        .shards()
        .map(|shard| position_count(catalogue.variant, shard.material(catalogue)) as f64);
    positions.sum::<f64>() * share(unit.0[0]) * share(unit.0[1])
}

impl Plan {
    /// Plans the least work that gives the `wanted` shards of some materials, which must include all
    /// that they lead to. `is_saved` tells whether a matrix can be had without solving it.
    pub(super) fn new(
        catalogue: &Catalogue,
        materials: &[Material],
        wanted: impl Fn(ShardId) -> bool,
        is_saved: impl Fn(ShardId) -> bool,
    ) -> Plan {
        let mut plan = Plan::default();
        let mut capturing = HashSet::new();
        // Going backwards, every reader of a unit is known by the time that the unit is reached.
        for (split, mut units) in units_by_split(catalogue, materials).into_iter().rev() {
            let all_units = units.clone();
            units.reverse();
            units.retain(|unit| {
                let read: Vec<_> = unit
                    .shards()
                    .filter(|&shard| plan.is_read(catalogue, shard))
                    .collect();
                if !unit.shards().any(&wanted) && read.iter().all(|&shard| is_saved(shard)) {
                    plan.inherited.extend(read);
                    return false;
                }
                for shard in unit.shards() {
                    for next in successors(catalogue, shard).into_iter().flatten() {
                        *plan.readers.entry(next).or_default() += 1;
                    }
                    let material = shard.material(catalogue);
                    if capturing.insert(material) {
                        for captured in captured_materials(catalogue, material) {
                            plan.captured_until.entry(captured).or_insert(split);
                        }
                    }
                }
                true
            });
            units.reverse();
            plan.stages.push(Stage {
                split,
                units,
                all_units,
            });
        }
        plan.stages.reverse();
        plan
    }

    /// A plan of some units with one split of the pieces, in order, that inherits all else they read.
    /// `is_read_later` tells whether a unit outside the plan will read a matrix.
    pub(super) fn of_units(
        catalogue: &Catalogue,
        units: Vec<Unit>,
        inherited: Vec<ShardId>,
        mut is_read_later: impl FnMut(ShardId) -> bool,
    ) -> Plan {
        let mut readers = HashMap::new();
        for &unit in &units {
            let kept = unit.shards().filter(|&shard| is_read_later(shard));
            for shard in kept.chain(stepped_into(catalogue, unit)) {
                *readers.entry(shard).or_default() += 1;
            }
        }
        let mut shards = units.iter().flat_map(|unit| unit.shards());
        let stage = Stage {
            split: shards
                .next()
                .map_or_else(Split::default, |shard| Split::of(shard.material(catalogue))),
            all_units: units.clone(),
            units,
        };
        Plan {
            stages: vec![stage],
            readers,
            captured_until: HashMap::new(),
            inherited,
        }
    }

    /// Whether any unit to be solved reads a matrix.
    pub(super) fn is_read(&self, catalogue: &Catalogue, shard: ShardId) -> bool {
        self.readers.contains_key(&shard)
            || self.is_captured_into_after(catalogue, shard, Split::default())
    }

    /// Whether a stage after this one has captures into a matrix.
    fn is_captured_into_after(&self, catalogue: &Catalogue, shard: ShardId, split: Split) -> bool {
        self.captured_until
            .get(&shard.material(catalogue))
            .is_some_and(|&last| last > split)
    }

    /// Whether nothing reads a matrix once a stage has ended.
    pub(super) fn is_spent_after(
        &self,
        catalogue: &Catalogue,
        shard: ShardId,
        stage: &Stage,
    ) -> bool {
        Split::of(shard.material(catalogue)) <= stage.split
            && !self.is_captured_into_after(catalogue, shard, stage.split)
    }

    pub(super) fn units(&self) -> impl Iterator<Item = Unit> {
        self.stages
            .iter()
            .flat_map(|stage| stage.units.iter().copied())
    }
}

/// All units of some materials. Within a split of the pieces they go by the steps that the men have
/// left, across materials, so that only a thin wave of matrices is needed at any time.
pub(super) fn units_by_split(
    catalogue: &Catalogue,
    materials: &[Material],
) -> BTreeMap<Split, Vec<Unit>> {
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    for &material in materials {
        let leading = shards_of(catalogue, material).filter(|shard| shard.rows >= shard.columns);
        stages
            .entry(Split::of(material))
            .or_default()
            .extend(leading.map(Unit::of));
    }
    for units in stages.values_mut() {
        units.sort_by_cached_key(|&unit| {
            let [first, second] = unit
                .0
                .map(|id| (catalogue.force(id).pieces(), catalogue.steps_left(id)));
            let larger = first.max(second);
            (wave(catalogue, unit), larger.1, unit)
        });
    }
    stages
}
