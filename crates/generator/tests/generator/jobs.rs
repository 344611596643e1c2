//! A build as jobs ends with the files of `generate`, however the jobs are run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use crownhead_core::Variant;
use crownhead_generator::{
    Error, Event, Goal, JobGraph, JobReport, Options, PlannedJob, generate, recount,
};
use crownhead_tables::{BoundLimits, Metric, position_count};
use tempfile::TempDir;

use crate::{built, files};

struct Build {
    goal: Goal,
    graph: JobGraph,
    jobs: Vec<PlannedJob>,
    db: TempDir,
}

impl Build {
    fn new(goal: Goal, job_positions: u64) -> Build {
        let graph = JobGraph::new(&goal, job_positions);
        Build {
            jobs: graph.jobs(2).collect(),
            db: tempfile::tempdir().unwrap(),
            goal,
            graph,
        }
    }

    fn four_pieces() -> Build {
        Build::new(english(4), 100_000)
    }

    fn run(&self, id: &str) -> Result<JobReport, Error> {
        self.graph
            .run(self.db.path(), id, &Options::default(), &|_| {})
    }

    /// Runs every job in the order of the plan, and returns the positions solved.
    fn run_all(&self) -> u64 {
        self.run_before("")
    }

    fn run_before(&self, id: &str) -> u64 {
        let jobs = self.jobs.iter().take_while(|job| job.id != id);
        jobs.map(|job| self.run(&job.id).unwrap().positions_solved)
            .sum()
    }

    /// Runs the jobs in a random order that respects their needs, each within its own memory.
    fn run_shuffled(&self, seed: u64) {
        let (mut random, mut done) = (fastrand::Rng::with_seed(seed), HashSet::new());
        let mut waiting: Vec<_> = self.jobs.iter().collect();
        while !waiting.is_empty() {
            // Leaning towards late jobs is what shows up a need that is not listed.
            let is_ready =
                |&place: &usize| waiting[place].needs.iter().all(|need| done.contains(need));
            let ready: Vec<_> = (0..waiting.len()).rev().filter(is_ready).take(3).collect();
            let job = waiting.remove(random.choice(ready).expect("some job is ready"));
            let options = Options {
                memory: Some(job.memory_bytes),
                ..Options::default()
            };
            let result = self.graph.run(self.db.path(), &job.id, &options, &|_| {});
            result.unwrap_or_else(|error| panic!("{}: {error}", job.id));
            done.insert(job.id.clone());
        }
    }

    fn scratch_files(&self, ending: &str) -> Vec<PathBuf> {
        let names = files(self.db.path())
            .into_keys()
            .filter(|name| name.ends_with(ending));
        names.map(|name| self.db.path().join(name)).collect()
    }

    #[track_caller]
    fn assert_same_as_generate(&self) {
        let (ours, theirs) = (files(self.db.path()), files(built(&self.goal).path()));
        let names = |files: &BTreeMap<String, _>| Vec::from_iter(files.keys().cloned());
        assert_eq!(names(&ours), names(&theirs));
        assert!(ours == theirs, "the bytes differ");
    }
}

fn english(pieces: u32) -> Goal {
    Goal::pieces(Variant::English, pieces, None).unwrap()
}

fn flip_a_bit(path: &Path) {
    let mut bytes = fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn jobs_in_any_order_give_the_same_bytes() {
    let materials = ["2012", "0111"].map(|label| label.parse().unwrap());
    let some = Goal::materials(Variant::English, &materials).unwrap();
    for (goal, job_positions) in [
        (english(4), 1),
        (english(4).with_metric(Metric::Dtw), 300_000),
        (some, 1_000_000),
    ] {
        let build = Build::new(goal, job_positions);
        build.run_shuffled(job_positions);
        build.assert_same_as_generate();
    }
}

/// A job of one unit opens the fewest matrices, so it fails if a capture reaches any other.
#[test]
fn every_variant_finds_all_that_its_captures_read() {
    for variant in Variant::ALL.iter().copied() {
        let men = ["2020", "3010"].map(|label| label.parse().unwrap());
        let goal = match variant.rules().royal {
            true => Goal::materials(variant, &["2010".parse().unwrap()]),
            false if variant.board().squares().len() > 32 => Goal::materials(variant, &men[..1]),
            false => Goal::materials(variant, &men),
        };
        let build = Build::new(goal.unwrap(), 1);
        build.run_all();
        build.assert_same_as_generate();
    }
}

#[test]
fn a_job_that_is_done_writes_nothing_at_any_later_time() {
    let build = Build::four_pieces();
    for (place, job) in build.jobs.iter().enumerate() {
        build.run(&job.id).unwrap();
        if place % 16 == 0 || place + 2 >= build.jobs.len() {
            let repeat = |job: &PlannedJob| {
                assert_eq!(
                    build.run(&job.id).unwrap(),
                    JobReport::default(),
                    "{}",
                    job.id
                );
            };
            let (closing, others): (Vec<_>, Vec<_>) = build.jobs[..=place]
                .iter()
                .partition(|job| job.id.starts_with("close"));
            let mut before = files(build.db.path());
            others.into_iter().for_each(repeat);
            assert!(before == files(build.db.path()));
            // Those remove the matrices that have been spent since they ran.
            closing.into_iter().for_each(repeat);
            let after = files(build.db.path());
            before.retain(|name, _| after.contains_key(name) || !name.ends_with(".matrix"));
            assert!(before == after);
        }
    }
    build.assert_same_as_generate();
}

#[test]
fn duplicates_of_every_job_do_no_harm() {
    let build = Build::four_pieces();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| build.run_all());
        }
    });
    build.assert_same_as_generate();
}

