//! What is known beyond the tables with nobody asking: the certificates that are kept in the database
//! directory, and the record. Each is read when a position first needs it.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crownhead_certificate::{Guide, Piece};
use crownhead_core::Variant;
use crownhead_system::lock;
use crownhead_tables::Tables;

use crate::prove::{KEPT_FOLDER, Occupant};
use crate::{Database, Error, ErrorKind, Monitor, Progress};

/// No lock is held while a value loads, since that runs on the threads that may be asking for it.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_load(
        &self,
        key: K,
        is_current: impl Fn(&V) -> bool,
        load: impl FnOnce() -> Result<V, Error>,
    ) -> Result<V, Error> {
        let kept = lock(&self.0).get(&key).filter(|it| is_current(it)).cloned();
        kept.map_or_else(
            || load().inspect(|value| drop(lock(&self.0).insert(key, value.clone()))),
            Ok,
        )
    }
}

/// A guide, if one could be made with these tables from a file that was written at this time.
type MadeGuide = (Arc<Tables>, Option<SystemTime>, Option<Arc<Guide>>);

#[derive(Default)]
pub(crate) struct Known {
    pub record: Memo<Variant, Arc<Vec<Piece>>>,
    of_record: Memo<Variant, MadeGuide>,
    of_kept: Memo<PathBuf, MadeGuide>,
}

impl Database {
    /// The guides that may speak of a game's positions with at least so many pieces, the surest first.
    pub(crate) fn known_guides(
        &self,
        tables: &Arc<Tables>,
        pieces: u32,
        monitor: &Monitor,
    ) -> Result<Vec<Arc<Guide>>, Error> {
        let (variant, mut guides) = (tables.variant(), self.used.to_vec());
        let listing = std::fs::read_dir(self.directory().join(KEPT_FOLDER));
        let mut files = Vec::from_iter(listing.into_iter().flatten().flatten().map(|it| it.path()));
        files.retain(|file| file.extension().is_some_and(|it| it == "cert"));
        files.sort();
        for file in files {
            let root = Occupant::of(&file).root();
            if root.is_some_and(|root| root.variant() == variant && root.occupied().len() >= pieces)
            {
                guides.extend(self.guide_of_kept(&file, tables, monitor)?);
            }
        }
        let is_current = |made: &MadeGuide| Arc::ptr_eq(&made.0, tables);
        let (.., record) = self.known.of_record.get_or_load(variant, is_current, || {
            let tops = self.record_of(variant)?;
            let guide =
                (!tops.is_empty()).then(|| Guide::of_record(&tops, Arc::clone(tables)).into());
            Ok((Arc::clone(tables), None, guide))
        })?;
        guides.extend(record);
        Ok(guides)
    }

    /// One that cannot be used is passed over with a note, since nobody asked for it.
    fn guide_of_kept(
        &self,
        file: &Path,
        tables: &Arc<Tables>,
        monitor: &Monitor,
    ) -> Result<Option<Arc<Guide>>, Error> {
        let time = file.metadata().and_then(|data| data.modified()).ok();
        let is_current = |made: &MadeGuide| Arc::ptr_eq(&made.0, tables) && made.1 == time;
        let made = self
            .known
            .of_kept
            .get_or_load(file.to_owned(), is_current, || {
                let guide = match self.accept_file(file, monitor) {
                    Ok(proof) => Some(
                        Guide::new(&proof, Arc::clone(tables))
                            .only_near_lemmas()
                            .into(),
                    ),
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    Err(error) => {
                        monitor.report(Progress::PassedOver(&error));
                        None
                    }
                };
                Ok((Arc::clone(tables), time, guide))
            });
        match made {
            Err(error) if error.kind() == ErrorKind::Cancelled => Ok(None),
            made => Ok(made?.2),
        }
    }
}
