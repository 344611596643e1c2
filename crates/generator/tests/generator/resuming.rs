//! Builds stopped at chosen points. The tests of the command do the same with real signals.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crownhead_core::Variant;
use crownhead_generator::{Error, Event, Goal, Options, estimate, generate};
use crownhead_tables::Metric;

use crate::{built, files};

/// With no memory to spare, every result goes to a scratch file.
fn tightest(db: &Path, goal: &Goal) -> Options {
    let mut options = Options {
        memory: Some(0),
        ..Options::default()
    };
    while let Some(Error::NotEnoughMemory { needed, .. }) = estimate(db, goal, &options).unwrap().1
    {
        options.memory = Some(needed);
    }
    options
}

/// Builds on one thread until so many units are done. Returns the positions that it had to solve.
pub fn build_until(db: &Path, goal: &Goal, units: u64) -> u64 {
    let (events, work) = (AtomicU64::new(0), AtomicU64::new(0));
    let observer = |event: Event<'_>| {
        if let Event::Progress { total, .. } = event {
            work.store(total, Relaxed);
            if events.fetch_add(1, Relaxed) == units {
                resume_unwind(Box::new("stopped"));
            }
        }
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let result = catch_unwind(AssertUnwindSafe(|| {
        pool.install(|| generate(db, goal, &tightest(db, goal), &observer))
    }));
    match result {
        Ok(finished) => drop(finished.unwrap()),
        Err(panic) => assert_eq!(panic.downcast_ref(), Some(&"stopped")),
    }
    work.into_inner()
}

#[test]
fn a_build_stopped_again_and_again_repeats_nothing_and_ends_the_same() {
    let goal = Goal::pieces(Variant::English, 4, None).unwrap();
    let db = tempfile::tempdir().unwrap();
    let mut work = vec![build_until(db.path(), &goal, 37)];
    while work.last() != Some(&0) {
        work.push(build_until(db.path(), &goal, 37));
    }
    assert!(
        work.len() > 10 && work.is_sorted_by(|before, after| after < before),
        "{work:?}"
    );
    assert!(files(db.path()) == files(built(&goal).path()));
}

#[test]
fn damaged_scratch_files_are_solved_again() {
    let goal = Goal::pieces(Variant::English, 4, None).unwrap();
    let db = tempfile::tempdir().unwrap();
    build_until(db.path(), &goal, 200);
    let saved: Vec<_> = files(db.path())
        .into_iter()
        .filter(|(name, _)| name.contains("scratch-"))
        .collect();
    assert!(saved.len() > 30);
    for (number, (name, mut bytes)) in saved.into_iter().enumerate() {
        match number % 5 {
            0 => bytes[0] ^= 1,
            1 => bytes.truncate(bytes.len() / 2),
            2 => bytes.clear(),
            _ => {}
        }
        fs::write(db.path().join(name), bytes).unwrap();
    }
    generate(db.path(), &goal, &Options::default(), &|_| {}).unwrap();
    assert!(files(db.path()) == files(built(&goal).path()));
}

#[test]
fn another_build_leaves_the_work_of_a_stopped_one() {
    let goal = Goal::pieces(Variant::English, 4, None).unwrap();
    let db = tempfile::tempdir().unwrap();
    build_until(db.path(), &goal, 200);
    let before = files(db.path());
    let other = Goal::pieces(Variant::English, 3, None)
        .unwrap()
        .with_metric(Metric::Dtw);
    generate(db.path(), &other, &Options::default(), &|_| {}).unwrap();
    let after = files(db.path());
    assert!(
        before
            .iter()
            .all(|(name, bytes)| after.get(name) == Some(bytes))
    );
}

#[test]
fn a_build_stopped_under_format_1_resumes() {
    let goal = Goal::materials(Variant::English, &["1101".parse().unwrap()]).unwrap();
    let db = tempfile::tempdir().unwrap();
    for (name, bytes) in
        files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stopped-v1"))
    {
        fs::create_dir_all(db.path().join(&name).parent().unwrap()).unwrap();
        fs::write(db.path().join(name), bytes).unwrap();
    }
    let fresh = tempfile::tempdir().unwrap();
    build_until(fresh.path(), &goal, 7);
    assert_eq!(
        build_until(db.path(), &goal, u64::MAX),
        build_until(fresh.path(), &goal, u64::MAX)
    );
    let recounts = crownhead_generator::recount(
        db.path(),
        Variant::English,
        Metric::Wdl,
        &Options::default(),
        &|_| {},
    )
    .unwrap();
    assert_eq!(recounts.len(), goal.all_materials().len());
    assert!(recounts.iter().all(|table| table.fault.is_none()));
}

/// Cuts the scratch files of one kind as a build goes, and then finishes that build.
#[cfg(unix)]
fn cut_during_build(goal: &Goal, extension: &str, units: u64, kept: fn(u64) -> u64) {
    let (db, events) = (tempfile::tempdir().unwrap(), AtomicU64::new(0));
    let observer = |event: Event<'_>| {
        if matches!(event, Event::Progress { .. }) && events.fetch_add(1, Relaxed) == units {
            let folders = fs::read_dir(db.path().join("english")).unwrap().flatten();
            let scratch = folders.filter_map(|folder| fs::read_dir(folder.path()).ok());
            for path in scratch.flatten().flatten().map(|entry| entry.path()) {
                if path.extension().is_some_and(|own| own == extension)
                    && let Ok(file) = fs::File::options().write(true).open(path)
                {
                    file.set_len(kept(file.metadata().unwrap().len())).unwrap();
                }
            }
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let cut_build = || generate(db.path(), goal, &tightest(db.path(), goal), &observer);
    let error = pool.unwrap().install(cut_build).unwrap_err();
    assert!(
        error.to_string().contains(&format!(".{extension}")),
        "{error}"
    );
    assert!(
        extension == "part" || matches!(error, Error::ScratchChanged(_)),
        "{error}"
    );
    generate(db.path(), goal, &Options::default(), &|_| {}).unwrap();
    assert!(files(db.path()) == files(built(goal).path()));
}

#[cfg(unix)]
#[test]
fn scratch_that_is_cut_short_in_use_gives_an_error_and_no_wrong_table() {
    let values = Goal::pieces(Variant::English, 4, None).unwrap();
    let distances = values.clone().with_metric(Metric::Dtw);
    // A cut within the last page raises no signal.
    for kept in [|_| 0, |bytes| bytes / 2, |bytes| bytes - 40] {
        cut_during_build(&values, "matrix", 30, kept);
        cut_during_build(&values, "matrix", 200, kept);
    }
    cut_during_build(&values, "part", 200, |bytes| bytes / 2);
    let units = AtomicU64::new(0);
    let count = |event: Event<'_>| {
        units.fetch_add(matches!(event, Event::Progress { .. }).into(), Relaxed);
    };
    generate(
        tempfile::tempdir().unwrap(),
        &distances,
        &Options::default(),
        &count,
    )
    .unwrap();
    cut_during_build(&distances, "matrix", units.into_inner() * 3 / 4, |_| 0);
}
