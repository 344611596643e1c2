//! Which units a build must solve, in what order, and how long each matrix is needed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crownhead_core::Material;
use crownhead_tables::position_count;

use super::split::Split;
use crate::forces;
use crate::matrix::ShardId;
use crate::side::Catalogue;
use crate::unit::Unit;

/// Threads wait for each other between phases, so a phase has several waves.
const WAVES_A_PHASE: u32 = 3;

/// The units with one split of the pieces. Their captures lead only into earlier stages.
pub(super) struct Stage {
    pub(super) split: Split,
    /// The units to solve, each after those that its men's moves lead to.
    pub(super) units: Vec<Unit>,
    /// All its units, whether or not they are to be solved.
    pub(super) all_units: Vec<Unit>,
}

/// Some units of a stage, after which the matrices that no later capture leads into are let go.
pub(super) struct Phase<'a> {
    pub(super) split: Split,
    pub(super) units: &'a [Unit],
    /// The wave at which the stage goes on, if it does.
    next_wave: Option<u32>,
}

/// Which matrices of a material the captures of a plan may lead into, and for how long.
#[derive(Clone, Copy)]
struct Captures {
    least_wave: u32,
    last_stage: Split,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) stages: Vec<Stage>,
    /// For each matrix, how many shards to be solved have a man's move into it.
    pub(super) readers: HashMap<ShardId, u32>,
    captures: HashMap<Material, Captures>,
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

/// No capture from a wave of a split leads into an earlier wave of a material than this. The steps of a
/// victim and the two that its capturer saves are together at most the rows of the board.
fn least_wave_after(catalogue: &Catalogue, (split, wave): (Split, u32), left: Material) -> u32 {
    let jumps = split.pieces().saturating_sub(left.pieces());
    // The men of a side with a single level count for one step each, wherever they stand.
    let sides = [left.mover, left.opponent].map(|force| catalogue.side(force));
    let unlevelled = sides.iter().filter(|side| side.index.has_single_level());
    let men: u32 = unlevelled.map(|side| u32::from(side.force().men)).sum();
    wave.saturating_sub((jumps + men) * catalogue.variant.board().size())
}

impl Stage {
    /// Its phases. Only the matrices under bound tables are large enough to be worth several.
    fn phases(&self, catalogue: &Catalogue) -> Vec<Phase<'_>> {
        let mut shards = self.units.iter().flat_map(|unit| unit.shards());
        let is_whole = !shards.any(|it| catalogue.limits_of(it.material(catalogue)).is_some());
        let phase_of = |unit: &Unit| wave(catalogue, *unit) / WAVES_A_PHASE;
        let (mut phases, mut rest) = (Vec::new(), &self.units[..]);
        loop {
            let is_first = |unit: &&Unit| is_whole || phase_of(unit) == phase_of(&rest[0]);
            let units;
            (units, rest) = rest.split_at(rest.iter().take_while(is_first).count());
            phases.push(Phase {
                split: self.split,
                units,
                next_wave: rest.iter().map(|&unit| wave(catalogue, unit)).min(),
            });
            if rest.is_empty() {
                return phases;
            }
        }
    }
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
        // Going backwards, every reader of a unit is known by the time that the unit is reached.
        for (split, mut units) in units_by_split(catalogue, materials).into_iter().rev() {
            let (all_units, mut capturing) = (units.clone(), BTreeSet::new());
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
                    capturing.insert(shard.material(catalogue));
                }
                true
            });
            units.reverse();
            let first = (split, units.first().map_or(0, |&it| wave(catalogue, it)));
            for left in (capturing.iter()).flat_map(|&it| captured_materials(catalogue, it)) {
                let least_wave = least_wave_after(catalogue, first, left);
                let captures = plan.captures.entry(left).or_insert(Captures {
                    least_wave,
                    last_stage: split,
                });
                captures.least_wave = captures.least_wave.min(least_wave);
            }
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
            captures: HashMap::new(),
            inherited,
        }
    }

    /// Whether any unit to be solved reads a matrix.
    pub(super) fn is_read(&self, catalogue: &Catalogue, shard: ShardId) -> bool {
        let captures = self.captures.get(&shard.material(catalogue));
        self.readers.contains_key(&shard)
            || captures.is_some_and(|it| wave(catalogue, Unit::of(shard)) >= it.least_wave)
    }

    /// Whether nothing reads a matrix once a stage has ended.
    pub(super) fn is_spent_after(
        &self,
        catalogue: &Catalogue,
        shard: ShardId,
        stage: Split,
    ) -> bool {
        let material = shard.material(catalogue);
        let captures = self.captures.get(&material);
        Split::of(material) <= stage && captures.is_none_or(|it| it.last_stage <= stage)
    }

    /// The same for a phase.
    pub(super) fn is_passed(&self, catalogue: &Catalogue, shard: ShardId, phase: &Phase) -> bool {
        let material = shard.material(catalogue);
        let is_out_of_reach = |next| {
            let least_wave = least_wave_after(catalogue, (phase.split, next), material);
            Split::of(material) < phase.split && wave(catalogue, Unit::of(shard)) < least_wave
        };
        self.is_spent_after(catalogue, shard, phase.split)
            && phase.next_wave.is_none_or(is_out_of_reach)
    }

    pub(super) fn phases(&self, catalogue: &Catalogue) -> Vec<Phase<'_>> {
        Vec::from_iter(self.stages.iter().flat_map(|it| it.phases(catalogue)))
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
