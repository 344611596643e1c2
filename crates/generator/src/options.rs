use crownhead_core::Material;
use crownhead_system::Cancel;
use crownhead_tables::Metric;

use crate::{Error, VectorLevel};

/// How to run a build. No option changes the files that it writes.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A ceiling in bytes on the memory that the system cannot take back: anonymous memory and dirty
    /// mapped pages. The default is [`default_memory`](crate::default_memory).
    pub memory: Option<u64>,
    /// The instructions to use. By default, the best that the CPU has.
    pub vector_level: Option<VectorLevel>,
    /// Ends the build with [`Error::Cancelled`] once the units at work
    /// are solved, or while it waits for another build.
    pub cancel: Cancel,
}

impl Options {
    pub(crate) fn go_on(&self) -> Result<(), Error> {
        match self.cancel.is_cancelled() {
            true => Err(Error::Cancelled),
            false => Ok(()),
        }
    }
}

/// What a build reports as it goes, from any of its threads.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Another build is at work in the directory, and this one waits for it to end.
    WaitingForLock,
    /// A file is unusable, and will be built again.
    Rebuilding(&'a crownhead_tables::Error),
    /// Positions solved in this run. Each metric starts again from 0.
    Progress {
        /// Those solved so far.
        done: u64,
        /// All that it has to solve, counting smaller tables that it needs in full.
        total: u64,
    },
    /// A table is complete and can be probed.
    TableFinished(Material, Metric),
}

/// Receives [`Event`]s.
pub(crate) type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);
