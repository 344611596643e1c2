//! Proofs that are handed out in jobs.

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crownhead_certificate::Conclusion;
use crownhead_core::{Position, Variant};
use crownhead_prover::{Error, Event, Outcome, ProofJob, Stop, prove, run_job};
use crownhead_tables::Tables;
use tempfile::TempDir;

use crate::{Db, LONG_DRAW, english, within};

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";

struct Proof {
    root: Position,
    tables: Tables,
    state: TempDir,
}

impl Proof {
    fn new(fen: &str, tables: Tables) -> Proof {
        Proof {
            root: english(fen),
            tables,
            state: TempDir::new().unwrap(),
        }
    }

    /// Runs the manager with few nodes of its own, and returns why it rejected any findings.
    fn manage(&self) -> (Outcome, Vec<String>) {
        let (mut options, mut rejections) = (within(20), Vec::new());
        options.state = Some(self.state.path().to_owned());
        options.hand_out = NonZeroUsize::new(4);
        let outcome = prove(&self.root, &self.tables, &options, &mut |event| {
            if let Event::Rejected(_, reason) = event {
                rejections.push(reason);
            }
        });
        let outcome = outcome.unwrap();
        assert_eq!(outcome.repairs, 0);
        (outcome, rejections)
    }

    fn run(&self, id: &str, nodes: u64) -> Result<Option<u64>, Error> {
        let (state, options) = (self.state.path(), within(nodes));
        run_job(&self.root, state, id, &self.tables, &options, &mut |_| {})
    }

    /// Alternates between the manager and its jobs, and returns the result and the batches it took.
    fn finish(&self, nodes_a_job: u64) -> (Option<Conclusion>, usize) {
        for batches in 0..60 {
            let (outcome, rejections) = self.manage();
            assert_eq!(rejections, [""; 0]);
            if outcome.stop != Stop::HandedOut {
                return (outcome.conclusion(), batches);
            }
            for job in &outcome.jobs {
                assert!(self.run(&job.id, nodes_a_job).unwrap().is_some());
            }
        }
        panic!("the jobs make no progress");
    }

    fn findings(&self, job: &ProofJob) -> PathBuf {
        self.state.path().join(format!("jobs/{}.findings", job.id))
    }
}

fn ids(jobs: &[ProofJob]) -> Vec<&str> {
    jobs.iter().map(|job| job.id.as_str()).collect()
}

#[test]
fn jobs_too_short_for_a_proof_add_up_to_one() {
    let db = Db::new(Variant::English, 4);
    for (fen, pieces, nodes, value) in [
        (LONG_DRAW, 4, 40_000, Conclusion::Draw),
        (FIRST_POSITION, 3, 1_000, Conclusion::Win),
    ] {
        let proof = Proof::new(fen, db.tables(pieces));
        let (conclusion, batches) = proof.finish(nodes);
        assert_eq!(conclusion, Some(value));
        assert!(batches > 1, "{fen}");
        let left = fs::read_dir(proof.state.path().join("jobs")).unwrap();
        assert_eq!(left.count(), 1, "only the list of jobs is kept");
    }
}

#[test]
fn a_job_is_listed_until_it_is_done_and_may_be_repeated() {
    let db = Db::new(Variant::English, 4);
    let proof = Proof::new(LONG_DRAW, db.tables(4));
    let jobs = proof.manage().0.jobs;
    assert!(jobs.len() > 1);
    assert_eq!(ids(&proof.manage().0.jobs), ids(&jobs));

    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| proof.run(&jobs[0].id, 5_000).unwrap());
        }
    });
    assert_eq!(proof.run(&jobs[0].id, 5_000).unwrap(), None);
    assert_eq!(ids(&proof.manage().0.jobs), ids(&jobs[1..]));

    let whole = fs::read(proof.findings(&jobs[0])).unwrap();
    fs::write(proof.findings(&jobs[0]), &whole[..whole.len() - 1]).unwrap();
    assert_eq!(ids(&proof.manage().0.jobs), ids(&jobs));

    assert_eq!(proof.finish(100_000).0, Some(Conclusion::Draw));
    assert_eq!(proof.run(&jobs[0].id, 5_000).unwrap(), None);
    for id in ["proof-999-1", "proof-0-1", "../proof", ""] {
        assert!(matches!(proof.run(id, 1), Err(Error::ForeignState { .. })));
    }
}

