//! Works out from the files which units are still to be solved.
//!
//! A unit is *pending* if a table lacks its part, or a pending unit reads a matrix of it that is not
//! there. So a matrix that was removed after its last reader leaves its unit done, and one that was
//! lost before then makes it pending again.
//!
//! Other jobs change the directory meanwhile. A file is removed only after those that make it
//! needless have appeared, so they are looked for in that order. "Done" then always holds, and a
//! stale "pending" costs only repeated work or a second look.

use std::collections::{HashMap, HashSet};

use crownhead_core::Material;

use super::site::Site;
use crate::build::plan::{captured_materials, shards_of};
use crate::build::scratch::ShardFile;
use crate::matrix::ShardId;
use crate::side::LevelId;
use crate::unit::Unit;

/// After asking for this many files one by one, it is cheaper to list the directory.
const LOOKUPS_BEFORE_LISTING: u32 = 2048;

pub(super) struct Survey<'a> {
    site: &'a Site<'a>,
    /// For each level, those from which a man's move leads to it.
    predecessors: Vec<Vec<LevelId>>,
    /// For each material of the goal, those with a capture into it.
    capturers: HashMap<Material, Vec<Material>>,
    published: HashSet<Material>,
    lookups: u32,
    listing: Option<HashSet<String>>,
    units: HashMap<Unit, bool>,
    materials: HashMap<Material, bool>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(site: &'a Site<'a>) -> Survey<'a> {
        let (catalogue, materials) = (site.catalogue, site.materials());
        let mut predecessors = vec![Vec::new(); catalogue.level_count()];
        for id in (0..catalogue.level_count()).map(LevelId) {
            for next in catalogue.successors(id).into_iter().flatten() {
                predecessors[next.0].push(id);
            }
        }
        let mut capturers: HashMap<_, _> = materials
            .iter()
            .map(|&material| (material, Vec::new()))
            .collect();
        for &material in materials.iter().rev() {
            for smaller in captured_materials(catalogue, material) {
                capturers.entry(smaller).or_default().push(material);
            }
        }
        Survey {
            site,
            predecessors,
            capturers,
            published: HashSet::new(),
            lookups: 0,
            listing: None,
            units: HashMap::new(),
            materials: HashMap::new(),
        }
    }

    pub(super) fn is_pending(&mut self, unit: Unit) -> bool {
        if let Some(&known) = self.units.get(&unit) {
            return known;
        }
        let is_pending = self.lacking(unit).is_some();
        self.units.insert(unit, is_pending);
        is_pending
    }

    /// A file that makes a unit pending.
    pub(super) fn lacking(&mut self, unit: Unit) -> Option<(ShardFile, ShardId)> {
        if let Some(shard) = unit.shards().find(|&shard| self.lacks_part(shard)) {
            return Some((ShardFile::Part, shard));
        }
        let shard = unit.shards().find(|&shard| self.lacks_matrix(shard))?;
        Some((ShardFile::Matrix, shard))
    }

    /// Whether a shard has still to be encoded for its table.
    pub(super) fn lacks_part(&mut self, shard: ShardId) -> bool {
        let material = shard.material(self.site.catalogue);
        if self.published.contains(&material) || self.was_seen(ShardFile::Part, shard) {
            return false;
        }
        if self.has_appeared(ShardFile::Part, shard) {
            return false;
        }
        !(self.site.is_published(material) && self.published.insert(material))
    }

    fn lacks_matrix(&mut self, shard: ShardId) -> bool {
        !self.was_seen(ShardFile::Matrix, shard)
            && self.is_read(shard)
            && !self.has_appeared(ShardFile::Matrix, shard)
    }

    /// Whether a pending unit may read a matrix.
    pub(super) fn is_read(&mut self, shard: ShardId) -> bool {
        let catalogue = self.site.catalogue;
        let is_captured_into = |survey: &mut Self| {
            let capturers = survey.capturers[&shard.material(catalogue)].clone();
            capturers
                .into_iter()
                .any(|material| survey.has_pending(material))
        };
        let is_stepped_into = |survey: &mut Self| {
            survey.predecessors[shard.rows.0]
                .clone()
                .into_iter()
                .any(|rows| {
                    let reader = ShardId { rows, ..shard };
                    survey.capturers.contains_key(&reader.material(catalogue))
                        && survey.is_pending(Unit::of(reader))
                })
        };
        is_captured_into(self) || is_stepped_into(self)
    }

    fn has_pending(&mut self, material: Material) -> bool {
        if let Some(&known) = self.materials.get(&material) {
            return known;
        }
        // The last shard is solved last, so it usually settles the question.
        let shards: Vec<_> = shards_of(self.site.catalogue, material).collect();
        let mut units = shards.into_iter().rev().map(Unit::of);
        let has_pending = units.any(|unit| self.is_pending(unit));
        self.materials.insert(material, has_pending);
        has_pending
    }

    fn was_seen(&mut self, item: ShardFile, shard: ShardId) -> bool {
        self.lookups += 1;
        if self.lookups == LOOKUPS_BEFORE_LISTING {
            self.listing = Some(self.site.scratch.names());
        }
        match &self.listing {
            Some(names) => names.contains(&item.name(self.site.catalogue, shard)),
            None => self.site.path(item, shard).exists(),
        }
    }

    /// Whether a file is there that is newer than the listing.
    fn has_appeared(&self, item: ShardFile, shard: ShardId) -> bool {
        self.listing.is_some() && self.site.path(item, shard).exists()
    }
}
