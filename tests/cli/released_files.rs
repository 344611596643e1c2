//! Files that a release wrote and that only the whole program reads together. Each format by itself
//! has a fixture in the tests of its crate.

use std::path::Path;

use crownhead_fixtures::copy_directory;

use crate::common::Db;

/// The fixture is a search on bound tables that has handed out one job, with what the job found.
#[test]
fn a_search_on_bound_tables_resumes_with_the_findings_of_its_job() {
    let db = Db::with_tables("--pieces 4 --max-kings 1 --exact-pieces 3");
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let state = db.path().join("state");
    copy_directory(&fixtures.join("handed-out-with-bounds"), &state).unwrap();
    let run = db.run_here(
        "prove W:WK19,K23:B12,K28 --state state --hand-out 2 --nodes 100 --threads 1 --json",
    );
    run.says("Resuming with 204 saved positions");
    assert!(!run.stderr.contains("set aside"), "{}", run.stderr);
    assert_eq!(run.json()[0]["id"], "proof-2-1");
}

/// The fixture is a search that has finished Black's hold and two pieces of White's, with their record.
#[test]
fn a_search_in_pieces_resumes_and_its_record_answers() {
    let db = Db::with_tables("--variant english-6x6 --pieces 6");
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    copy_directory(&fixtures.join("pieces-v1"), db.path()).unwrap();
    let results = |arguments: &str, status| {
        let run = db.run_here(&format!("{arguments} --variant english-6x6 --json"));
        run.exits(status).json()
    };
    let plan = results("inspect state", 0).remove(0);
    assert_eq!(plan["pieces"].as_array().unwrap().len(), 12);
    assert_eq!(results("check state", 0).len(), 8);
    let answer = results("query start --no-build --record record", 3).remove(0);
    assert_eq!(answer["value"], "at-least-draw");
    assert_eq!(answer["source"], "record");
    let stopped = results("prove start --state state --nodes 1 --threads 1", 3).remove(0);
    assert_eq!(stopped["value"], "at-least-draw");
    assert_eq!(results("prove start --state state", 0)[0]["value"], "draw");
}
