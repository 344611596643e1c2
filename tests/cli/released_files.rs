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
