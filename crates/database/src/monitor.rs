//! Progress and cancellation, which every job takes.

use std::path::Path;

use crownhead_core::Position;
use crownhead_prover::{PlannedPiece, Snapshot};
use crownhead_system::Cancel;

use crate::{Best, Built, Error, ErrorKind};

/// A part of a job whose size is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Work {
    /// Positions are solved for new tables.
    Building,
    /// Tables are read for their checksums.
    Checksums,
    /// Tables are sampled against the reference rules.
    Sampling,
    /// Positions are solved again, to compare them with the tables.
    Recounting,
    /// Positions are solved for a line of best play through a long ending.
    SolvingTile,
    /// Positions of a material are selected.
    Selecting,
    /// A batch of positions is probed.
    Probing,
    /// The records of a file are audited. The total of a large file is an estimate.
    Auditing,
}

/// The news of a job. It may come from any thread, many times a second.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// So much of the work is done, out of so much.
    Working(Work, u64, u64),
    /// Another build is at work in the directory, and this one waits for it to end.
    WaitingForLock,
    /// This file will be built again. The words say why, as `is truncated` does.
    Rebuilding(&'a Path, &'a str),
    /// A query begins to build the tables of so many positions.
    BuildingForQuery(u128),
    /// It has built them.
    BuiltForQuery(&'a Built),
    /// The search for best play from this position has visited so many others.
    FindingLine(&'a Position, u64),
    /// The generator cannot solve a long ending, for this reason, so the search goes on.
    TileRefused(&'a Error),
    /// The search saved in this directory goes on, with so many positions.
    Resuming(&'a Path, u64),
    /// The search has lasted long enough to be saved, in this directory.
    Saving(&'a Path),
    /// An earlier search of the position left this certificate, which is checked and built on.
    UsingKept(&'a Path),
    /// The state of the search for a proof of this position.
    Proving(&'a Position, &'a Snapshot),
    /// So many lemmas or positions of a certificate have passed the check, of so many if that is known.
    Checking(u64, Option<u64>),
    /// This piece of a large proof has passed its check, and is kept.
    FinishedPiece(&'a PlannedPiece),
    /// A certificate was moved from the first name to the second, so that it is not lost or misplaced.
    SetAside(&'a Path, &'a Path),
    /// A file is not used, for this reason.
    PassedOver(&'a Error),
    /// Something went wrong that the job gets over. It should be shown even where progress is not.
    Warning(&'a Error),
    /// The record of this number is being audited.
    Auditing(u64),
    /// The search for the best move has completed another depth.
    Searching(&'a Best),
}

type Listener<'a> = Box<dyn Fn(Progress<'_>) + Send + Sync + 'a>;

/// Follows a job and can cancel it. The default does neither.
#[derive(Default)]
pub struct Monitor<'a> {
    listener: Option<Listener<'a>>,
    cancel: Cancel,
}

impl<'a> Monitor<'a> {
    /// A monitor that is told the news of each job.
    pub fn new(listener: impl Fn(Progress<'_>) + Send + Sync + 'a) -> Monitor<'a> {
        Monitor {
            listener: Some(Box::new(listener)),
            cancel: Cancel::default(),
        }
    }

    /// Lets this cancel the jobs.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Monitor<'a> {
        Monitor { cancel, ..self }
    }

    /// What cancels the jobs.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// The same for the work that winds a job up, which only a further cancellation ends.
    pub(crate) fn renewed(&self) -> Monitor<'_> {
        Monitor::new(|progress| self.report(progress)).with_cancel(self.cancel.renewed())
    }

    pub(crate) fn report(&self, progress: Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }

    /// Passes on the generator's news.
    pub(crate) fn of_generator(
        &self,
        work: Work,
    ) -> impl Fn(crownhead_generator::Event<'_>) + Sync {
        use crownhead_generator::Event;
        move |event| match event {
            Event::WaitingForLock => self.report(Progress::WaitingForLock),
            Event::Rebuilding(error) => self.report(Progress::Rebuilding(
                error.path(),
                &error.fault().to_string(),
            )),
            Event::Progress { done, total } => self.report(Progress::Working(work, done, total)),
            _ => {}
        }
    }

    pub(crate) fn go_on(&self) -> Result<(), Error> {
        match self.cancel.is_cancelled() {
            true => Err(ErrorKind::Cancelled.because("the job was cancelled")),
            false => Ok(()),
        }
    }
}
