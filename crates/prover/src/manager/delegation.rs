//! The manager's side of [jobs](crate::jobs): it merges what they return, and hands out more.

use crownhead_certificate::Claim;

use super::Manager;
use crate::graph::{GraphEntry, GraphFile, Key, KeyMap};
use crate::jobs::{Assignment, JobBatch, JobLine, frontier, load_costs};
use crate::schedule::{CLAIMS, Standing};
use crate::{Error, Event, ProofJob, Stop};

impl Manager<'_> {
    /// Runs a proof that has a state directory, and returns the jobs that are waiting to be done.
    pub fn run_saved(
        &mut self,
        batch: &mut JobBatch,
        report: &mut dyn FnMut(Event),
    ) -> Result<(Stop, Vec<ProofJob>), Error> {
        let is_waiting =
            |task: &&Assignment| !batch.findings_file(task, self.context.tables).is_whole();
        let waiting: Vec<ProofJob> = batch
            .current()
            .filter(is_waiting)
            .map(Assignment::job)
            .collect();
        if let Some(count) = self.options.hand_out.filter(|_| !waiting.is_empty()) {
            batch.require_tables(self.context.tables)?;
            return Ok((
                Stop::HandedOut,
                waiting.into_iter().take(count.get()).collect(),
            ));
        }

        let has_jobs = batch.current().next().is_some();
        let file = self.checkpoints.as_ref().map(|it| it.file.clone());
        if let Some(entries) = file.map_or(Ok(None), |file| self.load(&file))? {
            report(Event::Resumed(entries));
        }
        let is_sound = self.merge(batch, report)?;
        let stop = self.run(report)?;
        let jobs = match (stop, self.options.hand_out) {
            // The findings stay until all that they gave is saved, and new jobs would read an old store.
            (Stop::Limit, Some(_)) if self.unsaved.is_some() => return Ok((stop, Vec::new())),
            (Stop::Settled, _) if self.unsaved.is_some() => return Ok((stop, Vec::new())),
            (Stop::Limit, Some(count)) => match self.jobs_of_plan(count.get())? {
                Some(jobs) => jobs,
                None => self.choose_jobs(count.get(), &mut batch.debts)?,
            },
            (Stop::Settled, _) if has_jobs => Vec::new(),
            _ => return Ok((stop, Vec::new())),
        };
        // A false proof may have been inherited, so one rejection drops every saved graph.
        let keeps_graphs = is_sound && !jobs.is_empty();
        batch.advance(jobs, |task| {
            keeps_graphs && Standing::new(&self.context.graph, task.position()).is_open(task.claim)
        })?;
        batch.record_tables(self.context.tables)?;
        let jobs: Vec<ProofJob> = batch.current().map(Assignment::job).collect();
        let stop = if jobs.is_empty() {
            stop
        } else {
            Stop::HandedOut
        };
        Ok((stop, jobs))
    }

    /// Does a job: searches for one claim and its opposite alone, going on from an earlier job's
    /// graph if that can be read. All that is settled then goes to the store.
    pub fn search_question(
        &mut self,
        claim: Claim,
        earlier: Option<&GraphFile>,
        report: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        self.question = Some(claim);
        if earlier.is_some_and(|file| self.load(file).is_err()) {
            self.forget_graph()?;
        }
        self.started = std::time::Instant::now();
        self.run(report)?;
        self.retreat()?;
        self.context.store.flush()
    }

    /// Takes in what the jobs returned, and tells whether all of it could be read.
    fn merge(&mut self, batch: &JobBatch, report: &mut dyn FnMut(Event)) -> Result<bool, Error> {
        let mut is_sound = true;
        for task in batch.current() {
            let costs = load_costs(&batch.findings_file(task, self.context.tables));
            match costs.and_then(|costs| Ok((costs, batch.returned_lemmas(task)?))) {
                Ok((None, _)) => {}
                Ok((Some(costs), sets)) => {
                    sets.iter()
                        .try_for_each(|set| self.context.store.add(set))?;
                    self.context.store.consult();
                    // A job does not say which of the tables it has used.
                    let exact = self.context.tables.materials(crownhead_tables::Metric::Wdl);
                    for material in exact
                        .into_iter()
                        .chain(self.context.tables.bounded_materials())
                    {
                        self.context.store.used_tables.note(material);
                    }
                    self.take_in(task, &costs)?;
                }
                Err(error) => {
                    is_sound = false;
                    let reason = match error {
                        // There is nothing for the user to delete.
                        Error::DamagedState { path, reason } => {
                            format!("{} is damaged: {reason}", path.display())
                        }
                        other => other.to_string(),
                    };
                    report(Event::Rejected(task.job(), reason));
                }
            }
        }
        Ok(is_sound)
    }

    fn take_in(&mut self, task: &Assignment, entries: &KeyMap<GraphEntry>) -> Result<(), Error> {
        // A job's counts include the nodes of the jobs that it went on from.
        let own_key = Key::of_claim(task.position(), task.claim);
        let [known, reported] = [
            self.context.graph.get(own_key),
            entries.get(&own_key).copied(),
        ]
        .map(|entry| entry.map_or(0, |entry| entry.nodes()));
        for (&key, &entry) in entries {
            // Of two costs, the one with more work behind it stands.
            self.insert(key, |own| {
                if entry.work() >= own.work() {
                    own.with_status(entry.status())
                        .with_more_work(entry.nodes().saturating_sub(own.nodes()))
                } else {
                    own
                }
            })?;
        }
        self.back_up(task, reported.saturating_sub(known))
    }

    /// Passes the news of a job up its line, whose work then keeps it from being pruned.
    fn back_up(&mut self, task: &Assignment, nodes: u64) -> Result<(), Error> {
        for position in &task.line {
            *self
                .job_nodes
                .entry(Key::of_claim(position, task.claim))
                .or_default() += nodes;
        }
        for position in task.line.iter().rev().skip(1) {
            self.nudge(position, task.claim, 1)?;
            let key = Key::of_claim(position, task.claim);
            self.context
                .graph
                .update(key, |entry| entry.with_more_work(nodes));
        }
        Ok(())
    }

    /// Divides so many jobs between the open claims by their shares.
    fn choose_jobs(&self, count: usize, debts: &mut [f64; 4]) -> Result<Vec<JobLine>, Error> {
        let standing = self.standing();
        let open: Vec<usize> = (0..CLAIMS.len())
            .filter(|&index| standing.is_open(CLAIMS[index]))
            .collect();
        let prices = CLAIMS.map(|claim| 1.0 / standing.share(claim));
        let mut counts = [0; 4];
        for _ in 0..count {
            let debt_after = |index: usize| debts[index] + prices[index];
            let by_debt =
                |&one: &usize, &other: &usize| debt_after(one).total_cmp(&debt_after(other));
            if let Some(next) = open.iter().copied().min_by(by_debt) {
                debts[next] += prices[next];
                counts[next] += 1;
            }
        }
        let mut jobs = Vec::new();
        for (claim, count) in CLAIMS.into_iter().zip(counts) {
            let lines = frontier(&self.context, claim, &self.root, count)?;
            jobs.extend(lines.into_iter().map(|line| (claim, line)));
        }
        Ok(jobs)
    }
}
