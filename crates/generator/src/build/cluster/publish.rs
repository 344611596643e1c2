//! The job that joins parts into a table.

use crownhead_core::Material;
use rayon::prelude::*;

use super::site::Site;
use super::upkeep::clear_damage;
use crate::build::directory::unusable;
use crate::build::part::{Part, join_parts};
use crate::build::plan::shards_of;
use crate::build::scratch::{Saved, ShardFile};
use crate::options::Observer;
use crate::{Error, Event};

/// Makes a table appear whole or not at all, even across a power cut. Tells whether it was missing.
pub(super) fn publish(
    site: &Site<'_>,
    material: Material,
    observer: Observer<'_>,
) -> Result<bool, Error> {
    let (catalogue, metric) = (site.catalogue, site.metric);
    let (missing, damage) = unusable(site.db, catalogue, &[material], metric)?;
    for damage in &damage {
        clear_damage(damage, observer)?;
    }
    if !missing.is_empty() {
        site.check_started()?;
        write(site, material)?;
        observer(Event::TableFinished(material, metric));
    }
    for shard in shards_of(catalogue, material) {
        site.scratch.remove(&ShardFile::Part.name(catalogue, shard));
    }
    Ok(!missing.is_empty())
}

fn write(site: &Site<'_>, material: Material) -> Result<(), Error> {
    let shards: Vec<_> = shards_of(site.catalogue, material).collect();
    let saved = shards
        .par_iter()
        .map(|&shard| site.read(ShardFile::Part, shard));
    let saved: Vec<_> = saved.collect::<Result<_, _>>()?;
    let require_whole = || saved.iter().try_for_each(Saved::require_whole);
    let parts = saved.iter().map(|saved| Part::decode(saved.payload()));
    let parts: Option<Vec<_>> = parts.collect();
    require_whole()?;
    let parts = parts.expect("a part is decoded when it is read");
    let draft = site.draft(&format!("{material}.draft"))?;
    let destination = site.table_path(material);
    let table = (site.catalogue, material, site.metric);
    let joined = join_parts(draft.file(), table, &parts);
    require_whole()?;
    let publish = |_| match site.is_published(material) {
        true => Ok(()),
        false => draft.publish(&destination),
    };
    joined
        .and_then(publish)
        .map_err(Error::io("write", &destination))
}
