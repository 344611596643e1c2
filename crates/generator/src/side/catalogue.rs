use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crownhead_core::{Force, Material, Variant};
use crownhead_system::lock;
use crownhead_tables::BoundLimits;
use crownhead_tables::internal::SideIndex;

use super::king_sets::KingSets;
use super::{Columns, KingMoves};

/// Masks of larger levels are dropped between uses, which are few.
const MOST_SLOTS_KEPT: u64 = 1 << 17;

/// One level of one force. Within a force, a move leads only to a lower one or the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LevelId(pub(crate) usize);

/// A force, with the lists that all its levels share.
#[derive(Debug)]
pub(crate) struct Side {
    pub(crate) index: Arc<SideIndex>,
    variant: Variant,
    first_level: u32,
    ids: Range<usize>,
    king_sets: OnceLock<KingSets>,
    king_moves: OnceLock<KingMoves>,
}

impl Side {
    pub(crate) fn force(&self) -> Force {
        self.index.force()
    }

    pub(crate) fn stride(&self) -> usize {
        self.index.kings().stride() as usize
    }

    /// The id of a level, if the force has it.
    #[inline(always)]
    pub(crate) fn id(&self, level: u32) -> Option<LevelId> {
        let id = self.ids.start + level.checked_sub(self.first_level)? as usize;
        (id < self.ids.end).then_some(LevelId(id))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = LevelId> + Clone + use<> {
        self.ids.clone().map(LevelId)
    }

    pub(crate) fn king_sets(&self) -> &KingSets {
        self.king_sets
            .get_or_init(|| KingSets::new(self.variant, self.index.kings()))
    }

    pub(crate) fn king_moves(&self) -> &KingMoves {
        // Built outside the cell: a thread that waits for rayon may take up a task that asks again.
        self.king_moves.get().unwrap_or_else(|| {
            let moves = KingMoves::new(
                self.variant,
                self.index.kings(),
                &self.king_sets().placements,
            );
            self.king_moves.get_or_init(|| moves)
        })
    }
}

#[derive(Debug, Default)]
struct CachedColumns {
    in_use: Weak<Columns>,
    kept: Option<Arc<Columns>>,
}

/// Every force of a build, and a number for each of their levels.
#[derive(Debug)]
pub(crate) struct Catalogue {
    pub(crate) variant: Variant,
    limits: Option<BoundLimits>,
    sides: Vec<Side>,
    by_force: HashMap<Force, usize>,
    /// For each id, its place in `sides` and its level.
    levels: Vec<(usize, u32)>,
    columns: Vec<Mutex<CachedColumns>>,
}

impl Catalogue {
    /// `forces` must hold whatever crowning or losing a piece makes of a force that is solved.
    pub(crate) fn new(
        variant: Variant,
        forces: &BTreeSet<Force>,
        limits: Option<BoundLimits>,
    ) -> Catalogue {
        let (mut sides, mut levels, mut by_force) = (Vec::new(), Vec::new(), HashMap::new());
        for &force in forces {
            let (index, first_id) = (Arc::new(SideIndex::new(variant, force)), levels.len());
            levels.extend(index.levels().map(|level| (sides.len(), level)));
            by_force.insert(force, sides.len());
            sides.push(Side {
                first_level: *index.levels().start(),
                ids: first_id..levels.len(),
                index,
                variant,
                king_sets: OnceLock::new(),
                king_moves: OnceLock::new(),
            });
        }
        let columns = levels.iter().map(|_| Mutex::default()).collect();
        Catalogue {
            variant,
            limits,
            sides,
            by_force,
            levels,
            columns,
        }
    }

    /// Whether a material is solved. If not, either side may win any of its positions.
    pub(crate) fn covers(&self, material: Material) -> bool {
        self.limits.is_none_or(|limits| limits.covers(material))
    }

    /// Whether the captures of a material of so many pieces use the values of a smaller one.
    pub(crate) fn leads_into(&self, pieces: u32, smaller: Material) -> bool {
        (self.limits).is_none_or(|limits| limits.leads_into(pieces, smaller))
    }

    /// The limits of a material that is solved only for bounds.
    pub(crate) fn limits_of(&self, material: Material) -> Option<BoundLimits> {
        self.limits?.of(material)
    }

    pub(crate) fn level_count(&self) -> usize {
        self.levels.len()
    }

    pub(crate) fn side(&self, force: Force) -> &Side {
        &self.sides[self.by_force[&force]]
    }

    /// The side after one of its men is crowned, if it has a man and is itself solved.
    pub(crate) fn crowned(&self, side: &Side) -> Option<&Side> {
        let place = self.by_force.get(&crate::forces::crowned(side.force())?);
        place.map(|&place| &self.sides[place])
    }

    /// The force of an id, and its level.
    pub(crate) fn level(&self, id: LevelId) -> (&Side, u32) {
        let (side, level) = self.levels[id.0];
        (&self.sides[side], level)
    }

    pub(crate) fn force(&self, id: LevelId) -> Force {
        self.level(id).0.force()
    }

    pub(crate) fn slots(&self, id: LevelId) -> u64 {
        let (side, level) = self.level(id);
        side.index.slots(level)
    }

    /// The levels that a man's quiet move can lead to from this one: by a step, and by a crowning.
    pub(crate) fn successors(&self, id: LevelId) -> [Option<LevelId>; 2] {
        let (side, level) = self.level(id);
        let crowned = self.crowned(side);
        match level.checked_sub(1) {
            Some(next) => [side.id(next), crowned.and_then(|crowned| crowned.id(next))],
            None => [None, crowned.and_then(|crowned| crowned.id(0))],
        }
    }

    /// A number that each of a level's [`successors`](Self::successors) has one less of.
    pub(crate) fn steps_left(&self, id: LevelId) -> u32 {
        let (side, level) = self.level(id);
        if side.index.has_single_level() {
            side.force().men.into()
        } else {
            level
        }
    }

    /// The masks of a level. Building them asks only for smaller forces, so the locks cannot cycle.
    pub(crate) fn columns(&self, id: LevelId) -> Arc<Columns> {
        let mut cached = lock(&self.columns[id.0]);
        cached.in_use.upgrade().unwrap_or_else(|| {
            let columns = Arc::new(Columns::new(self, id));
            cached.in_use = Arc::downgrade(&columns);
            cached.kept = (self.slots(id) <= MOST_SLOTS_KEPT).then(|| Arc::clone(&columns));
            columns
        })
    }

    /// A bound on the memory that the masks of a level take, with those of the levels below it.
    pub(crate) fn column_bytes(&self, id: LevelId) -> u64 {
        self.slots(id) * u64::from(self.variant.board().squares().len()) * 3 / 2
    }

    /// A bound on the memory that the lists and the kept masks of some forces take once all are built.
    pub(crate) fn lasting_bytes(&self, is_used: impl Fn(Force) -> bool) -> u64 {
        let used = self.sides.iter().filter(|side| is_used(side.force()));
        let lists = used.clone().map(|side| {
            let movers = u32::from(side.force().kings + side.force().royals);
            side.index.kings().stride() * (4 * KingMoves::degree(self.variant, movers) as u64 + 32)
        });
        let kept = used
            .flat_map(Side::ids)
            .filter(|&id| self.slots(id) <= MOST_SLOTS_KEPT);
        lists
            .chain(kept.map(|id| self.column_bytes(id) / 3 * 2))
            .fold(0, u64::saturating_add)
    }
}