#[test]
fn duplicates_may_overtake_each_other_at_every_table_of_a_job() {
    for _ in 0..40 {
        let (build, id) = (Build::new(english(3), u64::MAX), "publish-wdl-2v1-0");
        build.run_before(id);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| build.run(id).unwrap());
            }
        });
        assert_eq!(build.run(id).unwrap().tables_built, 0);
    }
}

#[test]
fn a_duplicate_that_outlasts_the_build_succeeds_and_leaves_nothing() {
    let (build, straggler, overtaking) = (Build::four_pieces(), "solve-wdl-2v2-5", Once::new());
    build.run_before(straggler);
    // The first event comes on the job's own thread, before it solves anything.
    let overtake = |_: Event<'_>| overtaking.call_once(|| assert!(build.run_all() > 0));
    let late = build
        .graph
        .run(build.db.path(), straggler, &Options::default(), &overtake);
    assert_eq!(late.unwrap(), JobReport::default());
    assert!(overtaking.is_completed());
    build.assert_same_as_generate();
}

#[test]
fn a_job_before_its_needs_names_one_and_writes_nothing() {
    let build = Build::four_pieces();
    let need_of = |id| match build.run(id) {
        Err(Error::MissingNeed { need, .. }) => need,
        other => panic!("{id}: {other:?}"),
    };
    assert_eq!(need_of("solve-wdl-1v1-0"), "start-wdl");
    assert!(files(build.db.path()).is_empty());
    build.run_before("solve-wdl-2v1-0");
    let before = files(build.db.path());
    for (id, need) in [
        ("solve-wdl-2v2-0", "solve-wdl-2v1-"),
        ("publish-wdl-2v1-0", "solve-wdl-2v1-"),
        ("close-wdl-2v1", "solve-wdl-2v1-0"),
        ("finish-wdl", "publish-wdl-"),
    ] {
        assert!(need_of(id).starts_with(need), "{id}");
    }
    assert!(before == files(build.db.path()));
}

#[test]
fn names_outside_the_plan_are_refused() {
    let build = Build::four_pieces();
    for id in [
        "",
        "-",
        "solve",
        "start-dtw",
        "start-wdl-1",
        "close-wdl-3v2",
        "close-wdl-1v2",
        "solve-wdl-1v1-1",
        "publish-wdl-1v1-1",
        "solve-wdl-4294967295v4294967295-0",
        "solve-wdl-1v1-99999999999999999999",
    ] {
        assert!(matches!(build.run(id), Err(Error::UnknownJob(_))), "{id}");
    }
}

#[test]
fn a_damaged_input_is_never_believed_and_the_plan_mends_it() {
    for (reader, ending) in [
        ("solve-wdl-2v2-9", ".matrix"),
        ("publish-wdl-2v2-0", ".part"),
    ] {
        let build = Build::four_pieces();
        build.run_before(reader);
        build
            .scratch_files(ending)
            .iter()
            .for_each(|path| flip_a_bit(path));
        let error = build.run(reader).unwrap_err();
        assert!(
            matches!(error, Error::MissingNeed { damaged: true, .. }),
            "{error}"
        );
        build.run_all();
        build.assert_same_as_generate();
    }
}

#[test]
fn one_lost_file_is_made_again_in_one_pass() {
    let build = Build::four_pieces();
    build.run_before("close-wdl-3v1");
    fs::write(build.scratch_files(".part").last().unwrap(), "cut short").unwrap();
    let mut publishing = build
        .jobs
        .iter()
        .filter(|job| job.id.starts_with("publish-wdl-3v1"));
    assert!(publishing.any(|job| build.run(&job.id).is_err()));
    assert!(build.run_all() > 0);
    build.assert_same_as_generate();
}

