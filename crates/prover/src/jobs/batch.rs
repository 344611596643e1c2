//! The list of the jobs handed out, `jobs/batch` in the state directory. The first record is the
//! [`BatchHeader`], and each other a [`TaskRecord`].

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use bincode::{Decode, Encode};
use crownhead_certificate::Claim;
use crownhead_certificate::lemmas::{LemmaSet, Topic};
use crownhead_core::Position;
use crownhead_tables::Tables;

use super::ProofJob;
use crate::Error;
use crate::envelope::Format;
use crate::graph::{GraphFile, Subject};
use crate::schedule::{CLAIMS, index_of};
use crate::store::fault_in;

const FORMAT: Format = Format {
    magic: b"CROWNJOB",
    version: 1,
};
const LIST: &str = "batch";
/// A graph of no entries, whose header names the tables with which the jobs were handed out.
const TABLES: &str = "tables";
/// The graph of an unfinished job is kept for this many further batches.
const BATCHES_KEPT: u64 = 3;

#[derive(Encode, Decode)]
struct BatchHeader {
    subject: Subject,
    number: u64,
    debts: [f64; 4],
    tasks: u64,
}

#[derive(Encode, Decode)]
struct TaskRecord {
    batch: u64,
    index: u64,
    claim: u8,
    line: Vec<String>,
}

/// A job, as the manager knows it.
#[derive(Clone)]
pub(crate) struct Assignment {
    batch: u64,
    index: u64,
    pub claim: Claim,
    /// The positions from the root to the job's own.
    pub line: Vec<Position>,
}

impl Assignment {
    pub fn id(&self) -> String {
        format!("proof-{}-{}", self.batch, self.index)
    }

    pub fn position(&self) -> &Position {
        self.line.last().expect("a line has at least the root")
    }

    pub fn job(&self) -> ProofJob {
        ProofJob {
            id: self.id(),
            position: *self.position(),
            claim: self.claim,
        }
    }

    fn record(&self) -> TaskRecord {
        TaskRecord {
            batch: self.batch,
            index: self.index,
            claim: index_of(self.claim) as u8,
            line: self.line.iter().map(Position::fen).collect(),
        }
    }

    fn from_record(record: &TaskRecord, root: &Position) -> Option<Assignment> {
        let parse = |fen: &String| Position::from_fen(root.variant(), fen).ok();
        let line: Vec<Position> = record.line.iter().map(parse).collect::<Option<_>>()?;
        (line.first() == Some(root)).then_some(Assignment {
            batch: record.batch,
            index: record.index,
            claim: *CLAIMS.get(usize::from(record.claim))?,
            line,
        })
    }
}

pub(crate) struct JobBatch {
    dir: PathBuf,
    root: Position,
    /// It counts from 1, and is 0 until jobs are handed out.
    number: u64,
    /// For each of [`CLAIMS`], its jobs so far, each weighed against the claim's share at the time.
    pub debts: [f64; 4],
    /// The jobs of this batch, then the earlier ones whose graphs are kept, the latest first.
    tasks: Vec<Assignment>,
}

impl JobBatch {
    pub fn load(state: &Path, root: &Position) -> Result<JobBatch, Error> {
        let mut batch = JobBatch {
            dir: state.join(super::FOLDER),
            root: *root,
            number: 0,
            debts: [0.0; 4],
            tasks: Vec::new(),
        };
        let Some(mut file) = FORMAT.open(&batch.dir.join(LIST))? else {
            return Ok(batch);
        };
        let header: BatchHeader = file.record()?;
        header.subject.require(root, &file)?;
        (batch.number, batch.debts) = (header.number, header.debts);
        for _ in 0..header.tasks {
            let task = Assignment::from_record(&file.record()?, root);
            let task = task.ok_or_else(|| file.damaged("a job is not of this proof"))?;
            batch.tasks.push(task);
        }
        Ok(batch)
    }

    /// The jobs of this batch.
    pub fn current(&self) -> impl Iterator<Item = &Assignment> {
        self.tasks.iter().filter(|task| task.batch == self.number)
    }

    /// The job of this name, or `None` if its batch is over.
    pub fn find(&self, id: &str) -> Result<Option<&Assignment>, Error> {
        let batch = id.strip_prefix("proof-").and_then(|id| id.split_once('-'));
        let batch = batch.and_then(|(batch, _)| batch.parse::<u64>().ok());
        let task = self.current().find(|task| task.id() == id);
        if task.is_some() || batch.is_some_and(|batch| (1..self.number).contains(&batch)) {
            return Ok(task);
        }
        Err(Error::ForeignState {
            path: self.dir.clone(),
            reason: format!("no job {} was handed out here", id.escape_debug()),
        })
    }

