//! Does one of the [jobs](crate::jobs) that a manager has handed out.

use std::path::Path;

use crownhead_certificate::lemmas::{LemmaSet, union};
use crownhead_certificate::{Aim, Checker, Error as Rejection};
use crownhead_core::Position;
use crownhead_tables::Tables;

use crate::facing::searched;
use crate::jobs::{Assignment, JobBatch, MAX_COSTS};
use crate::manager::Manager;
use crate::store;
use crate::{Error, Event, Options};

/// Does a job of the proof of `root` that is saved in `state`, within the limits of `options`, and
/// returns the nodes searched. That is `None` if the job was done already, or is no longer wanted.
///
/// Any number of jobs may run at once, duplicates among them. [`Options::state`],
/// [`Options::hand_out`], [`Options::claim`], [`Options::given`] and [`Options::seed`] are not used.
///
/// # Errors
/// If the proof never handed out this job, or did so with a table that is missing here, and
/// otherwise as [`prove`](crate::prove).
pub fn run_job(
    root: &Position,
    state: &Path,
    id: &str,
    tables: &Tables,
    options: &Options,
    report: &mut dyn FnMut(Event),
) -> Result<Option<u64>, Error> {
    let batch = JobBatch::load(state, root)?;
    let task = batch.find(id)?;
    let Some(task) = task.filter(|task| !batch.findings_file(task, tables).is_whole()) else {
        return Ok(None);
    };
    batch.require_tables(tables)?;
    let mut options = options.clone();
    (options.state, options.hand_out, options.seed) = (None, None, Vec::new());
    options.spare_states.clear();
    let mut work = |earlier: Option<&Assignment>| {
        let mut manager = Manager::new(task.position(), tables, &options)?;
        manager.context.store.borrow(state)?;
        let earlier = earlier.map(|earlier| batch.graph_file(earlier, tables));
        manager.search_question(task.claim, earlier.as_ref(), report)?;
        publish(&batch, task, &manager, tables)?;
        Ok(Some(manager.nodes()))
    };
    match work(batch.forerunner(task)) {
        // An inherited graph may be unsound, and must not fail the job for ever.
        Err(Error::Check(Rejection::Invalid { .. })) => work(None),
        // The manager clears away the drafts of a job that a duplicate has finished.
        Err(Error::Io { .. }) if JobBatch::load(state, root)?.find(id)?.is_none() => Ok(None),
        outcome => outcome,
    }
}

/// The findings come last, since they mark the job as done.
fn publish(
    batch: &JobBatch,
    task: &Assignment,
    manager: &Manager<'_>,
    tables: &Tables,
) -> Result<(), Error> {
    let draft = |path: &Path| path.with_extension(format!("{:016x}.new", fastrand::u64(..)));
    let (graph, store) = (&manager.context.graph, &manager.context.store);
    for claim in [Aim::Hold, Aim::Win].map(searched) {
        let own = store.collect(
            claim,
            union(store.own_sets(claim).iter().map(LemmaSet::iter)),
        )?;
        let checked = Checker::new(tables, 0).check_lemmas(&own, &store.sets());
        checked.map_err(Error::Check)?;
        let path = batch.lemmas_file(task, claim);
        if !own.is_empty() {
            store::publish(&own, &draft(&path), &path)?;
        }
    }
    if !manager.is_settled() {
        let file = batch.graph_file(task, tables);
        file.save(&draft(&file.path), graph, manager.saved_entries())?;
    }
    let file = batch.findings_file(task, tables);
    file.save(&draft(&file.path), graph, MAX_COSTS)
}