#[test]
fn a_job_refuses_to_run_without_the_tables_of_its_manager() {
    let db = Db::new(Variant::English, 4);
    let mut proof = Proof::new(LONG_DRAW, db.tables(4));
    let jobs = proof.manage().0.jobs;
    proof.tables = db.tables(3);
    let error = proof.run(&jobs[0].id, 100).unwrap_err().to_string();
    assert!(error.contains("relies on the table"), "{error}");
    assert!(!proof.findings(&jobs[0]).exists());
}

/// Rewrites findings so that whatever they settle is said to be in the tables.
fn with_false_leaves(findings: &[u8]) -> Vec<u8> {
    const TABLE: u32 = 1 << 16;
    let length = |at: usize| u32::from_le_bytes(findings[at..at + 4].try_into().unwrap()) as usize;
    let mut forged = findings.to_vec();
    let mut at = 10 + 8 + length(10);
    while at < forged.len() {
        let (record, rest) = forged[at + 4..].split_at_mut(length(at));
        for pair in record[8..].chunks_mut(16).filter(|pair| pair[8] & 2 != 0) {
            pair[12..].copy_from_slice(&TABLE.to_le_bytes());
        }
        rest[..4].copy_from_slice(&crc32fast::hash(record).to_le_bytes());
        at += 8 + length(at);
    }
    forged
}

/// Two jobs of the first release, which returned their proofs as entries of a graph.
fn of_first_release(change: fn(&[u8]) -> Vec<u8>) -> Proof {
    let proof = Proof::new("W:WK32:BK1", Db::new(Variant::English, 2).tables(0));
    fs::create_dir(proof.state.path().join("jobs")).unwrap();
    for (name, bytes) in [
        (
            "batch",
            include_bytes!("../fixtures/findings-v1/batch").to_vec(),
        ),
        (
            "tables",
            include_bytes!("../fixtures/findings-v1/tables").to_vec(),
        ),
        (
            "proof-1-1.findings",
            change(include_bytes!("../fixtures/findings-v1/proof-1-1.findings")),
        ),
        (
            "proof-1-2.findings",
            change(include_bytes!("../fixtures/findings-v1/proof-1-2.findings")),
        ),
    ] {
        fs::write(proof.state.path().join("jobs").join(name), bytes).unwrap();
    }
    proof
}

#[test]
fn findings_in_format_1_are_read_and_what_they_settle_is_only_a_hint() {
    for change in [<[u8]>::to_vec, with_false_leaves] {
        let proof = of_first_release(change);
        let (outcome, rejections) = proof.manage();
        assert_eq!((outcome.stop, rejections.len()), (Stop::HandedOut, 0));
        assert!(
            outcome
                .jobs
                .iter()
                .all(|job| job.id.starts_with("proof-2-"))
        );
        assert_eq!(proof.finish(200_000).0, Some(Conclusion::Draw));
    }
}

#[test]
fn jobs_return_lemmas_and_damaged_ones_are_set_aside() {
    let db = Db::new(Variant::English, 4);
    let proof = Proof::new(LONG_DRAW, db.tables(4));
    for job in proof.manage().0.jobs {
        proof.run(&job.id, 20_000).unwrap();
    }
    let files = fs::read_dir(proof.state.path().join("jobs"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let returned =
        Vec::from_iter(files.filter(|file| file.extension().is_some_and(|it| it == "lemmas")));
    assert!(returned.len() > 1);
    let bytes = fs::read(&returned[0]).unwrap();
    fs::write(&returned[0], &bytes[..bytes.len() - 1]).unwrap();
    let (outcome, rejections) = proof.manage();
    assert!(
        rejections.len() == 1 && rejections[0].contains(".lemmas"),
        "{rejections:?}"
    );
    assert!(outcome.store_bytes > 0);
    assert_eq!(proof.finish(200_000).0, Some(Conclusion::Draw));
}

/// The fixture lists four jobs.
#[test]
fn a_list_of_jobs_in_format_1_opens() {
    let db = Db::new(Variant::English, 4);
    let proof = Proof::new(LONG_DRAW, db.tables(4));
    fs::create_dir(proof.state.path().join("jobs")).unwrap();
    let list = proof.state.path().join("jobs/batch");
    fs::write(&list, include_bytes!("../fixtures/jobs-v1.batch")).unwrap();
    let (outcome, _) = proof.manage();
    assert_eq!((outcome.jobs.len(), outcome.nodes), (4, 0));
    assert_eq!(proof.finish(500_000).0, Some(Conclusion::Draw));
}