    /// The earlier job whose graph is the best start for this one: the nearest above it.
    pub fn forerunner(&self, task: &Assignment) -> Option<&Assignment> {
        let is_kept = |kept: &&Assignment| kept.batch < self.number && kept.claim == task.claim;
        task.line.iter().rev().find_map(|position| {
            let mut kept = self.tasks.iter().filter(is_kept);
            kept.find(|kept| kept.position() == position)
        })
    }

    pub fn findings_file(&self, task: &Assignment, tables: &Tables) -> GraphFile {
        GraphFile::new(self.path(task, "findings"), task.position(), tables)
    }

    pub fn graph_file(&self, task: &Assignment, tables: &Tables) -> GraphFile {
        GraphFile::new(self.path(task, "state"), task.position(), tables)
    }

    /// Where a job leaves the lemmas of a claim.
    pub fn lemmas_file(&self, task: &Assignment, claim: Claim) -> PathBuf {
        self.path(task, &format!("{}.lemmas", claim.label()))
    }

    /// The lemmas that a finished job left.
    pub fn returned_lemmas(&self, task: &Assignment) -> Result<Vec<LemmaSet>, Error> {
        let files = CLAIMS.map(|claim| (claim, self.lemmas_file(task, claim)));
        let open = |(claim, path): (Claim, PathBuf)| {
            LemmaSet::open(
                &path,
                Topic {
                    variant: self.root.variant(),
                    claim,
                },
            )
            .map_err(fault_in(&path))
        };
        files
            .into_iter()
            .filter(|(_, path)| path.exists())
            .map(open)
            .collect()
    }

    /// Fails if a table is missing with which the jobs were handed out. A machine that cannot see
    /// them would otherwise search on without a word, and get nowhere.
    pub fn require_tables(&self, tables: &Tables) -> Result<(), Error> {
        self.tables_file(tables).require_ours().map(drop)
    }

    /// Tells the jobs of this batch, if it has any, which tables they need.
    pub fn record_tables(&self, tables: &Tables) -> Result<(), Error> {
        let file = self.tables_file(tables);
        if self.current().next().is_none() {
            let _ = fs::remove_file(&file.path);
            return Ok(());
        }
        file.save_entries(&file.path.with_extension("new"), &[])
    }

    fn tables_file(&self, tables: &Tables) -> GraphFile {
        GraphFile::new(self.dir.join(TABLES), &self.root, tables)
    }

    fn path(&self, task: &Assignment, extension: &str) -> PathBuf {
        self.dir.join(task.id()).with_extension(extension)
    }

    /// Ends this batch and publishes the next, with a job for each claim and line. Of the earlier
    /// jobs' files, only recent graphs that `is_useful` stay.
    pub fn advance(
        &mut self,
        jobs: Vec<(Claim, Vec<Position>)>,
        is_useful: impl Fn(&Assignment) -> bool,
    ) -> Result<(), Error> {
        let batch = self.number.saturating_add(1);
        let mut seen = HashSet::new();
        self.tasks.retain(|task| {
            let is_recent = batch.saturating_sub(task.batch) <= BATCHES_KEPT;
            is_recent && is_useful(task) && seen.insert((task.claim, *task.position()))
        });
        let task = |((claim, line), index)| Assignment {
            batch,
            index,
            claim,
            line,
        };
        self.tasks.splice(..0, jobs.into_iter().zip(1..).map(task));
        self.number = batch;
        self.save()?;
        self.clear_away();
        Ok(())
    }

    fn save(&self) -> Result<(), Error> {
        fs::create_dir_all(&self.dir).map_err(|error| Error::io(&self.dir, error))?;
        let path = self.dir.join(LIST);
        FORMAT.publish(&path.with_extension("new"), &path, |file| {
            file.record(&BatchHeader {
                subject: Subject::new(&self.root),
                number: self.number,
                debts: self.debts,
                tasks: self.tasks.len() as u64,
            })?;
            let mut tasks = self.tasks.iter();
            tasks.try_for_each(|task| file.record(&task.record()))
        })
    }

    /// A file that cannot be removed does no harm, and is tried again with the next batch.
    fn clear_away(&self) {
        let kept = self.tasks.iter().map(|task| self.path(task, "state"));
        let kept: HashSet<PathBuf> = kept.collect();
        for file in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let is_of_a_job = file.file_name().to_string_lossy().starts_with("proof-");
            if is_of_a_job && !kept.contains(&file.path()) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}
