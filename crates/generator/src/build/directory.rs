//! Looks after a variant's folder: its lock, its damaged files and its spent scratch.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crownhead_core::{Material, Variant};
use crownhead_tables::internal::{TableFile, table_path};
use crownhead_tables::{BoundLimits, Fault, Metric, Tables};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::scratch::{Scratch, names_in};
use crate::options::Observer;
use crate::side::Catalogue;
use crate::{Error, Event, Goal, Options};

const LOCK_RETRY_TIME: Duration = Duration::from_millis(50);
const SCRATCH_PREFIX: &str = "scratch-";
pub(super) const RECOUNT_SCRATCH: &str = "scratch-recount";
/// The scratch file that lists the tables of its build, one a line: its file name, and for a bound
/// table the [fields](BoundLimits::fields) of its limits.
pub(super) const MANIFEST: &str = "tables";

pub(super) fn manifest_of(goal: &Goal, metric: Metric) -> String {
    let line = |&material: &Material| {
        let limits = goal.bound_limits().and_then(|limits| limits.of(material));
        let fields = limits.into_iter().flat_map(BoundLimits::fields);
        let numbers = String::from_iter(fields.map(|(_, number)| format!(" {number}")));
        format!("{material}.{metric}{numbers}\n")
    };
    goal.materials_with(metric).iter().map(line).collect()
}

/// Each goal has its own scratch, so that no other command can spoil an interrupted build. Another
/// `seed` gives the same goal another.
pub(super) fn scratch_of(db: &Path, goal: &Goal, metric: Metric, seed: u64) -> Scratch {
    let hash = xxh3_64_with_seed(manifest_of(goal, metric).as_bytes(), seed);
    let name = format!("{SCRATCH_PREFIX}{hash:016x}");
    Scratch::at(db.join(goal.variant.name()).join(name))
}

/// Whether a table is there that proves all that a line of a manifest asks for.
fn is_present(line: &str, tables: &Tables) -> Option<bool> {
    let (label, rest) = line.split_once('.')?;
    let material = label.parse::<Material>().ok()?.in_variant(tables.variant());
    match rest.split(' ').collect::<Vec<_>>()[..] {
        [metric] => Some(tables.has(material, Metric::named(metric)?)),
        ["wdl", kings, exact, ref layers @ ..] => {
            let layer = |place: usize| layers.get(place)?.parse().ok();
            let limits = BoundLimits::new(kings.parse().ok()?, exact.parse().ok()?)
                .with_layers(layer(0), layer(1));
            Some(tables.has_within(material, limits))
        }
        _ => None,
    }
}

/// Whether a file is exact, or has bounds at least as good as those that the build would give it.
pub(super) fn proves_enough(catalogue: &Catalogue, file: &TableFile) -> bool {
    let (header, wanted) = (file.header(), catalogue.limits_of(file.header().material));
    header
        .limits
        .is_none_or(|own| wanted.is_some_and(|wanted| own.includes(wanted)))
}

pub(super) fn open_table(
    db: &Path,
    catalogue: &Catalogue,
    material: Material,
    metric: Metric,
) -> Result<TableFile, crownhead_tables::Error> {
    let sides =
        [material.mover, material.opponent].map(|force| Arc::clone(&catalogue.side(force).index));
    let path = table_path(db, catalogue.variant, material, metric);
    TableFile::open(&path, catalogue.variant, metric, sides)
}

/// The materials without a sound file that proves enough, and any damage found. A file that
/// cannot be read may well be sound, so that is an error.
pub(super) fn unusable(
    db: &Path,
    catalogue: &Catalogue,
    materials: &[Material],
    metric: Metric,
) -> Result<(Vec<Material>, Vec<crownhead_tables::Error>), Error> {
    let check = |&material: &Material| {
        let damage = match open_table(db, catalogue, material, metric) {
            Ok(file) if !proves_enough(catalogue, &file) => return Some(Ok((material, None))),
            file => file.and_then(|file| file.verify(false)).err()?,
        };
        Some(match damage.fault() {
            Fault::Io(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok((material, None))
            }
            Fault::Io(_) => Err(damage.into()),
            _ => Ok((material, Some(damage))),
        })
    };
    let found: Result<(_, Vec<_>), Error> = materials.par_iter().filter_map(check).collect();
    found.map(|(missing, damage)| (missing, damage.into_iter().flatten().collect()))
}

/// Takes the variant's directory for one build. The lock ends with the file or with the process.
pub(super) fn lock_directory(
    db: &Path,
    variant: Variant,
    options: &Options,
    observer: Observer<'_>,
) -> Result<File, Error> {
    let directory = db.join(variant.name());
    fs::create_dir_all(&directory).map_err(Error::io("create", &directory))?;
    let path = directory.join(".lock");
    let file = crownhead_system::lock_file(&path).map_err(Error::io("create", &path))?;
    let is_taken = || match file.try_lock() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", &path)(cause)),
    };
    if is_taken()? {
        observer(Event::WaitingForLock);
        // A wait inside the system could not be cancelled.
        while is_taken()? {
            options.go_on()?;
            std::thread::sleep(LOCK_RETRY_TIME);
        }
    }
    Ok(file)
}

/// A sound file that is not this table may be worth much to its owner, so it is renamed, not replaced.
pub(super) fn set_aside(damage: &crownhead_tables::Error) -> Result<(), Error> {
    if !matches!(
        damage.fault(),
        Fault::Foreign | Fault::NewerFormat(_) | Fault::Misplaced(_)
    ) {
        return Ok(());
    }
    let mut names = (1..).map(|number| format!("{}.replaced-{number}", damage.path().display()));
    let unused = names.find(|name| !Path::new(name).exists());
    fs::rename(damage.path(), unused.unwrap_or_default()).map_err(Error::io("move", damage.path()))
}

/// Removes the scratch of every build whose tables are all there, by whatever command.
pub(super) fn remove_spent_scratch(db: &Path, variant: Variant) {
    let directory = db.join(variant.name());
    let Ok(present) = Tables::open(db, variant) else {
        return;
    };
    for name in names_in(&directory).iter().filter(|name| is_scratch(name)) {
        let scratch = Scratch::at(directory.join(name));
        let is_done = |list: &[u8]| {
            String::from_utf8_lossy(list)
                .lines()
                .all(|line| is_present(line, &present) == Some(true))
        };
        // Only a stopped recount leaves files without a manifest.
        let is_spent = !scratch.names().contains(MANIFEST)
            || scratch
                .open_checked(MANIFEST)
                .is_some_and(|manifest| is_done(manifest.payload()));
        if is_spent {
            fs::remove_dir_all(&scratch.directory).ok();
        }
    }
}

pub(super) fn has_scratch(db: &Path, variant: Variant) -> bool {
    names_in(&db.join(variant.name()))
        .iter()
        .any(|name| is_scratch(name))
}

/// Only names that we give are taken for scratch, since scratch gets deleted.
fn is_scratch(name: &str) -> bool {
    let is_hash =
        |rest: &str| rest.len() == 16 && rest.bytes().all(|digit| digit.is_ascii_hexdigit());
    name == RECOUNT_SCRATCH || name.strip_prefix(SCRATCH_PREFIX).is_some_and(is_hash)
}
