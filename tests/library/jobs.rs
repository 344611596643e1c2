//! The jobs of `Database`: their progress, their cancellation, and what they keep when they fail.

use std::fs::{self, File};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead::BuildPlan;
use crownhead::{
    Bounds, Cancel, Database, ErrorKind, Goal, Metric, Monitor, Progress, ProveOptions,
    QueryOptions, Remedy, Settings, Value, Variant, VerifyOptions, Work,
};
use crownhead_prover::Stop;
use tempfile::TempDir;

use crate::common::Db;

const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";
const LONG_ENDING: &str = "W:WK1,K2,K3:BK31,K32";

fn up_to(pieces: u32) -> Goal {
    Goal::pieces(Variant::English, pieces, None).unwrap()
}

fn built(pieces: u32) -> (Db, Database) {
    let directory = Db::with_tables(&format!("--pieces {pieces}"));
    let db = Database::open(directory.path(), Variant::English).unwrap();
    (directory, db)
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap()
        .install(work)
}

/// A monitor that cancels its job at the first news of some kind.
fn cancelling_at(is_time: fn(Progress) -> bool) -> Monitor<'static> {
    let cancel = Cancel::default();
    let own = cancel.clone();
    let listener = move |progress: Progress| {
        if is_time(progress) && !own.is_cancelled() {
            own.cancel();
        }
    };
    Monitor::new(listener).with_cancel(cancel)
}

#[test]
fn a_cancelled_build_resumes_and_a_cancelled_verification_ends() {
    let (_directory, db) = built(2);
    let monitor =
        cancelling_at(|progress| matches!(progress, Progress::Working(Work::Building, 1.., _)));
    assert_eq!(
        db.build(&up_to(4), &monitor).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert!(
        db.build(&up_to(4), &Monitor::default())
            .unwrap()
            .tables_built
            > 0
    );

    let mut options = VerifyOptions::default();
    options.full = true;
    let files = db.verify(&options, &Monitor::default()).unwrap();
    assert!(files.len() == 41 && files.iter().all(|file| file.valid));
    let monitor =
        cancelling_at(|progress| matches!(progress, Progress::Working(Work::Recounting, ..)));
    assert_eq!(
        db.verify(&options, &monitor).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}

#[test]
fn a_wait_for_another_build_can_be_cancelled() {
    let (directory, db) = built(2);
    let other_build = File::create(directory.path().join("english/.lock")).unwrap();
    other_build.lock().unwrap();
    let waiting = || cancelling_at(|progress| matches!(progress, Progress::WaitingForLock));
    let mut options = VerifyOptions::default();
    options.full = true;
    let plan = BuildPlan::new(&up_to(3), 1 << 30);
    let first_job = plan.jobs(1).next().unwrap().id;
    for error in [
        db.build(&up_to(3), &waiting()).unwrap_err(),
        db.verify(&options, &waiting()).unwrap_err(),
        db.build_job(&plan, &first_job, &waiting()).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn a_check_can_be_cancelled_and_a_proof_then_keeps_its_certificate() {
    let (directory, db) = built(3);
    let (root, file) = (
        db.position(FIRST_POSITION).unwrap(),
        directory.path().join("a.cert"),
    );
    let mut options = ProveOptions::default();
    options.out = Some(file.clone());
    let monitor = cancelling_at(|progress| matches!(progress, Progress::Checking(..)));
    let proved = db.prove(&root, &options, &monitor).unwrap();
    assert_eq!(
        (proved.value, proved.stop),
        (Bounds::UNKNOWN, Stop::Cancelled)
    );

    let monitor = cancelling_at(|progress| matches!(progress, Progress::Checking(..)));
    let stopped = db.check_file(&file, None, &monitor).unwrap();
    assert_eq!((stopped.valid, stopped.value), (false, Bounds::UNKNOWN));
    assert_eq!(stopped.error.unwrap().kind(), ErrorKind::Cancelled);
    let checked = db.check(proved.certificate().unwrap(), &Monitor::default());
    assert_eq!(
        (checked.value, checked.positions),
        (Value::Win.into(), proved.size.map(|size| size.positions))
    );
}

#[cfg(unix)]
#[test]
fn a_table_that_is_cut_short_during_a_proof_is_named() {
    let (directory, db) = built(5);
    let truncate = |progress: Progress| {
        if matches!(progress, Progress::Proving(_, now) if now.nodes > 2000) {
            for entry in fs::read_dir(directory.path().join("english")).unwrap() {
                File::create(entry.unwrap().path()).unwrap();
            }
        }
    };
    let root = db.position("W:W5,K12,K30:BK21,22,28").unwrap();
    // With no cache, every probe reads the file.
    let mut settings = Settings::default();
    settings.cache = Some(0);
    let db = Database::open_with(db.directory(), db.variant(), settings).unwrap();
    let error = on_one_thread(|| db.prove(&root, &Default::default(), &Monitor::new(truncate)))
        .unwrap_err();
    let [Remedy::BuildMaterials(_, materials, Metric::Wdl)] = error.remedies() else {
        panic!("{error:?}");
    };
    assert!(
        error
            .to_string()
            .contains(&format!("{}.wdl was cut short", materials[0])),
        "{error}"
    );
}

#[test]
fn a_long_ending_is_handed_to_the_generator_for_the_same_line() {
    let (directory, solved) = (TempDir::new().unwrap(), AtomicU64::new(0));
    let db = Database::open(directory.path(), Variant::English).unwrap();
    let (root, mut options) = (db.position(LONG_ENDING).unwrap(), QueryOptions::default());
    (options.line, options.build) = (true, true);
    let monitor = Monitor::new(|progress| {
        if let Progress::Working(Work::SolvingTile, done, _) = progress {
            solved.fetch_max(done, Relaxed);
        }
    });
    let play = db.query(&root, &options, &monitor).unwrap().play;
    assert!(solved.load(Relaxed) > 0);
    let tables = crownhead_tables::Tables::open(db.directory(), db.variant()).unwrap();
    assert_eq!(
        play,
        crownhead_database::play::Player::new(&tables)
            .best_play(&root)
            .unwrap()
    );
}