#[test]
fn tables_that_are_there_stay_and_damaged_ones_are_built_again() {
    let build = Build::four_pieces();
    generate(build.db.path(), &english(3), &Options::default(), &|_| {}).unwrap();
    let table = |name: &str| build.db.path().join("english").join(name);
    let written = |name| table(name).metadata().unwrap().modified().unwrap();
    let before = written("0201.wdl");
    flip_a_bit(&table("1101.wdl"));
    build.run_all();
    assert_eq!(written("0201.wdl"), before);
    build.assert_same_as_generate();

    fs::remove_file(table("0202.wdl")).unwrap();
    let solved = build.run_all();
    assert!(solved > 0 && u128::from(solved) < build.goal.positions() / 10);
    build.assert_same_as_generate();
}

#[test]
fn generate_finishes_what_jobs_began_and_clears_their_scratch() {
    let build = Build::four_pieces();
    build.run_before("solve-wdl-2v2-5");
    generate(build.db.path(), &build.goal, &Options::default(), &|_| {}).unwrap();
    assert_eq!(build.run_all(), 0);
    build.assert_same_as_generate();
}

#[test]
fn matrices_are_gone_when_the_plan_says() {
    let (build, mut done) = (Build::four_pieces(), HashSet::new());
    let mut most = 0;
    for job in &build.jobs {
        build.run(&job.id).unwrap();
        done.insert(&job.id);
        let is_kept = |job: &&PlannedJob| {
            done.contains(&job.id) && !job.scratch_until.iter().all(|id| done.contains(id))
        };
        let allowed: u64 = build
            .jobs
            .iter()
            .filter(is_kept)
            .map(|job| job.scratch_bytes)
            .sum();
        let payload = |path: &PathBuf| path.metadata().unwrap().len() - 16;
        let kept: u64 = build.scratch_files(".matrix").iter().map(payload).sum();
        assert!(
            kept <= allowed,
            "{kept} bytes after {}, not {allowed}",
            job.id
        );
        most = most.max(kept);
    }
    assert!(most > 0);
}

#[test]
fn what_a_killed_job_left_is_ignored_and_then_removed() {
    let build = Build::four_pieces();
    build.run_before("solve-wdl-2v2-0");
    let stray = build.scratch_files("/tables")[0].with_file_name("0202_0_0.matrix.unfinished-x");
    fs::write(&stray, "half").unwrap();
    build.run_before("solve-wdl-3v1-0");
    assert!(!stray.exists());
    build.run_all();
    build.assert_same_as_generate();
}

#[test]
fn a_job_refuses_too_little_memory() {
    let (build, mut options) = (Build::four_pieces(), Options::default());
    build.run("start-wdl").unwrap();
    options.memory = Some(1 << 20);
    let result = build
        .graph
        .run(build.db.path(), "solve-wdl-1v1-0", &options, &|_| {});
    assert!(matches!(result, Err(Error::NotEnoughMemory { .. })));
}

#[test]
fn ten_pieces_are_cut_much_finer_than_their_materials() {
    let goal = english(10);
    let jobs: Vec<_> = JobGraph::new(&goal, JobGraph::DEFAULT_JOB_POSITIONS)
        .jobs(1)
        .collect();
    // For each job, the positions on the longest chain of needs that ends with it.
    let mut chains = HashMap::new();
    for job in &jobs {
        let longest = job.needs.iter().map(|need| chains[need]).max().unwrap_or(0);
        assert_eq!(chains.insert(&job.id, longest + job.positions), None);
    }
    let total: u64 = jobs.iter().map(|job| job.positions).sum();
    assert!(u128::from(total).abs_diff(goal.positions()) < jobs.len() as u128);
    assert!(chains[&"finish-wdl".to_owned()] < total / 10);
    let sizes = goal
        .all_materials()
        .iter()
        .map(|&material| position_count(Variant::English, material));
    let largest_job = jobs.iter().map(|job| job.positions).max().unwrap();
    assert!(u128::from(largest_job) < sizes.max().unwrap() / 5);
}

#[test]
fn jobs_stopped_under_format_2_resume() {
    let goal = Goal::materials(Variant::English, &["1101".parse().unwrap()]).unwrap();
    let goal = goal.with_bounds(BoundLimits::new(1, 2));
    let [resumed, fresh] = [(); 2].map(|()| Build::new(goal.clone(), 8000));
    for (name, bytes) in
        files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stopped-v2"))
    {
        fs::create_dir_all(resumed.db.path().join(&name).parent().unwrap()).unwrap();
        fs::write(resumed.db.path().join(name), bytes).unwrap();
    }
    fresh.run_before("solve-wdl-2v1-2");
    assert_eq!(resumed.run_all(), fresh.run_all());
    let found = recount(
        resumed.db.path(),
        Variant::English,
        Metric::Wdl,
        &Options::default(),
        &|_| {},
    )
    .unwrap();
    let tables = crownhead_tables::Tables::open(resumed.db.path(), Variant::English).unwrap();
    let bounded = found.iter().filter(|it| tables.has_bounds(it.material));
    assert_eq!(bounded.count(), 2);
    assert!(found.iter().all(|table| table.fault.is_none()));
}
