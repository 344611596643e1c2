//! The certificates of a list's rows, in one directory.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crownhead_core::{Bounds, Position};

use super::filing::{Occupant, set_aside, stem_of};
use crate::{Error, Monitor, Progress};

/// A directory in which `N.cert` is always the certificate of row N, whatever lists were proved into it
/// before.
pub struct RowFiles {
    directory: PathBuf,
    /// The files that earlier lists left for each position, until a row takes them.
    unclaimed: HashMap<Position, Vec<(PathBuf, Bounds)>>,
}

impl RowFiles {
    /// Makes the directory, or finds what it has.
    ///
    /// # Errors
    /// If it cannot be made or listed.
    pub fn open(directory: &Path) -> Result<RowFiles, Error> {
        let failed = |error| Error::io(directory, &error);
        fs::create_dir_all(directory).map_err(failed)?;
        let mut unclaimed: HashMap<_, Vec<_>> = HashMap::new();
        for entry in fs::read_dir(directory).map_err(failed)? {
            let path = entry.map_err(failed)?.path();
            let name = path
                .file_name()
                .and_then(|it| it.to_str()?.strip_suffix(".cert"));
            // A file that the user has named stays where it is.
            if let Some(name) = name
                && let Occupant::Proof(root, conclusion) = Occupant::of(&path)
                && (name.parse::<u64>().is_ok() || name.starts_with(&stem_of(&root)))
            {
                unclaimed
                    .entry(root)
                    .or_default()
                    .push((path, conclusion.into()));
            }
        }
        let directory = directory.to_owned();
        Ok(RowFiles {
            directory,
            unclaimed,
        })
    }

    /// The file of a row, which is counted from 1. The strongest earlier certificate of the row's position
    /// is moved there, and any other is set aside. A row that gives no position has `None`.
    ///
    /// # Errors
    /// If a file cannot be renamed.
    pub fn claim(
        &mut self,
        row: u64,
        position: Option<Position>,
        monitor: &Monitor,
    ) -> Result<PathBuf, Error> {
        let file = self.directory.join(format!("{row}.cert"));
        let earlier = position.and_then(|root| {
            let own = self.unclaimed.get_mut(&root)?;
            own.sort_by_key(|(path, value)| (value.exact().is_some(), *path == file));
            own.pop().map(|(path, _)| path)
        });
        if earlier.as_ref() == Some(&file) {
            return Ok(file);
        }
        let occupant = Occupant::of(&file);
        if occupant != Occupant::NoProof {
            let aside = set_aside(&file, occupant, monitor)?;
            let same = occupant
                .root()
                .and_then(|root| self.unclaimed.get_mut(&root));
            if let Some(moved) = same.into_iter().flatten().find(|it| it.0 == file) {
                moved.0 = aside;
            }
        }
        if let Some(earlier) = earlier {
            fs::rename(&earlier, &file).map_err(|error| Error::io(&earlier, &error))?;
            monitor.report(Progress::SetAside(&earlier, &file));
        }
        Ok(file)
    }
}
