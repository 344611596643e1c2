//! Puts finished tables in their places. That is mostly waiting for the disk, so it has a thread of
//! its own and no solver waits with it.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use crownhead_core::Material;
use crownhead_system::Draft;
use crownhead_tables::Metric;

use super::scratch::Scratch;
use crate::options::Observer;
use crate::{Error, Event};

/// A whole table, written in the scratch directory.
pub(super) struct WrittenTable {
    pub(super) table: (Material, Metric),
    pub(super) name: String,
    pub(super) bytes: u64,
    pub(super) destination: PathBuf,
    /// The scratch files that it was made from.
    pub(super) parts: Vec<String>,
}

/// Makes each table appear complete or not at all, even across a power cut. Returns their size.
pub(super) fn install_all(
    drafts: Receiver<WrittenTable>,
    scratch: &Scratch,
    observer: Observer<'_>,
) -> Result<u64, Error> {
    let mut bytes = 0;
    for draft in drafts {
        Draft::written(&scratch.directory.join(&draft.name))
            .and_then(|file| file.publish(&draft.destination))
            .map_err(Error::io("write", &draft.destination))?;
        draft.parts.iter().for_each(|name| scratch.remove(name));
        bytes += draft.bytes;
        observer(Event::TableFinished(draft.table.0, draft.table.1));
    }
    Ok(bytes)
}
