//! `plan`, and the jobs that it lists.

use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::common::{Db, PROGRAM, Run};

fn plan(db: &Db, goal: &str) -> Vec<Value> {
    db.run(&format!("plan --json {goal}")).exits(0).json()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.as_str().unwrap())
}

/// A job's command, with nothing from the environment to help it.
fn command(job: &Value) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(strings(&job["args"])).env_clear();
    command
}

#[test]
fn the_listed_commands_build_what_generate_does() {
    for goal in [
        "--pieces 4 --max-per-side 2",
        "--material 1101,0210 --metric dtw --variant russian",
        "--for W:WK19,K23:B12",
        "--pieces 4 --variant philosophy",
    ] {
        let (db, mut done) = (Db::empty(), HashSet::new());
        let jobs = plan(&db, &format!("{goal} --job-positions 5e5"));
        assert!(db.files().is_empty());
        for job in &jobs {
            assert!(strings(&job["needs"]).all(|need| done.contains(need)));
            assert!(job["memory_bytes"].as_u64().unwrap() > 0);
            Run::of(&mut command(job)).exits(0);
            assert!(done.insert(job["id"].as_str().unwrap()));
        }
        db.assert_same_files(&Db::with_tables(goal));
        for job in &jobs {
            let again = Run::of(command(job).arg("--json")).exits(0).json();
            assert_eq!(again[0]["positions_solved"], 0);
            assert_eq!(again[0]["tables_built"], 0);
        }
    }
}

#[test]
fn a_runner_may_append_its_own_directory_and_threads() {
    let (planned, used) = (Db::empty(), Db::empty());
    for job in plan(&planned, "--pieces 3 --threads 2") {
        let mut command = command(&job);
        Run::of(command.args(["--threads", "1", "--db"]).arg(used.path())).exits(0);
    }
    assert!(planned.files().is_empty());
    used.assert_same_files(&Db::with_tables("--pieces 3"));
}

#[cfg(unix)]
#[test]
fn without_json_the_plan_is_a_shell_script() {
    let db = Db::empty();
    let folder = db.path().join("it's a folder");
    let listed = Run::of(db.command("plan --pieces 3 --db").arg(&folder));
    let script = format!(
        "crownhead() {{ \"$0\" \"$@\"; }}\n{}",
        listed.exits(0).stdout
    );
    Run::of(Command::new("sh").args(["-ec", &script, PROGRAM])).exits(0);
    assert!(folder.join("english/0201.wdl").is_file());
}

#[test]
fn jobs_killed_at_any_moment_end_with_the_same_bytes() {
    let (db, mut cut_short) = (Db::empty(), 0);
    let mut random = fastrand::Rng::with_seed(8);
    for job in plan(&db, "--pieces 5 --job-positions 1e7") {
        for _ in 0..2 {
            let mut doomed = command(&job).stdout(Stdio::null()).spawn().unwrap();
            sleep(Duration::from_millis(random.u64(..30)));
            doomed.kill().unwrap();
            cut_short += usize::from(!doomed.wait().unwrap().success());
        }
        Run::of(&mut command(&job)).exits(0);
    }
    assert!(cut_short > 0);
    db.assert_same_files(&Db::with_tables("--pieces 5"));
}

#[test]
fn a_job_names_the_need_that_is_missing() {
    let db = Db::empty();
    db.run("generate --pieces 3 --job start-wdl").exits(0);
    let early = db.run("generate --pieces 3 --job solve-wdl-2v1-0 --json");
    early
        .exits(1)
        .says("is missing: job solve-wdl-1v1-0 makes it");
    assert_eq!(early.json()[0]["missing_need"], "solve-wdl-1v1-0");
}

#[test]
fn bad_requests_are_usage_errors() {
    let db = Db::empty();
    for (arguments, cause) in [
        ("plan", "--pieces"),
        ("plan --pieces 1", "no table fits"),
        ("plan --pieces 99", "at most 12 pieces"),
        ("plan --for nonsense", "nonsense"),
        ("plan --pieces 3 --job-positions 0", "from 1 to 1e15"),
        ("plan --pieces 3 --job-positions nan", "from 1 to 1e15"),
        (
            "generate --pieces 3 --job solve-wdl-4v3-0",
            "no job \"solve-wdl-4v3-0\"",
        ),
        ("generate --pieces 3 --job start-wdl --dry-run", "--dry-run"),
        ("generate --pieces 3 --job-positions 5", "--job"),
    ] {
        db.run(arguments).exits(2).says(cause);
    }
    assert!(db.files().is_empty());
}

#[test]
fn a_finished_game_has_no_jobs() {
    assert!(plan(&Db::empty(), "--for W:WK19:B").is_empty());
}
